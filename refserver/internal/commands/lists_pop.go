package commands

import (
	"bytes"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var listPopCommands = engine.Handlers{
	"lpop":       listPop(value.Head),
	"rpop":       listPop(value.Tail),
	"blpop":      blockingListPop(value.Head),
	"brpop":      blockingListPop(value.Tail),
	"lmpop":      lmpop,
	"blmpop":     blmpop,
	"lmove":      lmove,
	"blmove":     blmove,
	"rpoplpush":  rpoplpush,
	"brpoplpush": brpoplpush,
}

// popElements removes elements from one end, and writes each to the reply.
func popElements(c *engine.Call, key []byte, list *value.List, end value.End, count int) {
	for range count {
		c.Reply.Bulk(list.Peek(end))
		list.Drop(end, 1)
	}
	if count > 0 {
		c.DB.Changed(key, atEnd(end, "lpop", "rpop"))
		c.CountAs(count)
	}
}

func listPop(end value.End) engine.Handler {
	return func(c *engine.Call) error {
		if len(c.Args) > 2 {
			return c.ArityError()
		}
		count, counted, err := parsePopCount(c.Args)
		if err != nil {
			return err
		}
		list, err := keyspace.Edit[*value.List](c.DB, c.Args[0])
		switch {
		case err != nil:
			return err
		case list == nil && counted:
			c.Reply.NullArray()
			return nil
		case list == nil:
			c.Reply.Null()
			return nil
		case counted:
			c.Reply.Array(atMost(count, list.Len()))
		}
		popElements(c, c.Args[0], list, end, atMost(count, list.Len()))
		return nil
	}
}

func blockingListPop(end value.End) engine.Handler {
	return func(c *engine.Call) error {
		keys := c.Args[:len(c.Args)-1]
		timeout, err := c.Timeout(c.Args[len(keys)])
		if err != nil {
			return err
		}
		list, key, err := firstFilled[*value.List](c.DB, keys)
		if err != nil {
			return err
		}
		if list == nil {
			return blockOn(c, keys, "list", timeout)
		}
		c.PropagateAs(atEnd(end, "LPOP", "RPOP"), key)
		c.Reply.Array(2)
		c.Reply.Bulk(key)
		popElements(c, key, list, end, 1)
		return nil
	}
}

func lmpop(c *engine.Call) error {
	pop, err := parseMultiPop(c.Args, "LEFT", "RIGHT")
	if err != nil {
		return err
	}
	return pop.fromList(c, replyNonePopped)
}

func blmpop(c *engine.Call) error {
	pop, err := parseMultiPop(c.Args[1:], "LEFT", "RIGHT")
	if err != nil {
		return err
	}
	timeout, err := c.Timeout(c.Args[0])
	if err != nil {
		return err
	}
	return pop.fromList(c, func(c *engine.Call) error { return blockOn(c, pop.keys, "list", timeout) })
}

func (pop multiPop) fromList(c *engine.Call, ifEmpty engine.Handler) error {
	list, key, err := firstFilled[*value.List](c.DB, pop.keys)
	if err != nil {
		return err
	}
	if list == nil {
		return ifEmpty(c)
	}
	count := atMost(pop.count, list.Len())
	c.PropagateAs(atEnd(pop.end, "LPOP", "RPOP"), key, engine.IntArg(int64(count)))
	c.Reply.Array(2)
	c.Reply.Bulk(key)
	c.Reply.Array(count)
	popElements(c, key, list, pop.end, count)
	return nil
}

// listMove takes an element from the first key's list to the second's.
type listMove struct{ from, to value.End }

var tailToHead = listMove{from: value.Tail, to: value.Head}

func parseListMove(args [][]byte) (move listMove, err error) {
	if move.from, err = parseEnd(args[2], "LEFT", "RIGHT"); err == nil {
		move.to, err = parseEnd(args[3], "LEFT", "RIGHT")
	}
	return move, err
}

func lmove(c *engine.Call) error {
	move, err := parseListMove(c.Args)
	if err != nil {
		return err
	}
	return move.now(c)
}

func rpoplpush(c *engine.Call) error {
	return tailToHead.now(c)
}

func blmove(c *engine.Call) error {
	move, err := parseListMove(c.Args)
	if err != nil {
		return err
	}
	return move.whenFilled(c, "LMOVE")
}

func brpoplpush(c *engine.Call) error {
	return tailToHead.whenFilled(c, "RPOPLPUSH")
}

// whenFilled is the blocking form, which is logged as the plain command.
func (m listMove) whenFilled(c *engine.Call, plain string) error {
	last := len(c.Args) - 1
	timeout, err := c.Timeout(c.Args[last])
	if err != nil {
		return err
	}
	filled := c.DB.Exists(c.Args[0])
	if !filled && c.CanBlock() {
		return blockOn(c, c.Args[:1], "list", timeout)
	}
	if err = m.now(c); filled && err == nil {
		c.PropagateAs(plain, c.Args[:last]...)
	}
	return err
}

func (m listMove) now(c *engine.Call) error {
	source, err := keyspace.Edit[*value.List](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	if source == nil {
		c.Reply.Null()
		return nil
	}
	destination, err := keyspace.EditOrCreate(c.DB, c.Args[1], value.NewList)
	if err != nil {
		return err
	}
	element := bytes.Clone(source.Peek(m.from))
	source.Drop(m.from, 1)
	destination.Push(m.to, element)
	c.DB.Changed(c.Args[1], atEnd(m.to, "lpush", "rpush"))
	c.DB.Changed(c.Args[0], atEnd(m.from, "lpop", "rpop"))
	c.CountAs(1)
	c.Reply.Bulk(element)
	return nil
}
