package workload

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"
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
	// headLength is how many bytes of a value hold its key's number and its version.
	headLength = 8
	// numberBits holds the largest key number, that of an insert.
	numberBits = 34
	// chunkLength is the unit in which a value is made, and has its compression ratio.
	chunkLength = 4 << 10
	// A chunk is the XOR of two stretches of noise, each from one of 2^offsetBits
	// places. That costs little more than a copy, and gives 4 GiB of different
	// bytes out of tables that stay in a core's own cache.
	offsetBits = 16
)

type noiseTables [2][1<<offsetBits + chunkLength]byte

var sharedNoise = sync.OnceValue(func() *noiseTables {
	var tables noiseTables
	for i := range tables {
		for at := 0; at < len(tables[i]); at += 8 {
			binary.LittleEndian.PutUint64(tables[i][at:], scramble(uint64(at+i)))
		}
	}
	return &tables
})

// values gives each version of each key number its own value, without storing
// any. A value's head is the two numbers, shuffled so that they look random, and
// the rest follows from the head. So a value can be checked where its version is
// not known, and even where its key is not, as when it is popped from a list.
type values struct {
	Sizes
	list    SizeList
	numbers uint64 // every key number is below it
	// randomShare is the part of each chunk that is noise. The rest is zeros.
	randomShare float64
	noise       *noiseTables
}

func (p Params) newValues(numbers uint64) values {
	return values{p.Sizes, p.SizeList, numbers, 1 / max(1, p.Compression), sharedNoise()}
}

func (v *values) size(n uint64) int {
	if v.Min == v.Max {
		return v.Min
	}
	if v.list != nil {
		return v.list.pick(scramble(n))
	}
	return v.Min + int(below(scramble(n), uint64(v.Max-v.Min+1)))
}

func (v *values) append(dst []byte, n, version uint64) []byte {
	size := v.size(n)
	head := layouts[min(size, headLength)].pack(n, version)
	if size <= headLength {
		return binary.LittleEndian.AppendUint64(dst, head)[:len(dst)+size]
	}
	dst = slices.Grow(dst, size)
	value := dst[len(dst):][:size]
	for at := 0; at < size; at += chunkLength {
		v.fill(value[at:min(size, at+chunkLength)], head, at)
	}
	binary.LittleEndian.PutUint64(value, head)
	return dst[:len(dst)+size]
}

// fill makes the chunk that begins at an offset in a value. From one chunk to the next
// only the second stretch moves, by a byte, so a long value reads little of the tables.
func (v *values) fill(chunk []byte, head uint64, at int) {
	if v.randomShare < 1 {
		random := int(math.Round(float64(len(chunk)) * v.randomShare))
		clear(chunk[random:])
		chunk = chunk[:random]
	}
	// A value that is longer than a full turn of the second stretch starts afresh.
	index := uint64(at / chunkLength)
	places := scramble(head + index>>offsetBits)
	first, second := places%(1<<offsetBits), (places>>(64-offsetBits)+index)%(1<<offsetBits)
	subtle.XORBytes(chunk, v.noise[0][first:][:len(chunk)], v.noise[1][second:])
}

// spell turns a value into letters, for a place where any byte will not do.
func spell(value []byte) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for i, b := range value {
		value[i] = alphabet[b%64]
	}
}

// is reports whether text is any version of the value of key number n.
func (v *values) is(text []byte, n uint64) bool {
	if len(text) != v.size(n) {
		return false
	}
	l, head := &layouts[min(len(text), headLength)], headOf(text)
	return l.number(head) == n&l.numberMask && (len(text) <= headLength || v.hasTail(text, head))
}

// isVersion reports whether text is one version of the value of key number n.
func (v *values) isVersion(text []byte, n, version uint64) bool {
	return headOf(text) == layouts[min(len(text), headLength)].pack(n, version) && v.is(text, n)
}

// isAny reports whether text is a value of some key.
func (v *values) isAny(text []byte) bool {
	l := &layouts[min(len(text), headLength)]
	if v.numbers-1 > l.numberMask {
		// The value is too short to tell its whole number.
		return v.Min <= len(text) && len(text) <= v.Max
	}
	n := l.number(headOf(text))
	return n < v.numbers && v.is(text, n)
}

func headOf(text []byte) (head uint64) {
	if len(text) >= headLength {
		return binary.LittleEndian.Uint64(text)
	}
	for i, b := range text {
		head |= uint64(b) << (8 * i % 64)
	}
	return head
}

// hasTail reports whether all that comes after the head follows from it.
func (v *values) hasTail(text []byte, head uint64) bool {
	// Clearing room for a whole chunk would cost more than checking a short value.
	const short, medium = 256, 1 << 10
	switch {
	case len(text) <= short:
		return v.hasTailUsing(text, head, make([]byte, short))
	case len(text) <= medium:
		return v.hasTailUsing(text, head, make([]byte, medium))
	}
	return v.hasTailUsing(text, head, make([]byte, chunkLength))
}

func (v *values) hasTailUsing(text []byte, head uint64, room []byte) bool {
	for at, skip := 0, headLength; at < len(text); at, skip = at+chunkLength, 0 {
		chunk := text[at:min(len(text), at+chunkLength)]
		v.fill(room[:len(chunk)], head, at)
		if !bytes.Equal(chunk[skip:], room[skip:len(chunk)]) {
			return false
		}
	}
	return true
}

// layout divides a head of some length between the low bits of a key number and
// those of a version.
type layout struct {
	mask, numberMask  uint64
	half, versionBits uint8
}

// layouts has one for each length. A short head gives a third to the version.
var layouts = func() (all [headLength + 1]layout) {
	for length := range all {
		bits := 8 * length
		versionBits := max(bits/3, bits-numberBits)
		all[length] = layout{mask: 1<<bits - 1, numberMask: 1<<(bits-versionBits) - 1, half: uint8(bits / 2), versionBits: uint8(versionBits)}
	}
	return all
}()

// Each multiplier times its inverse is 1, in any number of low bits.
const (
	firstMultiplier, firstInverse   = 0xbf58476d1ce4e5b9, 0x96de1b173f119089
	secondMultiplier, secondInverse = 0x94d049bb133111eb, 0x319642b2d24d8ec3
)

// pack shuffles the two numbers in steps that number undoes.
func (l *layout) pack(n, version uint64) uint64 {
	x := n<<l.versionBits | version&(1<<l.versionBits-1)
	x = l.fold(x * firstMultiplier)
	return l.fold(x * secondMultiplier)
}

func (l *layout) number(head uint64) uint64 {
	x := l.fold(head) * secondInverse
	x = l.fold(x) * firstInverse
	return x & l.mask >> l.versionBits
}

// fold mixes the upper half of a head into the lower, and is its own inverse.
func (l *layout) fold(x uint64) uint64 {
	x &= l.mask
	return x ^ x>>l.half
}
