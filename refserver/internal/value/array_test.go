package value

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func expectArray(t *testing.T, a *Array, want map[uint64]string) {
	t.Helper()
	var room Spelling
	var indexes []uint64
	size := int64(0)
	for index, e := range a.Walk(MaxIndex, 0) {
		if got := string(e.Bytes(&room)); got != want[index] || a.Get(index) != e {
			t.Fatalf("index %d has %q, want %q", index, got, want[index])
		}
		indexes, size = append(indexes, index), size+largeSize(e)
	}
	slices.Reverse(indexes)
	if a.Len() != len(want) || !slices.Equal(indexes, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("%d elements, of which %d are walked, want %d in order", a.Len(), len(indexes), len(want))
	}
	for _, l := range a.leaves {
		size += l.size()
	}
	if a.size != size {
		t.Fatalf("the size is %d, want %d", a.size, size)
	}
}

func TestAnArrayAndItsClonesFollowMaps(t *testing.T) {
	texts := []string{"", "a", "-12", "0.050", "eight by", strings.Repeat("m", largeText-1), strings.Repeat("l", largeText)}
	for _, spread := range []uint64{1, 3, MaxIndex / 2000} {
		random := rand.New(rand.NewPCG(1, spread))
		a, model := NewArray(DefaultLimits()), map[uint64]string{}
		for round := range 8 {
			clone, modelOfClone := a.Clone().(*Array), maps.Clone(model)
			for n := range uint64(1500) {
				index := []uint64{n, random.Uint64N(2000), 1999 - n}[round%3] * spread
				if random.IntN(100) < round*round {
					a.Delete(index, index)
					delete(model, index)
					continue
				}
				model[index] = texts[random.IntN(len(texts))]
				a.Set(index, []byte(model[index]))
			}
			low := random.Uint64N(800) * spread
			high := low + random.Uint64N(1200)*spread
			a.Delete(low, high)
			maps.DeleteFunc(model, func(index uint64, _ string) bool { return low <= index && index <= high })
			expectArray(t, a, model)
			expectArray(t, clone, modelOfClone)
		}
	}
}

func TestAnArraysMemoryFollowsItsElements(t *testing.T) {
	const elements = 5000
	for spread, mostEach := range map[uint64]int64{1: 9, 1 << 40: 18} {
		a := NewArray(DefaultLimits())
		for n := range uint64(elements) {
			a.Set(n*spread, strconv.AppendUint(nil, n<<30, 10))
		}
		if a.Size() > elements*mostEach {
			t.Errorf("%d numbers that lie %d apart take %d bytes", elements, spread, a.Size())
		}
	}
}

func FuzzArrayElement(f *testing.F) {
	for _, text := range strings.Fields("0 -0 -0.0 0.0 00.1 -0.05 1. .5 1.50 99999999.999999999 2305843009213693951 2305843009213693952 sevenby") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e := elementOf([]byte(text))
		if got := string(e.Bytes(new(Spelling))); got != text || !e.Exists() {
			t.Errorf("%q comes back as %q", text, got)
		}
	})
}
