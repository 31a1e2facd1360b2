package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var anyText = rapid.OneOf(
	rapid.StringN(0, 8, -1),
	rapid.Map(rapid.Int64(), func(n int64) string { return strconv.FormatInt(n, 10) }),
	// The sizes at which an encoding changes.
	rapid.Map(rapid.SampledFrom([]int{63, 64, 125, 126, 4095, 4096, 16377, 16378, 16384}), func(n int) string { return strings.Repeat("x", n) }),
)

func anyValue(t *rapid.T) Value {
	size := rapid.SampledFrom([]int{1, 3, maxPackedItems + 1}).Draw(t, "size")
	names := rapid.SliceOfNDistinct(anyText, 1, size, rapid.ID).Draw(t, "names")
	switch rapid.IntRange(0, 5).Draw(t, "type") {
	case 0:
		return append(String{}, names[0]...)
	case 1:
		return List(names)
	case 2:
		return Set(names)
	case 3:
		var members SortedSet
		for _, name := range names {
			members = append(members, Member{name, rapid.Float64().Draw(t, "score")})
		}
		return members
	case 4:
		var fields Hash
		for _, name := range names {
			fields = append(fields, Field{Name: name, Value: anyText.Draw(t, "value")})
		}
		return fields
	}
	stream := &Stream{EntriesAdded: uint64(len(names))}
	for _, name := range names {
		stream.LastID = StreamID{stream.LastID.Ms + rapid.Uint64Range(1, 1<<50).Draw(t, "step"), rapid.Uint64().Draw(t, "seq")}
		stream.Entries = append(stream.Entries, StreamEntry{stream.LastID, []string{rapid.SampledFrom(names).Draw(t, "field"), name}})
	}
	stream.Groups = []Group{{
		Name: "group", LastID: stream.LastID, EntriesRead: -1,
		Pending:   []Pending{{ID: stream.LastID, Consumer: "owner", DeliveredAt: 5, Deliveries: 2}},
		Consumers: []Consumer{{"owner", 7, -1}},
	}}
	return stream
}

func TestWhatIsEncodedDecodesToItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entry := Entry{DB: rapid.IntRange(0, 70).Draw(t, "db"), Key: []byte("k" + anyText.Draw(t, "key")), Value: sorted(anyValue(t))}
		if entry.HasExpiry = rapid.Bool().Draw(t, "expires"); entry.HasExpiry {
			entry.ExpireAt = rapid.Int64().Draw(t, "expiry")
		}
		var file bytes.Buffer
		encoder := NewEncoder(&file, EncoderOptions{NoCompression: rapid.Bool().Draw(t, "raw")})
		if err := errors.Join(encoder.Key(entry), encoder.Close()); err != nil {
			t.Fatal(err)
		}
		if got, err := decodeAll(&file); err != nil || !reflect.DeepEqual(got, []Entry{entry}) {
			t.Fatalf("got %+v, %v", got, err)
		}
		payload, _ := Dump(entry.Value)
		if got, err := Restore(payload, Version); err != nil || !reflect.DeepEqual(sorted(got), entry.Value) {
			t.Fatalf("restored %+v, %v", got, err)
		}
	})
}

func TestAValueTakesTheOldestVersionThatHoldsIt(t *testing.T) {
	released := &Stream{Groups: []Group{{Pending: []Pending{{Released: true}}}}}
	for _, c := range []struct {
		value   Value
		version byte
	}{{Hash{{"f", "v", 0}}, 11}, {&Stream{}, 11}, {Hash{{"f", "v", 1}}, 12}, {&Array{}, 14}, {released, 14}} {
		if payload, err := Dump(c.value); err != nil || payload[len(payload)-PayloadFooterSize] != c.version {
			t.Errorf("%+v was dumped as %q, %v, want version %d", c.value, payload, err, c.version)
		}
		err := NewEncoder(new(bytes.Buffer), EncoderOptions{}).Key(Entry{Value: c.value})
		if (err == nil) != (c.version == Version) {
			t.Errorf("%+v in a file of version 11: %v", c.value, err)
		}
	}
}

func FuzzRestore(f *testing.F) {
	f.Add([]byte("\x10" + str(pack("f", "1"))))
	f.Add([]byte("\xf5" + str("#!lua")))
	f.Fuzz(func(t *testing.T, body []byte) {
		payload := append(bytes.Clone(body), Version, 0)
		payload = binary.LittleEndian.AppendUint64(payload, Checksum(0, payload))
		_, _ = RestoreFunctions(payload, Version)
		value, err := Restore(payload, Version)
		if err != nil {
			return
		}
		if again, err := Dump(value); err == nil {
			if _, err := Restore(again, Version); err != nil {
				t.Errorf("%+v does not survive a second round: %v", value, err)
			}
		}
	})
}

func TestEncoderDoesNotHoldALargeValueOfIntegers(t *testing.T) {
	hash := make(Hash, flushSize/4)
	for i := range hash {
		hash[i] = Field{Name: strconv.Itoa(1e6 + i), Value: "1000000"}
	}
	var file bytes.Buffer
	encoder := NewEncoder(&file, EncoderOptions{})
	if err := encoder.Key(Entry{Key: []byte("k"), Value: hash}); err != nil {
		t.Fatal(err)
	}
	if held := cap(encoder.buf); held > 2*flushSize {
		t.Errorf("the buffer grew to %d bytes", held)
	}
}
