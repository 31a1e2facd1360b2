package table

import "slices"

const (
	hashBits  = 32
	hashSpace = 1 << hashBits
)

// directory maps the leading depth bits of a hash to the number of its page. A
// page that is told apart by fewer bits has a run of entries.
type directory struct {
	pages []uint32
	depth uint8
}

func (d *directory) clone() *directory {
	if d == nil {
		return nil
	}
	return &directory{pages: slices.Clone(d.pages), depth: d.depth}
}

func (d *directory) lookup(hash uint32) uint32 {
	return d.pages[hash>>(hashBits-d.depth)]
}

// assign sends the hashes that share depth leading bits with hash to a page.
func (d *directory) assign(hash uint32, depth uint8, page uint32) {
	if depth > d.depth {
		doubled := make([]uint32, 2*len(d.pages))
		for i := range doubled {
			doubled[i] = d.pages[i/2]
		}
		d.pages = doubled
		d.depth++
	}
	first := hash >> (hashBits - depth) << (d.depth - depth)
	for i := range uint32(1) << (d.depth - depth) {
		d.pages[first+i] = page
	}
}

func (t *Table[V]) pageOf(hash uint32) *page[V] {
	if t.directory == nil {
		return &t.pages[0]
	}
	return &t.pages[t.directory.lookup(hash)]
}

// lastBit is the bit of a hash that tells a page of this depth from its sibling.
func lastBit(depth uint8) uint32 { return 1 << (hashBits - depth) }

// split divides the page of hash in two by the next bit of the hashes.
func (t *Table[V]) split(hash uint32) {
	if t.directory == nil {
		t.directory = &directory{pages: []uint32{0}}
	}
	high := t.pageOf(hash).split()
	t.directory.assign(high.prefix, high.depth, uint32(len(t.pages)))
	t.pages = append(t.pages, high)
}

// mergeAround joins the page of hash with its sibling while both are nearly empty.
func (t *Table[V]) mergeAround(hash uint32) {
	for t.directory != nil {
		keep := t.directory.lookup(hash)
		p := &t.pages[keep]
		if len(p.entries) > mergeBelow {
			return
		}
		drop := t.directory.lookup(hash ^ lastBit(p.depth))
		sibling := &t.pages[drop]
		length := len(p.entries) + len(sibling.entries)
		if sibling.depth != p.depth || length > mergeBelow {
			return
		}
		merged := newPage[V](p.prefix&sibling.prefix, p.depth-1, length)
		merged.addAll(p)
		merged.addAll(sibling)
		*p = merged
		t.directory.assign(merged.prefix, merged.depth, keep)
		t.dropPage(drop)
	}
}

// dropPage moves the last page into the place of one that is no longer used.
func (t *Table[V]) dropPage(number uint32) {
	last := len(t.pages) - 1
	if int(number) != last {
		t.pages[number] = t.pages[last]
		t.directory.assign(t.pages[number].prefix, t.pages[number].depth, number)
	}
	t.pages = slices.Delete(t.pages, last, last+1)
	if len(t.pages) == 1 {
		t.pages = slices.Clone(t.pages)
		t.directory = nil
	}
}
