package value

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
)

// End is one end of a list.
type End bool

// The ends of a list.
const (
	Head End = false
	Tail End = true
)

// List is a sequence of strings, in a ring of listpacks. Work at either end takes
// constant time, and finding an index skips whole chunks from the nearer end.
type List struct {
	chunks ring
	limits *Limits
	length int
	// bytes is the capacity of all chunks.
	bytes int64
	large bool
	// only is the ring's memory while it has one slot.
	only [1]chunk
}

// NewList returns an empty list.
func NewList(limits *Limits) *List {
	l := &List{limits: limits}
	l.chunks.slots = l.only[:]
	return l
}

// listOf returns the small list that lies in a listpack.
func listOf(limits *Limits, pack packed.Listpack) *List {
	l := NewList(limits)
	l.insertChunk(0, pack)
	return l
}

// ListOf returns the list of valid nodes that are not empty, and takes them over.
func ListOf(limits *Limits, nodes []packed.Listpack) *List {
	l := NewList(limits)
	for i, node := range nodes {
		l.insertChunk(i, node)
	}
	l.large = len(nodes) > 1 || l.outgrows(l.length, len(nodes[0]), 1)
	return l
}

// Nodes returns the elements as they are stored.
func (l *List) Nodes() []packed.Listpack {
	nodes := make([]packed.Listpack, l.chunks.length)
	for i := range nodes {
		nodes[i] = l.chunks.at(i).pack
	}
	return nodes
}

// Type returns "list".
func (l *List) Type() string { return "list" }

// Encoding returns "listpack" or "quicklist".
func (l *List) Encoding() string {
	if l.large {
		return "quicklist"
	}
	return "listpack"
}

// Packed implements Packer.
func (l *List) Packed() (packed.Layout, []byte) {
	if l.large || l.chunks.length != 1 {
		return packed.List, nil
	}
	return packed.List, l.chunks.at(0).pack
}

// Size implements Value.
func (l *List) Size() int64 {
	const chunkSize = 32
	return 2*headerSize + l.bytes + int64(chunkSize*len(l.chunks.slots))
}

// Clone implements Value.
func (l *List) Clone() Value {
	return &List{chunks: l.chunks.clone(), limits: l.limits, length: l.length, bytes: l.bytes, large: l.large}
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
	pack := l.chunks.at(number).pack
	return packed.Bytes(textAt(pack, pack.Seek(at)))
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
	e := packed.Text(packed.View(element))
	if l.length == 0 {
		l.insertChunk(0, packed.NewListpack(nil).Append(e))
		l.large = l.outgrows(1, len(l.chunks.at(0).pack), 1)
		return
	}
	number, at := l.locate(index)
	if !l.hasRoom(number, e) {
		l.large = true
		number, at = l.makeRoom(number, at, e)
	}
	if l.large && (number == 0 || number == l.chunks.length-1) {
		l.reserve(l.chunks.at(number), e.Size())
	}
	l.replace(number, at, 0, e)
}

// reserve lets a chunk at an end of a long list grow in few steps, since it is likely to fill up.
func (l *List) reserve(c *chunk, size int) {
	const mostReserved = 8 << 10
	if needed := len(c.pack) + size; needed > cap(c.pack) && needed < mostReserved {
		grown := append(make(packed.Listpack, 0, min(1<<bits.Len(uint(2*needed)), mostReserved)), c.pack...)
		l.bytes += int64(cap(grown) - cap(c.pack))
		c.pack, c.isShared = grown, false
	}
}

func (l *List) hasRoom(number int, e packed.Element) bool {
	c := l.chunks.at(number)
	return !l.outgrows(int(c.length)+1, len(c.pack)+e.Size(), 1)
}

// outgrows reports whether so many elements and bytes are above a share, 1/divisor, of what one chunk may hold.
func (l *List) outgrows(length, size, divisor int) bool {
	setting := l.limits.ListMaxListpackSize
	if setting < 0 {
		// -1 to -5 stand for 4 KiB to 64 KiB.
		return size > 2048<<-max(setting, -5)/divisor
	}
	const sizeBesideCount = 8 << 10
	return size > sizeBesideCount || exceeds(length, max(setting, 1)/int64(divisor))
}

// makeRoom returns a place with room for e, that is as good as one in a full chunk.
func (l *List) makeRoom(number, at int, e packed.Element) (int, int) {
	full := *l.chunks.at(number)
	if at == 0 && number > 0 && l.hasRoom(number-1, e) {
		return number - 1, int(l.chunks.at(number - 1).length)
	}
	if 0 < at && at < int(full.length) {
		l.insertChunk(number+1, slices.Clone(full.pack).Replace(packed.First, at))
		if l.replace(number, at, int(full.length)-at); l.hasRoom(number, e) {
			return number, at
		}
	}
	number += min(at, 1)
	l.insertChunk(number, packed.NewListpack(nil))
	return number, 0
}

func (l *List) insertChunk(number int, pack packed.Listpack) {
	l.chunks.insert(number, chunk{pack: pack, length: int32(pack.Len())})
	l.length, l.bytes = l.length+pack.Len(), l.bytes+int64(cap(pack))
}

