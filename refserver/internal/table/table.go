// Package table owns the hash table behind the keyspace and large hashes, sets and sorted sets, and the record
// that it keeps for each element. It adds to a Go map what a Redis server needs: little memory, cheap snapshots,
// a cursor that survives writes, and fair sampling.
//
// It uses extendible hashing. The leading bits of a key's hash pick a page of a few hundred records, and pages
// split and merge one at a time, so no write ever rehashes or copies more than a page.
package table

import (
	"hash/maphash"
	"iter"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// Table holds records with distinct keys. Some may be marked, and can then be scanned and sampled apart.
//
// The zero value is empty and ready to use; duplicate one with Clone, not by assignment. A table must not be
// written to while All or Scan is running on it.
type Table struct {
	pages []page
	// directory is nil while there is at most one page.
	directory *directory
	// seed differs between tables, so that a client cannot choose keys that collide, and
	// so that the order of one table does not crowd another.
	seed maphash.Seed
	// fixedSeed, unless it is zero, takes the place of seed.
	fixedSeed      uint64
	length, marked int
	// slots counts those of all pages, and widest is the most that one page ever had.
	slots, widest int
	recordBytes   int64
	// timed counts the records with a due time, none of which is before nextDue.
	timed   int
	nextDue int64
}

// Place is where a key is or would be in a table. It is valid until the next write.
type Place struct {
	// Record is the key's, if it has one.
	Record Record
	// Hash tells nearly all keys of all tables apart.
	Hash uint32
	page *page
	at   int
}

// Len returns the number of records.
func (t *Table) Len() int { return t.length }

// Marked returns the number of marked records.
func (t *Table) Marked() int { return t.marked }

// Size returns the bytes of memory that the table and its records take.
func (t *Table) Size() int64 { return t.Overhead() + t.recordBytes }

// Overhead is Size without the records.
func (t *Table) Overhead() int64 {
	if t.length == 0 {
		return 0
	}
	timedSlots := min(t.slots, t.timed*t.widest)
	return int64(t.slots*slotSize + timedSlots*dueTimeSize + len(t.pages)*int(unsafe.Sizeof(page{})))
}

func (t *Table) hash(key string) uint32 {
	if t.fixedSeed != 0 {
		return min(uint32(fixedHash(t.fixedSeed, key))&^markBit, maxHash)
	}
	return min(uint32(maphash.String(t.seed, key))&^markBit, maxHash)
}

// Get returns the record of key, or none.
func (t *Table) Get(key string) Record {
	if t.length == 0 {
		return Record{}
	}
	return t.Locate(key).Record
}

// Locate finds key for a write.
func (t *Table) Locate(key string) Place {
	if t.pages == nil {
		t.Reserve(0)
	}
	hash := t.hash(key)
	p := t.pageOf(hash)
	at, found := p.find(hash, key)
	if !found {
		return Place{Hash: hash, page: p, at: at}
	}
	return Place{p.records[at], hash, p, at}
}

// Store puts a record with the located key in its place.
func (t *Table) Store(place Place, r Record, isMarked bool) {
	p, hash := place.page, place.Hash
	p.own()
	if place.Record.Exists() {
		t.forget(place)
		p.forget(place.at)
	} else {
		slots := len(p.hashes)
		p.open(place.at)
		t.slots, t.widest = t.slots+len(p.hashes)-slots, max(t.widest, len(p.hashes))
	}
	if isMarked {
		hash |= markBit
		t.marked++
	}
	p.fill(place.at, hash, r)
	t.length++
	t.recordBytes += r.Size()
	t.grow(p)
}

// Remove deletes the record at a place that has one.
func (t *Table) Remove(place Place) {
	place.page.own()
	t.forget(place)
	t.timed += place.page.setDueAt(place.at, 0)
	place.page.remove(place.at)
	t.shrink(place.Hash)
}

func (t *Table) forget(place Place) {
	t.length--
	t.marked -= int(place.page.hashes[place.at] & markBit)
	t.recordBytes -= place.Record.Size()
}

// Set gives key a new record with a copy of data, and reports whether the key is new.
func (t *Table) Set(key, data string) (added bool) {
	place := t.Locate(key)
	if place.Record.Exists() && data == "" {
		if _, old := place.Record.Open(); len(old) == 0 {
			return false
		}
	}
	r, room := NewRecord(key, len(data))
	copy(room, data)
	t.Store(place, r, false)
	return !place.Record.Exists()
}

// Delete removes key, and returns the record that it had.
func (t *Table) Delete(key string) Record {
	place := t.Locate(key)
	if place.Record.Exists() {
		t.Remove(place)
	}
	return place.Record
}

// Clone returns a table with the same records, at the cost of one small header for each page. The two share
// every page until either writes to it. One goroutine may read either table while another writes to or clones
// the other, or clones the one being read.
func (t *Table) Clone() *Table {
	for i := range t.pages {
		t.pages[i].shared = true
	}
	clone := *t
	clone.pages, clone.directory = slices.Clone(t.pages), t.directory.clone()
	return &clone
}

// All yields every record.
func (t *Table) All() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for i := range t.pages {
			for records := range slices.Chunk(t.pages[i].records, 2*WarmBatch) {
				warm(records)
				for _, r := range records {
					if r.Exists() && !yield(r) {
						return
					}
				}
			}
		}
	}
}

