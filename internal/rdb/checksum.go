package rdb

import (
	"hash/crc64"
	"math/bits"
)

// ChecksumSize is the size of the little-endian CRC-64 that ends a file or a DUMP payload.
const ChecksumSize = 8

var crcTable = crc64.MakeTable(0x95ac9329ac4bc9b5)

// Checksum returns sum extended by data. A file's checksum starts at zero. Large pieces are much faster.
func Checksum(sum uint64, data []byte) uint64 {
	return ^crc64.Update(^sum, crcTable, data)
}

// Flip is a change to one byte.
type Flip struct {
	Offset int64
	// Mask has the bits that changed.
	Mask byte
}

// Flips returns every change of a single byte that would explain why size bytes have the checksum
// computed instead of stored. An offset of size or more lies in the stored checksum itself.
//
// A CRC is linear, so the difference of the two sums is the sum of the error alone: of one byte followed
// by zeros. Undoing the zeros one by one leads back to that byte.
func Flips(computed, stored uint64, size int64) []Flip {
	difference := computed ^ stored
	if difference == 0 {
		return nil
	}
	var flips []Flip
	if shift := bits.TrailingZeros64(difference) &^ 7; difference>>shift < 256 {
		flips = append(flips, Flip{Offset: size + int64(shift/8), Mask: byte(difference >> shift)})
	}
	// The top byte of a sum tells which row of the table was last mixed in.
	var undo [256]uint64
	for row, mixed := range crcTable {
		undo[mixed>>56] = mixed<<8 | uint64(row)
	}
	for offset := size - 1; offset >= 0; offset-- {
		difference = difference<<8 ^ undo[difference>>56]
		if difference < 256 {
			flips = append(flips, Flip{Offset: offset, Mask: byte(difference)})
		}
	}
	return flips
}
