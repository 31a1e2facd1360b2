package commands

import (
	"cmp"
	"math"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var listCommands = engine.Handlers{
	"lpush":   listPush(value.Head),
	"rpush":   listPush(value.Tail),
	"lpushx":  listPushExisting(value.Head),
	"rpushx":  listPushExisting(value.Tail),
	"llen":    reading(cardinality[*value.List]),
	"lindex":  reading(lindex),
	"lrange":  lrange,
	"lpos":    lpos,
	"linsert": linsert,
	"lset":    editing(lset),
	"lrem":    lrem,
	"ltrim":   ltrim,
}

func listPush(end value.End) engine.Handler {
	return func(c *engine.Call) error {
		list, err := keyspace.EditOrCreate(c.DB, c.Args[0], value.NewList)
		if err != nil {
			return err
		}
		pushElements(c, list, end)
		return nil
	}
}

func listPushExisting(end value.End) engine.Handler {
	return editing(func(c *engine.Call, list *value.List) error {
		if list == nil {
			c.Reply.Int(0)
		} else {
			pushElements(c, list, end)
		}
		return nil
	})
}

func pushElements(c *engine.Call, list *value.List, end value.End) {
	for _, element := range c.Args[1:] {
		list.Push(end, element)
	}
	c.DB.Changed(c.Args[0], atEnd(end, "lpush", "rpush"))
	c.CountAs(len(c.Args) - 1)
	c.Reply.Count(list.Len())
}

// position turns an index that may count from the end into one from the head.
func position(list *value.List, index int64) (at int, inRange bool) {
	index = fromEnd(index, list.Len())
	return int(index), 0 <= index && index < int64(list.Len())
}

func lindex(c *engine.Call, list *value.List) error {
	if list == nil {
		c.Reply.Null()
		return nil
	}
	index, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	at, inRange := position(list, index)
	if !inRange {
		c.Reply.Null()
	} else {
		c.Reply.Bulk(list.At(at))
	}
	return nil
}

func lrange(c *engine.Call) error {
	indexes, err := parseIndexRange(c.Args[1], c.Args[2])
	if err != nil {
		return err
	}
	list, err := keyspace.Get[*value.List](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	first, end := indexes.within(list.Len())
	c.Reply.Array(end - first)
	for index, element := range list.Walk(first, value.Tail) {
		if index == end {
			break
		}
		c.Reply.Bulk(element)
	}
	return nil
}

// listSearch is the options of LPOS. A count or maxLength of zero is no limit.
type listSearch struct {
	rank, count, maxLength int64
	counted                bool
}

func parseListSearch(options engine.Options) (search listSearch, err error) {
	search.rank, search.count = 1, 1
	for options.More() && err == nil {
		switch {
		case options.Valued("RANK", 1):
			if search.rank, err = parseNegatable(options.Next()); err == nil && search.rank == 0 {
				err = engine.Errorf("RANK can't be zero: use 1 to start from the first match, 2 from the second ..." +
					" or use negative to start from the end of the list")
			}
		case options.Valued("COUNT", 1):
			search.counted = true
			search.count, err = engine.IntAtLeast(options.Next(), 0, "ERR COUNT can't be negative")
		case options.Valued("MAXLEN", 1):
			search.maxLength, err = engine.IntAtLeast(options.Next(), 0, "ERR MAXLEN can't be negative")
		default:
			err = engine.ErrSyntax
		}
	}
	return search, err
}

func (s listSearch) find(list *value.List, wanted []byte) (indexes []int) {
	from, skip := value.Head, s.rank-1
	if s.rank < 0 {
		from, skip = value.Tail, -s.rank-1
	}
	for index := range list.Matches(from, wanted, atMost(cmp.Or(s.maxLength, math.MaxInt64), list.Len())) {
		if skip--; skip >= 0 {
			continue
		}
		if indexes = append(indexes, index); int64(len(indexes)) == s.count {
			break
		}
	}
	return indexes
}

func lpos(c *engine.Call) error {
	search, err := parseListSearch(c.Args[2:])
	if err != nil {
		return err
	}
	list, err := keyspace.Get[*value.List](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	indexes := search.find(list, c.Args[1])
	if search.counted {
		c.Reply.Array(len(indexes))
	} else if len(indexes) == 0 {
		c.Reply.Null()
		return nil
	}
	for _, index := range indexes {
		c.Reply.Count(index)
	}
	return nil
}

func linsert(c *engine.Call) error {
	key, pivot, element := c.Args[0], c.Args[2], c.Args[3]
	side, err := parseEnd(c.Args[1], "BEFORE", "AFTER")
	if err != nil {
		return err
	}
	list, err := keyspace.Edit[*value.List](c.DB, key)
	if err != nil {
		return err
	}
	if list == nil {
		c.Reply.Int(0)
		return nil
	}
	index := list.Index(pivot)
	if index < 0 {
		c.Reply.Int(-1)
		return nil
	}
	if side == value.Tail {
		index++
	}
	list.Insert(index, element)
	c.DB.Changed(key, "linsert")
	c.Reply.Count(list.Len())
	return nil
}

func lset(c *engine.Call, list *value.List) error {
	if list == nil {
		return engine.ErrNoSuchKey
	}
	index, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	at, inRange := position(list, int64(int32(index))) // Redis keeps only these bits.
	if !inRange {
		return engine.DataError("ERR index out of range")
	}
	list.Set(at, c.Args[2])
	c.DB.Changed(c.Args[0], "lset")
	c.Reply.OK()
	return nil
}

func lrem(c *engine.Call) error {
	count, err := parseNegatable(c.Args[1])
	if err != nil {
		return err
	}
	list, err := keyspace.Edit[*value.List](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	if list == nil {
		c.Reply.Int(0)
		return nil
	}
	from, limit := value.Head, list.Len()
	if count > 0 {
		limit = atMost(count, limit)
	} else if count < 0 {
		from, limit = value.Tail, atMost(-count, limit)
	}
	removed := list.Remove(from, c.Args[2], limit)
	if removed > 0 {
		c.DB.Changed(c.Args[0], "lrem")
		c.CountAs(removed)
	}
	c.Reply.Count(removed)
	return nil
}

func ltrim(c *engine.Call) error {
	indexes, err := parseIndexRange(c.Args[1], c.Args[2])
	if err != nil {
		return err
	}
	list, err := keyspace.Edit[*value.List](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	if list == nil {
		c.Reply.OK()
		return nil
	}
	first, end := indexes.within(list.Len())
	removed := list.Len() - (end - first)
	if removed == 0 {
		c.PropagateNothing() // Watchers and subscribers hear of it all the same.
	}
	list.Drop(value.Tail, list.Len()-end)
	list.Drop(value.Head, first)
	c.DB.Changed(c.Args[0], "ltrim")
	c.CountAs(removed)
	c.Reply.OK()
	return nil
}
