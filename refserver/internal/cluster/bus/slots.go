package bus

import (
	"iter"
	"math/bits"

	"github.com/respgauge/respgauge/internal/catalog"
)

// SlotSet is a set of hash slots in its form on the wire: a bit for each, from
// the low bit of the first byte.
type SlotSet [catalog.Slots / 8]byte

// Has reports whether slot is in the set.
func (s *SlotSet) Has(slot int) bool {
	return s[slot/8]&(1<<(slot%8)) != 0
}

// Add puts slot in the set.
func (s *SlotSet) Add(slot int) {
	s[slot/8] |= 1 << (slot % 8)
}

// Remove takes slot out of the set.
func (s *SlotSet) Remove(slot int) {
	s[slot/8] &^= 1 << (slot % 8)
}

// Without returns the slots that are not in other.
func (s *SlotSet) Without(other *SlotSet) *SlotSet {
	var rest SlotSet
	for i := range rest {
		rest[i] = s[i] &^ other[i]
	}
	return &rest
}

// All yields the slots in order. The loop may remove the one that it is given.
func (s *SlotSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s {
			for rest := s[i]; rest != 0; rest &= rest - 1 {
				if !yield(i*8 + bits.TrailingZeros8(rest)) {
					return
				}
			}
		}
	}
}

// Range is a run of slots, with both ends included.
type Range struct {
	First, Last int
}

// Ranges returns the set as the fewest runs, in order.
func (s *SlotSet) Ranges() []Range {
	var ranges []Range
	for slot := range s.All() {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last == slot-1 {
			ranges[last].Last = slot
		} else {
			ranges = append(ranges, Range{slot, slot})
		}
	}
	return ranges
}
