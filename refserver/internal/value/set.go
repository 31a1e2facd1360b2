package value

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Set is a set of strings. A small one is in numeric order while it has only
// held integers, and in insertion order after that.
type Set struct {
	// integers holds the members until mixed is set, and members from then on.
	integers []int64
	members  table.Table[struct{}]
	limits   *Limits
	bytes    int64
	mixed    bool
	large    bool
}

// NewSet returns an empty set.
func NewSet(limits *Limits) *Set { return &Set{limits: limits} }

// SetOf returns a set of members, which keep their order unless all are integers.
func SetOf(limits *Limits, members []string) *Set {
	s := NewSet(limits)
	s.mixed = slices.ContainsFunc(members, func(member string) bool {
		_, isInt := resp.ParseInt(member)
		return !isInt
	})
	for _, member := range members {
		s.Add([]byte(member))
	}
	return s
}

// Type returns "set".
func (s *Set) Type() string { return "set" }

// Encoding returns "intset", "listpack" or "hashtable".
func (s *Set) Encoding() string {
	switch {
	case s.large:
		return "hashtable"
	case s.mixed:
		return "listpack"
	}
	return "intset"
}

// Size implements Value.
func (s *Set) Size() int64 {
	return collectionOverhead + s.bytes + int64(8*len(s.integers)+tableEntryOverhead*s.members.Len())
}

// Clone implements Value.
func (s *Set) Clone() Value {
	clone := *s
	clone.integers = slices.Clone(s.integers)
	clone.members = s.members.Clone()
	return &clone
}

// Len returns the number of members. A nil set, which stands for a missing key, has none.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.integers) + s.members.Len()
}

// Has reports whether member is in the set, which may be nil.
func (s *Set) Has(member []byte) bool {
	if s == nil {
		return false
	}
	if s.mixed {
		return s.members.Peek(member) != nil
	}
	_, found := s.findInteger(member)
	return found
}

// Expect says that so many members are about to be added. Redis goes by that
// number, and not by how many of them prove to be new.
func (s *Set) Expect(members int) {
	limit := s.limits.SetMaxIntsetEntries
	if s.mixed {
		limit = s.limits.SetMaxListpackEntries
	}
	if int64(members) > limit && !s.large {
		s.large = true
		s.mix()
	}
}

// Add inserts member, and reports whether it is new.
func (s *Set) Add(member []byte) bool {
	if !s.mixed {
		if n, isInt := resp.ParseInt(member); isInt {
			return s.addInteger(n)
		}
		s.mix()
	}
	if !s.members.Set(member, struct{}{}) {
		return false
	}
	s.bytes += int64(len(member))
	s.large = s.large || int64(s.Len()) > s.limits.SetMaxListpackEntries || int64(len(member)) > s.limits.SetMaxListpackValue
	return true
}

// Remove deletes member, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	if at, found := s.findInteger(member); found {
		s.integers = slices.Delete(s.integers, at, at+1)
		return true
	}
	_, found := s.members.Delete(member)
	if found {
		s.bytes -= int64(len(member))
	}
	return found
}

// All yields every member. The set may be nil.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s == nil {
			return
		}
		for _, n := range s.integers {
			if !yield(strconv.FormatInt(n, 10)) {
				return
			}
		}
		for member := range s.members.All() {
			if !yield(member) {
				return
			}
		}
	}
}

// Members returns every member. The set may be nil.
func (s *Set) Members() []string {
	return slices.AppendSeq(make([]string, 0, s.Len()), s.All())
}

// Scan is one step of SSCAN.
func (s *Set) Scan(cursor uint64, count int, visit func(member string)) uint64 {
	for _, n := range s.integers {
		visit(strconv.FormatInt(n, 10))
	}
	return scan(&s.members, !s.large, cursor, count, func(member string, _ struct{}) { visit(member) })
}

// Random returns any member of a set that is not empty.
func (s *Set) Random(random *rand.Rand) string {
	if !s.mixed {
		return strconv.FormatInt(s.integers[random.IntN(len(s.integers))], 10)
	}
	member, _, _ := s.members.Random(random)
	return member
}

func (s *Set) findInteger(member []byte) (at int, found bool) {
	if n, isInt := resp.ParseInt(member); isInt {
		return slices.BinarySearch(s.integers, n)
	}
	return 0, false
}

func (s *Set) addInteger(n int64) bool {
	at, found := slices.BinarySearch(s.integers, n)
	if found {
		return false
	}
	s.integers = slices.Insert(s.integers, at, n)
	if int64(len(s.integers)) > s.limits.SetMaxIntsetEntries {
		s.large = true
		s.mix()
	}
	return true
}

// mix moves the integers into the table, where any member can join them.
func (s *Set) mix() {
	integers := s.integers
	s.integers = nil
	s.mixed = true
	for _, n := range integers {
		s.Add(strconv.AppendInt(nil, n, 10))
	}
}
