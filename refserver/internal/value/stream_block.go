package value

import (
	"bytes"
	"sort"
)

// block is a run of entries, never empty. It ends where Redis would end a node
// of its radix tree, because approximate trimming shows those boundaries.
type block struct {
	entries []Entry
	// first, lastID, added and packed also cover entries that were since deleted.
	first  Entry
	lastID StreamID
	added  int64
	// packed is the size of the listpack that Redis would use.
	packed int64
	owner  *owner
}

func newBlock(first Entry, owner *owner) *block {
	// The listpack opens with three counts, the first entry's names and a zero.
	size := listpackOverhead + 3*listpackIntSize(0) + listpackIntSize(int64(len(first.Fields)/2))
	for i := 0; i < len(first.Fields); i += 2 {
		size += listpackSize(first.Fields[i])
	}
	return &block{first: first, packed: int64(size), owner: owner}
}

func (b *block) isFull(next Entry, limits *Limits) bool {
	return limits.StreamNodeMaxBytes > 0 && b.packed+next.textSize() >= limits.StreamNodeMaxBytes ||
		limits.StreamNodeMaxEntries > 0 && b.added >= limits.StreamNodeMaxEntries
}

func (b *block) add(entry Entry) {
	b.entries = append(b.entries, entry)
	b.lastID = entry.ID
	b.added++
	b.packed += int64(packedEntrySize(entry, b.first))
}

// packedEntrySize counts an entry's flags, its distance from the first ID, its
// values, its names unless the first entry has the same, and a count of all that.
func packedEntrySize(entry, first Entry) int {
	size := listpackIntSize(0) + listpackIntSize(int64(entry.ID.Time-first.ID.Time)) + listpackIntSize(int64(entry.ID.Seq-first.ID.Seq))
	pairs := int64(len(entry.Fields) / 2)
	names, sameNames := 0, len(entry.Fields) == len(first.Fields)
	for i := 0; i < len(entry.Fields); i += 2 {
		sameNames = sameNames && entry.Fields[i] == first.Fields[i]
		names += listpackSize(entry.Fields[i])
		size += listpackSize(entry.Fields[i+1])
	}
	if sameNames {
		return size + listpackIntSize(pairs+3)
	}
	return size + listpackIntSize(pairs) + names + listpackIntSize(2*pairs+4)
}

// from returns the position of the first entry that is not below id.
func (b *block) from(id StreamID) int {
	return sort.Search(len(b.entries), func(i int) bool { return !b.entries[i].ID.Before(id) })
}

func (b *block) between(first, last StreamID) []Entry {
	rest := b.entries[b.from(first):]
	return rest[:sort.Search(len(rest), func(i int) bool { return last.Before(rest[i].ID) })]
}

func (e Entry) textSize() (size int64) {
	for _, text := range e.Fields {
		size += int64(len(text))
	}
	return size
}

func (e Entry) size() int64 {
	const entryOverhead = 40
	return entryOverhead + int64(stringHeader*len(e.Fields)) + e.textSize()
}

// packStrings copies texts into strings that share one piece of memory.
func packStrings(texts [][]byte) []string {
	all := string(bytes.Join(texts, nil))
	packed := make([]string, len(texts))
	for i, text := range texts {
		packed[i], all = all[:len(text)], all[len(text):]
	}
	return packed
}
