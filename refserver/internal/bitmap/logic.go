package bitmap

import (
	"crypto/subtle"
	"slices"
)

// And returns the bits that all sources have. Like Or and Xor, it takes at least
// one source, and returns a new string as long as the longest.
func And(sources [][]byte) []byte {
	result := padFirst(sources)
	for _, source := range sources[1:] {
		for i, b := range source {
			result[i] &= b
		}
		clear(result[len(source):])
	}
	return result
}

// Or returns the bits that any source has.
func Or(sources [][]byte) []byte {
	result := padFirst(sources)
	for _, source := range sources[1:] {
		for i, b := range source {
			result[i] |= b
		}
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
	for i, b := range source {
		result[i] = ^b
	}
	return result
}

func padFirst(sources [][]byte) []byte {
	longest := slices.MaxFunc(sources, func(a, b []byte) int { return len(a) - len(b) })
	padded := make([]byte, len(longest))
	copy(padded, sources[0])
	return padded
}
