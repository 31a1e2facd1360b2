package rdb

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
)

const streamIDSize = 16

// streamReader is the state of reading one stream.
type streamReader struct {
	*parser
	layout Type
	built  Stream
	// oldest and newest are the IDs of the first and the last live entry so far.
	oldest, newest StreamID
	// words holds the fields of the built entries.
	words    []string
	hasNodes bool
	// buildsEntries is false if the parser builds nothing, or keeps the nodes as they are.
	buildsEntries bool
}

func (p *parser) streamValue(layout Type) Value {
	s := streamReader{parser: p, layout: layout, buildsEntries: p.building && p.validator == nil}
	s.nodes()
	if s.tail(); !p.building {
		return nil
	}
	return new(s.built)
}

// tail reads what follows the entries.
func (s *streamReader) tail() {
	s.counters()
	s.groups()
	if s.layout >= typeStreamProducers {
		s.idempotence()
	}
}

func rawID(data []byte) StreamID {
	return StreamID{Ms: binary.BigEndian.Uint64(data), Seq: binary.BigEndian.Uint64(data[8:])}
}

func (s *streamReader) id() StreamID {
	return StreamID{Ms: s.length(), Seq: s.length()}
}

// nodes reads the nodes. XTRIM can leave one whose entries are all deleted, which
// Redis 8.8 writes and then refuses.
func (s *streamReader) nodes() {
	edits := []Edit{{Offset: s.offset()}}
	count := s.count()
	edits[0].End, s.hasNodes = s.offset(), count > 0
	for n := count; n > 0 && s.ok(); n-- {
		if s.mayJump && count-n == provenNodes {
			if n -= s.shareNodes(n); n == 0 {
				break
			}
		}
		if s.isPieceFull(len(s.built.Entries)) {
			s.showPiece(&Stream{Entries: s.built.Entries})
			lent := &s.pieces.lent
			s.built.Entries, s.words = exchange(&lent.entries, s.built.Entries), exchange(&lent.words, s.words)
		}
		start, before := s.offset(), s.record.Elements
		if s.node(); s.record.Elements == before && s.fault == "" {
			edits = append(edits, Edit{Offset: start, End: s.offset()})
		}
	}
	if s.members.Drain() != nil {
		s.invalid("two nodes of a stream have the same ID")
	}
	if empty := uint64(len(edits) - 1); empty > 0 {
		edits[0].With = AppendLength(nil, count-empty)
		s.addFlaw("a node of the stream has only deleted entries", AllServers&^Redis88, edits...)
	}
}

func (s *streamReader) nodeID() []byte {
	name := s.name()
	if len(name) != streamIDSize {
		s.fail(Malformed, "a stream node's ID is not 16 bytes long")
	}
	return name
}

func (s *streamReader) node() {
	name := s.nodeID()
	if !s.ok() {
		return
	}
	origin := rawID(name)
	if s.pieces == nil {
		s.members.Add(maphash.Bytes(s.seed, name))
	}

	c := &s.cursor
	c.open(listpack, s.blob(listpack))
	s.noteNode(len(c.data))
	live, deleted, fieldCount := c.needCount(), c.needCount(), c.needCount()
	if s.validator != nil && live > 0 {
		s.built.Nodes = append(s.built.Nodes, StreamNode{origin, slices.Clone(c.data)})
	}
	fields := s.elements(fieldCount, nil)
	if c.needNumber() != 0 {
		c.stop("lacks the end of a stream's master entry")
	}
	for {
		if !s.buildsEntries && s.record.Elements > 0 {
			live -= s.skimEntries(origin, fieldCount)
		}
		if !c.next() {
			break
		}
		if s.entry(origin, fieldCount, fields) {
			live--
		} else {
			deleted--
		}
	}
	s.invalid(c.fault)
	if live != 0 || deleted != 0 {
		s.invalid("a stream node's counts disagree with its entries")
	}
}

// elements reads n elements of the node, and puts each behind its name if there are names. It returns them only when building.
func (s *streamReader) elements(n int, names []string) []string {
	c := &s.cursor
	if s.pieces == nil {
		s.words = nil
	}
	start := len(s.words)
	for i := 0; i < n && c.fault == ""; i++ {
		if c.need(); !s.buildsEntries {
			continue
		}
		if i < len(names) {
			s.words = append(s.words, names[i])
		}
		s.words = append(s.words, s.keep(c.bytes()))
	}
	return slices.Clip(s.words[start:])
}

// entry reads the entry whose flags are under the cursor, and reports whether it is live.
func (s *streamReader) entry(origin StreamID, masterCount int, masterFields []string) bool {
	c := &s.cursor
	first, flags := c.seen, c.number
	if !c.isNumber {
		c.stop("has text where a number belongs")
	}
	id := StreamID{Ms: origin.Ms + uint64(c.needNumber()), Seq: origin.Seq + uint64(c.needNumber())}
	var fields []string
	if flags&entrySameFields == 0 {
		fields = s.elements(2*c.needCount(), nil)
	} else {
		fields = s.elements(masterCount, masterFields)
	}
	if size := c.needNumber(); size != int64(c.seen-first) {
		c.stop("has a stream entry of the wrong size")
	}
	if flags&entryDeleted != 0 {
		return false
	}
	if s.record.Elements > 0 && id.Compare(s.newest) <= 0 {
		s.invalid("a stream's entries are not in rising order")
	}
	if s.newest = id; s.record.Elements == 0 {
		s.oldest = id
	}
	s.record.Elements++
	if s.buildsEntries {
		s.built.Entries = append(s.built.Entries, StreamEntry{ID: id, Fields: fields})
	}
	return true
}

