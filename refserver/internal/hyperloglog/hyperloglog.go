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

// Absorb gives the sketch the registers of a union that includes it.
func (s *Sketch) Absorb(u *Union, maxSparse int64) error {
	for group := 0; group < groupCount && !s.Dense(); group++ {
		for index, ranks := groupSize*group, u.group(group); ranks != 0; index, ranks = index+1, ranks>>registerBits {
			if ranks&registerMask == 0 {
				continue
			}
			if _, err := s.raise(index, uint8(ranks&registerMask), maxSparse); err != nil {
				return err
			}
		}
	}
	if s.Dense() {
		copy((*s)[headerSize:], u.sketch()[headerSize:])
	}
	return nil
}

// MakeDense converts the sketch to the dense encoding.
func (s *Sketch) MakeDense() error {
	if s.Dense() {
		return nil
	}
	converted := make(Sketch, denseSize)
	copy(converted, (*s)[:headerSize])
	converted[encodingAt] = dense
	if err := converted.mergeSparse(*s); err != nil {
		return err
	}
	*s = converted
	return nil
}

// mergeSparse raises each register of a dense sketch to at least its value in a sparse one.
func (s Sketch) mergeSparse(other Sketch) error {
	index := 0
	for r := range other.runs() {
		if index+r.length > registerCount {
			return ErrCorrupt
		}
		for i := index; r.rank > 0 && i < index+r.length; i++ {
			s.setRegister(i, max(s.register(i), r.rank))
		}
		index += r.length
	}
	if index != registerCount {
		return ErrCorrupt
	}
	return nil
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
