package workload

import (
	"bytes"
	"math"
)

// Payload describes the values of a rotation.
type Payload struct {
	// Sizes is the range from which each length is drawn. With a list, it only bounds that.
	Sizes
	// List has lengths that are taken in turn, each as often as its weight.
	List SizeList
	// GrowsWithKey spreads the lengths evenly over the keys in place of drawing them.
	GrowsWithKey bool
	// Random makes the bytes random, and each value unlike the last. Otherwise they are all x.
	Random bool
}

func newFiller(size int) []byte {
	return bytes.Repeat([]byte("x"), size)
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
	isListed := p.List == nil || p.List.has(size)
	return isListed && (p.Random || bytes.Equal(text, filler[:size]))
}
