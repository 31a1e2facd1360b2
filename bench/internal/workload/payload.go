package workload

import (
	"bytes"
	"math"
	"slices"

	"github.com/samber/lo"
)

// Payload describes the values of a rotation.
type Payload struct {
	// Sizes is the range from which each length is drawn. With a list, it only bounds that.
	Sizes
	// List has lengths that are taken in turn, each as often as its weight.
	List []WeightedSize
	// GrowsWithKey spreads the lengths evenly over the keys in place of drawing them.
	GrowsWithKey bool
	// Random makes the bytes random, and each value unlike the last. Otherwise they are all x.
	Random bool
}

// WeightedSize is an entry of a list of lengths.
type WeightedSize struct {
	Size, Weight int
}

func newFiller(size int) []byte {
	return bytes.Repeat([]byte("x"), size)
}

func (p *Payload) mean() float64 {
	if p.List == nil {
		return float64(p.Min+p.Max) / 2
	}
	return lo.SumBy(p.List, func(w WeightedSize) float64 { return float64(w.Size) * float64(w.Weight) }) /
		lo.SumBy(p.List, func(w WeightedSize) float64 { return float64(w.Weight) })
}

// variants bounds the number of different values.
func (p *Payload) variants() float64 {
	if p.Random {
		return math.Inf(1)
	}
	return float64(p.Max - p.Min + 1)
}

// admits reports whether text can be one of the values. The filler is as long as any.
func (p *Payload) admits(text, filler []byte) bool {
	size := len(text)
	if size < p.Min || size > p.Max {
		return false
	}
	isListed := p.List == nil || slices.ContainsFunc(p.List, func(w WeightedSize) bool { return w.Size == size })
	return isListed && (p.Random || bytes.Equal(text, filler[:size]))
}
