package value

import (
	"iter"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
)

// MaxIndex is the highest index of an array, so that its span fits 64 bits.
const MaxIndex = math.MaxUint64 - 1

// Array maps indexes to texts, in memory that follows the number of elements however far apart they lie.
// A nil Array is empty, for reading.
type Array struct {
	// Cursor is the index after the last one that was inserted at, and zero at first.
	Cursor uint64

	leaves []*leaf // in order, and none empty
	count  int
	size   int64
	// sliceSize is what array-slice-size was when the array was made.
	sliceSize uint64
}

// NewArray returns an empty array.
func NewArray(limits *Limits) *Array {
	return &Array{sliceSize: uint64(limits.ArraySliceSize)}
}

// ArrayOf returns the array that a file holds.
func ArrayOf(limits *Limits, stored *rdb.Array) *Array {
	a := NewArray(limits)
	if stored.HasInserted {
		a.Cursor = stored.LastInsert + 1
	}
	for index, text := range stored.All() {
		a.Set(index, text)
	}
	return a
}

// Save returns the array as a file holds it, without copying its elements.
func (a *Array) Save() (rdb.Value, error) {
	all := func(yield func(uint64, []byte) bool) {
		var room Spelling
		for index, e := range a.Walk(0, MaxIndex) {
			if !yield(index, e.Bytes(&room)) {
				return
			}
		}
	}
	return &rdb.Array{Source: all, SourceLen: a.count, LastInsert: a.Cursor - 1, HasInserted: a.Cursor != 0}, nil
}

func (a *Array) Type() string     { return "array" }
func (a *Array) Encoding() string { return "sliced-array" }
func (a *Array) Size() int64      { return headerSize + a.size }
func (a *Array) RDBVersion() int  { return rdb.Oldest((*rdb.Array)(nil), false).Version }

func (a *Array) Clone() Value {
	for _, l := range a.leaves {
		l.isShared = true
	}
	clone := *a
	clone.leaves = slices.Clone(a.leaves)
	return &clone
}

// Len counts the elements.
func (a *Array) Len() int {
	if a == nil {
		return 0
	}
	return a.count
}

// Span is the highest index in use plus one.
func (a *Array) Span() uint64 {
	if a.Len() == 0 {
		return 0
	}
	return a.leaves[len(a.leaves)-1].last() + 1
}

