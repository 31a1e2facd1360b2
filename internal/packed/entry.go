package packed

import (
	"encoding/binary"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// An entry of a listpack is a head, any text, and the size of those two in a form that reads backwards:
//
//	0nnnnnnn                       an integer of 7 bits
//	10llllll text                  up to 63 bytes
//	110nnnnn nnnnnnnn              a signed integer of 13 bits
//	1110llll llllllll text         up to 4,095 bytes
//	11110000 u32 text              any text
//	0xF1 to 0xF4, integer          of 16, 24, 32 or 64 bits

// Element is what an entry holds: a number if it is one, and otherwise text.
type Element struct {
	Text     string
	Number   int64
	IsNumber bool
}

// Text returns the element that stores text, which is a number if text is the plain spelling of one.
func Text(text string) Element {
	n, isNumber := resp.ParseInt(text)
	return Element{text, n, isNumber}
}

// Number returns the element that stores n.
func Number(n int64) Element {
	return Element{Number: n, IsNumber: true}
}

// Matches reports whether e stands for the same string as wanted, which comes from [Text].
func (e Element) Matches(wanted Element) bool {
	if e.IsNumber {
		return wanted.IsNumber && e.Number == wanted.Number
	}
	return e.Text == wanted.Text
}

// Size returns the bytes of the element's entry.
func (e Element) Size() int {
	var room [9]byte
	head, text := e.parts(room[:0])
	return len(head) + len(text) + backwardSize(len(head)+len(text))
}

func (e Element) parts(room []byte) (head []byte, text string) {
	switch n, size := e.Number, len(e.Text); {
	case !e.IsNumber && size < 1<<6:
		return append(room, 0x80|byte(size)), e.Text
	case !e.IsNumber && size < 1<<12:
		return append(room, 0xe0|byte(size>>8), byte(size)), e.Text
	case !e.IsNumber:
		return binary.LittleEndian.AppendUint32(append(room, 0xf0), uint32(size)), e.Text
	case n >= 0 && n < 1<<7:
		return append(room, byte(n)), ""
	case fits(n, 13):
		return append(room, 0xc0|byte(n>>8)&0x1f, byte(n)), ""
	}
	first := byte(0xf1)
	for !fits(e.Number, 8*(int(shortSizes[first])-1)) {
		first++
	}
	return binary.LittleEndian.AppendUint64(append(room, first), uint64(e.Number))[:shortSizes[first]], ""
}

// appendTo appends the element's entry.
func (e Element) appendTo(dst []byte) []byte {
	var room [9]byte
	head, text := e.parts(room[:0])
	size := len(head) + len(text)
	shift := 7 * (backwardSize(size) - 1)
	dst = append(append(append(dst, head...), text...), byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		dst = append(dst, byte(size>>shift)|0x80)
	}
	return dst
}

// backwardSize counts the bytes of a backward size, which has seven bits in each. Redis takes a byte more than
// needed for a size whose two or more groups of seven bits are all ones, and expects the same of others.
func backwardSize(size int) int {
	bytes := 1
	for size > 127 && (size+1)>>(7*bytes) > 0 {
		bytes++
	}
	return bytes
}

// shortSizes has the size of an entry without its backward size, where the first byte tells it.
var shortSizes = func() (sizes [256]byte) {
	for first := range 0xe0 {
		switch {
		case first < 0x80:
			sizes[first] = 1
		case first < 0xc0:
			sizes[first] = 1 + byte(first&0x3f)
		default:
			sizes[first] = 2
		}
	}
	sizes[0xf1], sizes[0xf2], sizes[0xf3], sizes[0xf4] = 3, 4, 5, 9
	return sizes
}()

// ShortSize returns the backward size of an entry that begins with a byte, or zero if that does not tell it.
// Such an entry is one byte longer.
func ShortSize(first byte) int {
	return int(shortSizes[first])
}

// Entry is where the parts of an entry lie, counted from its start.
type Entry struct {
	Number   int64
	IsNumber bool
	// From and To bound the text of an entry that is no number.
	From, To int
	// Size is zero if the entry is malformed or cut short.
	Size int
}

// ReadEntry reads the entry that data begins with.
func ReadEntry(data []byte) (e Entry) {
	if len(data) < 2 {
		return Entry{}
	}
	switch first, short := data[0], ShortSize(data[0]); {
	case short >= len(data):
		return Entry{}
	case first < 0x80:
		e = Entry{Number: int64(first), IsNumber: true, To: short}
	case first < 0xc0:
		e = Entry{From: 1, To: short}
	case first < 0xe0:
		e = Entry{Number: int64(int16(binary.BigEndian.Uint16(data)<<3) >> 3), IsNumber: true, To: short}
	case first < 0xf0:
		e = Entry{From: 2, To: 2 + int(binary.BigEndian.Uint16(data)&0xfff)}
	case first == 0xf0 && len(data) >= 5:
		e = Entry{From: 5, To: 5 + int(binary.LittleEndian.Uint32(data[1:]))}
	case short > 0:
		e = Entry{Number: Integer(data[1:short]), IsNumber: true, To: short}
	}
	// All bytes of the backward size but the first have their top bit set.
	if e.To == 0 || e.To >= len(data) || data[e.To] >= 0x80 {
		return Entry{}
	}
	backward, end := int(data[e.To]), e.To+1
	for ; backward < e.To && end < min(len(data), e.To+5) && data[end] >= 0x80; end++ {
		backward = backward<<7 | int(data[end]&0x7f)
	}
	if backward == e.To {
		e.Size = end
	}
	return e
}

// A Speller gives the text of elements. The digits of many numbers share one allocation.
type Speller struct {
	digits []byte
}

// Text returns the string that an element stands for.
func (s *Speller) Text(e Element) string {
	if !e.IsNumber {
		return e.Text
	}
	return s.Number(e.Number)
}

// Number returns the digits of n.
func (s *Speller) Number(n int64) string {
	const longest, largestBlock = 20, 512
	if cap(s.digits)-len(s.digits) < longest {
		s.digits = make([]byte, 0, min(2*cap(s.digits)+longest+4, largestBlock))
	}
	start := len(s.digits)
	s.digits = strconv.AppendInt(s.digits, n, 10)
	return View(s.digits[start:])
}
