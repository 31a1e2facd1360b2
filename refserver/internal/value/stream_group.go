package value

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/tidwall/btree"
)

// Unknown stands for a count of entries read, a lag or a time that is not known.
const Unknown = -1

// Rough costs in bytes, for Size.
const (
	groupOverhead   = 256
	pendingOverhead = 96
)

// Group is a consumer group: a position in a stream, and the entries that were
// delivered from it and are not yet acknowledged.
type Group struct {
	Name   string
	LastID StreamID
	// EntriesRead counts the entries ever added up to LastID, or is Unknown.
	EntriesRead int64

	stream    *Stream
	pending   *btree.BTreeG[Pending]
	consumers btree.Map[string, *Consumer]
	// byAge has the pending entries again, longest idle first. It is nil until it is needed.
	byAge    *btree.BTreeG[Pending]
	turns    uint64
	released int
}

// Consumer is a member of a group. Its times are Unix milliseconds.
type Consumer struct {
	Name string
	// SeenAt is when it last tried to read or claim.
	SeenAt int64
	// ActiveAt is when it last got an entry, or Unknown.
	ActiveAt int64

	pending *btree.BTreeG[StreamID]
}

// Pending is an entry that a consumer has yet to acknowledge. The entry itself
// may have been deleted.
type Pending struct {
	ID          StreamID
	Consumer    string
	DeliveredAt int64
	Deliveries  int64
	// Released says that XNACK took the entry from its consumer. It then has neither consumer nor time.
	Released bool

	// turn orders the entries that were delivered in one millisecond, and the released ones.
	turn uint64
}

// Redelivered returns the count of deliveries after one more. It stays at the limit, which XNACK FATAL sets.
func (p Pending) Redelivered() int64 {
	if p.Deliveries == math.MaxInt64 {
		return p.Deliveries
	}
	return p.Deliveries + 1
}

func (p Pending) isOlder(other Pending) bool {
	if p.Released != other.Released {
		return p.Released
	}
	return p.DeliveredAt < other.DeliveredAt || p.DeliveredAt == other.DeliveredAt && p.turn < other.turn
}

// Group returns the group with a name, or nil. The stream may be nil.
func (s *Stream) Group(name []byte) *Group {
	if s == nil {
		return nil
	}
	group, _ := s.groups.Get(string(name))
	return group
}

// GroupCount returns the number of groups.
func (s *Stream) GroupCount() int { return s.groups.Len() }

// Groups yields the groups in order of name.
func (s *Stream) Groups() iter.Seq[*Group] { return valuesOf(&s.groups) }

func valuesOf[V any](m *btree.Map[string, V]) iter.Seq[V] {
	return func(yield func(V) bool) {
		m.Scan(func(_ string, v V) bool { return yield(v) })
	}
}

// AddGroup adds a group under a name that is not in use.
func (s *Stream) AddGroup(name []byte, lastID StreamID, entriesRead int64) *Group {
	byID := func(a, b Pending) bool { return a.ID.Before(b.ID) }
	group := &Group{Name: string(name), LastID: lastID, EntriesRead: entriesRead, stream: s}
	group.pending = btree.NewBTreeGOptions(byID, btree.Options{NoLocks: true})
	s.groups.Set(group.Name, group)
	s.groupBytes += groupOverhead + int64(len(name))
	return group
}

// RemoveGroup removes a group with its consumers.
func (s *Stream) RemoveGroup(group *Group) {
	for consumer := range group.Consumers() {
		s.groupBytes -= consumer.size()
	}
	s.groups.Delete(group.Name)
	s.groupBytes -= int64(groupOverhead + len(group.Name) + pendingOverhead*group.released)
}

// IsReferenced reports whether any group has yet to read or to acknowledge an ID.
func (s *Stream) IsReferenced(id StreamID) bool {
	for group := range s.Groups() {
		if _, pending := group.Pending(id); pending || group.LastID.Before(id) {
			return true
		}
	}
	return false
}

func (g *Group) clone(stream *Stream) *Group {
	clone := &Group{Name: g.Name, LastID: g.LastID, EntriesRead: g.EntriesRead, stream: stream, pending: g.pending.Copy()}
	clone.turns, clone.released = g.turns, g.released
	if g.byAge != nil {
		clone.byAge = g.byAge.Copy()
	}
	for consumer := range g.Consumers() {
		copied := *consumer
		copied.pending = consumer.pending.Copy()
		clone.consumers.Set(copied.Name, &copied)
	}
	return clone
}

// Consumer returns the consumer with a name, or nil.
func (g *Group) Consumer(name []byte) *Consumer {
	consumer, _ := g.consumers.Get(string(name))
	return consumer
}

// ConsumerCount returns the number of consumers.
func (g *Group) ConsumerCount() int { return g.consumers.Len() }

// Consumers yields the consumers in order of name.
func (g *Group) Consumers() iter.Seq[*Consumer] { return valuesOf(&g.consumers) }

// AddConsumer adds a consumer under a name that is not in use.
func (g *Group) AddConsumer(name []byte, now int64) *Consumer {
	consumer := &Consumer{Name: string(name), SeenAt: now, ActiveAt: Unknown}
	consumer.pending = btree.NewBTreeGOptions(StreamID.Before, btree.Options{NoLocks: true})
	g.consumers.Set(consumer.Name, consumer)
	g.stream.groupBytes += consumer.size()
	return consumer
}

// RemoveConsumer removes a consumer and forgets its pending entries.
func (g *Group) RemoveConsumer(consumer *Consumer) {
	consumer.pending.Scan(func(id StreamID) bool {
		if pending, _ := g.pending.Delete(Pending{ID: id}); g.byAge != nil {
			g.byAge.Delete(pending)
		}
		return true
	})
	g.consumers.Delete(consumer.Name)
	g.stream.groupBytes -= consumer.size()
}

