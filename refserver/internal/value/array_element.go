package value

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
)

// slot is one element of an array in eight bytes without a pointer, or zero for none. Its lowest bits give its kind:
//
//	stored:  32 bits of offset in the leaf's arena, 30 of length (or largeText), 2 of kind
//	short:   seven bytes of text, 6 bits of length, 2 of kind
//	integer: 62 bits with a sign, 2 of kind
//	decimal: 57 bits of digits with a sign, 5 for how many follow the point, 2 of kind
type slot uint64

const (
	storedSlot slot = iota
	shortSlot
	integerSlot
	decimalSlot

	kindBits  = 2
	scaleBits = 5

	longestShort   = 7
	longestDecimal = 18
	// largeText is the length from which a text has an allocation of its own.
	largeText = 256
)

func (s slot) kind() slot { return s % (1 << kindBits) }

func storedAt(offset, length int) slot { return slot(offset)<<32 | slot(length)<<kindBits }

func (s slot) place() (offset, length int) { return int(s >> 32), int(uint32(s) >> kindBits) }

// ArrayElement is the content of one index. The zero value stands for an empty index.
type ArrayElement struct {
	// inline is zero if the element is text.
	inline slot
	text   string
}

// Spelling is room for the text of an element that is not kept as text.
type Spelling [24]byte

func elementOf(text []byte) ArrayElement {
	if n, isInteger := resp.ParseInt(text); isInteger && n<<kindBits>>kindBits == n {
		return ArrayElement{inline: slot(n)<<kindBits | integerSlot}
	}
	if digits, scale, isDecimal := parseDecimal(text); isDecimal {
		return ArrayElement{inline: (slot(digits)<<scaleBits|slot(scale))<<kindBits | decimalSlot}
	}
	if len(text) > longestShort {
		return ArrayElement{text: packed.View(text)}
	}
	var word [8]byte
	copy(word[1:], text)
	return ArrayElement{inline: slot(binary.LittleEndian.Uint64(word[:])) | slot(len(text))<<kindBits | shortSlot}
}

// parseDecimal takes only what appendDecimal spells in the same way.
func parseDecimal(text []byte) (digits int64, scale int, isDecimal bool) {
	if len(text) > longestDecimal {
		return 0, 0, false
	}
	unsigned, isNegative := bytes.CutPrefix(text, []byte("-"))
	point := -1
	for i, b := range unsigned {
		switch {
		case '0' <= b && b <= '9':
			digits = digits*10 + int64(b-'0')
		case b == '.' && point < 0:
			point = i
		default:
			return 0, 0, false
		}
	}
	scale = len(unsigned) - point - 1
	if point < 1 || scale == 0 || point > 1 && unsigned[0] == '0' || digits == 0 || digits >= 1<<(63-scaleBits-kindBits) {
		return 0, 0, false
	}
	if isNegative {
		digits = -digits
	}
	return digits, scale, true
}

func appendDecimal(dst []byte, digits int64, scale int) []byte {
	if digits < 0 {
		dst, digits = append(dst, '-'), -digits
	}
	var room Spelling
	at := len(room)
	for place := 0; digits > 0 || place <= scale; place, digits = place+1, digits/10 {
		if place == scale {
			at--
			room[at] = '.'
		}
		at--
		room[at] = '0' + byte(digits%10)
	}
	return append(dst, room[at:]...)
}

// Exists reports whether the index has an element.
func (e ArrayElement) Exists() bool { return e.inline != 0 || e.text != "" }

// Decimal returns the element as digits / 10^scale, if it is kept as a number. Most plain numbers are.
func (e ArrayElement) Decimal() (digits int64, scale int, isNumber bool) {
	if e.inline.kind() == decimalSlot {
		return int64(e.inline) >> (kindBits + scaleBits), int(e.inline >> kindBits % (1 << scaleBits)), true
	}
	return int64(e.inline) >> kindBits, 0, e.inline.kind() == integerSlot
}

// Bytes returns the text that was stored, which may lie in room.
func (e ArrayElement) Bytes(room *Spelling) []byte {
	digits, scale, _ := e.Decimal()
	switch e.inline.kind() {
	case shortSlot:
		binary.LittleEndian.PutUint64(room[:], uint64(e.inline>>8))
		return room[:uint8(e.inline)>>kindBits]
	case integerSlot:
		return strconv.AppendInt(room[:0], digits, 10)
	case decimalSlot:
		return appendDecimal(room[:0], digits, scale)
	}
	return packed.Bytes(e.text)
}

// Matching returns a test for the elements that have a text.
func Matching(text []byte) func(ArrayElement) bool {
	wanted := elementOf(text)
	return func(e ArrayElement) bool { return e == wanted }
}
