package rdbvalue

import (
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

func encodeStream(s *value.Stream) *rdb.Stream {
	stream := &rdb.Stream{
		Nodes:        s.Nodes(),
		LastID:       s.LastID.Stored(),
		MaxDeletedID: s.MaxDeletedID.Stored(),
		EntriesAdded: uint64(s.EntriesAdded),
	}
	for group := range s.Groups() {
		stream.Groups = append(stream.Groups, encodeGroup(group))
	}
	if s.RDBVersion() > rdb.Version {
		stream.Idempotence = encodeIdempotence(&s.Idempotence)
	}
	return stream
}

func encodeGroup(g *value.Group) rdb.Group {
	group := rdb.Group{Name: g.Name, LastID: g.LastID.Stored(), EntriesRead: g.EntriesRead}
	for c := range g.Consumers() {
		group.Consumers = append(group.Consumers, rdb.Consumer{Name: c.Name, SeenAt: c.SeenAt, ActiveAt: c.ActiveAt})
	}
	turns := map[value.StreamID]int{}
	for turn, id := range g.Released() {
		turns[id] = turn
	}
	for p := range g.PendingFrom(value.StreamID{}, nil) {
		group.Pending = append(group.Pending, rdb.Pending{
			ID: p.ID.Stored(), Consumer: p.Consumer, DeliveredAt: p.DeliveredAt, Deliveries: uint64(p.Deliveries),
			Released: p.Released, Turn: turns[p.ID],
		})
	}
	return group
}

func encodeIdempotence(m *value.Idempotence) *rdb.Idempotence {
	memory := &rdb.Idempotence{
		Seconds: uint64(m.Seconds), MaxSize: uint64(m.MaxSize), Added: uint64(m.Added), Duplicates: uint64(m.Duplicates),
	}
	for producer, message := range m.All() {
		memory.Sent = append(memory.Sent, rdb.Sent{Producer: producer, Identifier: message.Identifier, ID: message.ID.Stored()})
	}
	return memory
}

func decodeStream(stored *rdb.Stream, limits *value.Limits) *value.Stream {
	stream := value.NewStream(limits)
	for _, node := range stored.Nodes {
		stream.AddNode(node)
	}
	stream.LastID = value.IDOf(stored.LastID)
	stream.MaxDeletedID = value.IDOf(stored.MaxDeletedID)
	stream.EntriesAdded = int64(stored.EntriesAdded)
	for _, group := range stored.Groups {
		decodeGroup(stream, group)
	}
	if stored.Idempotence != nil {
		stream.Idempotence = decodeIdempotence(stored.Idempotence)
	}
	return stream
}

func decodeGroup(stream *value.Stream, stored rdb.Group) {
	group := stream.AddGroup([]byte(stored.Name), value.IDOf(stored.LastID), stored.EntriesRead)
	for _, c := range stored.Consumers {
		group.AddConsumer([]byte(c.Name), c.SeenAt).ActiveAt = c.ActiveAt
	}
	for _, p := range stored.Pending {
		if !p.Released {
			group.SetPending(value.Pending{ID: value.IDOf(p.ID), Consumer: p.Consumer, DeliveredAt: p.DeliveredAt, Deliveries: int64(p.Deliveries)})
		}
	}
	for _, p := range stored.Released() {
		group.SetPending(value.Pending{ID: value.IDOf(p.ID), Deliveries: int64(p.Deliveries), Released: true})
	}
}

func decodeIdempotence(stored *rdb.Idempotence) value.Idempotence {
	memory := value.Idempotence{Seconds: int64(stored.Seconds), MaxSize: int64(stored.MaxSize)}
	for _, sent := range stored.Sent {
		memory.Record([]byte(sent.Producer), value.Message{Identifier: sent.Identifier, ID: value.IDOf(sent.ID)})
	}
	memory.Added, memory.Duplicates = int64(stored.Added), int64(stored.Duplicates)
	return memory
}
