package bitmap

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCountAndFindMatchAStringOfDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data := bytes.Repeat([]byte{byte(-random.IntN(2))}, 40)
		data[random.IntN(40)] = byte(random.Uint32())
		var all strings.Builder
		for _, b := range data {
			fmt.Fprintf(&all, "%08b", b)
		}
		first := random.Int64N(320)
		end := first + random.Int64N(321-first)
		digits := all.String()[first:end]
		if got := Count(data, first, end); got != int64(strings.Count(digits, "1")) {
			t.Fatalf("Count of %s = %d", digits, got)
		}
		for bit := range byte(2) {
			if got := Find(data, first, end, bit); max(got-first, -1) != int64(strings.IndexByte(digits, '0'+bit)) {
				t.Fatalf("Find(%d) in %s from %d = %d", bit, digits, first, got)
			}
		}
	}
}

func TestOperationsFollowTheirRuleForEachBit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, test := range map[string]struct {
		operate func([][]byte) []byte
		// rule is given the bit of the first source, and how many of the two others have it.
		rule func(first, others byte) bool
	}{
		"And":            {And, func(first, others byte) bool { return first+others == 3 }},
		"Or":             {Or, func(first, others byte) bool { return first+others > 0 }},
		"Xor":            {Xor, func(first, others byte) bool { return (first+others)%2 == 1 }},
		"One":            {One, func(first, others byte) bool { return first+others == 1 }},
		"FirstAndOthers": {FirstAndOthers, func(first, others byte) bool { return first == 1 && others > 0 }},
		"OnlyFirst":      {OnlyFirst, func(first, others byte) bool { return first == 1 && others == 0 }},
		"OnlyOthers":     {OnlyOthers, func(first, others byte) bool { return first == 0 && others > 0 }},
	} {
		for range 100 {
			sources := make([][]byte, 3)
			for i := range sources {
				for range random.IntN(100) {
					sources[i] = append(sources[i], byte(random.Uint32()))
				}
			}
			got, want := test.operate(sources), make([]byte, max(len(sources[0]), len(sources[1]), len(sources[2])))
			for at := range int64(8 * len(want)) {
				if test.rule(Get(sources[0], at), Get(sources[1], at)+Get(sources[2], at)) {
					Set(want, at, 1)
				}
			}
			if !bytes.Equal(got, want) {
				t.Fatalf("%s of %x = %x, want %x", name, sources, got, want)
			}
		}
	}
}

func TestFieldOverflow(t *testing.T) {
	for _, test := range []struct {
		field                            Field
		n, increment, wrapped, saturated int64
	}{
		{Field{3, 8, true}, 100, 27, 127, 127},
		{Field{3, 8, true}, 100, 28, -128, 127},
		{Field{3, 8, false}, 1, -2, 255, 0},
		{Field{3, 8, false}, -2, 0, 254, 255},
		{Field{3, 63, false}, math.MaxInt64, 1, 0, math.MaxInt64},
		{Field{3, 64, true}, math.MinInt64, -1, math.MaxInt64, math.MinInt64},
	} {
		wrapped, _ := test.field.Add(test.n, test.increment, Wrap)
		saturated, _ := test.field.Add(test.n, test.increment, Saturate)
		_, fits := test.field.Add(test.n, test.increment, Fail)
		data := make([]byte, 9)
		test.field.Set(data, wrapped)
		if test.field.Get(data) != test.wrapped || saturated != test.saturated || fits != (wrapped == saturated) {
			t.Errorf("%+v: wraps to %d, saturates to %d, fits %v", test, test.field.Get(data), saturated, fits)
		}
	}
}
