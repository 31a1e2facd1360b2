package packed

import "encoding/binary"

// Listpack is a sequence of short strings and integers:
//
//	u32 size, u16 count, entries..., 0xFF
//
// An entry is named by its offset, from [First] up to End. The methods that write return the result, as append
// does, and must not be given elements that lie in the listpack itself.
type Listpack []byte

const (
	// First is the offset of a listpack's first entry.
	First = 6
	// EndMarker follows the last entry.
	EndMarker = 0xff
	// Uncounted stands in the header for a count that is too large for it.
	Uncounted = 0xffff
	// MaxSize is the size that Redis lets no listpack grow beyond.
	MaxSize = 1 << 30
)

// NewListpack returns an empty listpack in the memory of room, which may be nil.
func NewListpack(room []byte) Listpack {
	return append(room[:0], First+1, 0, 0, 0, 0, 0, EndMarker)
}

// Len returns the number of entries.
func (p Listpack) Len() int {
	count := int(binary.LittleEndian.Uint16(p[4:]))
	if count == Uncounted {
		count = 0
		for at := First; at < p.End(); at = p.Next(at) {
			count++
		}
	}
	return count
}

// End returns the offset after the last entry.
func (p Listpack) End() int {
	return len(p) - 1
}

// Read returns the element at an offset, and the offset after it. Its text lies in the listpack.
func (p Listpack) Read(at int) (e Element, next int) {
	switch first := int(p[at]); {
	case first < 0x80:
		return Number(int64(first)), at + 2
	case first < 0xc0:
		end := at + first - 0x7f
		return Element{Text: View(p[at+1 : end])}, end + 1
	}
	entry := ReadEntry(p[at:])
	if entry.IsNumber {
		return Number(entry.Number), at + entry.Size
	}
	return Element{Text: View(p[at+entry.From : at+entry.To])}, at + entry.Size
}

// Next returns the offset after the entry at an offset.
func (p Listpack) Next(at int) int {
	if size := ShortSize(p[at]); size > 0 {
		return at + size + 1
	}
	return at + ReadEntry(p[at:]).Size
}

// Previous returns the offset of the entry that ends at an offset.
func (p Listpack) Previous(at int) int {
	size := 0
	for shift := 0; ; shift += 7 {
		at--
		if size |= int(p[at]&0x7f) << shift; p[at] < 0x80 {
			return at - size
		}
	}
}

// Skip returns the offset that lies count entries after another, or before it if count is negative.
func (p Listpack) Skip(at, count int) int {
	for ; count > 0; count-- {
		at = p.Next(at)
	}
	for ; count < 0; count++ {
		at = p.Previous(at)
	}
	return at
}

// Seek returns the offset of the entry with an index. The index Len gives End.
func (p Listpack) Seek(index int) int {
	if length := p.Len(); index > length/2 {
		return p.Skip(p.End(), index-length)
	}
	return p.Skip(First, index)
}

// Find returns the offset of the first entry that stands for text. It looks at the first of every stride entries.
func (p Listpack) Find(text string, stride int) (at int, found bool) {
	wanted := Text(text)
	for at = First; at < p.End(); {
		// Short text of another length is by far the commonest miss.
		if first := int(p[at]); first&0xc0 == 0x80 && first != 0x80+len(text) {
			at += first - 0x7e
		} else if e, next := p.Read(at); e.Matches(wanted) {
			return at, true
		} else {
			at = next
		}
		for range stride - 1 {
			at = p.Next(at)
		}
	}
	return at, false
}

// Append adds elements at the end.
func (p Listpack) Append(elements ...Element) Listpack {
	return p.Replace(p.End(), 0, elements...)
}

// Replace puts elements in the place of count entries from an offset on.
func (p Listpack) Replace(at, count int, elements ...Element) Listpack {
	size := 0
	for _, e := range elements {
		size += e.Size()
	}
	p = resize(p, at, p.Skip(at, count), size)
	written := p[:at]
	for _, e := range elements {
		written = e.appendTo(written)
	}
	binary.LittleEndian.PutUint32(p, uint32(len(p)))
	if before := int(binary.LittleEndian.Uint16(p[4:])); before != Uncounted {
		binary.LittleEndian.PutUint16(p[4:], uint16(min(before-count+len(elements), Uncounted)))
	}
	return p
}
