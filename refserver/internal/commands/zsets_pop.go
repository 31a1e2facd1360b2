package commands

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// The head of a sorted set is its lowest score.
var zsetPopCommands = engine.Handlers{
	"zpopmin":  zsetPop(value.Head),
	"zpopmax":  zsetPop(value.Tail),
	"bzpopmin": blockingZSetPop(value.Head),
	"bzpopmax": blockingZSetPop(value.Tail),
	"zmpop":    zmpop,
	"bzmpop":   bzmpop,
}

// popMembers removes up to count members from one end, and returns them in that order.
func popMembers(c *engine.Call, key []byte, zset *value.ZSet, end value.End, count int64) []value.Scored {
	first, n := 0, atMost(count, zset.Len())
	if end == value.Tail {
		first = zset.Len() - n
	}
	popped := removeMembers(c, key, zset, first, first+n, atEnd(end, "zpopmin", "zpopmax"))
	if end == value.Tail {
		slices.Reverse(popped)
	}
	return popped
}

// removeMembers removes a range of ranks from a sorted set, and returns it.
func removeMembers(c *engine.Call, key []byte, zset *value.ZSet, first, end int, event string) []value.Scored {
	removed := zset.RemoveRange(first, end)
	if len(removed) > 0 {
		c.DB.Changed(key, event)
		c.CountAs(len(removed))
	}
	return removed
}

func zsetPop(end value.End) engine.Handler {
	return func(c *engine.Call) error {
		if len(c.Args) > 2 {
			return engine.ErrSyntax
		}
		count, counted, err := parsePopCount(c.Args)
		if err != nil {
			return err
		}
		zset, err := keyspace.Edit[*value.ZSet](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		popped := popMembers(c, c.Args[0], zset, end, count)
		if counted || len(popped) == 0 {
			replyMembers(c.Reply, slices.Values(popped), len(popped), true)
			return nil
		}
		c.Reply.Array(2)
		replyScored(c.Reply, popped[0])
		return nil
	}
}

func blockingZSetPop(end value.End) engine.Handler {
	return func(c *engine.Call) error {
		keys := c.Args[:len(c.Args)-1]
		timeout, err := c.Timeout(c.Args[len(keys)])
		if err != nil {
			return err
		}
		zset, key, err := firstFilled[*value.ZSet](c.DB, keys)
		if err != nil {
			return err
		}
		if zset == nil {
			return blockOn(c, keys, "zset", timeout)
		}
		popped := popMembers(c, key, zset, end, 1)
		c.PropagateAs(atEnd(end, "ZPOPMIN", "ZPOPMAX"), key)
		c.Reply.Array(3)
		c.Reply.Bulk(key)
		replyScored(c.Reply, popped[0])
		return nil
	}
}

func zmpop(c *engine.Call) error {
	pop, err := parseMultiPop(c.Args, "MIN", "MAX")
	if err != nil {
		return err
	}
	return pop.fromZSet(c, replyNonePopped)
}

func bzmpop(c *engine.Call) error {
	pop, err := parseMultiPop(c.Args[1:], "MIN", "MAX")
	if err != nil {
		return err
	}
	timeout, err := c.Timeout(c.Args[0])
	if err != nil {
		return err
	}
	return pop.fromZSet(c, func(c *engine.Call) error { return blockOn(c, pop.keys, "zset", timeout) })
}

func (pop multiPop) fromZSet(c *engine.Call, ifEmpty engine.Handler) error {
	zset, key, err := firstFilled[*value.ZSet](c.DB, pop.keys)
	if err != nil {
		return err
	}
	if zset == nil {
		return ifEmpty(c)
	}
	popped := popMembers(c, key, zset, pop.end, pop.count)
	c.PropagateAs(atEnd(pop.end, "ZPOPMIN", "ZPOPMAX"), key, engine.IntArg(int64(len(popped))))
	c.Reply.Array(2)
	c.Reply.Bulk(key)
	c.Reply.Array(len(popped))
	for _, s := range popped {
		c.Reply.Array(2)
		replyScored(c.Reply, s)
	}
	return nil
}
