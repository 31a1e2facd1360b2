package rdb

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	maxNodeEntries = 100
	maxNodeSize    = 4 << 10
)

// oldestType returns the oldest layout that holds all of a stream.
func (s *Stream) oldestType() Type {
	oldest := typeStream
	if count, _ := s.live(); s.EntriesAdded != count || s.MaxDeletedID != (StreamID{}) {
		oldest = typeStreamCounters
	}
	if !s.Idempotence.IsDefault() {
		oldest = typeStreamProducers
	}
	for _, group := range s.Groups {
		switch {
		case slices.ContainsFunc(group.Pending, func(p Pending) bool { return p.Released }):
			return typeStreamNacks
		case slices.ContainsFunc(group.Consumers, func(c Consumer) bool { return c.ActiveAt != c.SeenAt }):
			oldest = max(oldest, typeStreamActivity)
		case !group.IsReadEstimated:
			oldest = max(oldest, typeStreamCounters)
		}
	}
	return oldest
}

// streamType gives up counters and times of activity for a format without them, but nothing that decides what a client gets.
func (h Header) streamType(stream *Stream) (Type, error) {
	for _, group := range stream.Groups {
		consumers := map[string]bool{}
		for _, consumer := range group.Consumers {
			consumers[consumer.Name] = true
		}
		for _, entry := range group.Pending {
			if entry.Released && !h.writes(typeStreamNacks) || !entry.Released && !consumers[entry.Consumer] {
				return 0, &CannotHoldError{h, "a pending entry that belongs to no consumer"}
			}
		}
	}
	switch {
	case !stream.Idempotence.IsDefault() && !h.writes(typeStreamProducers):
		return 0, &CannotHoldError{h, "a stream's idempotent producers"}
	case stream.Idempotence == nil && stream.oldestType() < typeStreamNacks:
		return h.firstWritten(typeStreamActivity, typeStreamCounters, typeStream), nil
	}
	return h.firstWritten(typeStreamNacks, typeStreamProducers, typeStreamActivity, typeStreamCounters, typeStream), nil
}

func (e *Encoder) stream(layout Type, stream *Stream) {
	runs := split(stream.Entries, maxNodeEntries, maxNodeSize, func(entry StreamEntry) int {
		size := 0
		for _, field := range entry.Fields {
			size += len(field)
		}
		return size
	})
	e.length(uint64(len(runs) + len(stream.Nodes)))
	for _, run := range runs {
		node := NewStreamNode(e.pack, run[0])
		for _, entry := range run[1:] {
			node.Add(entry)
		}
		e.streamNode(node)
		e.pack = node.Pack
	}
	for _, node := range stream.Nodes {
		e.streamNode(node)
	}

	count, first := stream.live()
	e.length(count)
	e.id(stream.LastID)
	if layout >= typeStreamCounters {
		e.id(first)
		e.id(stream.MaxDeletedID)
		e.length(stream.EntriesAdded)
	}
	e.length(uint64(len(stream.Groups)))
	for _, group := range stream.Groups {
		e.group(layout, group)
	}
	if layout >= typeStreamProducers {
		e.idempotence(cmp.Or(stream.Idempotence, &Idempotence{Seconds: DefaultIdempotenceSeconds, MaxSize: DefaultIdempotenceSize}))
	}
}

func (e *Encoder) id(id StreamID) {
	e.length(id.Ms)
	e.length(id.Seq)
}

func (e *Encoder) rawID(id StreamID) {
	e.buf = binary.BigEndian.AppendUint64(e.buf, id.Ms)
	e.buf = binary.BigEndian.AppendUint64(e.buf, id.Seq)
}

func (e *Encoder) streamNode(node StreamNode) {
	e.length(streamIDSize)
	e.rawID(node.Origin)
	e.bytes(node.Pack)
}

func (e *Encoder) group(layout Type, group Group) {
	e.string(group.Name)
	e.id(group.LastID)
	if layout >= typeStreamCounters {
		e.length(uint64(group.EntriesRead))
	}

	owned := map[string][]StreamID{}
	e.length(uint64(len(group.Pending)))
	for _, entry := range slices.SortedFunc(slices.Values(group.Pending), func(a, b Pending) int { return a.ID.Compare(b.ID) }) {
		e.rawID(entry.ID)
		e.uint64(uint64(entry.DeliveredAt))
		e.length(entry.Deliveries)
		if !entry.Released {
			owned[entry.Consumer] = append(owned[entry.Consumer], entry.ID)
		}
	}

	e.length(uint64(len(group.Consumers)))
	for _, consumer := range group.Consumers {
		e.string(consumer.Name)
		e.uint64(uint64(consumer.SeenAt))
		if layout >= typeStreamActivity {
			e.uint64(uint64(consumer.ActiveAt))
		}
		e.rawIDs(owned[consumer.Name])
	}
	if layout >= typeStreamNacks {
		released := group.Released()
		e.length(uint64(len(released)))
		for _, entry := range released {
			e.rawID(entry.ID)
		}
	}
}

func (e *Encoder) rawIDs(ids []StreamID) {
	e.length(uint64(len(ids)))
	for _, id := range ids {
		e.rawID(id)
	}
}

func (e *Encoder) idempotence(memory *Idempotence) {
	e.length(memory.Seconds)
	e.length(memory.MaxSize)
	var producers []string
	sentBy := map[string][]Sent{}
	for _, sent := range memory.Sent {
		if sentBy[sent.Producer] == nil {
			producers = append(producers, sent.Producer)
		}
		sentBy[sent.Producer] = append(sentBy[sent.Producer], sent)
	}
	e.length(uint64(len(producers)))
	for _, producer := range producers {
		e.string(producer)
		e.length(uint64(len(sentBy[producer])))
		for _, sent := range sentBy[producer] {
			e.string(sent.Identifier)
			e.id(sent.ID)
		}
	}
	e.length(memory.Added)
	e.length(memory.Duplicates)
}
