package value

import (
	"iter"
	"slices"
	"sort"

	"github.com/tidwall/btree"
)

// Entry is one record of a stream. It never changes once added.
type Entry struct {
	ID StreamID
	// Fields alternates names and values.
	Fields []string
}

// Stream is a log of entries in order of ID, with its consumer groups.
type Stream struct {
	// LastID is the greatest ID ever added, unless XSETID said otherwise.
	LastID StreamID
	// MaxDeletedID is the greatest ID that Delete removed.
	MaxDeletedID StreamID
	// EntriesAdded counts the entries ever added.
	EntriesAdded int64

	blocks     []*block
	groups     btree.Map[string, *Group]
	owner      *owner
	limits     *Limits
	length     int
	bytes      int64
	radixNodes int
	// groupBytes is kept by the groups, which point at it.
	groupBytes int64
}

// NewStream returns an empty stream.
func NewStream(limits *Limits) *Stream { return &Stream{limits: limits} }

// Type returns "stream".
func (s *Stream) Type() string { return "stream" }

// Encoding returns "stream".
func (s *Stream) Encoding() string { return "stream" }

// Size implements Value.
func (s *Stream) Size() int64 { return collectionOverhead + s.bytes + s.groupBytes }

// Clone implements Value.
func (s *Stream) Clone() Value {
	s.owner = new(owner)
	clone := *s
	clone.owner = new(owner)
	clone.blocks = slices.Clone(s.blocks)
	clone.groups = btree.Map[string, *Group]{}
	for group := range s.Groups() {
		clone.groups.Set(group.Name, group.clone(&clone))
	}
	return &clone
}

// Len returns the number of entries. A nil stream, which stands for a missing key, has none.
func (s *Stream) Len() int {
	if s == nil {
		return 0
	}
	return s.length
}

// First returns the first entry, or the zero Entry if there is none.
func (s *Stream) First() Entry {
	if s.Len() == 0 {
		return Entry{}
	}
	return s.blocks[0].entries[0]
}

// Last returns the last entry, or the zero Entry if there is none.
func (s *Stream) Last() Entry {
	if s.Len() == 0 {
		return Entry{}
	}
	entries := s.blocks[len(s.blocks)-1].entries
	return entries[len(entries)-1]
}

// Add appends an entry, whose ID must be above LastID.
func (s *Stream) Add(id StreamID, fields [][]byte) {
	s.AddEntry(Entry{ID: id, Fields: packStrings(fields)})
}

// AddEntry is Add, but keeps the entry's fields instead of copying them.
func (s *Stream) AddEntry(entry Entry) {
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].isFull(entry, s.limits) {
		s.blocks = append(s.blocks, newBlock(entry, s.owner))
		s.radixNodes += s.radixNodesOf(len(s.blocks) - 1)
	}
	s.own(len(s.blocks) - 1).add(entry)
	s.LastID = entry.ID
	s.EntriesAdded++
	s.length++
	s.bytes += entry.size()
}

// Get returns the entry with an ID.
func (s *Stream) Get(id StreamID) (Entry, bool) {
	for entry := range s.Range(id, id, false) {
		return entry, true
	}
	return Entry{}, false
}

// Range yields the entries from first to last inclusive, or the other way round
// if reverse is set. The stream may be nil.
func (s *Stream) Range(first, last StreamID, reverse bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if s.Len() == 0 || last.Before(first) {
			return
		}
		for b := range inOrder(s.blocks[s.blockOf(first):s.blockOf(last)+1], reverse) {
			for entry := range inOrder(b.between(first, last), reverse) {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

func inOrder[T any](items []T, reverse bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range items {
			if reverse {
				i = len(items) - 1 - i
			}
			if !yield(items[i]) {
				return
			}
		}
	}
}

// Delete removes the entry with an ID, and reports whether it was there.
func (s *Stream) Delete(id StreamID) bool {
	if _, found := s.Get(id); !found {
		return false
	}
	number := s.blockOf(id)
	at := s.blocks[number].from(id)
	s.cut(number, at, at+1)
	if s.MaxDeletedID.Before(id) {
		s.MaxDeletedID = id
	}
	return true
}

// Trim says which of the oldest entries to remove.
type Trim struct {
	// ByID removes the entries below MinID. Otherwise MaxLen entries are kept.
	ByID   bool
	MinID  StreamID
	MaxLen int64
	// Approximate removes whole blocks only.
	Approximate bool
	// Limit, unless zero, bounds the number of entries removed.
	Limit int64
}

// Trim removes old entries, and returns how many.
func (s *Stream) Trim(trim Trim) (removed int) {
	for len(s.blocks) > 0 {
		b := s.blocks[0]
		count := int(min(int64(len(b.entries)), int64(s.length)-trim.MaxLen))
		whole := count == len(b.entries)
		if trim.ByID {
			count, whole = b.from(trim.MinID), b.lastID.Before(trim.MinID)
		}
		overLimit := trim.Limit > 0 && int64(removed+count) > trim.Limit
		if count <= 0 || overLimit || trim.Approximate && !whole {
			break
		}
		s.cut(0, 0, count)
		removed += count
	}
	return removed
}

// blockOf returns the number of the only block that could hold an ID.
func (s *Stream) blockOf(id StreamID) int {
	return sort.Search(len(s.blocks)-1, func(i int) bool { return id.Before(s.blocks[i+1].first.ID) })
}

// own makes a block safe to write to.
func (s *Stream) own(number int) *block {
	if b := *s.blocks[number]; b.owner != s.owner {
		b.entries = slices.Clone(b.entries)
		b.owner = s.owner
		s.blocks[number] = new(b)
	}
	return s.blocks[number]
}

// cut removes the entries at positions from first up to end of one block.
func (s *Stream) cut(number, first, end int) {
	entries := s.blocks[number].entries
	for _, entry := range entries[first:end] {
		s.bytes -= entry.size()
	}
	s.length -= end - first
	if end-first < len(entries) {
		b := s.own(number)
		b.entries = slices.Delete(b.entries, first, end)
		return
	}
	s.radixNodes -= s.radixNodesOf(number)
	if number == 0 {
		s.blocks[0] = nil
		s.blocks = s.blocks[1:]
	} else {
		s.blocks = slices.Delete(s.blocks, number, number+1)
	}
}
