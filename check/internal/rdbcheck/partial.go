package rdbcheck

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// elementMargin is how many bare elements at the edge of damage are given up. Noise makes one about every
// fourth time.
const elementMargin = 16

// partial is the elements that are left of one collection.
type partial struct {
	name      []byte
	start     int64
	hasExpiry bool
	valueType rdb.Type
	head      rdb.Head
	// parts hold the elements, in their order.
	parts []part
	// items counts what the head counts, which for a list or stream is nodes.
	items, elements int64
	// read and readSize count the items that were read, kept or not, and their bytes.
	read, readSize int64
	lastID         rdb.StreamID
	// reachesEnd says that the elements lead to the next record, so that all the damage lay inside the key.
	reachesEnd bool
	// groups is what follows a stream's count of entries, with its consumer groups, if that is intact.
	groups span
	// rebuilt is set in place of the parts for a packed value, which cannot be cut.
	rebuilt *rdb.Rebuilt
	seed    maphash.Seed
	names   map[uint64]bool
}

func (p *partial) isToItsEnd() bool {
	return p != nil && p.reachesEnd
}

func (p *partial) meanSize() int64 {
	const unknown = 64
	if p.read == 0 {
		return unknown
	}
	return p.readSize / p.read
}

// add keeps an element, unless its name is there already.
func (p *partial) add(e element) {
	if !p.valueType.HasNodes() {
		known := len(p.names)
		if p.names[maphash.Bytes(p.seed, e.Name)] = true; len(p.names) == known {
			return
		}
	}
	if n := len(p.parts); n > 0 && p.parts[n-1].end == e.start {
		p.parts[n-1].end = e.end
	} else {
		p.parts = append(p.parts, part{span: e.span})
	}
	p.items, p.elements, p.lastID = p.items+1, p.elements+e.Count, e.LastID
}

// recoverElements returns what is left of the collection that the damage behind a run lies in, or nil.
// isOneKey says that by the file's counts no other key is lost.
func (s *salvager) recoverElements(index int, isOneKey bool) *partial {
	d := s.runs[index].damage
	if d.partial == nil && d.isPackedWithRepeats() {
		d.partial = s.withoutRepeats(d)
	}
	if d.partial != nil || d.name == nil || !d.broken.valueType.HasElements() {
		return d.partial
	}
	s.probe.Restrict(d.start, s.size)
	head, ok := s.probe.NextHead()
	if _, hasZeros := s.zerosIn(span{d.start, head.End}); !ok || hasZeros {
		return nil
	}
	p := &partial{name: d.name, start: d.start, valueType: d.broken.valueType, head: head, seed: maphash.MakeSeed(), names: map[uint64]bool{}}
	p.hasExpiry, d.partial = head.TypeAt-d.start > 8, p
	for at := head.End; s.err == nil; {
		end := s.takeElements(p, span{at, d.end}, d)
		// The last element may have been taken for a record, and a stream ends in its counters.
		const slack = 48
		p.groups = s.streamGroups(p, span{end, d.end})
		if p.reachesEnd = end == d.end || p.groups.size() > 0 || at > head.End && d.end-end < slack; p.reachesEnd {
			break
		}
		if at = s.nextElements(p, span{end, d.end}); at == d.end {
			break
		}
		// If the gap has room for all the elements that are missing, those behind it may be another key's.
		if missing := head.Count - p.read; missing <= 0 || !isOneKey && !d.isInside && missing/4 <= (at-end)/p.meanSize() {
			break
		}
	}
	return p
}

// withoutRepeats returns a packed collection with each member once, or nil if it has another fault too.
func (s *salvager) withoutRepeats(d *damage) *partial {
	rebuilt, ok := rdb.WithoutRepeats(s.peek(d.start, int(d.broken.size())), s.header)
	if !ok {
		return nil
	}
	return &partial{
		name: d.name, hasExpiry: rebuilt.HasExpiry, valueType: rebuilt.Type, rebuilt: &rebuilt, reachesEnd: true,
		items: rebuilt.Kept, elements: rebuilt.Kept, read: rebuilt.Kept + rebuilt.Repeats,
	}
}

