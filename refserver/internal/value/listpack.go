package value

import (
	"math/bits"

	"github.com/respgauge/respgauge/internal/resp"
)

// Nothing here is stored as a listpack, but clients can see where Redis's would fill up.

// listpackOverhead is the size of an empty listpack.
const listpackOverhead = 7

// listpackSize returns the bytes that Redis spends on an element of a listpack.
func listpackSize[T resp.Text](element T) int {
	if n, isInt := resp.ParseInt(element); isInt {
		return listpackIntSize(n)
	}
	size := len(element) + 1
	if len(element) >= 1<<12 {
		size += 4
	} else if len(element) >= 1<<6 {
		size++
	}
	return size + (bits.Len(uint(size))+6)/7
}

func listpackIntSize(n int64) int {
	switch width := bits.Len64(uint64(n^n>>63)) + 1; {
	case 0 <= n && n < 128:
		return 2
	case width <= 13:
		return 3
	case width <= 32:
		return 2 + (width+7)/8
	}
	return 10
}
