package rdb

import (
	"encoding/binary"
	"strconv"

	"github.com/respgauge/respgauge/internal/packed"
)

// packing is a way to hold many small elements in one string.
type packing int

const (
	// u32 size, u16 count, (encoding, data, backward length)..., 0xFF
	listpack packing = iota
	// u32 size, u32 offset of the last entry, u16 count, (previous length, encoding, data)..., 0xFF
	ziplist
	// u8 count, (length, field, length, u8 spare, value, spare bytes)..., 0xFF
	zipmap
	// u32 width, u32 count, rising integers of that width
	intset
)

const (
	ziplistHeader = 10
	// A count too large for its field is stored as this.
	zipmapUncounted = 254
	// In ziplists and zipmaps, this byte stands before a length of four bytes.
	wideLength = 254
)

func (f packing) String() string {
	return [...]string{"listpack", "ziplist", "zipmap", "intset"}[f]
}

// agrees reports whether a structure that begins with head takes size bytes.
func (f packing) agrees(head []byte, size uint64) bool {
	switch {
	case f == zipmap:
		return size >= 2
	case len(head) < packed.First+1, f == ziplist && size <= ziplistHeader, f == intset && size < packed.IntsetHeader:
		return false
	case f == intset:
		width := uint64(binary.LittleEndian.Uint32(head))
		count := uint64(binary.LittleEndian.Uint32(head[4:]))
		return (width == 2 || width == 4 || width == 8) && packed.IntsetHeader+width*count == size
	}
	return uint64(binary.LittleEndian.Uint32(head)) == size
}

// cursor walks a packed structure and validates it on the way.
type cursor struct {
	format packing
	data   []byte
	pos    int
	// previous is where the last element read begins.
	previous int
	seen     int
	// fault is why the walk stopped early.
	fault string
	// allowsRepeats lets a member occur several times.
	allowsRepeats bool

	// The current element is number if isNumber, and otherwise data[from:to].
	isNumber bool
	number   int64
	from, to int
	digits   [20]byte
}

func (c *cursor) open(format packing, data []byte) {
	c.format, c.data, c.seen, c.fault = format, data, 0, ""
	c.pos = [...]int{listpack: packed.First, ziplist: ziplistHeader, zipmap: 1, intset: packed.IntsetHeader}[format]
	c.previous = c.pos
	switch {
	case !format.agrees(data, uint64(len(data))):
		c.stop("has a header that disagrees with its size")
	case format != intset && data[len(data)-1] != packed.EndMarker:
		c.stop("lacks its end marker")
	}
}

func (c *cursor) stop(fault string) bool {
	if c.fault == "" {
		c.fault = "a " + c.format.String() + " " + fault
	}
	c.data, c.pos = nil, 0
	c.isNumber, c.number = true, 0
	return false
}

// next moves to the next element. It returns false at the end and on a fault.
func (c *cursor) next() bool {
	// Nearly all time goes to short strings and small integers in listpacks.
	if data, pos := c.data, c.pos; c.format == listpack && pos+2 < len(data) {
		first := int(data[pos])
		if first < 0x80 && data[pos+1] == 1 {
			c.isNumber, c.number = true, int64(first)
			c.pos += 2
			c.seen++
			return true
		}
		end := pos + first - 0x7f
		if first&0xc0 == 0x80 && end+1 < len(data) && int(data[end]) == end-pos {
			c.isNumber, c.from, c.to = false, pos+1, end
			c.pos = end + 1
			c.seen++
			return true
		}
	}
	return c.nextOfAnyKind()
}

func (c *cursor) nextOfAnyKind() bool {
	if c.fault != "" {
		return false
	}
	if c.format == intset {
		return c.nextInIntset()
	}
	if c.pos == len(c.data)-1 {
		return c.finish()
	}
	// Leaving out the end marker makes every entry end before it.
	entry := c.data[c.pos : len(c.data)-1]
	var size int
	switch c.format {
	case listpack:
		size = c.listpackEntry(entry)
	case ziplist:
		size = c.ziplistEntry(entry)
	default:
		size = c.zipmapEntry(entry)
	}
	if size == 0 {
		return c.stop("has a malformed entry")
	}
	c.previous = c.pos
	c.pos += size
	c.seen++
	return true
}

