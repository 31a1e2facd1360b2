package rdb

import (
	"encoding/binary"
	"errors"
	"slices"
)

const (
	maxNodeEntries = 100
	maxNodeSize    = 4 << 10
)

func checkStorable(stream *Stream) error {
	if stream.Idempotence != nil && len(stream.Idempotence.Sent) > 0 {
		return errors.New("RDB 11 cannot hold a stream's idempotent producers")
	}
	for _, group := range stream.Groups {
		consumers := map[string]bool{}
		for _, consumer := range group.Consumers {
			consumers[consumer.Name] = true
		}
		for _, entry := range group.Pending {
			if entry.Released || !consumers[entry.Consumer] {
				return errors.New("RDB 11 cannot hold a pending entry that belongs to no consumer")
			}
		}
	}
	return nil
}

func (e *Encoder) stream(stream *Stream) {
	nodes := split(stream.Entries, maxNodeEntries, maxNodeSize, func(entry StreamEntry) int {
		size := 0
		for _, field := range entry.Fields {
			size += len(field)
		}
		return size
	})
	e.length(uint64(len(nodes)))
	for _, node := range nodes {
		e.streamNode(node)
	}

	var first StreamID
	if len(stream.Entries) > 0 {
		first = stream.Entries[0].ID
	}
	e.length(uint64(len(stream.Entries)))
	e.id(stream.LastID)
	e.id(first)
	e.id(stream.MaxDeletedID)
	e.length(stream.EntriesAdded)
	e.length(uint64(len(stream.Groups)))
	for _, group := range stream.Groups {
		e.group(group)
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

func (e *Encoder) streamNode(entries []StreamEntry) {
	master, pack := entries[0], &e.pack
	pack.numbers(int64(len(entries)), 0, int64(len(master.Fields)/2))
	for pair := range slices.Chunk(master.Fields, 2) {
		pack.strings(pair[0])
	}
	pack.numbers(0)
	for _, entry := range entries {
		before := pack.count
		ms, seq := int64(entry.ID.Ms-master.ID.Ms), int64(entry.ID.Seq-master.ID.Seq)
		if sameNames(entry.Fields, master.Fields) {
			pack.numbers(entrySameFields, ms, seq)
			for pair := range slices.Chunk(entry.Fields, 2) {
				pack.strings(pair[1])
			}
		} else {
			pack.numbers(0, ms, seq, int64(len(entry.Fields)/2))
			pack.strings(entry.Fields...)
		}
		pack.numbers(int64(pack.count - before))
	}
	e.length(streamIDSize)
	e.rawID(master.ID)
	e.bytes(pack.finish())
}

func sameNames(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := 0; i < len(a); i += 2 {
		if a[i] != b[i] {
			return false
		}
	}
	return true
}

func (e *Encoder) group(group Group) {
	e.string(group.Name)
	e.id(group.LastID)
	e.length(uint64(group.EntriesRead))

	owned := map[string][]StreamID{}
	e.length(uint64(len(group.Pending)))
	for _, entry := range slices.SortedFunc(slices.Values(group.Pending), func(a, b Pending) int { return a.ID.Compare(b.ID) }) {
		e.rawID(entry.ID)
		e.uint64(uint64(entry.DeliveredAt))
		e.length(entry.Deliveries)
		owned[entry.Consumer] = append(owned[entry.Consumer], entry.ID)
	}

	e.length(uint64(len(group.Consumers)))
	for _, consumer := range group.Consumers {
		e.string(consumer.Name)
		e.uint64(uint64(consumer.SeenAt))
		e.uint64(uint64(consumer.ActiveAt))
		e.length(uint64(len(owned[consumer.Name])))
		for _, id := range owned[consumer.Name] {
			e.rawID(id)
		}
	}
}
