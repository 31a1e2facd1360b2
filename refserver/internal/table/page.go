package table

import (
	"math/bits"
	"slices"
)

const (
	// pageCapacity fills an index of 1,024 slots to three quarters, less one entry
	// so that the allocator's header does not push a page into the next size class.
	pageCapacity = 767
	mergeBelow   = pageCapacity / 3
	// unindexed is how many entries are cheaper to compare than to index.
	unindexed = 8
)

type entry[V any] struct {
	// value comes first, because Go pads an empty last field.
	value V
	key   string
}

// slot is a cell of a page's index.
type slot struct {
	hash uint32
	// place is the entry's position plus one, and zero in a free slot.
	place uint32
}

// page holds the keys whose hashes share depth leading bits with prefix. Its
// entries are dense, for sampling and for insertion order. The index finds them
// by linear probing from the hash bits that follow the prefix, so its buckets
// are in hash order.
type page[V any] struct {
	entries []entry[V]
	index   []slot
	prefix  uint32
	depth   uint8
	// shift turns the bits after the prefix into a bucket number.
	shift uint8
	// shared says that a clone may be reading entries and index.
	shared bool
}

func newPage[V any](prefix uint32, depth uint8, capacity int) page[V] {
	p := page[V]{entries: slices.Grow([]entry[V](nil), capacity), prefix: prefix, depth: depth}
	p.reindex(capacity)
	return p
}

// own makes the page safe to write to.
func (p *page[V]) own() {
	if p.shared {
		p.entries = append(make([]entry[V], 0, cap(p.entries)), p.entries...)
		p.index = slices.Clone(p.index)
		p.shared = false
	}
}

func (p *page[V]) bucket(hash uint32) int { return int(hash << p.depth >> p.shift) }
func (p *page[V]) next(i int) int         { return (i + 1) & (len(p.index) - 1) }

func (p *page[V]) find(hash uint32, key []byte) int {
	if p.index == nil {
		for at := range p.entries {
			if p.entries[at].key == string(key) {
				return at
			}
		}
		return -1
	}
	for i := p.bucket(hash); p.index[i].place != 0; i = p.next(i) {
		if s := p.index[i]; s.hash == hash && p.entries[s.place-1].key == string(key) {
			return int(s.place - 1)
		}
	}
	return -1
}

// add appends an entry whose key is absent, and returns its position.
func (p *page[V]) add(hash uint32, e entry[V]) int {
	at := len(p.entries)
	if at >= max(unindexed, len(p.index)/4*3) {
		p.reindex(at + 1)
	}
	if at == cap(p.entries) && at >= pageCapacity/4 {
		// Doubling would leave most of a large table's memory unused.
		p.entries = append(slices.Grow([]entry[V](nil), min(at+at/4, pageCapacity)), p.entries...)
	}
	p.entries = append(p.entries, e)
	if p.index != nil {
		p.link(slot{hash, uint32(at + 1)})
	}
	return at
}

func (p *page[V]) addAll(other *page[V]) {
	for _, s := range other.index {
		if s.place != 0 {
			p.add(s.hash, other.entries[s.place-1])
		}
	}
}

// split moves to a new page the entries whose hashes have the next bit set. Both
// halves have room to fill up again, so a growing table makes no garbage, each
// collection of which would have to visit every key.
func (p *page[V]) split() (high page[V]) {
	p.own()
	var hashes [pageCapacity]uint32
	for _, s := range p.index {
		if s.place != 0 {
			hashes[s.place-1] = s.hash
		}
	}
	all := p.entries
	p.entries = all[:0]
	clear(p.index)
	p.depth++
	high = newPage[V](p.prefix|lastBit(p.depth), p.depth, pageCapacity)
	for at, e := range all {
		if hashes[at]&lastBit(p.depth) == 0 {
			p.add(hashes[at], e)
		} else {
			high.add(hashes[at], e)
		}
	}
	clear(all[len(p.entries):])
	return high
}

// reindex replaces the index by one with room for capacity entries.
func (p *page[V]) reindex(capacity int) {
	old := p.index
	width := bits.Len(uint(max(capacity, unindexed) * 4 / 3))
	p.index = make([]slot, 1<<width)
	p.shift = uint8(hashBits - width)
	if old == nil {
		for at := range p.entries {
			p.link(slot{hashString(p.entries[at].key), uint32(at + 1)})
		}
	}
	for _, s := range old {
		if s.place != 0 {
			p.link(s)
		}
	}
}

func (p *page[V]) link(s slot) {
	i := p.bucket(s.hash)
	for p.index[i].place != 0 {
		i = p.next(i)
	}
	p.index[i] = s
}

// slotOf returns the slot that points at the entry at a position.
func (p *page[V]) slotOf(hash uint32, at int) int {
	i := p.bucket(hash)
	for int(p.index[i].place) != at+1 {
		i = p.next(i)
	}
	return i
}

// unlink frees a slot, and pulls back those that had to probe past it.
func (p *page[V]) unlink(free int) {
	mask := len(p.index) - 1
	for i := p.next(free); p.index[i].place != 0; i = p.next(i) {
		if (i-p.bucket(p.index[i].hash))&mask >= (i-free)&mask {
			p.index[free] = p.index[i]
			free = i
		}
	}
	p.index[free] = slot{}
}

// remove deletes the entry at a position. It closes the gap with the last entry
// unless told to keep the order.
func (p *page[V]) remove(hash uint32, at int, keepOrder bool) {
	if p.index != nil {
		p.unlink(p.slotOf(hash, at))
	}
	last := len(p.entries) - 1
	if keepOrder && at != last {
		for i, s := range p.index {
			if int(s.place) > at {
				p.index[i].place--
			}
		}
	} else if at != last {
		p.entries[at] = p.entries[last]
		p.index[p.slotOf(hashString(p.entries[at].key), last)].place = uint32(at + 1)
		at = last
	}
	p.entries = slices.Delete(p.entries, at, at+1)
}

// scanBucket visits the entries from the hash from to the end of its bucket,
// and returns the first hash of the next bucket.
func (p *page[V]) scanBucket(from uint32, visit func(*entry[V])) uint64 {
	if p.index == nil {
		for at := range p.entries {
			if hashString(p.entries[at].key) >= from {
				visit(&p.entries[at])
			}
		}
		return hashSpace
	}
	bucket := p.bucket(from)
	for i := bucket; p.index[i].place != 0; i = p.next(i) {
		if s := p.index[i]; s.hash >= from && p.bucket(s.hash) == bucket {
			visit(&p.entries[s.place-1])
		}
	}
	return uint64(p.prefix) + uint64(bucket+1)<<(p.shift-p.depth)
}
