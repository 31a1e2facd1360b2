package table

import (
	"math"
	"slices"
)

const (
	// A page splits above maxLength records, and two merge at mergeLength.
	maxLength   = 768
	mergeLength = maxLength / 3
	// A page is rebuilt with idealLoad when its records leave these bounds, in percent of its buckets.
	minLoad, idealLoad, maxLoad = 25, 66, 88

	// A stored hash has the record's mark for its lowest bit.
	markBit = 1
	// free is the hash of a slot without a record, and above that of any record.
	free    = math.MaxUint32
	maxHash = free - 3

	slotSize = 12
)

// page holds the records whose hashes share depth leading bits with prefix. The bits that follow choose a bucket,
// and a record lies in that slot or as near behind it as the order of hashes allows. So a search ends at the first
// higher hash, and a scan needs no more of a cursor than a hash. The last slot is always free.
type page struct {
	hashes  []uint32
	records []Record
	due     *dueTimes // nil while no record has one
	prefix  uint32
	buckets uint16
	length  uint16
	marked  uint16
	depth   uint8
	// shared says that a clone may be reading hashes, records and due times.
	shared bool
}

// newPage returns a page with room for length records, and in it those of the sources that belong there.
func newPage(prefix uint32, depth uint8, length int, sources ...*page) page {
	// Records spill over from the last buckets into a few more slots.
	buckets := length*100/idealLoad + 1
	spare := min(buckets/8, 16) + 1
	p := page{prefix: prefix, depth: depth}
	p.extend(buckets + spare)
	p.buckets = uint16(len(p.hashes) - spare)
	at := -1
	for _, source := range sources {
		for i, hash := range source.hashes {
			if hash == free || !p.covers(hash) {
				continue
			}
			if at = max(at+1, p.bucket(hash)); at == len(p.hashes)-1 {
				p.extend(1)
			}
			p.fill(at, hash, source.records[i])
			if source.due != nil {
				p.setDueAt(at, source.due.at[i])
			}
		}
	}
	return p
}

// extend adds at least so many free slots: as many as the allocator gives anyway.
func (p *page) extend(slots int) {
	records := slices.Grow([]Record(nil), len(p.records)+slots)
	records = records[:cap(records)]
	hashes := make([]uint32, len(records))
	copy(records, p.records)
	for i := copy(hashes, p.hashes); i < len(hashes); i++ {
		hashes[i] = free
	}
	p.hashes, p.records = hashes, records
	if p.due != nil {
		p.due = p.due.resized(len(hashes))
	}
}

// own makes the page safe to write to.
func (p *page) own() {
	if p.shared {
		p.extend(0)
		p.shared = false
	}
}

func (p *page) covers(hash uint32) bool {
	return uint64(hash^p.prefix)>>(hashBits-p.depth) == 0
}

// end returns the first hash above the page's.
func (p *page) end() uint64 {
	return uint64(p.prefix) + hashSpace>>p.depth
}

func (p *page) bucket(hash uint32) int {
	return int(uint64(hash&^markBit<<p.depth) * uint64(p.buckets) >> hashBits)
}

// seek returns the slot from which the records have this hash or a higher one.
func (p *page) seek(hash uint32) int {
	at := p.bucket(hash)
	for p.hashes[at] < hash {
		at++
	}
	return at
}

// find returns the slot of key, or the one that it would take.
func (p *page) find(hash uint32, key string) (at int, found bool) {
	for at = p.seek(hash); p.hashes[at]&^markBit == hash; at++ {
		if p.records[at].Key() == key {
			return at, true
		}
	}
	return at, false
}

func (p *page) fill(at int, hash uint32, r Record) {
	p.hashes[at], p.records[at] = hash, r
	p.length++
	p.marked += uint16(hash & markBit)
}

// forget takes the record of a slot out of the counts.
func (p *page) forget(at int) {
	p.length--
	p.marked -= uint16(p.hashes[at] & markBit)
}

// open frees a slot, by moving the records from there to the next free one.
func (p *page) open(at int) {
	end := at
	for p.hashes[end] != free {
		end++
	}
	if end == len(p.hashes)-1 {
		p.extend(1)
	}
	copy(p.hashes[at+1:], p.hashes[at:end])
	copy(p.records[at+1:], p.records[at:end])
	if p.due != nil {
		copy(p.due.at[at+1:], p.due.at[at:end])
		p.due.at[at] = 0
	}
}

// remove empties a slot, and moves back the records that it kept from their buckets.
func (p *page) remove(at int) {
	p.forget(at)
	from := at
	for ; p.hashes[at+1] != free && p.bucket(p.hashes[at+1]) <= at; at++ {
		p.hashes[at], p.records[at] = p.hashes[at+1], p.records[at+1]
	}
	p.hashes[at], p.records[at] = free, Record{}
	if p.due != nil {
		copy(p.due.at[from:at], p.due.at[from+1:])
		p.due.at[at] = 0
	}
}

func (p *page) isLoadedAbove(percent int) bool {
	return int(p.length)*100 > percent*int(p.buckets)
}
