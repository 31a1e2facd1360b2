package bench

import (
	"cmp"
	"errors"

	"github.com/respgauge/respgauge/bench/internal/workload"
)

// WeightedSize is a value's length in bytes, and its part of the keys.
type WeightedSize struct {
	Size, Weight int
}

func (o *Options) sizeList() (list workload.SizeList) {
	for _, w := range o.SizeList {
		list = append(list, workload.WeightedSize(w))
	}
	return list
}

// checkSizeList takes options as they were given.
func (o *Options) checkSizeList() (err error) {
	const heaviest = 1_000_000_000
	if len(o.SizeList) > 0 && len(o.ValueSizes) > 0 {
		return errors.New("give either -d or --size-list")
	}
	for _, w := range o.SizeList {
		err = cmp.Or(err, within("a value size", 1, longestValue, w.Size), within("the weight of a size", 1, heaviest, w.Weight))
	}
	return err
}
