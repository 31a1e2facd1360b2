package rdb

import (
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
)

// StreamNode is a run of a stream's entries, as Redis keeps it in memory and in files. Its listpack has
//
//	live, deleted, n, n field names, 0                       the master entry
//	flags, ms - origin's, seq - origin's, values, size       an entry with the master's fields
//	flags, ms - origin's, seq - origin's, n, n pairs, size   any other entry
//
// where size counts the entry's elements before it. No write moves text within the memory that holds it,
// so the strings that were read from a node stay as they are.
type StreamNode struct {
	Origin StreamID
	Pack   packed.Listpack
}

// The flags of an entry.
const (
	entryDeleted    = 1
	entrySameFields = 2
)

// NodeEntry is an entry of a node, without its fields.
type NodeEntry struct {
	ID    StreamID
	flags int64
	// body is the offset after the ID.
	body int
}

// IsDeleted reports whether the entry only keeps its place.
func (e NodeEntry) IsDeleted() bool { return e.flags&entryDeleted != 0 }

// NewStreamNode returns a node of one entry in the memory of room, which may be nil.
func NewStreamNode(room []byte, first StreamEntry) StreamNode {
	pack := packed.NewListpack(room).Append(packed.Number(0), packed.Number(0), packed.Number(int64(len(first.Fields)/2)))
	for pair := range slices.Chunk(first.Fields, 2) {
		pack = pack.Append(packed.Text(pair[0]))
	}
	node := StreamNode{first.ID, pack.Append(packed.Number(0))}
	node.Add(first)
	return node
}

func (n *StreamNode) number(at int) (number int64, next int) {
	e, next := n.Pack.Read(at)
	return e.Number, next
}

// Counts returns the numbers of live and of deleted entries.
func (n *StreamNode) Counts() (live, deleted int64) {
	live, next := n.number(packed.First)
	deleted, _ = n.number(next)
	return live, deleted
}

// names returns the number of the master's field names, and the offset of the first.
func (n *StreamNode) names() (count, at int) {
	number, at := n.number(n.Pack.Skip(packed.First, 2))
	return int(number), at
}

// increase adds to the number at an offset.
func (n *StreamNode) increase(at int, by int64) {
	old, next := n.number(at)
	sum := packed.Number(old + by)
	if sum.Size() != next-at {
		n.Pack = slices.Clone(n.Pack) // The text behind it moves.
	}
	n.Pack = n.Pack.Replace(at, 1, sum)
}

// Add appends an entry.
func (n *StreamNode) Add(entry StreamEntry) {
	var room [24]packed.Element
	elements := append(room[:0], packed.Number(0), packed.Number(int64(entry.ID.Ms-n.Origin.Ms)), packed.Number(int64(entry.ID.Seq-n.Origin.Seq)))
	first, stride := 0, 1
	if n.hasNamesOf(entry.Fields) {
		elements[0], first, stride = packed.Number(entrySameFields), 1, 2
	} else {
		elements = append(elements, packed.Number(int64(len(entry.Fields)/2)))
	}
	for i := first; i < len(entry.Fields); i += stride {
		elements = append(elements, packed.Text(entry.Fields[i]))
	}
	n.Pack = n.Pack.Append(append(elements, packed.Number(int64(len(elements))))...)
	n.increase(packed.First, 1)
}

func (n *StreamNode) hasNamesOf(fields []string) bool {
	count, at := n.names()
	if len(fields) != 2*count {
		return false
	}
	for i := range count {
		name, next := n.Pack.Read(at)
		if at = next; !name.Matches(packed.Text(fields[2*i])) {
			return false
		}
	}
	return true
}

// Delete marks the first count live entries from an ID on as deleted.
func (n *StreamNode) Delete(from StreamID, count int64) {
	names, at := n.names()
	at = n.Pack.Skip(at, names+1)
	for left := count; left > 0; at = n.endOf(n.entryAt(at), names) {
		if e := n.entryAt(at); !e.IsDeleted() && e.ID.Compare(from) >= 0 {
			n.increase(at, entryDeleted)
			left--
		}
	}
	n.increase(n.Pack.Next(packed.First), count)
	n.increase(packed.First, -count)
}

func (n *StreamNode) entryAt(at int) NodeEntry {
	flags, at := n.number(at)
	ms, at := n.number(at)
	seq, at := n.number(at)
	return NodeEntry{StreamID{n.Origin.Ms + uint64(ms), n.Origin.Seq + uint64(seq)}, flags, at}
}

func (n *StreamNode) endOf(e NodeEntry, names int) int {
	if e.flags&entrySameFields != 0 {
		return n.Pack.Skip(e.body, names+1)
	}
	pairs, at := n.number(e.body)
	return n.Pack.Skip(at, 2*int(pairs)+1)
}

// Entries yields the live and the deleted entries, the last one first if reverse is set.
func (n *StreamNode) Entries(reverse bool) iter.Seq[NodeEntry] {
	return func(yield func(NodeEntry) bool) {
		names, start := n.names()
		start = n.Pack.Skip(start, names+1)
		for end := n.Pack.End(); start < end; {
			var e NodeEntry
			if reverse {
				end = n.Pack.Previous(end)
				size, _ := n.number(end)
				end = n.Pack.Skip(end, -int(size))
				e = n.entryAt(end)
			} else {
				e = n.entryAt(start)
				start = n.endOf(e, names)
			}
			if !yield(e) {
				return
			}
		}
	}
}

// FirstLive returns the first entry that is not deleted.
func (n *StreamNode) FirstLive() (first NodeEntry) {
	for first = range n.Entries(false) {
		if !first.IsDeleted() {
			break
		}
	}
	return first
}

// Unpack returns the live entries.
func (n *StreamNode) Unpack() (entries []StreamEntry) {
	var speller packed.Speller
	for e := range n.Entries(false) {
		if !e.IsDeleted() {
			entries = append(entries, StreamEntry{e.ID, n.AppendFields(nil, e, &speller)})
		}
	}
	return entries
}

// AppendFields appends the names and values of one of the node's entries.
func (n *StreamNode) AppendFields(fields []string, e NodeEntry, speller *packed.Speller) []string {
	pairs, nameAt := n.names()
	valueAt := e.body
	if e.flags&entrySameFields == 0 {
		count, first := n.number(e.body)
		pairs, valueAt = int(count), first
	}
	for range pairs {
		var name, value packed.Element
		if e.flags&entrySameFields == 0 {
			name, valueAt = n.Pack.Read(valueAt)
		} else {
			name, nameAt = n.Pack.Read(nameAt)
		}
		value, valueAt = n.Pack.Read(valueAt)
		fields = append(fields, speller.Text(name), speller.Text(value))
	}
	return fields
}
