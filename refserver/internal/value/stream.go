package value

import (
	"iter"
	"slices"
	"sort"

	"github.com/tidwall/btree"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
)

// Entry is one record of a stream. It never changes once added.
type Entry struct {
	ID StreamID
	// Fields alternates names and values.
	Fields []string
}

// block is a node of a stream, with at least one live entry.
type block struct {
	rdb.StreamNode
	// isShared says that a clone may be reading the node.
	isShared bool
}

func (b *block) isFull(next rdb.StreamEntry, limits *Limits) bool {
	size := len(b.Pack)
	for _, text := range next.Fields {
		size += len(text)
	}
	live, deleted := b.Counts()
	return size >= packed.MaxSize || limits.StreamNodeMaxBytes > 0 && int64(size) >= limits.StreamNodeMaxBytes ||
		limits.StreamNodeMaxEntries > 0 && live+deleted >= limits.StreamNodeMaxEntries
}

// lastID may be that of a deleted entry.
func (b *block) lastID() (id StreamID) {
	for e := range b.Entries(true) {
		return IDOf(e.ID)
	}
	return id
}

// Stream is a log of entries in order of ID, with its consumer groups.
type Stream struct {
	// LastID is the greatest ID ever added, unless XSETID said otherwise.
	LastID StreamID
	// MaxDeletedID is the greatest ID that Delete removed.
	MaxDeletedID StreamID
	// EntriesAdded counts the entries ever added.
	EntriesAdded int64
	Idempotence  Idempotence

	blocks     []block
	groups     btree.Map[string, *Group]
	limits     *Limits
	length     int
	bytes      int64
	radixNodes int
	// groupBytes is kept by the groups, which point at it.
	groupBytes int64
}

// NewStream returns an empty stream.
func NewStream(limits *Limits) *Stream {
	return &Stream{limits: limits, Idempotence: Idempotence{Seconds: limits.StreamIDMPDuration, MaxSize: limits.StreamIDMPMaxSize}}
}

// Type returns "stream".
func (s *Stream) Type() string { return "stream" }

// Encoding returns "stream".
func (s *Stream) Encoding() string { return "stream" }

// Size implements Value.
func (s *Stream) Size() int64 {
	return 4*headerSize + int64(len(s.blocks))*headerSize + s.bytes + s.groupBytes + s.Idempotence.bytes
}

// RDBVersion returns the lowest version of RDB that holds the stream.
func (s *Stream) RDBVersion() int {
	const withProducers, withReleased = 13, 14
	for group := range s.Groups() {
		if group.ReleasedCount() > 0 {
			return withReleased
		}
	}
	if m := &s.Idempotence; m.Added > 0 || m.Seconds != rdb.DefaultIdempotenceSeconds || m.MaxSize != rdb.DefaultIdempotenceSize {
		return withProducers
	}
	return rdb.Version
}

// Clone implements Value.
func (s *Stream) Clone() Value {
	for i := range s.blocks {
		s.blocks[i].isShared = true
	}
	clone := *s
	clone.blocks = slices.Clone(s.blocks)
	clone.Idempotence = s.Idempotence.clone()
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

// FirstID returns the ID of the first entry, or zero if there is none.
func (s *Stream) FirstID() StreamID {
	if s.Len() == 0 {
		return StreamID{}
	}
	return IDOf(s.blocks[0].FirstLive().ID)
}

// First returns the first entry, or the zero Entry if there is none.
func (s *Stream) First() Entry { return firstOf(s.Range(StreamID{}, MaxStreamID, false)) }

// Last returns the last entry, or the zero Entry if there is none.
func (s *Stream) Last() Entry { return firstOf(s.Range(StreamID{}, MaxStreamID, true)) }

func firstOf(entries iter.Seq[Entry]) (first Entry) {
	for first = range entries {
		break
	}
	return first
}

// Add appends an entry, whose ID must be above LastID.
func (s *Stream) Add(id StreamID, fields [][]byte) {
	var room [16]string
	entry := rdb.StreamEntry{ID: id.Stored(), Fields: room[:0]}
	for _, text := range fields {
		entry.Fields = append(entry.Fields, packed.View(text))
	}
	s.add(entry)
	s.LastID = id
	s.EntriesAdded++
}

func (s *Stream) add(entry rdb.StreamEntry) {
	last := len(s.blocks) - 1
	switch {
	case last < 0:
		s.appendBlock(rdb.NewStreamNode(nil, entry))
	case s.blocks[last].isFull(entry, s.limits):
		// The full node gets memory of just its size. The next is likely to grow as large.
		const mostReserved = 4 << 10
		room := make([]byte, 0, min(len(s.blocks[last].Pack)*9/8, mostReserved))
		s.edit(last, func(node *rdb.StreamNode) { node.Pack = slices.Clone(node.Pack) })
		s.appendBlock(rdb.NewStreamNode(room, entry))
	default:
		s.edit(last, func(node *rdb.StreamNode) { node.Add(entry) })
		s.length++
	}
}

// AddNode appends the entries of a valid node, which must be above all others. It takes the node over.
func (s *Stream) AddNode(node rdb.StreamNode) {
	origin := IDOf(node.Origin)
	isAboveOthers := len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].lastID().Before(origin)
	if isAboveOthers && !IDOf(node.FirstLive().ID).Before(origin) {
		s.appendBlock(node)
		return
	}
	// Blocks are found by their origins, and a file can have any there.
	for _, entry := range node.Unpack() {
		s.add(entry)
	}
}

