package value

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Set is a set of strings. A small one is in numeric order while it has only
// held integers, and in insertion order after that.
type Set struct {
	// The members are in small, an intset or a listpack, until they have outgrown it and are in large.
	small    []byte
	isIntset bool
	large    *table.Table
	limits   *Limits
}

// NewSet returns an empty set.
func NewSet(limits *Limits) *Set {
	return &Set{limits: limits, small: packed.NewIntset(), isIntset: true}
}

// SetOf returns a set of distinct members, which keep their order unless all are integers.
func SetOf(limits *Limits, members []string) *Set {
	s := NewSet(limits)
	if slices.ContainsFunc(members, func(member string) bool { return !packed.Text(member).IsNumber }) {
		s.small, s.isIntset = packed.NewListpack(nil), false
	}
	if s.Expect(len(members)); s.large != nil {
		s.large.Reserve(len(members))
	}
	fill(s.large, members, func(member string) string { return member }, func(member string) { s.Add(packed.Bytes(member)) })
	return s
}

func (s *Set) integers() packed.Intset { return s.small }
func (s *Set) pack() packed.Listpack   { return s.small }

// Type returns "set".
func (s *Set) Type() string { return "set" }

// Encoding returns "intset", "listpack" or "hashtable".
func (s *Set) Encoding() string {
	switch {
	case s.large != nil:
		return "hashtable"
	case s.isIntset:
		return "intset"
	}
	return "listpack"
}

// Packed implements Packer.
func (s *Set) Packed() (packed.Layout, []byte) {
	if s.isIntset {
		return packed.IntegerSet, s.small
	}
	return packed.Set, s.small
}

// Size implements Value.
func (s *Set) Size() int64 { return sizeOf(s.small, s.large) }

// Clone implements Value.
func (s *Set) Clone() Value {
	if s.large != nil {
		return &Set{limits: s.limits, large: s.large.Clone()}
	}
	return &Set{limits: s.limits, small: slices.Clone(s.small), isIntset: s.isIntset}
}

// Len returns the number of members. A nil set, which stands for a missing key, has none.
func (s *Set) Len() int {
	switch {
	case s == nil:
		return 0
	case s.large != nil:
		return s.large.Len()
	case s.isIntset:
		return s.integers().Len()
	}
	return s.pack().Len()
}

// Has reports whether member is in the set, which may be nil.
func (s *Set) Has(member []byte) bool {
	switch {
	case s == nil:
		return false
	case s.large != nil:
		return s.large.Get(packed.View(member)).Exists()
	}
	_, found := s.findInSmall(member)
	return found
}

// findInSmall returns an index of the intset, or an offset of the listpack.
func (s *Set) findInSmall(member []byte) (at int, found bool) {
	if !s.isIntset {
		return s.pack().Find(packed.View(member), 1)
	}
	if n, isInt := resp.ParseInt(member); isInt {
		return s.integers().Search(n)
	}
	return 0, false
}

// Expect says that so many members are about to be added. Redis goes by that
// number, and not by how many of them prove to be new.
func (s *Set) Expect(members int) {
	limit := s.limits.SetMaxListpackEntries
	if s.isIntset {
		limit = s.limits.SetMaxIntsetEntries
	}
	if exceeds(members, limit) {
		s.enlarge()
	}
}

func (s *Set) enlarge() {
	if s.large != nil {
		return
	}
	large := table.New(s.limits.Seeds)
	for member := range s.All() {
		large.Set(member, "")
	}
	s.small, s.isIntset, s.large = nil, false, large
}

// Add inserts member, and reports whether it is new.
func (s *Set) Add(member []byte) bool {
	if s.large != nil {
		return s.large.Set(packed.View(member), "")
	}
	at, found := s.findInSmall(member)
	if found {
		return false
	}
	element := packed.Text(packed.View(member))
	if s.isIntset && element.IsNumber {
		s.small = s.integers().Insert(at, element.Number)
		s.Expect(s.Len())
		return true
	}
	if s.isIntset {
		integers := s.Members()
		s.small, s.isIntset = packed.NewListpack(nil), false
		for _, integer := range integers {
			s.appendText(integer)
		}
	}
	s.appendText(element.Text)
	return true
}

// appendText adds a new member to a set that is no intset.
func (s *Set) appendText(member string) {
	if exceeds(len(member), s.limits.SetMaxListpackValue) || len(s.small)+len(member) > packed.MaxSize {
		s.enlarge()
	}
	if s.Expect(s.Len() + 1); s.large != nil {
		s.large.Set(member, "")
	} else {
		s.small = s.pack().Append(packed.Text(member))
	}
}

// Remove deletes member, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	if s.large != nil {
		return s.large.Delete(packed.View(member)).Exists()
	}
	at, found := s.findInSmall(member)
	if found && s.isIntset {
		s.small = s.integers().Delete(at)
	} else if found {
		s.small = s.pack().Replace(at, 1)
	}
	return found
}

// All yields every member. The set may be nil.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		var speller packed.Speller
		switch {
		case s == nil:
		case s.large != nil:
			s.large.All()(func(r table.Record) bool { return yield(r.Key()) })
		case s.isIntset:
			for i := range s.Len() {
				if !yield(speller.Number(s.integers().At(i))) {
					return
				}
			}
		default:
			for at := packed.First; at < s.pack().End(); {
				member, next := s.pack().Read(at)
				if at = next; !yield(speller.Text(member)) {
					return
				}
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
	if s.large != nil {
		return s.large.Scan(cursor, count, func(r table.Record) { visit(r.Key()) })
	}
	for member := range s.All() {
		visit(member)
	}
	return 0
}

// Random returns any member of a set that is not empty.
func (s *Set) Random(random *rand.Rand) string {
	switch {
	case s.large != nil:
		return s.large.Random(random).Key()
	case s.isIntset:
		return new(packed.Speller).Number(s.integers().At(random.IntN(s.Len())))
	}
	return textAt(s.pack(), s.pack().Seek(random.IntN(s.Len())))
}
