package bitmap

import (
	"crypto/subtle"
	"encoding/binary"
	"slices"
)

// And returns the bits that all sources have. Like Or and Xor, it takes at least
// one source, and returns a new string as long as the longest.
func And(sources [][]byte) []byte {
	result := padFirst(sources)
	for _, source := range sources[1:] {
		combine(result, source, func(a, b uint64) uint64 { return a & b })
		clear(result[len(source):])
	}
	return result
}

// Or returns the bits that any source has.
func Or(sources [][]byte) []byte {
	result := padFirst(sources)
	for _, source := range sources[1:] {
		combine(result, source, func(a, b uint64) uint64 { return a | b })
	}
	return result
}

// Xor returns the bits that an odd number of sources have.
func Xor(sources [][]byte) []byte {
	result := padFirst(sources)
	for _, source := range sources[1:] {
		subtle.XORBytes(result, result, source)
	}
	return result
}

// Not returns a new string with every bit inverted.
func Not(source []byte) []byte {
	result := make([]byte, len(source))
	combine(result, source, func(_, b uint64) uint64 { return ^b })
	return result
}

// combine works source into result, a word at a time.
func combine(result, source []byte, operation func(a, b uint64) uint64) {
	for ; len(source) >= 8 && len(result) >= 8; result, source = result[8:], source[8:] {
		binary.LittleEndian.PutUint64(result, operation(binary.LittleEndian.Uint64(result), binary.LittleEndian.Uint64(source)))
	}
	for i, b := range source {
		result[i] = byte(operation(uint64(result[i]), uint64(b)))
	}
}

func padFirst(sources [][]byte) []byte {
	longest := slices.MaxFunc(sources, func(a, b []byte) int { return len(a) - len(b) })
	padded := make([]byte, len(longest))
	copy(padded, sources[0])
	return padded
}
