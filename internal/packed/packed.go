// Package packed owns the two formats in which Redis keeps a small collection in one run of bytes, in memory
// and in its files alike: the listpack and the intset.
//
// Only [ReadEntry] takes bytes that are not known to be valid.
package packed

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Layout says what a packed collection holds.
type Layout uint8

// The layouts. All but IntegerSet are listpacks.
const (
	// List has its elements from head to tail.
	List Layout = iota
	// Set has distinct members.
	Set
	// IntegerSet is an [Intset].
	IntegerSet
	// Hash has a field and its value in turn.
	Hash
	// SortedSet has a member and its score in turn, from the lowest up.
	SortedSet
	// ExpiringHash has a field, its value and its expiry or 0 in turn. Redis puts the earliest first, and 0 last.
	ExpiringHash
)

// View returns data as a string without a copy. The string changes if data does.
func View(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// Bytes returns the bytes of text without a copy, for reading.
func Bytes(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// resize makes size bytes of those between from and to, and leaves the caller to fill them. The capacity stays
// close to the length, since a server holds millions of these.
func resize(data []byte, from, to, size int) []byte {
	const worthShrinking = 256
	length := len(data) - (to - from) + size
	resized := data
	if length > cap(data) || length < len(data) && cap(data) > max(2*length, worthShrinking) {
		resized = append(slices.Grow([]byte(nil), length+length/16), data[:from]...)
	}
	resized = resized[:length]
	copy(resized[from+size:], data[to:])
	return resized
}

func fits(n int64, bits int) bool {
	return n == n<<(64-bits)>>(64-bits)
}

// Integer reads a signed little-endian integer of one to eight bytes.
func Integer(data []byte) int64 {
	n := int64(int8(data[len(data)-1]))
	for i := len(data) - 2; i >= 0; i-- {
		n = n<<8 | int64(data[i])
	}
	return n
}

func putInteger(dst []byte, n int64) {
	var whole [8]byte
	binary.LittleEndian.PutUint64(whole[:], uint64(n))
	copy(dst, whole[:])
}
