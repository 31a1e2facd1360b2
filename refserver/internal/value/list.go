package value

import (
	"bytes"
	"iter"
)

// End is one end of a list.
type End bool

// The ends of a list.
const (
	Head End = false
	Tail End = true
)

// List is a sequence of strings, packed into a ring of small chunks. Work at
// either end takes constant time, and finding an index skips whole chunks from
// the nearer end.
type List struct {
	chunks ring
	limits *Limits
	length int
	// packed is the size that the elements would have in a listpack.
	packed int64
	bytes  int64
	large  bool
}

// NewList returns an empty list.
func NewList(limits *Limits) *List { return &List{limits: limits} }

// Type returns "list".
func (l *List) Type() string { return "list" }

// Encoding returns "listpack" or "quicklist".
func (l *List) Encoding() string {
	if l.large {
		return "quicklist"
	}
	return "listpack"
}

// Size implements Value.
func (l *List) Size() int64 {
	return collectionOverhead + l.bytes + int64(4*l.length+chunkOverhead*l.chunks.length)
}

// Clone implements Value.
func (l *List) Clone() Value {
	clone := *l
	clone.chunks = l.chunks.clone()
	return &clone
}

// Len returns the number of elements. A nil list, which stands for a missing key, has none.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return l.length
}

// At returns the element at an index below Len.
func (l *List) At(index int) []byte {
	number, at := l.locate(index)
	return l.chunks.at(number).element(at)
}

// Peek returns the element at one end of a list that is not empty.
func (l *List) Peek(end End) []byte {
	if end == Head {
		return l.At(0)
	}
	return l.At(l.length - 1)
}

// Push adds an element at one end.
func (l *List) Push(end End, element []byte) {
	if end == Head {
		l.Insert(0, element)
	} else {
		l.Insert(l.length, element)
	}
}

// Insert adds an element so that it has an index of at most Len.
func (l *List) Insert(index int, element []byte) {
	number, at := l.locate(index)
	if l.length == 0 {
		l.chunks.insert(0, chunk{})
	}
	if c := l.chunks.at(number); !c.fits(element) {
		if 0 < at && at < len(c.sizes) {
			l.chunks.insert(number+1, c.split(at))
		}
		if c = l.chunks.at(number); !c.fits(element) {
			// A list that has filled one chunk is likely to fill the next.
			fresh := c.emptyLike()
			number += min(at, 1)
			at = 0
			l.chunks.insert(number, fresh)
		}
	}
	l.chunks.at(number).insert(at, element)
	l.account(element, 1)
}

// Set replaces the element at an index below Len.
func (l *List) Set(index int, element []byte) {
	l.Delete(index)
	l.Insert(index, element)
}

// Drop removes count elements, at most Len, from one end.
func (l *List) Drop(end End, count int) {
	for range count {
		if end == Head {
			l.Delete(0)
		} else {
			l.Delete(l.length - 1)
		}
	}
}

// Remove deletes up to limit elements that equal element, starting at one end,
// and returns how many there were.
func (l *List) Remove(from End, element []byte, limit int) (removed int) {
	searched := 0
	for ; searched < l.chunks.length && removed < limit; searched++ {
		c := l.chunks.from(from, searched)
		for range c.removeEqual(from, element, limit-removed) {
			l.account(element, -1)
			removed++
		}
	}
	l.chunks.dropEmpty(from, searched)
	return removed
}

// Walk yields the elements with their indexes, from the index start towards one
// end. The list may be nil.
func (l *List) Walk(start int, towards End) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if start < 0 || start >= l.Len() {
			return
		}
		step := 1
		if towards == Head {
			step = -1
		}
		index := start
		for number, at := l.locate(start); number >= 0 && number < l.chunks.length; number += step {
			for _, element := range l.chunks.at(number).walk(at, towards) {
				if !yield(index, element) {
					return
				}
				index += step
			}
			at = 0
			if towards == Head && number > 0 {
				at = len(l.chunks.at(number-1).sizes) - 1
			}
		}
	}
}

// Index returns the index of the first element that equals element, or -1.
func (l *List) Index(element []byte) int {
	for index, candidate := range l.Walk(0, Tail) {
		if bytes.Equal(candidate, element) {
			return index
		}
	}
	return -1
}

// locate returns the chunk that holds an index, and the position in it. The
// index Len is just past the end of the last chunk.
func (l *List) locate(index int) (number, at int) {
	if index <= l.length/2 {
		for number < l.chunks.length-1 && index >= len(l.chunks.at(number).sizes) {
			index -= len(l.chunks.at(number).sizes)
			number++
		}
		return number, index
	}
	first := l.length
	for number = l.chunks.length - 1; ; number-- {
		if first -= len(l.chunks.at(number).sizes); first <= index {
			return number, index - first
		}
	}
}

// Delete removes the element at an index below Len.
func (l *List) Delete(index int) {
	number, at := l.locate(index)
	c := l.chunks.at(number)
	l.account(c.element(at), -1)
	if len(c.sizes) == 1 {
		l.chunks.remove(number)
	} else {
		c.remove(at)
	}
}

// account records that an element came (1) or went (-1). Redis goes back to a
// listpack only at half the limit, so that a list at the limit does not flap.
func (l *List) account(element []byte, change int) {
	l.length += change
	l.bytes += int64(change * len(element))
	l.packed += int64(change * listpackSize(element))
	size, limit := int64(l.length), max(l.limits.ListMaxListpackSize, 1)
	if setting := l.limits.ListMaxListpackSize; setting < 0 {
		// -1 to -5 stand for 4 KiB to 64 KiB.
		size, limit = listpackOverhead+l.packed, 2048<<-max(setting, -5)
	}
	if change > 0 {
		l.large = l.large || size > limit
	} else {
		l.large = l.large && size > limit/2
	}
}
