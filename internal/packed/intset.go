package packed

import (
	"encoding/binary"
	"sort"
)

// Intset is a set of integers:
//
//	u32 width, u32 count, rising integers of that width
//
// The methods that write return the result, as append does.
type Intset []byte

// IntsetHeader is the size of an empty intset.
const IntsetHeader = 8

// NewIntset returns an empty intset.
func NewIntset() Intset {
	return Intset{0: 2, IntsetHeader - 1: 0}
}

func (s Intset) width() int { return int(s[0]) }

// Len returns the number of integers.
func (s Intset) Len() int {
	return int(binary.LittleEndian.Uint32(s[4:]))
}

// At returns the integer with an index.
func (s Intset) At(index int) int64 {
	data := s[IntsetHeader+index*s.width():]
	switch s.width() {
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(data)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(data)))
	}
	return int64(binary.LittleEndian.Uint64(data))
}

// Search returns the index that n has, or would have.
func (s Intset) Search(n int64) (index int, found bool) {
	index = sort.Search(s.Len(), func(i int) bool { return s.At(i) >= n })
	return index, index < s.Len() && s.At(index) == n
}

// Insert adds n at the index that Search gave.
func (s Intset) Insert(index int, n int64) Intset {
	for !fits(n, 8*s.width()) {
		wider := NewIntset()
		wider[0] = 2 * s[0]
		for i := range s.Len() {
			wider = wider.Insert(i, s.At(i))
		}
		s = wider
	}
	at := IntsetHeader + index*s.width()
	s = resize(s, at, at, s.width())
	putInteger(s[at:at+s.width()], n)
	return s.counted()
}

// Delete removes the integer with an index.
func (s Intset) Delete(index int) Intset {
	at := IntsetHeader + index*s.width()
	return Intset(resize(s, at, at+s.width(), 0)).counted()
}

func (s Intset) counted() Intset {
	binary.LittleEndian.PutUint32(s[4:], uint32((len(s)-IntsetHeader)/s.width()))
	return s
}