// leafOf returns the number of the last leaf that does not begin after index, or else of the first.
func (a *Array) leafOf(index uint64) int {
	low, high := 0, len(a.leaves)-1
	if a.leaves[high].first <= index {
		return high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; a.leaves[middle].first <= index {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// Get returns the element at index, which may not exist.
func (a *Array) Get(index uint64) ArrayElement {
	if a.Len() > 0 {
		l := a.leaves[a.leafOf(index)]
		if at, found := l.search(index); found {
			return l.element(at)
		}
	}
	return ArrayElement{}
}

// Walk yields the elements from one index to another, backwards if the first is the higher.
func (a *Array) Walk(start, end uint64) iter.Seq2[uint64, ArrayElement] {
	return func(yield func(uint64, ArrayElement) bool) {
		if a.Len() == 0 {
			return
		}
		step := 1
		if start > end {
			step = -1
		}
		for n, stop := a.leafOf(start), a.leafOf(end)+step; n != stop; n += step {
			l := a.leaves[n]
			from, to := l.between(min(start, end), max(start, end))
			if step < 0 {
				from, to = to-1, from-1
			}
			for at := from; at != to; at += step {
				if l.slots[at] != 0 && !yield(l.indexAt(at), l.element(at)) {
					return
				}
			}
		}
	}
}

// Set stores a text at an index of at most MaxIndex.
func (a *Array) Set(index uint64, text []byte) {
	a.put(index, elementOf(text).detached())
}

func (a *Array) put(index uint64, e ArrayElement) {
	n := a.leafWithRoom(index)
	l := a.own(n)
	size, count := l.size(), l.count
	at := l.open(index)
	a.size += largeSize(e) - largeSize(l.vacate(at))
	l.fill(at, e)
	a.size += l.size() - size
	a.count += int(l.count - count)
	a.tidy(n)
}

// leafWithRoom returns the number of a leaf that can take index.
func (a *Array) leafWithRoom(index uint64) int {
	if len(a.leaves) == 0 {
		a.replace(0, 0, &leaf{first: index, slots: make([]slot, 1)})
		return 0
	}
	n := a.leafOf(index)
	l := a.leaves[n]
	if n == len(a.leaves)-1 && l.count >= leafLength/8 && l.turnsSparseAfter(index) {
		a.replace(n+1, n+1, &leaf{first: index, slots: make([]slot, 1)})
		return n + 1
	}
	if l.count < leafLength {
		return n
	}
	switch at, found := l.search(index); {
	case found && l.slots[at] != 0:
		return n
	case n == len(a.leaves)-1 && at == len(l.slots):
		// An array that grows at its end leaves full leaves behind.
		a.replace(n, n+1, l.rebuilt(), &leaf{first: index, slots: make([]slot, 1)})
	default:
		a.replace(n, n+1, l.part(0, len(l.slots)/2), l.part(len(l.slots)/2, len(l.slots)))
	}
	return a.leafOf(index)
}

// replace puts other leaves in the place of those from one number up to another.
func (a *Array) replace(from, to int, others ...*leaf) {
	for _, l := range a.leaves[from:to] {
		a.size -= l.size()
	}
	for _, l := range others {
		a.size += l.size()
	}
	a.leaves = slices.Replace(a.leaves, from, to, others...)
}

// own makes a leaf safe to write to.
func (a *Array) own(n int) *leaf {
	if a.leaves[n].isShared {
		a.replace(n, n+1, a.leaves[n].rebuilt())
	}
	return a.leaves[n]
}

func (a *Array) tidy(n int) {
	if a.leaves[n].isWasteful() {
		a.replace(n, n+1, a.leaves[n].rebuilt())
	}
}

// Delete removes the elements from index low to index high.
func (a *Array) Delete(low, high uint64) {
	if a.Len() == 0 {
		return
	}
	// The leaves that end up empty are neighbours, and go in one move.
	emptyFrom, emptyTo := 0, 0
	for n, last := a.leafOf(low), a.leafOf(high); n <= last; n++ {
		l := a.leaves[n]
		if low > l.first || l.last() > high {
			a.deleteWithin(n, low, high)
			continue
		}
		a.count -= int(l.count)
		for _, text := range l.large {
			a.size -= largeSize(ArrayElement{text: text})
		}
		if emptyTo == 0 {
			emptyFrom = n
		}
		emptyTo = n + 1
	}
	if emptyTo > 0 {
		a.replace(emptyFrom, emptyTo)
	}
}

// deleteWithin is Delete for one leaf that keeps an element.
func (a *Array) deleteWithin(n int, low, high uint64) {
	l := a.own(n)
	count := l.count
	from, to := l.between(low, high)
	for at := from; at < to; at++ {
		a.size -= largeSize(l.vacate(at))
	}
	l.closeGap(from, to)
	a.count -= int(count - l.count)
	a.tidy(n)
}

// Before returns the index that precedes another in the ring that the array's span forms.
func (a *Array) Before(index uint64) uint64 {
	if index == 0 {
		index = a.Span()
	}
	return index - 1
}

// ResizeRing prepares the array for use as a ring of a size. If the ring shrinks, or grows after it has
// wrapped, the newest elements up to the first gap move to the start, oldest first, and the others are dropped.
func (a *Array) ResizeRing(limits *Limits, size uint64) {
	span := a.Span()
	hasWrapped := 0 < a.Cursor && a.Cursor < span
	if size == span || size > span && !hasWrapped {
		return
	}
	var kept []ArrayElement
	for index := a.Before(a.Cursor % span); uint64(len(kept)) < min(size, span) && a.Get(index).Exists(); index = a.Before(index) {
		kept = append(kept, a.Get(index))
	}
	*a = *NewArray(limits)
	for _, e := range slices.Backward(kept) {
		a.put(a.Cursor, e)
		a.Cursor++
	}
}
