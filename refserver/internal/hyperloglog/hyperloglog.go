// Package hyperloglog owns Redis's HyperLogLog, which lives in a string. The
// bytes are Redis's own, so GET and SET carry one between servers:
//
//	"HYLL" | encoding | 3 unused bytes | cached count, u64 LE | 16,384 registers
//
// The top bit of the cached count marks it stale. Dense registers take six bits
// each, least significant first. Sparse ones are run-length coded.
package hyperloglog

import (
	"bytes"
	"encoding/binary"

	"github.com/respgauge/respgauge/internal/resp"
)

// The errors are Redis's replies.
const (
	ErrNotSketch = resp.ServerError("WRONGTYPE Key is not a valid HyperLogLog string value.")
	ErrCorrupt   = resp.ServerError("INVALIDOBJ Corrupted HLL object detected")
)

const (
	indexBits     = 14
	registerCount = 1 << indexBits
	registerBits  = 6
	registerMask  = 1<<registerBits - 1

	magic      = "HYLL"
	encodingAt = 4
	cacheAt    = 8
	headerSize = 16
	denseSize  = headerSize + registerCount*registerBits/8

	dense  = 0
	sparse = 1

	staleBit = 0x80
)

// Sketch is the bytes of a HyperLogLog.
type Sketch []byte

// Registers is a HyperLogLog unpacked. The zero value has seen nothing.
type Registers [registerCount]uint8

// New returns a sketch that has seen nothing.
func New() Sketch {
	s := make(Sketch, headerSize)
	copy(s, magic)
	s[encodingAt] = sparse
	return run{length: registerCount}.appendTo(s)
}

// Check looks at the header, and must pass before any other method is called.
// Damage to the registers shows later, as ErrCorrupt.
func (s Sketch) Check() error {
	if len(s) < headerSize || !bytes.HasPrefix(s, []byte(magic)) || s[encodingAt] > sparse || s.Dense() && len(s) != denseSize {
		return ErrNotSketch
	}
	return nil
}

// Dense reports whether the registers are in the dense encoding.
func (s Sketch) Dense() bool { return s[encodingAt] == dense }

// Cached returns the count in the header, unless it is stale.
func (s Sketch) Cached() (count int64, fresh bool) {
	return int64(binary.LittleEndian.Uint64(s[cacheAt:])), s[headerSize-1]&staleBit == 0
}

// Cache stores a count in the header.
func (s Sketch) Cache(count int64) { binary.LittleEndian.PutUint64(s[cacheAt:], uint64(count)) }

// Invalidate marks the count in the header stale.
func (s Sketch) Invalidate() { s[headerSize-1] |= staleBit }

// Add records an element, and reports whether a register changed. A sparse
// sketch turns dense rather than grow past maxSparse bytes.
func (s *Sketch) Add(element []byte, maxSparse int64) (changed bool, err error) {
	index, rank := place(element)
	return s.raise(index, rank, maxSparse)
}

// Absorb raises each register to at least its value in registers.
func (s *Sketch) Absorb(registers *Registers, maxSparse int64) error {
	for index := 0; index < registerCount && !s.Dense(); index++ {
		if index%8 == 0 && binary.LittleEndian.Uint64(registers[index:]) == 0 {
			index += 7
		}
		if registers[index] == 0 {
			continue
		}
		if _, err := s.raise(index, registers[index], maxSparse); err != nil {
			return err
		}
	}
	for group := 0; group < groupCount && s.Dense(); group++ {
		s.setGroup(group, greater(s.group(group), binary.LittleEndian.Uint64(registers[8*group:])))
	}
	return nil
}

// Dense registers are worked on in groups of eight: six bytes in a sketch, and a word unpacked.
const groupCount = registerCount / 8

func (s Sketch) group(number int) uint64 {
	// The word begins two bytes early, since the last group has none behind it.
	w := binary.LittleEndian.Uint64(s[headerSize-2+6*number:]) >> 16
	w = w&0xffffff | w>>24<<32
	w = w&0x00000fff00000fff | w&0x00fff00000fff000<<4
	return w&0x003f003f003f003f | w&0x0fc00fc00fc00fc0<<2
}

func (s Sketch) setGroup(number int, w uint64) {
	w = w&0x003f003f003f003f | w&0x3f003f003f003f00>>2
	w = w&0x00000fff00000fff | w&0x0fff00000fff0000>>4
	w = w&0xffffff | w>>32<<24
	bytes := s[headerSize+6*number:]
	binary.LittleEndian.PutUint32(bytes, uint32(w))
	binary.LittleEndian.PutUint16(bytes[4:], uint16(w>>32))
}

// greater returns the greater of each byte of two groups. No register reaches the top bit, which takes the borrow.
func greater(a, b uint64) uint64 {
	const tops = 0x8080808080808080
	fromA := ((a | tops) - b) & tops >> 7 * 0xff
	return a&fromA | b&^fromA
}

// MergeInto raises each of registers to at least its value in the sketch.
func (s Sketch) MergeInto(registers *Registers) error {
	if s.Dense() {
		for group := range groupCount {
			word := registers[8*group:]
			binary.LittleEndian.PutUint64(word, greater(s.group(group), binary.LittleEndian.Uint64(word)))
		}
		return nil
	}
	index := 0
	for r := range s.runs() {
		if index+r.length > registerCount {
			return ErrCorrupt
		}
		for i := index; r.rank > 0 && i < index+r.length; i++ {
			registers[i] = max(registers[i], r.rank)
		}
		index += r.length
	}
	if index != registerCount {
		return ErrCorrupt
	}
	return nil
}

// MakeDense converts the sketch to the dense encoding.
func (s *Sketch) MakeDense() error {
	if s.Dense() {
		return nil
	}
	var registers Registers
	if err := s.MergeInto(&registers); err != nil {
		return err
	}
	converted := make(Sketch, denseSize)
	copy(converted, (*s)[:headerSize])
	converted[encodingAt] = dense
	*s = converted
	return s.Absorb(&registers, 0)
}

func (s *Sketch) raise(index int, rank uint8, maxSparse int64) (changed bool, err error) {
	if !s.Dense() {
		if changed, fits, err := s.raiseSparse(index, rank, maxSparse); fits || err != nil {
			return changed, err
		}
		if err := s.MakeDense(); err != nil {
			return false, err
		}
	}
	if s.register(index) >= rank {
		return false, nil
	}
	s.setRegister(index, rank)
	return true, nil
}

// window returns the two bytes that hold a dense register, and its shift in them.
func (s Sketch) window(index int) (pair []byte, shift int) {
	bit := headerSize*8 + index*registerBits
	at := min(bit/8, denseSize-2)
	return s[at:], bit - at*8
}

func (s Sketch) register(index int) uint8 {
	pair, shift := s.window(index)
	return uint8(binary.LittleEndian.Uint16(pair)>>shift) & registerMask
}

func (s Sketch) setRegister(index int, rank uint8) {
	pair, shift := s.window(index)
	binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)&^(registerMask<<shift)|uint16(rank)<<shift)
}