// PendingCount returns the number of the consumer's pending entries.
func (c *Consumer) PendingCount() int { return c.pending.Len() }

func (c *Consumer) size() int64 {
	return int64(groupOverhead + len(c.Name) + pendingOverhead*c.pending.Len())
}

// PendingCount returns the number of pending entries.
func (g *Group) PendingCount() int { return g.pending.Len() }

// ReleasedCount returns the number of pending entries that have no consumer.
func (g *Group) ReleasedCount() int { return g.released }

// Pending returns the pending entry with an ID.
func (g *Group) Pending(id StreamID) (Pending, bool) { return g.pending.Get(Pending{ID: id}) }

// PendingBounds returns the least and the greatest pending ID.
func (g *Group) PendingBounds() (first, last StreamID) {
	least, _ := g.pending.Min()
	greatest, _ := g.pending.Max()
	return least.ID, greatest.ID
}

// PendingFrom yields the pending entries from an ID on: those of one consumer,
// or all if consumer is nil. The group must not change meanwhile.
func (g *Group) PendingFrom(first StreamID, consumer *Consumer) iter.Seq[Pending] {
	return func(yield func(Pending) bool) {
		if consumer == nil {
			g.pending.Ascend(Pending{ID: first}, yield)
			return
		}
		consumer.pending.Ascend(first, func(id StreamID) bool {
			pending, _ := g.Pending(id)
			return yield(pending)
		})
	}
}

// PendingByAge yields the released entries in the order of their release, and then the others, longest
// idle first. It may build an index, so it counts as a write. The group must not change meanwhile.
func (g *Group) PendingByAge() iter.Seq[Pending] {
	if g.byAge == nil {
		g.byAge = btree.NewBTreeGOptions(Pending.isOlder, btree.Options{NoLocks: true})
		for pending := range g.pending.Scan {
			g.byAge.Set(pending)
		}
	}
	return g.byAge.Scan
}

// Released returns the IDs of the released entries, in the order of their release.
func (g *Group) Released() (ids []StreamID) {
	if g.released == 0 {
		return nil
	}
	byTurn := make(map[uint64]StreamID, g.released)
	for pending := range g.pending.Scan {
		if pending.Released {
			byTurn[pending.turn] = pending.ID
		}
	}
	for _, turn := range slices.Sorted(maps.Keys(byTurn)) {
		ids = append(ids, byTurn[turn])
	}
	return ids
}

// SetPending records a release, or a delivery to one of the group's consumers, in
// place of any earlier one of that entry.
func (g *Group) SetPending(pending Pending) {
	g.turns++
	pending.turn = g.turns
	if old, replaced := g.pending.Set(pending); replaced {
		g.unlink(old)
	}
	if pending.Released {
		g.released++
	} else {
		consumer, _ := g.consumers.Get(pending.Consumer)
		consumer.pending.Set(pending.ID)
	}
	if g.byAge != nil {
		g.byAge.Set(pending)
	}
	g.stream.groupBytes += pendingOverhead
}

// Ack forgets a pending entry, and reports whether it was pending.
func (g *Group) Ack(id StreamID) bool {
	pending, found := g.pending.Delete(Pending{ID: id})
	if found {
		g.unlink(pending)
	}
	return found
}

func (g *Group) unlink(pending Pending) {
	if pending.Released {
		g.released--
	} else {
		consumer, _ := g.consumers.Get(pending.Consumer)
		consumer.pending.Delete(pending.ID)
	}
	if g.byAge != nil {
		g.byAge.Delete(pending)
	}
	g.stream.groupBytes -= pendingOverhead
}

// Advance moves the group on to id, the entry that follows LastID.
func (g *Group) Advance(id StreamID) {
	if g.EntriesRead != Unknown && !g.LastID.Before(g.stream.FirstID()) && !g.stream.hasGapFrom(g.LastID) {
		g.EntriesRead++
	} else if g.stream.EntriesAdded > 0 {
		g.EntriesRead = g.stream.addedUpTo(id)
	}
	g.LastID = id
}

// Lag returns the number of entries that the group has yet to read, if the
// stream's counters can tell.
func (g *Group) Lag() (lag int64, known bool) {
	s, read := g.stream, g.EntriesRead
	if first := s.FirstID(); s.length == 0 || g.LastID.Before(first) && s.MaxDeletedID.Before(first) {
		return int64(s.length), true
	}
	if read == Unknown || s.hasGapFrom(g.LastID) {
		read = s.addedUpTo(g.LastID)
	}
	return s.EntriesAdded - read, read != Unknown
}

// hasGapFrom reports whether an entry at or after id was deleted from the
// middle of the stream, which spoils counting from there.
func (s *Stream) hasGapFrom(id StreamID) bool {
	return s.length > 0 && !s.MaxDeletedID.Before(s.FirstID()) && !s.MaxDeletedID.Before(id)
}

// addedUpTo counts the entries ever added up to id. That is Unknown except at
// the ends of the stream.
func (s *Stream) addedUpTo(id StreamID) int64 {
	first := s.FirstID()
	removed := s.EntriesAdded - int64(s.length)
	switch {
	case s.EntriesAdded == 0:
		return 0
	case s.LastID.Before(id):
		return Unknown
	case id == s.LastID || s.length == 0:
		return s.EntriesAdded
	case s.hasGapFrom(StreamID{}) || first.Before(id):
		return Unknown
	case id == first:
		return removed + 1
	}
	return removed
}
