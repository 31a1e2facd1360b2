// Package table owns the hash table behind the keyspace, hashes, sets and
// sorted sets. It adds to a Go map what a Redis server needs: cheap snapshots,
// a cursor that survives writes, and fair sampling.
//
// It uses extendible hashing. The leading bits of a key's hash pick a page of a
// few hundred entries, and pages split and merge one at a time, so no write
// ever rehashes or copies more than a page.
package table

import (
	"hash/maphash"
	"iter"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// Ordered is the size up to which a table iterates in insertion order, as long
// as it has never been larger.
const Ordered = 512

// seed differs in each process, so that a client cannot choose keys that collide.
var seed = maphash.MakeSeed()

func hashBytes(key []byte) uint32  { return skew(maphash.Bytes(seed, key)) }
func hashString(key string) uint32 { return skew(maphash.String(seed, key)) }

// skew makes the lowest hashes twice as likely as the highest, by taking x in
// [0, 1) to (2x + x²) / 3. With even odds all pages would fill up together, and
// the table would double its memory in one burst.
func skew(hash uint64) uint32 {
	x := hash >> hashBits
	return uint32((2*x + x*x>>hashBits) / 3)
}

// Table maps byte strings to values. It copies the keys that it keeps. The zero
// value is empty and ready to use; duplicate one with Clone, not by assignment.
// A table must not be written to while All or Scan is running on it.
type Table[V any] struct {
	pages []page[V]
	// directory is nil while there is at most one page.
	directory *directory
	length    int
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return t.length }

// Get returns the value at key.
func (t *Table[V]) Get(key []byte) (value V, found bool) {
	if p := t.Peek(key); p != nil {
		return *p, true
	}
	return value, false
}

// Peek returns a pointer for reading the value at key, or nil. It is valid
// until the next write.
func (t *Table[V]) Peek(key []byte) *V {
	p, at := t.find(hashBytes(key), key)
	if at < 0 {
		return nil
	}
	return &p.entries[at].value
}

// Edit returns a pointer for changing the value at key, or nil. It is valid
// until the next write or Clone.
func (t *Table[V]) Edit(key []byte) *V {
	p, at := t.find(hashBytes(key), key)
	if at < 0 {
		return nil
	}
	p.own()
	return &p.entries[at].value
}

// Upsert is Edit, but adds a missing key with the zero value. It also returns
// the table's own copy of the key, for an index that wants to share it.
func (t *Table[V]) Upsert(key []byte) (stored string, value *V, added bool) {
	stored, _, value, added = t.UpsertWithRoom(key, 0)
	return stored, value, added
}

// UpsertWithRoom is Upsert, and for a new key also returns size bytes that share
// its allocation. A short value kept there costs no cache miss of its own.
func (t *Table[V]) UpsertWithRoom(key []byte, size int) (stored string, room []byte, value *V, added bool) {
	if t.pages == nil {
		t.pages = make([]page[V], 1)
	}
	hash := hashBytes(key)
	p, at := t.find(hash, key)
	added = at < 0
	for added && len(p.entries) == pageCapacity {
		t.split(hash)
		p = t.pageOf(hash)
	}
	p.own()
	if added {
		memory := make([]byte, len(key)+size)
		room = memory[copy(memory, key):]
		at = p.add(hash, entry[V]{key: unsafe.String(unsafe.SliceData(memory), len(key))})
		t.length++
	}
	return p.entries[at].key, room, &p.entries[at].value, added
}

// Set stores value at key and reports whether the key is new.
func (t *Table[V]) Set(key []byte, value V) (added bool) {
	_, stored, added := t.Upsert(key)
	*stored = value
	return added
}

// Delete removes key and returns the value that it had.
func (t *Table[V]) Delete(key []byte) (value V, found bool) {
	hash := hashBytes(key)
	p, at := t.find(hash, key)
	if at < 0 {
		return value, false
	}
	value = p.entries[at].value
	p.own()
	p.remove(hash, at, t.directory == nil && t.length <= Ordered)
	t.length--
	t.mergeAround(hash)
	return value, true
}

// Clone returns a table with the same contents, at the cost of one small header
// for each page. The two share every page until either writes to it. Values are
// copied by assignment. One goroutine may read either table while another
// writes to or clones the other, or clones the one being read.
func (t *Table[V]) Clone() Table[V] {
	for i := range t.pages {
		t.pages[i].shared = true
	}
	return Table[V]{pages: slices.Clone(t.pages), directory: t.directory.clone(), length: t.length}
}

// All yields every key and value.
func (t *Table[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for i := range t.pages {
			for _, e := range t.pages[i].entries {
				if !yield(e.key, e.value) {
					return
				}
			}
		}
	}
}

// Scan visits about count keys from cursor on, and returns the next cursor. A
// scan starts and ends at 0. Whatever is written between calls, it visits every
// key that is present throughout exactly once: the cursor is a position among
// the hashes, which no resizing moves.
func (t *Table[V]) Scan(cursor uint64, count int, visit func(key string, value V)) uint64 {
	if t.length == 0 {
		return 0
	}
	for cursor < hashSpace && count > 0 {
		from := uint32(cursor)
		cursor = t.pageOf(from).scanBucket(from, func(e *entry[V]) {
			visit(e.key, e.value)
			count--
		})
	}
	if cursor >= hashSpace {
		return 0
	}
	return cursor
}

// Random returns a key and its value, each key with the same chance.
func (t *Table[V]) Random(random *rand.Rand) (key string, value V, found bool) {
	// Merging keeps pages full enough that few draws miss.
	for t.length > 0 {
		entries := t.pages[random.IntN(len(t.pages))].entries
		if at := random.IntN(min(t.length, pageCapacity)); at < len(entries) {
			return entries[at].key, entries[at].value, true
		}
	}
	return "", value, false
}

// find returns the page that key belongs in, and its position there or -1.
func (t *Table[V]) find(hash uint32, key []byte) (*page[V], int) {
	if t.pages == nil {
		return nil, -1
	}
	p := t.pageOf(hash)
	return p, p.find(hash, key)
}
