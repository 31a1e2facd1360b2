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
