package value

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// leafLength is the most elements in a leaf.
const leafLength = 512

// leaf holds neighbouring elements of an array. A dense one has a slot for every index from its first
// to its last, and a sparse one lists its indexes. Neither begins or ends with an empty slot.
type leaf struct {
	first   uint64
	slots   []slot
	indexes []uint64 // nil if the leaf is dense
	// arena has the texts that are neither in their slots nor large. Its bytes are never overwritten.
	arena []byte
	large map[uint64]string
	// garbage counts the bytes of the arena that no slot refers to.
	garbage int32
	count   int16
	// isShared says that a clone may be reading the leaf.
	isShared bool
}

func (l *leaf) indexAt(at int) uint64 {
	if l.indexes != nil {
		return l.indexes[at]
	}
	return l.first + uint64(at)
}

func (l *leaf) last() uint64 { return l.indexAt(len(l.slots) - 1) }

// search returns the position of the first slot whose index is not below index, and whether it is that index.
func (l *leaf) search(index uint64) (at int, found bool) {
	switch {
	case l.indexes != nil:
		return slices.BinarySearch(l.indexes, index)
	case index < l.first:
		return 0, false
	case index-l.first >= uint64(len(l.slots)):
		return len(l.slots), false
	}
	return int(index - l.first), true
}

// between returns the positions of the slots from index low to index high.
func (l *leaf) between(low, high uint64) (from, to int) {
	from, _ = l.search(low)
	to, found := l.search(high)
	if found {
		to++
	}
	return from, to
}

func (l *leaf) element(at int) ArrayElement {
	if s := l.slots[at]; s.kind() != storedSlot {
		return ArrayElement{inline: s}
	}
	return l.storedElement(at)
}

func (l *leaf) storedElement(at int) ArrayElement {
	offset, length := l.slots[at].place()
	if length == largeText {
		return ArrayElement{text: l.large[l.indexAt(at)]}
	}
	return ArrayElement{text: packed.View(l.arena[offset : offset+length])}
}

// size leaves out the large texts.
func (l *leaf) size() int64 {
	return int64(int(unsafe.Sizeof(*l)) + 8*(1+cap(l.slots)+cap(l.indexes)) + cap(l.arena))
}

// largeSize is the memory of an element outside its leaf.
func largeSize(e ArrayElement) int64 {
	const mapEntrySize = 40
	if len(e.text) < largeText {
		return 0
	}
	return mapEntrySize + table.Allocated(len(e.text))
}

// isCrowded reports whether so many elements take no more memory in a dense leaf than in a sparse one.
func isCrowded(count int, first, last uint64) bool { return last-first < 2*uint64(count) }

// turnsSparseAfter reports whether index lies so far after a dense leaf that taking it would make the leaf sparse.
func (l *leaf) turnsSparseAfter(index uint64) bool {
	return l.indexes == nil && index > l.last() && !isCrowded(int(l.count)+1, l.first, index)
}

// part returns a new leaf, without spare room, of the elements between two positions. There must be some.
func (l *leaf) part(from, to int) *leaf {
	for l.slots[from] == 0 {
		from++
	}
	for l.slots[to-1] == 0 {
		to--
	}
	count, arena := 0, 0
	for _, s := range l.slots[from:to] {
		if s != 0 {
			count++
		}
		if _, length := s.place(); s.kind() == storedSlot && length < largeText {
			arena += length
		}
	}
	p := &leaf{first: l.indexAt(from), arena: make([]byte, 0, arena)}
	if last := l.indexAt(to - 1); isCrowded(count, p.first, last) {
		p.slots = make([]slot, last-p.first+1)
	} else {
		p.slots, p.indexes = make([]slot, count), make([]uint64, 0, count)
	}
	for at := from; at < to; at++ {
		switch index := l.indexAt(at); {
		case l.slots[at] == 0:
		case p.indexes == nil:
			p.fill(int(index-p.first), l.element(at))
		default:
			p.indexes = append(p.indexes, index)
			p.fill(len(p.indexes)-1, l.element(at))
		}
	}
	return p
}