func (s *Stream) appendBlock(node rdb.StreamNode) {
	s.blocks = append(s.blocks, block{StreamNode: node})
	live, _ := node.Counts()
	s.length += int(live)
	s.bytes += int64(cap(node.Pack))
	s.radixNodes += s.radixNodesOf(len(s.blocks) - 1)
}

// Nodes returns the entries as they are stored.
func (s *Stream) Nodes() []rdb.StreamNode {
	nodes := make([]rdb.StreamNode, len(s.blocks))
	for i := range nodes {
		nodes[i] = s.blocks[i].StreamNode
	}
	return nodes
}

// Get returns the entry with an ID.
func (s *Stream) Get(id StreamID) (Entry, bool) {
	for entry := range s.Range(id, id, false) {
		return entry, true
	}
	return Entry{}, false
}

// Has reports whether there is an entry with an ID.
func (s *Stream) Has(id StreamID) bool {
	if s.Len() == 0 {
		return false
	}
	for e := range s.blocks[s.blockOf(id)].Entries(false) {
		if found := IDOf(e.ID); !e.IsDeleted() && !found.Before(id) {
			return found == id
		}
	}
	return false
}

// Range yields the entries from first to last inclusive, or the other way round
// if reverse is set. The stream may be nil.
func (s *Stream) Range(first, last StreamID, reverse bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if s.Len() == 0 || last.Before(first) {
			return
		}
		var speller packed.Speller
		var words []string
		blocks := s.blocks[s.blockOf(first) : s.blockOf(last)+1]
		for i := range blocks {
			if reverse {
				i = len(blocks) - 1 - i
			}
			for e := range blocks[i].Entries(reverse) {
				id := IDOf(e.ID)
				isEarly, isLate := id.Before(first), last.Before(id)
				if reverse {
					isEarly, isLate = isLate, isEarly
				}
				if e.IsDeleted() || isEarly {
					continue
				}
				// Entries share allocations, but callers keep them, so none is used twice.
				const wordsAtOnce = 64
				if cap(words) < wordsAtOnce/4 {
					words = make([]string, 0, wordsAtOnce)
				}
				words = blocks[i].AppendFields(words, e, &speller)
				if isLate || !yield(Entry{id, slices.Clip(words)}) {
					return
				}
				words = words[len(words):]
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
	if !s.Has(id) {
		return false
	}
	s.cut(s.blockOf(id), id, 1)
	if s.MaxDeletedID.Before(id) {
		s.MaxDeletedID = id
	}
	return true
}

// blockOf returns the number of the only block that could hold an ID.
func (s *Stream) blockOf(id StreamID) int {
	return sort.Search(len(s.blocks)-1, func(i int) bool { return id.Before(IDOf(s.blocks[i+1].Origin)) })
}

// edit changes the node of a block, which is made safe to write to first.
func (s *Stream) edit(number int, change func(*rdb.StreamNode)) {
	b := &s.blocks[number]
	s.bytes -= int64(cap(b.Pack))
	if b.isShared {
		b.Pack, b.isShared = slices.Clone(b.Pack), false
	}
	change(&b.StreamNode)
	s.bytes += int64(cap(b.Pack))
}

// cut removes count entries of one block, from an ID on.
func (s *Stream) cut(number int, from StreamID, count int64) {
	s.length -= int(count)
	if live, _ := s.blocks[number].Counts(); count < live {
		s.edit(number, func(node *rdb.StreamNode) { node.Delete(from.Stored(), count) })
		return
	}
	s.bytes -= int64(cap(s.blocks[number].Pack))
	s.radixNodes -= s.radixNodesOf(number)
	if number == 0 {
		s.blocks[0] = block{}
		s.blocks = s.blocks[1:]
	} else {
		s.blocks = slices.Delete(s.blocks, number, number+1)
	}
}