// streamGroups returns the part of a stream's last bytes that has its counters and groups. It is empty unless
// they fill the bytes and fit the entries that are left. Their last few may have been taken for the next record.
func (s *salvager) streamGroups(p *partial, bytes span) span {
	if _, hasZeros := s.zerosIn(bytes); hasZeros || p.valueType.Name() != "stream" {
		return span{}
	}
	s.probe.Restrict(bytes.start, min(s.size, bytes.end+searchSize))
	start, ok := s.probe.NextStreamTail(p.valueType, p.elements, p.lastID)
	if !ok || s.probe.Offset() < bytes.end {
		return span{}
	}
	return span{start, s.probe.Offset()}
}

// takeElements adds the elements from the start of bytes on, and returns where they end.
func (s *salvager) takeElements(p *partial, bytes span, d *damage) int64 {
	isExact := d.cause == ""
	end, largest := bytes.start, int64(0)
	for e := range s.elementsFrom(bytes, p.valueType) {
		// Noise that parses leaps out of the row, to go on in step or not.
		mayBeNoise := !e.IsPacked && d.cause == reports.CauseOverwritten && isLeap(e.size(), largest)
		if mayBeNoise || p.read == p.head.Count {
			break
		}
		end, largest = e.end, max(largest, e.size())
		p.read, p.readSize = p.read+1, p.readSize+e.size()
	}
	if d.cause == reports.CauseOverwritten && bytes.start == p.head.End && (end == bytes.end || p.read == p.head.Count) {
		return bytes.end - 1 // The noise lies among the elements, and nothing shows where.
	}
	var held []element
	for e := range s.elementsFrom(span{bytes.start, end}, p.valueType) {
		e.Name = append([]byte{}, e.Name...)
		held = append(held, e)
		for len(held) > elementMargin || len(held) > 0 && (e.IsPacked || isExact || e.end == bytes.end) {
			p.add(held[0])
			held = held[1:]
		}
	}
	// A list's node holds so many elements that those before the zeros are worth having.
	if zeros, found := s.zerosIn(span{end, min(bytes.end, end+leap)}); found && zeros.start > end && len(held) == 0 && d.cause == reports.CauseZeroed {
		if node, elements := rdb.ListNodeStart(p.valueType, s.peek(end, int(zeros.start-end))); node != nil {
			p.parts, p.items, p.elements = append(p.parts, part{bytes: node}), p.items+1, p.elements+elements
		}
	}
	return end
}

// nextElements returns the first offset in bytes from which elements are proved, or their end.
func (s *salvager) nextElements(p *partial, bytes span) int64 {
	if p.valueType.HasNodes() {
		for at := bytes.start + 1; at < bytes.end; at++ {
			if first := s.bytes(span{at, at + 1}); first == nil || !p.valueType.MayStartNode(first[0]) {
				continue
			}
			for node := range s.elementsFrom(span{at, bytes.end}, p.valueType) {
				if node.IsPacked && (p.valueType.Name() != "stream" || node.LastID.Compare(p.lastID) > 0) {
					return at
				}
				break
			}
		}
		return bytes.end
	}
	// A reading that is out of step leaps over elements. So of those that begin close together, the one that
	// needs the fewest bytes for a number of elements is in step by their end.
	window := min(leap, 4*p.meanSize()+64)
	for from := bytes.start + 1; from < bytes.end; from += window {
		best := int64(math.MaxInt64)
		for at := from; at < min(from+2*window, bytes.end); at++ {
			count := 0
			for e := range s.elementsFrom(span{at, min(bytes.end, at+2*elementMargin*window)}, p.valueType) {
				if count++; count == 2*elementMargin {
					best = min(best, e.end)
					break
				}
			}
		}
		if best < bytes.end {
			return s.fieldStart(p, span{best, bytes.end})
		}
	}
	return bytes.end
}

