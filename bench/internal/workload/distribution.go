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
	// Gaussian is a bell around the middle key, with six deviations in the range.
	Gaussian Distribution = "gaussian"
)

// Distributions lists them all.
var Distributions = []Distribution{Uniform, Zipfian, Sequential, Latest, Gaussian}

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
	first, last, exponent float64
	low, high             float64
	// squeeze is how far below any number a draw is sure to be accepted.
	squeeze float64
}

func newZipf(ranks uint64, exponent float64) zipf {
	return newZipfFrom(1, ranks, exponent)
}

// newZipfFrom weighs each number from first to last, which are above 0, by 1/number^exponent.
func newZipfFrom(first, last uint64, exponent float64) zipf {
	z := zipf{first: float64(first), last: float64(last), exponent: exponent}
	z.low = z.area(z.first+0.5) - math.Pow(z.first, -exponent)
	z.high = z.area(z.last + 0.5)
	// The first number is never rejected, and of the others 2 is rejected soonest.
	z.squeeze = 2 - z.inverseArea(z.area(2.5)-math.Pow(2, -exponent))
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
		if number, accepted := z.try(fraction(random)); accepted {
			return number - 1
		}
	}
}

// try turns a uniform fraction into a number, which has to be drawn again unless it is accepted.
func (z *zipf) try(uniform float64) (number uint64, accepted bool) {
	area := z.low + uniform*(z.high-z.low)
	x := z.inverseArea(area)
	k := min(max(math.Round(x), z.first), z.last)
	// The part of a number's strip that is rejected lies at its left end.
	return uint64(k), x >= k-z.squeeze || area >= z.area(k+0.5)-math.Pow(k, -z.exponent)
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
