// Package rdbvalue converts between what a key holds and the values of the RDB
// codec, for snapshots and for DUMP and RESTORE.
package rdbvalue

import (
	"fmt"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Saver is a value of a type from elsewhere, such as a module's, that converts itself.
type Saver interface {
	Save() (rdb.Value, error)
}

// Encode returns an item's value in a form that RDB 11 can hold. It only reads,
// so the item may be a snapshot's. The result shares memory with the item.
func Encode(item keyspace.Item) (rdb.Value, error) {
	switch v := item.Value.(type) {
	case nil:
		return rdb.String(item.Text), nil
	case *value.List:
		list := make(rdb.List, 0, v.Len())
		for _, element := range v.Walk(0, value.Tail) {
			list = append(list, string(element))
		}
		return list, nil
	case *value.Set:
		return rdb.Set(v.Members()), nil
	case *value.Hash:
		hash := make(rdb.Hash, 0, v.Len())
		for field, text := range v.All() {
			hash = append(hash, rdb.Field{Name: field, Value: text})
		}
		return hash, nil
	case *value.ZSet:
		members := make(rdb.SortedSet, 0, v.Len())
		for member, score := range v.All() {
			members = append(members, rdb.Member{Name: member, Score: score})
		}
		return members, nil
	case *value.Stream:
		return encodeStream(v), nil
	case Saver:
		return v.Save()
	}
	return nil, fmt.Errorf("a value of type %s cannot be saved", item.Type())
}

func encodeStream(s *value.Stream) *rdb.Stream {
	stream := &rdb.Stream{
		Entries:      make([]rdb.StreamEntry, 0, s.Len()),
		LastID:       encodeID(s.LastID),
		MaxDeletedID: encodeID(s.MaxDeletedID),
		EntriesAdded: uint64(s.EntriesAdded),
	}
	for entry := range s.Range(value.StreamID{}, value.MaxStreamID, false) {
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: encodeID(entry.ID), Fields: entry.Fields})
	}
	for group := range s.Groups() {
		stream.Groups = append(stream.Groups, encodeGroup(group))
	}
	return stream
}

func encodeGroup(g *value.Group) rdb.Group {
	group := rdb.Group{Name: g.Name, LastID: encodeID(g.LastID), EntriesRead: g.EntriesRead}
	for c := range g.Consumers() {
		group.Consumers = append(group.Consumers, rdb.Consumer{Name: c.Name, SeenAt: c.SeenAt, ActiveAt: c.ActiveAt})
	}
	for p := range g.PendingFrom(value.StreamID{}, nil) {
		group.Pending = append(group.Pending, rdb.Pending{
			ID: encodeID(p.ID), Consumer: p.Consumer, DeliveredAt: p.DeliveredAt, Deliveries: uint64(p.Deliveries),
		})
	}
	return group
}

func encodeID(id value.StreamID) rdb.StreamID {
	return rdb.StreamID{Ms: id.Time, Seq: id.Seq}
}
