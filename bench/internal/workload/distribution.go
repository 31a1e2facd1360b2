package workload

import (
	"math"
	"math/bits"
	"slices"
)

// Distribution says how keys are picked.
type Distribution string

// The distributions.
const (
	Uniform    Distribution = "uniform"
	Zipfian    Distribution = "zipfian"
	Sequential Distribution = "sequential"
	// Latest is Zipfian with the newest key as the hottest.
	Latest Distribution = "latest"
)

// Distributions lists them all.
var Distributions = []Distribution{Uniform, Zipfian, Sequential, Latest}

// golden steps a counter whose scrambled values are the SplitMix64 sequence.
const golden = 0x9e3779b97f4a7c15

// scramble turns any number into one that looks random. A request's choices
// are all scrambled from its salt, so it can be built again after a redirect.
func scramble(x uint64) uint64 {
	x += golden
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// below maps a random word to a number from 0 to n-1.
func below(random, n uint64) uint64 {
	high, _ := bits.Mul64(random, n)
	return high
}

// fraction maps a random word to [0, 1).
func fraction(random uint64) float64 {
	return float64(random>>11) / (1 << 53)
}

// zipf draws rank k, from 0, with a weight of 1/(k+1)^exponent. math/rand's
// needs an exponent above 1, and the usual one is 0.99. This is Hörmann and
// Derflinger's rejection-inversion, which is exact and needs no table.
type zipf struct {
	ranks, exponent float64
	low, high       float64
}

func newZipf(ranks uint64, exponent float64) zipf {
	z := zipf{ranks: float64(ranks), exponent: exponent}
	z.low = z.area(1.5) - 1
	z.high = z.area(z.ranks + 0.5)
	return z
}

// area is the integral of the weight from 1 to x.
func (z *zipf) area(x float64) float64 {
	if z.exponent == 1 {
		return math.Log(x)
	}
	return math.Expm1((1-z.exponent)*math.Log(x)) / (1 - z.exponent)
}

func (z *zipf) inverseArea(area float64) float64 {
	if z.exponent == 1 {
		return math.Exp(area)
	}
	return math.Exp(math.Log1p((1-z.exponent)*area) / (1 - z.exponent))
}

func (z *zipf) rank(random uint64) uint64 {
	for ; ; random = scramble(random) {
		area := z.low + fraction(random)*(z.high-z.low)
		x := z.inverseArea(area)
		k := min(max(math.Round(x), 1), z.ranks)
		// The part of a rank's strip that is rejected lies at its left end.
		if x >= k || area >= z.area(k+0.5)-math.Pow(k, -z.exponent) {
			return uint64(k) - 1
		}
	}
}

// inserts follows one thread's new keys, so that no read asks for a key whose
// insert is unanswered. They are counted from 0.
type inserts struct {
	begun uint64
	open  []uint64 // in rising order
}

func (i *inserts) begin() uint64 {
	i.open = append(i.open, i.begun)
	i.begun++
	return i.begun - 1
}

func (i *inserts) end(serial uint64) {
	if at, found := slices.BinarySearch(i.open, serial); found {
		i.open = slices.Delete(i.open, at, at+1)
	}
}

// settled is the number of inserts before the first unanswered one.
func (i *inserts) settled() uint64 {
	if len(i.open) > 0 {
		return i.open[0]
	}
	return i.begun
}