// finish compares the header with what the walk found.
func (c *cursor) finish() bool {
	var count int
	switch c.format {
	case zipmap:
		if c.data[0] < zipmapUncounted && 2*int(c.data[0]) != c.seen {
			return c.stop("has a wrong count")
		}
		return false
	case ziplist:
		if int(binary.LittleEndian.Uint32(c.data[4:])) != c.previous {
			return c.stop("has a wrong tail offset")
		}
		count = int(binary.LittleEndian.Uint16(c.data[8:]))
	default:
		count = int(binary.LittleEndian.Uint16(c.data[4:]))
	}
	if count != c.seen && count != packed.Uncounted {
		return c.stop("has a wrong count")
	}
	return false
}

// need moves to an element that must be there.
func (c *cursor) need() {
	if !c.next() {
		c.stop("ends in the middle of an item")
	}
}

// needNumber moves to an element that must be an integer.
func (c *cursor) needNumber() int64 {
	c.need()
	if !c.isNumber {
		c.stop("has text where a number belongs")
	}
	return c.number
}

// needCount moves to an integer that counts elements still to come, each of which takes a byte at least.
func (c *cursor) needCount() int {
	n := c.needNumber()
	if uint64(n) > uint64(len(c.data)-c.pos) {
		c.stop("has a count that it has no room for")
		return 0
	}
	return int(n)
}

// bytes returns the current element as text, valid until the cursor moves.
func (c *cursor) bytes() []byte {
	if c.isNumber {
		return strconv.AppendInt(c.digits[:0], c.number, 10)
	}
	return c.data[c.from:c.to]
}

// The functions below set the current element from an entry and return the bytes it takes, or zero if it is malformed.

func (c *cursor) setText(entry []byte, header int, size uint32) int {
	if uint64(header)+uint64(size) > uint64(len(entry)) {
		return 0
	}
	c.isNumber, c.from, c.to = false, c.pos+header, c.pos+header+int(size)
	return header + int(size)
}

func (c *cursor) setNumber(entry []byte, header, width int) int {
	if header+width > len(entry) {
		return 0
	}
	c.isNumber, c.number = true, packed.Integer(entry[header:header+width])
	return header + width
}

func (c *cursor) listpackEntry(entry []byte) int {
	e := packed.ReadEntry(entry)
	c.isNumber, c.number, c.from, c.to = e.IsNumber, e.Number, c.pos+e.From, c.pos+e.To
	return e.Size
}

// wideOrNarrow reads the length that begins a ziplist or zipmap entry, and the bytes that it takes.
func wideOrNarrow(entry []byte) (length uint32, size int) {
	switch {
	case entry[0] < wideLength:
		return uint32(entry[0]), 1
	case entry[0] == wideLength && len(entry) >= 5:
		return binary.LittleEndian.Uint32(entry[1:]), 5
	}
	return 0, 0
}

var ziplistWidths = [256]int{0xfe: 1, 0xc0: 2, 0xf0: 3, 0xd0: 4, 0xe0: 8}

func (c *cursor) ziplistEntry(entry []byte) int {
	previous, at := wideOrNarrow(entry)
	if at == 0 || at == len(entry) || int(previous) != c.pos-c.previous {
		return 0
	}
	switch first := entry[at]; {
	case first < 0x40:
		return c.setText(entry, at+1, uint32(first))
	case first < 0x80 && at+2 <= len(entry):
		return c.setText(entry, at+2, uint32(binary.BigEndian.Uint16(entry[at:])&0x3fff))
	case first == 0x80 && at+5 <= len(entry):
		return c.setText(entry, at+5, binary.BigEndian.Uint32(entry[at+1:]))
	case first > 0xf0 && first < 0xfe:
		c.isNumber, c.number = true, int64(first-0xf1)
		return at + 1
	case ziplistWidths[first] > 0:
		return c.setNumber(entry, at+1, ziplistWidths[first])
	}
	return 0
}

func (c *cursor) zipmapEntry(entry []byte) int {
	length, at := wideOrNarrow(entry)
	if at == 0 {
		return 0
	}
	if isField := c.seen%2 == 0; isField {
		return c.setText(entry, at, length)
	}
	size := c.setText(entry, at+1, length)
	if size == 0 || size+int(entry[at]) > len(entry) {
		return 0
	}
	return size + int(entry[at])
}

func (c *cursor) nextInIntset() bool {
	if c.pos == len(c.data) {
		return false
	}
	before := c.number
	c.pos += c.setNumber(c.data[c.pos:], 0, int(c.data[0]))
	if c.seen > 0 && c.number <= before && (c.number < before || !c.allowsRepeats) {
		return c.stop("is not in rising order")
	}
	c.seen++
	return true
}
