package value

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// maxEmbedded is the longest string that Redis calls "embstr".
const maxEmbedded = 44

// String is a byte string, and so also a counter, a bitmap or a HyperLogLog. A
// short one lives in the struct itself, which saves an allocation and a cache
// miss. The zero value is the empty string.
type String struct {
	long   *buffer
	length uint8
	short  [23]byte
}

type buffer struct {
	bytes []byte
	// edited strings are "raw" to Redis, whatever their length.
	edited bool
	// shared says that a clone may be reading bytes.
	shared bool
}

// NewString returns a string with a copy of text.
func NewString(text []byte) *String {
	s := new(String)
	s.Set(text)
	return s
}

// Type returns "string".
func (s *String) Type() string { return "string" }

// Encoding returns "int", "embstr" or "raw".
func (s *String) Encoding() string {
	if s.long != nil && (s.long.edited || s.Len() > maxEmbedded) {
		return "raw"
	}
	if _, isInt := s.Int(); isInt {
		return "int"
	}
	return "embstr"
}

// Size implements Value.
func (s *String) Size() int64 {
	const header = 32
	if s.long == nil {
		return header
	}
	return 2*header + int64(len(s.long.bytes))
}

// Clone implements Value. The first edit after it copies the whole string.
func (s *String) Clone() Value {
	clone := *s
	if s.long != nil {
		s.long.shared = true
		clone.long = new(*s.long)
	}
	return &clone
}

// Bytes returns the contents.
func (s *String) Bytes() []byte {
	if s.long != nil {
		return s.long.bytes
	}
	return s.short[:s.length]
}

// Len returns the length in bytes.
func (s *String) Len() int { return len(s.Bytes()) }

// Int returns the integer that the string spells, if it spells one.
func (s *String) Int() (int64, bool) { return resp.ParseInt(s.Bytes()) }

// Set replaces the contents.
func (s *String) Set(text []byte) {
	switch {
	case len(text) <= len(s.short):
		s.length = uint8(copy(s.short[:], text))
		s.long = nil
	case s.long != nil && !s.long.shared && len(text) == len(s.long.bytes):
		copy(s.long.bytes, text)
		s.long.edited = false
	default:
		s.long = &buffer{bytes: bytes.Clone(text)}
	}
}

// SetInt replaces the contents with the digits of n.
func (s *String) SetInt(n int64) {
	s.length = uint8(len(strconv.AppendInt(s.short[:0], n, 10)))
	s.long = nil
}

// Append adds text at the end.
func (s *String) Append(text []byte) {
	end := s.Len()
	copy(s.Edit(end + len(text))[end:], text)
}

// Edit pads the string with zero bytes to at least length, and returns its
// contents for changing in place.
func (s *String) Edit(length int) []byte {
	if s.long == nil || s.long.shared {
		s.long = &buffer{bytes: bytes.Clone(s.Bytes())}
	}
	s.long.edited = true
	if end := len(s.long.bytes); length > end {
		s.long.bytes = slices.Grow(s.long.bytes, length-end)[:length]
		clear(s.long.bytes[end:])
	}
	return s.long.bytes
}