func (s *streamReader) counters() {
	start, live := s.offset(), uint64(s.record.Elements)
	stored := s.length()
	if stored != live {
		tolerant := AllServers &^ Redis88
		if !s.hasNodes {
			tolerant = Redis62
		}
		reason := fmt.Sprintf("the stream's stored length is %d, but it has %d entries", stored, live)
		s.addFlaw(reason, tolerant, Edit{start, s.offset(), AppendLength(nil, live)})
	}
	s.built.LastID = s.id()
	if s.built.LastID.Compare(s.newest) < 0 {
		s.invalid("a stream's last ID is below its last entry")
	}
	s.built.EntriesAdded = live
	if s.layout >= typeStreamCounters {
		s.id() // The first ID follows from the entries.
		s.built.MaxDeletedID = s.id()
		s.built.EntriesAdded = s.length()
	}
}

func (s *streamReader) groups() {
	names := map[string]bool{}
	for n := s.count(); n > 0 && s.ok(); n-- {
		group := Group{Name: s.uniqueName(names, "two consumer groups have the same name")}
		group.LastID = s.id()
		if s.layout >= typeStreamCounters {
			group.EntriesRead = int64(s.length())
		} else {
			group.EntriesRead, group.IsReadEstimated = s.entriesUpTo(group.LastID), true
		}
		s.pending(&group)
		s.owners(&group)
		if s.building {
			s.built.Groups = append(s.built.Groups, group)
		}
	}
}

func (s *streamReader) uniqueName(taken map[string]bool, fault string) string {
	name := string(s.name())
	if taken[name] {
		s.invalid(fault)
	}
	taken[name] = true
	return name
}

// entriesUpTo works out a group's read counter for a file that has none, where the ends of the stream give it away.
func (s *streamReader) entriesUpTo(id StreamID) int64 {
	switch {
	case s.record.Elements == 0, id.Compare(s.oldest) < 0:
		return 0
	case id == s.built.LastID:
		return s.record.Elements
	case id == s.oldest:
		return 1
	}
	return -1
}

func (s *streamReader) pending(group *Group) {
	for n := s.count(); n > 0 && s.ok(); n-- {
		entry := Pending{ID: rawID(s.fixed(streamIDSize)), DeliveredAt: s.time(), Deliveries: s.length()}
		// A list out of order is still read to its end, but not kept: a zeroed region is endless repeats.
		if last := len(group.Pending) - 1; last >= 0 && entry.ID.Compare(group.Pending[last].ID) <= 0 {
			s.invalid("a group's pending entries are not in rising order")
			continue
		}
		group.Pending = append(group.Pending, entry)
	}
}

// owners reads the consumers and the released entries. Between them they must list each pending entry once.
func (s *streamReader) owners(group *Group) {
	owned := make([]bool, len(group.Pending))
	claim := func(consumer string, released bool) {
		for turn, count := uint64(0), s.count(); turn < count && s.ok(); turn++ {
			at, found := slices.BinarySearchFunc(group.Pending, rawID(s.fixed(streamIDSize)), comparePending)
			if !found || owned[at] {
				s.invalid("a consumer's pending entry is missing from its group, or has two owners")
				continue
			}
			owned[at] = true
			group.Pending[at].Consumer, group.Pending[at].Released = consumer, released
			if released {
				group.Pending[at].Turn = int(turn)
			}
		}
	}

	names := map[string]bool{}
	for n := s.count(); n > 0 && s.ok(); n-- {
		consumer := Consumer{Name: s.uniqueName(names, "two consumers of a group have the same name")}
		consumer.SeenAt = s.time()
		consumer.ActiveAt = consumer.SeenAt
		if s.layout >= typeStreamActivity {
			consumer.ActiveAt = s.time()
		}
		claim(consumer.Name, false)
		if s.building {
			group.Consumers = append(group.Consumers, consumer)
		}
	}
	if s.layout >= typeStreamNacks {
		claim("", true)
	}
	if slices.Contains(owned, false) {
		s.invalid("a pending entry belongs to no consumer")
	}
}

func comparePending(entry Pending, id StreamID) int {
	return entry.ID.Compare(id)
}

func (s *streamReader) idempotence() {
	memory := Idempotence{Seconds: s.length(), MaxSize: s.length()}
	const maxSeconds, maxSize = 86400, 10000
	if memory.Seconds == 0 || memory.Seconds > maxSeconds || memory.MaxSize == 0 || memory.MaxSize > maxSize {
		s.invalid("a stream's limits for idempotent sends are out of range")
	}
	for producers := s.count(); producers > 0 && s.ok(); producers-- {
		producer := s.text()
		for n := s.count(); n > 0 && s.ok(); n-- {
			if sent := (Sent{Producer: producer, Identifier: s.text(), ID: s.id()}); s.building {
				memory.Sent = append(memory.Sent, sent)
			}
		}
	}
	memory.Added, memory.Duplicates = s.length(), s.length()
	if s.building {
		s.built.Idempotence = new(memory)
	}
}
