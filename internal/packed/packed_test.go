package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// anyText is at the edges of each encoding.
func anyText(random *rand.Rand) string {
	switch random.IntN(4) {
	case 0:
		return strings.Repeat("x", []int{0, 1, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379}[random.IntN(11)])
	case 1:
		return []string{"01", "-0", "+1", "9223372036854775808", "1 "}[random.IntN(5)]
	}
	return strconv.FormatInt(anyNumber(random), 10)
}

func anyNumber(random *rand.Rand) int64 {
	edge := []int64{0, 1 << 7, 1 << 12, 1 << 15, 1 << 23, 1 << 31, math.MinInt64}[random.IntN(7)]
	return (edge + random.Int64N(3) - 1) * (1 - 2*random.Int64N(2))
}

func TestListpackMatchesSlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pack, model := NewListpack(nil), []string{}
	for range 1000 {
		index := random.IntN(len(model) + 1)
		count := random.IntN(min(len(model)-index, 3) + 1)
		texts := []string{anyText(random), anyText(random)}
		pack = pack.Replace(pack.Seek(index), count, Text(texts[0]), Text(texts[1]))
		model = slices.Replace(model, index, index+count, texts...)
		if at, _ := pack.Find(texts[1], 1); at != pack.Seek(slices.Index(model, texts[1])) {
			t.Fatalf("%.20q was found at %d", texts[1], at)
		}
	}
	var got []string
	var speller Speller
	for at := First; at < pack.End(); at = pack.Next(at) {
		e, next := pack.Read(at)
		if next != at+ReadEntry(pack[at:]).Size || next != at+e.Size() || pack.Previous(next) != at {
			t.Fatalf("the sizes of the entry at %d disagree", at)
		}
		got = append(got, speller.Text(e))
	}
	if !slices.Equal(got, model) || pack.Len() != len(model) {
		t.Errorf("%d entries differ from the %d of the model", pack.Len(), len(model))
	}
}

func TestListpackCountsBeyondItsHeader(t *testing.T) {
	pack := NewListpack(nil)
	for range Uncounted + 2 {
		pack = pack.Append(Number(1))
	}
	if got := pack.Replace(First, 5).Len(); got != Uncounted-3 {
		t.Errorf("Len() = %d", got)
	}
}

func TestIntsetMatchesSortedSlice(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		set, model := NewIntset(), []int64{}
		for range 50 {
			n := anyNumber(random)
			if index, found := set.Search(n); found {
				set, model = set.Delete(index), slices.DeleteFunc(model, func(other int64) bool { return other == n })
			} else {
				set, model = set.Insert(index, n), append(model, n)
			}
		}
		var got []int64
		for i := range set.Len() {
			got = append(got, set.At(i))
		}
		if slices.Sort(model); !slices.Equal(got, model) {
			t.Errorf("got %v, want %v", got, model)
		}
	}
}

func FuzzReadEntry(f *testing.F) {
	f.Add([]byte{0x81, 'a', 2})
	f.Add([]byte{0xf0, 1, 0, 0, 0, 'a', 6})
	f.Add([]byte{0xf2, 1, 2, 0xff, 4})
	f.Fuzz(func(t *testing.T, data []byte) {
		size := ReadEntry(data).Size
		if size == 0 {
			return
		}
		pack := append(append(NewListpack(nil)[:First], data[:size]...), EndMarker)
		if _, next := pack.Read(First); next != pack.End() || pack.Next(First) != next || pack.Previous(next) != First {
			t.Errorf("the valid entry %x cannot be walked", data[:size])
		}
	})
}