// replace puts elements in the place of count in one chunk. It does not remove a chunk that it leaves empty.
func (l *List) replace(number, at, count int, elements ...packed.Element) {
	c := l.chunks.at(number)
	l.bytes -= int64(cap(c.pack))
	switch {
	case count == int(c.length) && len(elements) == 0:
		c.pack = nil
	case c.isShared:
		c.pack, c.isShared = slices.Clone(c.pack), false
		fallthrough
	default:
		c.pack = c.pack.Replace(c.pack.Seek(at), count, elements...)
	}
	c.length += int32(len(elements) - count)
	l.length, l.bytes = l.length+len(elements)-count, l.bytes+int64(cap(c.pack))
}

// Set replaces the element at an index below Len.
func (l *List) Set(index int, element []byte) {
	e := packed.Text(packed.View(element))
	if number, at := l.locate(index); l.hasRoom(number, e) {
		l.replace(number, at, 1, e)
		l.shrank()
		return
	}
	l.Delete(index)
	l.Insert(index, element)
}

// Delete removes the element at an index below Len.
func (l *List) Delete(index int) {
	number, at := l.locate(index)
	if l.replace(number, at, 1); l.chunks.at(number).length == 0 {
		l.chunks.remove(number)
	}
	l.shrank()
}

// Drop removes count elements, at most Len, from one end.
func (l *List) Drop(end End, count int) {
	touched := 0
	for ; count > 0; touched++ {
		number := l.chunks.number(end, touched)
		length := int(l.chunks.at(number).length)
		dropped, at := min(count, length), 0
		if end == Tail {
			at = length - dropped
		}
		l.replace(number, at, dropped)
		count -= dropped
	}
	l.chunks.dropEmpty(end, touched)
	l.shrank()
}

// Remove deletes up to limit elements that equal element, starting at one end,
// and returns how many there were.
func (l *List) Remove(from End, element []byte, limit int) (removed int) {
	wanted, searched := packed.Text(packed.View(element)), 0
	for ; searched < l.chunks.length && removed < limit; searched++ {
		number := l.chunks.number(from, searched)
		var matches []int
		for pack, at, i := l.chunks.at(number).pack, packed.First, 0; at < pack.End(); i++ {
			var e packed.Element
			if e, at = pack.Read(at); e.Matches(wanted) {
				matches = append(matches, i)
			}
		}
		count := min(len(matches), limit-removed)
		if from == Tail {
			matches = matches[len(matches)-count:]
		}
		for _, at := range slices.Backward(matches[:count]) {
			l.replace(number, at, 1)
		}
		removed += count
	}
	l.chunks.dropEmpty(from, searched)
	l.shrank()
	return removed
}

// shrank goes back to a listpack only at half the limit, so that a list at the limit does not flap.
func (l *List) shrank() {
	if l.large && l.chunks.length == 1 {
		l.large = l.outgrows(l.length, len(l.chunks.at(0).pack), 2)
	}
}

// Walk yields the elements with their indexes, from the index start towards one
// end. The list may be nil.
func (l *List) Walk(start int, towards End) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var speller packed.Speller
		l.walk(start, towards, func(index int, e packed.Element) bool { return yield(index, packed.Bytes(speller.Text(e))) })
	}
}

// Matches yields the indexes of the elements that equal element, among the count that are nearest to one end.
func (l *List) Matches(from End, element []byte, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		wanted, start, left := packed.Text(packed.View(element)), 0, count
		if from == Tail {
			start = l.Len() - 1
		}
		l.walk(start, !from, func(index int, e packed.Element) bool {
			left--
			return (!e.Matches(wanted) || yield(index)) && left > 0
		})
	}
}

func (l *List) walk(start int, towards End, yield func(int, packed.Element) bool) {
	if start < 0 || start >= l.Len() {
		return
	}
	number, position := l.locate(start)
	pack := l.chunks.at(number).pack
	at := pack.Seek(position)
	for index := start; ; {
		e, next := pack.Read(at)
		if !yield(index, e) {
			return
		}
		switch {
		case towards == Tail && next < pack.End():
			index, at = index+1, next
		case towards == Tail && index < l.length-1:
			number++
			index, pack, at = index+1, l.chunks.at(number).pack, packed.First
		case towards == Head && at > packed.First:
			index, at = index-1, pack.Previous(at)
		case towards == Head && index > 0:
			number--
			pack = l.chunks.at(number).pack
			index, at = index-1, pack.Previous(pack.End())
		default:
			return
		}
	}
}

// Index returns the index of the first element that equals element, or -1.
func (l *List) Index(element []byte) int {
	for index := range l.Matches(Head, element, l.Len()) {
		return index
	}
	return -1
}

// locate returns the chunk that holds an index, and the position in it. The
// index Len is just past the end of the last chunk.
func (l *List) locate(index int) (number, at int) {
	if index <= l.length/2 {
		for number < l.chunks.length-1 && index >= int(l.chunks.at(number).length) {
			index -= int(l.chunks.at(number).length)
			number++
		}
		return number, index
	}
	first := l.length
	for number = l.chunks.length - 1; ; number-- {
		if first -= int(l.chunks.at(number).length); first <= index {
			return number, index - first
		}
	}
}
