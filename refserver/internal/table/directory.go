package table

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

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

func (t *Table) pageOf(hash uint32) *page {
	if t.directory == nil {
		return &t.pages[0]
	}
	return &t.pages[t.directory.lookup(hash)]
}

// lastBit is the bit of a hash that tells a page of this depth from its sibling.
func lastBit(depth uint8) uint32 { return 1 << (hashBits - depth) }

// Reserve gives an empty table the pages for so many records. Call Trim if far fewer come.
func (t *Table) Reserve(records int) {
	if t.length > 0 {
		return
	}
	// Few pages get so many more than their share that they have to grow.
	const share, loadAtEnd = maxLength * 5 / 6, 78
	depth := uint8(bits.Len(uint(records / share)))
	*t = Table{seed: maphash.MakeSeed(), fixedSeed: t.fixedSeed, pages: make([]page, 1<<depth)}
	if depth > 0 {
		t.directory = &directory{pages: make([]uint32, 1<<depth), depth: depth}
	}
	for i := range t.pages {
		t.replace(&t.pages[i], newPage(uint32(i)<<(hashBits-depth), depth, records>>depth*idealLoad/loadAtEnd))
		if depth > 0 {
			t.directory.pages[i] = uint32(i)
		}
	}
}

// Trim gives up the room that was reserved and not used.
func (t *Table) Trim() {
	for hash := uint64(0); t.pages != nil && hash < hashSpace; hash = t.pageOf(uint32(hash)).end() {
		t.shrink(uint32(hash))
	}
}

// grow rebuilds a page that is too full.
func (t *Table) grow(p *page) {
	if p.length > maxLength {
		t.split(p)
	} else if p.isLoadedAbove(maxLoad) {
		t.replace(p, newPage(p.prefix, p.depth, int(p.length), p))
	}
}

// shrink rebuilds the page of hash if it is too empty.
func (t *Table) shrink(hash uint32) {
	for t.pageOf(hash).length <= mergeLength && t.merge(hash) {
	}
	if p := t.pageOf(hash); !p.isLoadedAbove(minLoad) && p.buckets > smallPage {
		t.replace(p, newPage(p.prefix, p.depth, int(p.length), p))
	}
}

// smallPage is a number of buckets that is not worth shrinking.
const smallPage = 16

func (t *Table) replace(old *page, rebuilt page) {
	t.slots += len(rebuilt.hashes) - len(old.hashes)
	t.widest = max(t.widest, len(rebuilt.hashes))
	*old = rebuilt
}

// split divides a page in two by the next bit of the hashes.
func (t *Table) split(p *page) {
	if t.directory == nil {
		t.directory = &directory{pages: []uint32{0}}
	}
	depth, half := p.depth+1, int(p.length)/2
	high := newPage(p.prefix|lastBit(depth), depth, half, p)
	t.replace(p, newPage(p.prefix, depth, half, p))
	t.directory.assign(high.prefix, depth, uint32(len(t.pages)))
	t.pages = append(t.pages, page{})
	t.replace(&t.pages[len(t.pages)-1], high)
}

// merge joins the page of hash with its sibling if both are nearly empty, and reports whether it did.
func (t *Table) merge(hash uint32) bool {
	if t.directory == nil {
		return false
	}
	bit := lastBit(t.pageOf(hash).depth)
	keep, drop := t.directory.lookup(hash&^bit), t.directory.lookup(hash|bit)
	low, high := &t.pages[keep], &t.pages[drop]
	length := int(low.length + high.length)
	if low.depth != high.depth || length > mergeLength {
		return false
	}
	t.replace(low, newPage(low.prefix, low.depth-1, length, low, high))
	t.replace(high, page{})
	t.directory.assign(low.prefix, low.depth, keep)
	t.dropPage(drop)
	return true
}

// dropPage moves the last page into the place of one that is no longer used.
func (t *Table) dropPage(number uint32) {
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
