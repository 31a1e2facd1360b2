package hyperloglog

import (
	"math/rand/v2"
	"slices"
	"testing"
)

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

func TestUnionHasTheGreatestOfEachRegister(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var union Union
	want := make([]uint8, registerCount)
	for range 3 {
		s := New()
		if err := s.MakeDense(); err != nil {
			t.Fatal(err)
		}
		for index := range want {
			rank := uint8(random.IntN(registerMask + 1))
			s.setRegister(index, rank)
			want[index] = max(want[index], rank)
		}
		if err := union.Add(s); err != nil || !slices.Equal(union.Ranks(), want) {
			t.Fatalf("the union has other registers than the greatest: %v", err)
		}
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
		var before, got Union
		valid := before.Add(s) == nil
		_, err := s.Add(element, 3000)
		if !valid {
			return
		}
		index, rank := place(element)
		want := before.Ranks()
		want[index] = max(want[index], rank)
		if err != nil || got.Add(s) != nil || !slices.Equal(got.Ranks(), want) {
			t.Errorf("adding %q spoiled a valid sketch: %v", element, err)
		}
	})
}
