package lzf

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ name, stream, want string }{
		{"literal", "\x02abc", "abc"},
		{"copy", "\x02abc\x20\x02", "abcabc"},
		{"copy of its own output", "\x01ab\x60\x01", "abababa"},
		{"long copy", "\x00a\xe0\x02\x00", "aaaaaaaaaaaa"},
	} {
		got := make([]byte, len(c.want))
		if !Expand(got, []byte(c.stream)) || string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if Expand(make([]byte, len(c.want)+1), []byte(c.stream)) || Expand(got[1:], []byte(c.stream)) {
			t.Errorf("%s: a wrong size was accepted", c.name)
		}
	}
}

func TestMalformedStreamsAreRefused(t *testing.T) {
	for _, stream := range []string{"\x02ab", "\x00a\x20", "\x00a\xe0\x01", "\x00a\x20\x01", "\x20\x00"} {
		if size, ok := Measure([]byte(stream)); ok {
			t.Errorf("%q measures %d bytes", stream, size)
		}
	}
}

func TestCompressedTextExpandsToItself(t *testing.T) {
	var compressor Compressor
	rapid.Check(t, func(t *rapid.T) {
		var text []byte
		for _, piece := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 1, 40)).Draw(t, "pieces") {
			text = append(text, bytes.Repeat(piece, rapid.IntRange(1, 300).Draw(t, "times"))...)
		}
		got := make([]byte, len(text))
		if !Expand(got, compressor.Append(nil, text)) || !bytes.Equal(got, text) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzMeasureAgreesWithExpand(f *testing.F) {
	f.Add([]byte("\x02abc\x20\x02"), uint16(6))
	f.Add([]byte("\x00a\xe0\x02\x00"), uint16(3))
	f.Fuzz(func(t *testing.T, stream []byte, guess uint16) {
		size, ok := Measure(stream)
		if ok && (size > MaxRatio*len(stream) || !Expand(make([]byte, size), stream)) {
			t.Errorf("it measures %d bytes, but does not expand to them", size)
		}
		if Expand(make([]byte, guess), stream) != (ok && size == int(guess)) {
			t.Errorf("Measure gave %d, %t, and Expand disagrees for %d bytes", size, ok, guess)
		}
	})
}
