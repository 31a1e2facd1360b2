package rdbvalue

import (
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
	"github.com/respgauge/respgauge/refserver/internal/vectors"
)

// Loader reads the values of modules.
type Loader interface {
	LoadValue(rdb.Entry) (value.Value, error)
}

// Decode returns the item, for DB.Restore, that holds a key read from a file of
// any version by a decoder that keeps values packed. An error names the key and what it holds.
func Decode(entry rdb.Entry, limits *value.Limits, modules Loader) (keyspace.Item, error) {
	item := keyspace.Item{Deadline: keyspace.NoDeadline}
	if entry.HasExpiry {
		// A time before 1970 has passed too, and must not be taken for NoDeadline.
		item.Deadline = max(entry.ExpireAt, 0)
	}
	var err error
	switch stored := entry.Value.(type) {
	case rdb.String:
		item.Text = stored
	case *rdb.Module:
		if stored.ID.Name() == rdb.VectorSetType {
			item.Value, err = vectors.Load(stored)
		} else {
			item.Value, err = modules.LoadValue(entry)
		}
	default:
		item.Value, err = decodeCollection(stored, limits)
	}
	if err != nil {
		return keyspace.Item{}, fmt.Errorf("key %.200q holds %w", entry.Key, err)
	}
	return item, nil
}

// limited is a collection that gives up its listpack above a number of elements.
type limited interface {
	Len() int
	Expect(elements int)
}

func decodeCollection(stored rdb.Value, limits *value.Limits) (value.Value, error) {
	switch stored := stored.(type) {
	case rdb.Packed:
		v := value.FromPacked(limits, stored.Layout, stored.Data)
		if hash, isHash := v.(*value.Hash); isHash && stored.Layout == packed.ExpiringHash && !hash.IsInOrder() {
			return value.HashOf(limits, slices.Collect(hash.Fields())), nil
		}
		// As in Redis, only the count is held against this server's limits.
		if c, isLimited := v.(limited); isLimited {
			c.Expect(c.Len())
		}
		return v, nil
	case rdb.PackedList:
		return value.ListOf(limits, stored), nil
	case rdb.List:
		list := value.NewList(limits)
		for _, element := range stored {
			list.Push(value.Tail, packed.Bytes(element))
		}
		return list, nil
	case rdb.Set:
		return value.SetOf(limits, stored), nil
	case rdb.Hash:
		return value.HashOf(limits, stored), nil
	case rdb.SortedSet:
		members := make([]value.Scored, len(stored))
		for i, member := range stored {
			members[i] = value.Scored{Member: member.Name, Score: member.Score}
		}
		return value.ZSetOf(limits, members), nil
	case *rdb.Stream:
		return decodeStream(stored, limits), nil
	case *rdb.Array:
		return value.ArrayOf(limits, stored), nil
	}
	return nil, fmt.Errorf("a value of the unknown type %T", stored)
}
