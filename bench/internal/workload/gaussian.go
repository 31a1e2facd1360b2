package workload

import (
	"cmp"
	"math"
)

// gaussian is a normal distribution that is cut off at the ends of a range of keys.
type gaussian struct {
	first, last       uint64
	median, deviation float64
}

// newGaussian centres the bell on the range and fits six deviations in it, where those are zero.
func newGaussian(first, last uint64, median, deviation float64) gaussian {
	span := float64(last - first)
	return gaussian{first, last, cmp.Or(median, float64(first)+(span+1)/2), cmp.Or(deviation, span/6)}
}

// key returns the key at a standard normal number, and whether that is in the range.
func (g *gaussian) key(normal float64) (uint64, bool) {
	at := g.median + g.deviation*normal
	return min(uint64(at), g.last), float64(g.first) <= at && at <= float64(g.last)+1
}

func (g *gaussian) rank(random uint64) uint64 {
	for ; ; random = scramble(random) {
		if key, inRange := g.key(math.Sqrt2 * math.Erfinv(2*fraction(random)-1)); inRange {
			return key
		}
	}
}