// Scan visits about count records from cursor on, and returns the next cursor. A scan starts and ends at 0.
// Whatever is written between calls, it visits every key that is present throughout exactly once: the cursor is
// a position among the hashes, which no resizing moves.
func (t *Table) Scan(cursor uint64, count int, visit func(Record)) uint64 {
	return t.scan(cursor, max(count, 1), 0, visit)
}

// ScanMarked is Scan for the marked records.
func (t *Table) ScanMarked(cursor uint64, count int, visit func(Record)) uint64 {
	return t.scan(cursor, max(count, 1), markBit, visit)
}

func (t *Table) scan(cursor uint64, count int, mark uint32, visit func(Record)) uint64 {
	for t.length > 0 && cursor < hashSpace {
		from := uint32(cursor) &^ markBit
		p, last := t.pageOf(from), uint32(0)
		if cursor = p.end(); mark != 0 && p.marked == 0 {
			continue
		}
		for at := p.seek(from); at < len(p.hashes); at++ {
			if at%WarmBatch == 0 && count > WarmBatch && mark == 0 {
				warm(p.records[at:min(at+WarmBatch, len(p.records))])
			}
			hash := p.hashes[at]
			if hash == free || hash&mark != mark {
				continue
			}
			// No cursor lies between two records with the same hash.
			if hash &^= markBit; count <= 0 && hash != last {
				return uint64(hash)
			}
			visit(p.records[at])
			count, last = count-1, hash
		}
	}
	return 0
}

// Random returns a record of a table that is not empty, each with the same chance.
func (t *Table) Random(random *rand.Rand) Record {
	width := t.widest
	if t.directory == nil {
		width = len(t.pages[0].records)
	}
	// Merging keeps pages full enough that few draws miss.
	for {
		records := t.pages[random.IntN(len(t.pages))].records
		if at := random.IntN(width); at < len(records) && records[at].Exists() {
			return records[at]
		}
	}
}

// RandomMarked returns a marked record of a table that has some. It takes the next one from a random slot on,
// so it is quick even if they are rare, and not quite fair.
func (t *Table) RandomMarked(random *rand.Rand) Record {
	number := random.IntN(len(t.pages))
	for t.pages[number].marked == 0 {
		number = (number + 1) % len(t.pages)
	}
	p := &t.pages[number]
	at := random.IntN(len(p.hashes))
	for p.hashes[at] == free || p.hashes[at]&markBit == 0 {
		at = (at + 1) % len(p.hashes)
	}
	return p.records[at]
}
