package workload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// SizeList is a choice of lengths for values. Its weights are above 0.
type SizeList []WeightedSize

// WeightedSize is an entry of a SizeList.
type WeightedSize struct {
	Size, Weight int
}

func (l SizeList) String() string {
	return strings.Join(lo.Map(l, func(w WeightedSize, _ int) string { return fmt.Sprintf("%d:%d", w.Size, w.Weight) }), ",")
}

// Bounds returns the shortest and the longest length.
func (l SizeList) Bounds() Sizes {
	sizes := lo.Map(l, func(w WeightedSize, _ int) int { return w.Size })
	return Sizes{lo.Min(sizes), lo.Max(sizes)}
}

func (l SizeList) has(size int) bool {
	return slices.ContainsFunc(l, func(w WeightedSize) bool { return w.Size == size })
}

func (l SizeList) weight() int {
	return lo.SumBy(l, func(w WeightedSize) int { return w.Weight })
}

// pick maps a random word to a length.
func (l SizeList) pick(random uint64) int {
	at, i := int(below(random, uint64(l.weight()))), 0
	for ; at >= l[i].Weight; i++ {
		at -= l[i].Weight
	}
	return l[i].Size
}

// meanSize is that of the list, or of the range where there is none.
func meanSize(sizes Sizes, list SizeList) float64 {
	if list == nil {
		return float64(sizes.Min+sizes.Max) / 2
	}
	return lo.SumBy(list, func(w WeightedSize) float64 { return float64(w.Size) * float64(w.Weight) }) / float64(list.weight())
}

// DescribeSizes returns the lengths of the values as a flag gives them.
func (p Params) DescribeSizes() string {
	if p.SizeList == nil {
		return p.Sizes.String()
	}
	return p.SizeList.String()
}
