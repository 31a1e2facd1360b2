package bitmap

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"slices"
)

// And returns the bits that all sources have. Like the other operations, it takes
// at least one source, and returns a new string as long as the longest.
func And(sources [][]byte) []byte { return fold(sources, and) }

// Or returns the bits that any source has.
func Or(sources [][]byte) []byte { return fold(sources, or) }

// Xor returns the bits that an odd number of sources have.
func Xor(sources [][]byte) []byte { return fold(sources, xor) }

// One returns the bits that exactly one source has.
func One(sources [][]byte) []byte {
	size := len(sources[longest(sources)])
	seen, again, overlap := make([]byte, size), make([]byte, size), make([]byte, size)
	for _, source := range sources {
		overlap = overlap[:copy(overlap[:size], source)]
		and(overlap, seen[:len(source)])
		or(again, overlap)
		or(seen, source)
	}
	xor(seen, again)
	return seen
}

// FirstAndOthers returns the bits that the first of several sources shares with any other.
func FirstAndOthers(sources [][]byte) []byte {
	return And([][]byte{sources[0], Or(sources[1:])})
}

// OnlyFirst returns the bits that the first of several sources has and no other.
func OnlyFirst(sources [][]byte) []byte {
	result := FirstAndOthers(sources)
	xor(result, sources[0])
	return result
}

// OnlyOthers returns the bits that the first of several sources lacks and any other has.
func OnlyOthers(sources [][]byte) []byte {
	result := Or(sources)
	xor(result, sources[0])
	return result
}

var allOnes = bytes.Repeat([]byte{0xff}, 1024)

// Not returns a new string with every bit inverted.
func Not(source []byte) []byte {
	result := bytes.Clone(source)
	for part := range slices.Chunk(result, len(allOnes)) {
		xor(part, allOnes[:len(part)])
	}
	return result
}

// fold starts from a copy of the longest source, which needs no padding.
func fold(sources [][]byte, operate func(result, source []byte)) []byte {
	start := longest(sources)
	result := bytes.Clone(sources[start])
	for i, source := range sources {
		if i != start {
			operate(result, source)
		}
	}
	return result
}

func longest(sources [][]byte) (index int) {
	for i, source := range sources {
		if len(source) > len(sources[index]) {
			index = i
		}
	}
	return index
}

// The functions below work a source into a result that is at least as long. Each
// has its own loop, since a call for every word would take most of the time.

func xor(result, source []byte) { subtle.XORBytes(result, result, source) }

func and(result, source []byte) {
	clear(result[len(source):])
	at := 0
	for ; at+blockSize <= len(source); at += blockSize {
		r, s := (*block)(result[at:at+blockSize]), (*block)(source[at:at+blockSize])
		r.set(r.word(0)&s.word(0), r.word(1)&s.word(1), r.word(2)&s.word(2), r.word(3)&s.word(3))
	}
	for ; at < len(source); at++ {
		result[at] &= source[at]
	}
}

func or(result, source []byte) {
	at := 0
	for ; at+blockSize <= len(source); at += blockSize {
		r, s := (*block)(result[at:at+blockSize]), (*block)(source[at:at+blockSize])
		r.set(r.word(0)|s.word(0), r.word(1)|s.word(1), r.word(2)|s.word(2), r.word(3)|s.word(3))
	}
	for ; at < len(source); at++ {
		result[at] |= source[at]
	}
}

const blockSize = 32

// block is four words, which share one bounds check.
type block [blockSize]byte

func (b *block) word(i int) uint64 { return binary.LittleEndian.Uint64(b[8*i:]) }

func (b *block) set(w0, w1, w2, w3 uint64) {
	binary.LittleEndian.PutUint64(b[0:], w0)
	binary.LittleEndian.PutUint64(b[8:], w1)
	binary.LittleEndian.PutUint64(b[16:], w2)
	binary.LittleEndian.PutUint64(b[24:], w3)
}
