package workload

import (
	"bytes"
	"fmt"
	"strings"
)

// Sizes is the range of the values' lengths in bytes. A key always has the same length.
type Sizes struct {
	Min, Max int
}

func (s Sizes) String() string {
	if s.Min == s.Max {
		return fmt.Sprint(s.Min)
	}
	return fmt.Sprintf("%d-%d", s.Min, s.Max)
}

const (
	alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	// nameLength is how many letters of a value spell its key's number.
	nameLength = 6
	offsets    = 4096
)

// values gives each key number its own value, without storing any. A value
// starts with the number in base 64, lowest digit first, and goes on with a
// stretch of random text that the number picks. So a value can be checked even
// where its key is not known, as when it is popped from a list.
type values struct {
	Sizes
	numbers uint64 // every key number is below it
	text    []byte
}

func newValues(sizes Sizes, numbers uint64) values {
	text := make([]byte, offsets+sizes.Max)
	for i := range text {
		text[i] = alphabet[scramble(uint64(i))%64]
	}
	return values{sizes, numbers, text}
}

func (v *values) size(n uint64) int {
	if v.Min == v.Max {
		return v.Min
	}
	return v.Min + int(below(scramble(n), uint64(v.Max-v.Min+1)))
}

func (v *values) tail(n uint64, size int) []byte {
	return v.text[scramble(n)%offsets:][:size-nameLength]
}

func (v *values) append(dst []byte, n uint64) []byte {
	size := v.size(n)
	for i := range min(size, nameLength) {
		dst = append(dst, alphabet[n>>(6*i)%64])
	}
	if size > nameLength {
		dst = append(dst, v.tail(n, size)...)
	}
	return dst
}

// is reports whether text is the value of key number n.
func (v *values) is(text []byte, n uint64) bool {
	if len(text) != v.size(n) {
		return false
	}
	digits := n
	for _, letter := range text[:min(len(text), nameLength)] {
		if letter != alphabet[digits%64] {
			return false
		}
		digits /= 64
	}
	return len(text) <= nameLength || bytes.Equal(text[nameLength:], v.tail(n, len(text)))
}

// isAny reports whether text is the value of some key.
func (v *values) isAny(text []byte) bool {
	name := text[:min(len(text), nameLength)]
	var n uint64
	for i, letter := range name {
		digit := strings.IndexByte(alphabet, letter)
		if digit < 0 {
			return false
		}
		n |= uint64(digit) << (6 * i)
	}
	if v.numbers > 1<<(6*len(name)) {
		// The value is too short to tell its whole number.
		return v.Min <= len(text) && len(text) <= v.Max
	}
	return n < v.numbers && v.is(text, n)
}
