package hyperloglog

import "testing"

func TestSelfTest(t *testing.T) {
	if err := SelfTest(); err != nil {
		t.Error(err)
	}
}

func TestBytesAreThoseOfRedis(t *testing.T) {
	const fromRedis = "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80C\xf4\x80\\\xfd\x80P\xb1\x84K\xfb\x80BZ"
	s := New()
	for _, element := range []string{"a", "b", "c", "a longer element"} {
		if changed, err := s.Add([]byte(element), 3000); !changed || err != nil {
			t.Fatalf("Add(%q) = %v, %v", element, changed, err)
		}
	}
	s.Invalidate()
	if string(s) != fromRedis {
		t.Errorf("bytes = %q, want %q", s, fromRedis)
	}
}

func FuzzSketch(f *testing.F) {
	f.Add([]byte(New()), []byte("a"))
	f.Add([]byte(New()[:headerSize+1]), []byte("b"))
	f.Fuzz(func(t *testing.T, data, element []byte) {
		s := append(Sketch(nil), data...)
		if s.Check() != nil {
			return
		}
		var want, got Registers
		sound := s.MergeInto(&want) == nil
		_, err := s.Add(element, 3000)
		if !sound {
			return
		}
		index, rank := place(element)
		want[index] = max(want[index], rank)
		if err != nil || s.MergeInto(&got) != nil || got != want {
			t.Errorf("adding %q spoiled a sound sketch: %v", element, err)
		}
	})
}
