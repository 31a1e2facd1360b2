package aof

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseManifestTakesWhatServersTake(t *testing.T) {
	text := "# note\r\nseq 2 type b file \"my log.2.base.rdb\"\r\nfile old seq 1 type h\nfile a.3.incr.aof seq 3 type i startoffset 0\n"
	want := Manifest{Base: Part{"my log.2.base.rdb", 2}, History: []Part{{"old", 1}}, Increments: []Part{{"a.3.incr.aof", 3}}}
	if got, err := ParseManifest([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%+v, %v", got, err)
	}
}

func TestParseManifestNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "names no file",
		"file a seq 1 type i":      "line 1 has no line end",
		"file a seq 1 type i\n\n":  "line 2 is blank",
		"file ../a seq 1 type i\n": "names a path",
		"file a seq 1 type x\n":    "type other than",
		"file a type i\n":          "lacks",
		"file a seq 1 type b\nfile b seq 2 type b\n": "second base",
		"file a seq 2 type i\nfile b seq 2 type i\n": "out of sequence",
	} {
		if _, err := ParseManifest([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestRebuild(t *testing.T) {
	for names, want := range map[string]string{
		"a.10.incr.aof a.2.base.rdb a.9.incr.aof b.1.incr.aof": "a.2.base.rdb a.9.incr.aof a.10.incr.aof",
		"a.1.base.rdb a.1.incr.aof a.2.base.aof a.2.incr.aof":  "a.2.base.aof a.2.incr.aof",
		"a a.1.incr.aof temp-a.incr":                           "a a.1.incr.aof",
	} {
		var got []string
		for _, part := range Rebuild("a", strings.Fields(names)).Parts() {
			got = append(got, part.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v", names, got)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte("file \"a b\" seq 1 type b\nfile c seq 1 type i\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, _ := ParseManifest(text)
		again, err := ParseManifest(m.Bytes())
		if len(m.Parts()) > 0 && (err != nil || !reflect.DeepEqual(m, again)) {
			t.Fatalf("%+v reads back as %+v, %v", m, again, err)
		}
	})
}