func (l *leaf) rebuilt() *leaf { return l.part(0, len(l.slots)) }

// isWasteful reports whether rebuilding would free enough memory to be worth its time.
func (l *leaf) isWasteful() bool {
	count := int(l.count)
	return int(l.garbage) > len(l.arena)/4+len(l.slots) || cap(l.slots) > 4*count+4 ||
		l.indexes != nil && isCrowded(count*3/4, l.first, l.last())
}

// open returns the position of index, and adds an empty slot for it if there is none.
func (l *leaf) open(index uint64) (at int) {
	at, found := l.search(index)
	if found {
		return at
	}
	first, last := min(l.first, index), max(l.last(), index)
	if l.indexes == nil && !isCrowded(int(l.count)+1, first, last) {
		l.makeSparse()
		at, _ = l.search(index)
	}
	if l.indexes != nil {
		l.first, l.slots, l.indexes = first, widen(l.slots, at, 1), widen(l.indexes, at, 1)
		l.indexes[at] = index
		return at
	}
	l.first, l.slots = first, widen(l.slots, at, int(last-first)+1-len(l.slots))
	return int(index - first)
}

func (l *leaf) makeSparse() {
	l.indexes = make([]uint64, 0, l.count+1)
	for at, s := range l.slots {
		if s != 0 {
			l.indexes = append(l.indexes, l.first+uint64(at))
		}
	}
	l.slots = slices.DeleteFunc(l.slots, func(s slot) bool { return s == 0 })
}

// widen inserts zeros at a position.
func widen[T slot | uint64](items []T, at, zeros int) []T {
	items = withRoom(items, zeros)[:len(items)+zeros]
	copy(items[at+zeros:], items[at:])
	clear(items[at : at+zeros])
	return items
}

// withRoom is slices.Grow that leaves less to spare.
func withRoom[T slot | uint64 | byte](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return append(slices.Grow([]T(nil), len(items)+max(more, len(items)/4)), items...)
}

// fill puts an element in an empty slot. It keeps a large text without copying it.
func (l *leaf) fill(at int, e ArrayElement) {
	l.count++
	switch {
	case e.inline != 0:
		l.slots[at] = e.inline
	case len(e.text) < largeText:
		l.slots[at] = storedAt(len(l.arena), len(e.text))
		l.arena = append(withRoom(l.arena, len(e.text)), e.text...)
	default:
		if l.large == nil {
			l.large = map[uint64]string{}
		}
		l.slots[at], l.large[l.indexAt(at)] = storedAt(0, largeText), e.text
	}
}

// vacate empties a slot, and returns what it held.
func (l *leaf) vacate(at int) ArrayElement {
	e := l.element(at)
	if !e.Exists() {
		return e
	}
	l.slots[at] = 0
	l.count--
	if len(e.text) < largeText {
		l.garbage += int32(len(e.text))
	} else {
		delete(l.large, l.indexAt(at))
	}
	return e
}

// closeGap drops the vacated slots between two positions, unless a dense leaf needs them. An element must remain.
func (l *leaf) closeGap(from, to int) {
	if l.indexes != nil {
		l.slots, l.indexes = slices.Delete(l.slots, from, to), slices.Delete(l.indexes, from, to)
		l.first = l.indexes[0]
		return
	}
	for l.slots[len(l.slots)-1] == 0 {
		l.slots = l.slots[:len(l.slots)-1]
	}
	if empty := slices.IndexFunc(l.slots, func(s slot) bool { return s != 0 }); empty > 0 {
		l.first, l.slots = l.first+uint64(empty), slices.Delete(l.slots, 0, empty)
	}
}

// detached returns an element that fill may keep, whatever becomes of the bytes that it was made from.
func (e ArrayElement) detached() ArrayElement {
	if len(e.text) >= largeText {
		e.text = strings.Clone(e.text)
	}
	return e
}
