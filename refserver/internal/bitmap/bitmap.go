// Package bitmap treats a string as a row of bits. Bit 0 is the most significant
// bit of the first byte, and every bit past the end is zero.
package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// Get returns the bit at an offset.
func Get(data []byte, offset int64) byte {
	if offset/8 >= int64(len(data)) {
		return 0
	}
	return data[offset/8] >> (7 - offset%8) & 1
}

// Set changes the bit at an offset within data.
func Set(data []byte, offset int64, bit byte) {
	shift := 7 - offset%8
	data[offset/8] = data[offset/8]&^(1<<shift) | bit<<shift
}

// Count returns the number of ones at the offsets from first up to end.
func Count(data []byte, first, end int64) (count int64) {
	for ; first < end && first%8 != 0; first++ {
		count += int64(Get(data, first))
	}
	for ; first+8*blockSize <= end; first += 8 * blockSize {
		b := (*block)(data[first>>3:])
		count += int64(bits.OnesCount64(b.word(0)) + bits.OnesCount64(b.word(1)) + bits.OnesCount64(b.word(2)) + bits.OnesCount64(b.word(3)))
	}
	for ; first+8 <= end; first += 8 {
		count += int64(bits.OnesCount8(data[first/8]))
	}
	for ; first < end; first++ {
		count += int64(Get(data, first))
	}
	return count
}

// Find returns the first offset from first up to end that holds bit, or -1.
func Find(data []byte, first, end int64, bit byte) int64 {
	allOthers := uint64(bit) - 1
	for first < end {
		switch {
		case first%8 == 0 && first+64 <= end && binary.LittleEndian.Uint64(data[first/8:]) == allOthers:
			first += 64
		case Get(data, first) == bit:
			return first
		default:
			first++
		}
	}
	return -1
}