// fieldStart tells the fields of a hash from its values, which read as fields too. The right reading is the
// only one without a repeated name, the only one that ends where the next record begins, or the one whose
// fields and values look like those before the damage. It returns the end of bytes if none of that tells.
func (s *salvager) fieldStart(p *partial, bytes span) int64 {
	if p.valueType != rdb.FlatHash {
		return bytes.start
	}
	s.probe.Restrict(bytes.start, bytes.end)
	first, _ := s.probe.NextElement(rdb.FlatSet)
	starts := [2]int64{bytes.start, first.End}
	var ends [2]int64
	for i, start := range starts {
		names := map[uint64]bool{}
		ends[i] = start
		for e := range s.elementsFrom(span{start, bytes.end}, p.valueType) {
			name := maphash.Bytes(p.seed, e.Name)
			if names[name] || p.names[name] {
				break
			}
			names[name], ends[i] = true, e.end
		}
	}
	for i, start := range starts {
		if ends[i] == bytes.end || ends[i]-ends[1-i] > 4*elementMargin*p.meanSize() {
			return start
		}
	}
	if parity, isClear := s.parityByLooks(p, bytes); isClear {
		return starts[parity]
	}
	return bytes.end
}

// parityByLooks returns 0 if bytes begin with a field of a hash, and 1 if with a value. It goes by the sizes and
// first bytes that only the fields before the damage have, or only the values, and these must all agree.
func (s *salvager) parityByLooks(p *partial, bytes span) (parity int, isClear bool) {
	// Where fields and values are alike, the votes fall like a coin, and never that many on one side.
	const learned, compared, enough = 4096, 256, 40
	type look struct {
		size  int
		first byte
	}
	// looks shows visit the looks of the strings in a span, each with the parity of its place.
	looks := func(in span, limit int, visit func(look, int)) {
		s.probe.Restrict(in.start, in.end)
		for i := range limit {
			text, ok := s.probe.NextElement(rdb.FlatSet)
			if !ok {
				return
			}
			seen := look{size: len(text.Name)}
			if seen.size > 0 {
				seen.first = text.Name[0]
			}
			visit(seen, i%2)
		}
	}
	if len(p.parts) == 0 {
		return 0, false
	}
	isSeenAs := [2]map[look]bool{{}, {}}
	looks(p.parts[0].span, learned, func(seen look, role int) { isSeenAs[role][seen] = true })
	var votes [2]int
	looks(span{bytes.start, min(bytes.end, s.zeros.nextStart(bytes.start))}, compared, func(seen look, place int) {
		if isField, isValue := isSeenAs[0][seen], isSeenAs[1][seen]; isField && !isValue {
			votes[place]++
		} else if isValue && !isField {
			votes[1-place]++
		}
	})
	if votes[1] > votes[0] {
		parity = 1
	}
	return parity, votes[parity] >= enough && votes[1-parity] == 0
}

// record returns the collection as a record of its own.
func (p *partial) record(from content, db int) extra {
	key := extra{from: from, db: db, name: p.name, hasExpiry: p.hasExpiry, needs: p.valueType.Since()}
	if p.rebuilt != nil {
		key.parts = []part{{bytes: p.rebuilt.Record}}
		return key
	}
	head := []part{{span: span{p.start, p.head.CountAt}}}
	var tail part
	switch {
	case p.groups.size() > 0:
		tail = part{bytes: rdb.AppendLength(nil, uint64(p.elements)), span: p.groups}
	case p.valueType.Name() == "stream":
		var t rdb.Type
		t, tail.bytes = rdb.BareStream(p.elements, p.lastID)
		head = []part{{span: span{p.start, p.head.TypeAt}}, {bytes: []byte{byte(t)}, span: span{p.head.TypeAt + 1, p.head.CountAt}}}
	}
	key.parts = slices.Concat(head, []part{{bytes: rdb.AppendLength(nil, uint64(p.items))}}, p.parts, []part{tail})
	return key
}
