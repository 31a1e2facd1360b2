package hyperloglog

import (
	"encoding/binary"
	"math/bits"
)

// Dense registers are worked on in groups of eight, which take six bytes.
const (
	groupSize  = 8
	groupBytes = groupSize * registerBits / 8
	groupCount = registerCount / groupSize
	groupMask  = 1<<(8*groupBytes) - 1
)

// Union is the greatest value of each register in some sketches. The zero value has seen nothing.
type Union struct {
	// packed is laid out as a dense sketch, with room to read the last group as a word.
	packed [denseSize + 2]byte
	// started says that a sketch was added.
	started bool
}

func (u *Union) sketch() Sketch { return u.packed[:denseSize] }

func (u *Union) group(number int) uint64 {
	return binary.LittleEndian.Uint64(u.packed[headerSize+groupBytes*number:]) & groupMask
}

// Ranks returns the value of each register.
func (u *Union) Ranks() []uint8 {
	ranks := make([]uint8, registerCount)
	for index := range ranks {
		ranks[index] = u.sketch().register(index)
	}
	return ranks
}

// Add raises each register to at least its value in a sketch.
func (u *Union) Add(s Sketch) error {
	first := !u.started
	u.started = true
	switch {
	case !s.Dense():
		return u.sketch().mergeSparse(s)
	case first:
		copy(u.packed[headerSize:], s[headerSize:])
	default:
		u.mergeDense(s)
	}
	return nil
}

// mergeDense takes four groups at a time, which fill three words.
func (u *Union) mergeDense(s Sketch) {
	const stride = 4 * groupBytes
	// These are the top bits of the registers in each word. Two registers straddle words.
	const tops0, tops1, tops2 = 0x0820820820820820, 0x2082082082082082, 0x8208208208208208
	word := binary.LittleEndian
	for at := headerSize; at+stride <= denseSize; at += stride {
		ours, theirs := (*[stride]byte)(u.packed[at:at+stride]), (*[stride]byte)(s[at:at+stride])
		a0, a1, a2 := word.Uint64(ours[0:]), word.Uint64(ours[8:]), word.Uint64(ours[16:])
		b0, b1, b2 := word.Uint64(theirs[0:]), word.Uint64(theirs[8:]), word.Uint64(theirs[16:])

		// With our top bits set and theirs clear, no register borrows from the next.
		d0, borrow := bits.Sub64(a0|tops0, b0&^tops0, 0)
		d1, borrow := bits.Sub64(a1|tops1, b1&^tops1, borrow)
		d2, _ := bits.Sub64(a2|tops2, b2&^tops2, borrow)
		keep0, keep1, keep2 := atLeast(a0, b0, d0)&tops0, atLeast(a1, b1, d1)&tops1, atLeast(a2, b2, d2)&tops2

		// A top bit less its register's bottom bit is the five bits below it.
		low0, borrow := bits.Sub64(keep0, keep0>>5|keep1<<59, 0)
		low1, borrow := bits.Sub64(keep1, keep1>>5|keep2<<59, borrow)
		low2, _ := bits.Sub64(keep2, keep2>>5, borrow)
		word.PutUint64(ours[0:], b0^(a0^b0)&(keep0|low0))
		word.PutUint64(ours[8:], b1^(a1^b1)&(keep1|low1))
		word.PutUint64(ours[16:], b2^(a2^b2)&(keep2|low2))
	}
}

// atLeast has a register's top bit set where a is at least b. If their top bits are
// equal, that of the difference of their lower bits decides.
func atLeast(a, b, difference uint64) uint64 {
	return difference ^ (difference^a)&(a^b)
}
