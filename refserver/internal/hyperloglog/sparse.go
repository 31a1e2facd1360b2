package hyperloglog

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// The sparse encoding has three codes. Lengths and ranks are stored less one.
//
//	00llllll           up to 64 zeros
//	01llllll llllllll  up to 16,384 zeros
//	1rrrrrll           up to 4 registers of one rank, up to 32
const (
	longZerosFlag = 0x40
	rankFlag      = 0x80

	maxShortZeros = 64
	maxRankRun    = 4
	maxSparseRank = 32
)

// run is a row of equal registers.
type run struct {
	rank   uint8
	length int
	// size is the length of the code that the run was read from.
	size int
}

// runAt reads the code at an offset. A code that is cut short ends in a zero byte.
func (s Sketch) runAt(at int) run {
	switch code := s[at]; {
	case code&rankFlag != 0:
		return run{rank: code&^rankFlag>>2 + 1, length: int(code&3) + 1, size: 1}
	case code&longZerosFlag == 0:
		return run{length: int(code) + 1, size: 1}
	}
	length := int(s[at]&^longZerosFlag)<<8 + 1
	if at+1 < len(s) {
		length += int(s[at+1])
	}
	return run{length: length, size: 2}
}

func (r run) appendTo(dst []byte) []byte {
	switch n := r.length - 1; {
	case r.length == 0:
		return dst
	case r.rank > 0:
		return append(dst, rankFlag|(r.rank-1)<<2|byte(n))
	case r.length <= maxShortZeros:
		return append(dst, byte(n))
	default:
		return append(dst, longZerosFlag|byte(n>>8), byte(n))
	}
}

func (s Sketch) runs() iter.Seq[run] {
	return func(yield func(run) bool) {
		for at := headerSize; at < len(s); {
			r := s.runAt(at)
			if !yield(r) {
				return
			}
			at += r.size
		}
	}
}

// raiseSparse splits the run that holds a register around its new rank, if the
// result fits the encoding and maxSize.
func (s *Sketch) raiseSparse(index int, rank uint8, maxSize int64) (changed, fits bool, err error) {
	previous, at := headerSize, headerSize
	for old := range s.runs() {
		if index >= old.length {
			index -= old.length
			previous, at = at, at+old.size
			continue
		}
		if old.rank >= rank {
			return false, true, nil
		}
		codes := run{rank: old.rank, length: index}.appendTo(make([]byte, 0, 5))
		codes = run{rank: rank, length: 1}.appendTo(codes)
		codes = run{rank: old.rank, length: old.length - index - 1}.appendTo(codes)
		if growth := len(codes) - old.size; rank > maxSparseRank || growth > 0 && int64(len(*s)+growth) > maxSize {
			return false, false, nil
		}
		*s = slices.Replace(*s, at, min(at+old.size, len(*s)), codes...)
		s.joinRuns(previous)
		return true, true, nil
	}
	return false, false, ErrCorrupt
}

// joinRuns merges equal neighbours near a change. It looks exactly as far as
// Redis does, since another choice of codes would give other bytes.
func (s *Sketch) joinRuns(at int) {
	const reach = 5
	for step := 0; step < reach && at+1 < len(*s); step++ {
		r, next := s.runAt(at), s.runAt(at+1)
		if r.rank == 0 || r.rank != next.rank || r.length+next.length > maxRankRun {
			at += r.size
			continue
		}
		r.length += next.length
		*s = slices.Replace(*s, at, at+2, r.appendTo(nil)...)
	}
}

// Describe lists the codes of a sparse sketch, as PFDEBUG DECODE does.
func (s Sketch) Describe() string {
	var codes []string
	for r := range s.runs() {
		switch {
		case r.rank > 0:
			codes = append(codes, fmt.Sprintf("v:%d,%d", r.rank, r.length))
		case r.size == 1:
			codes = append(codes, fmt.Sprintf("z:%d", r.length))
		default:
			codes = append(codes, fmt.Sprintf("Z:%d", r.length))
		}
	}
	return strings.Join(codes, " ")
}
