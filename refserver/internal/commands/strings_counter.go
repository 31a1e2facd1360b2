package commands

import (
	"math"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

var stringCounterCommands = engine.Handlers{
	"incr":        func(c *engine.Call) error { return addToCounter(c, 1) },
	"decr":        func(c *engine.Call) error { return addToCounter(c, -1) },
	"incrby":      incrby,
	"decrby":      decrby,
	"incrbyfloat": incrbyfloat,
}

func incrby(c *engine.Call) error {
	step, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	return addToCounter(c, step)
}

func decrby(c *engine.Call) error {
	step, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if step == math.MinInt64 {
		return engine.Error("ERR decrement would overflow")
	}
	return addToCounter(c, -step)
}

func addToCounter(c *engine.Call, step int64) error {
	key := c.Args[0]
	text, found, err := c.DB.StringToReplace(key)
	if err != nil {
		return err
	}
	old, valid := resp.ParseInt(text)
	if found && !valid {
		return engine.DataError(engine.ErrNotInteger)
	}
	sum := old + step
	if (sum < old) != (step < 0) {
		return engine.ErrOverflow
	}
	var room [20]byte
	c.DB.PutString(key, strconv.AppendInt(room[:0], sum, 10), keyspace.KeepDeadline, "incrby")
	c.Reply.Int(sum)
	return nil
}

func incrbyfloat(c *engine.Call) error {
	key := c.Args[0]
	text, found, err := c.DB.StringToReplace(key)
	if err != nil {
		return err
	}
	if !found {
		text = []byte("0")
	}
	step, valid := number.ParseExtended(c.Args[1])
	if !valid {
		return engine.ErrNotFloat
	}
	old, valid := number.ParseExtended(text)
	if !valid {
		return engine.DataError(engine.ErrNotFloat)
	}
	sum, finite := old.Add(step)
	if !finite {
		return engine.ErrNotFinite
	}
	text = sum.Append(nil)
	c.DB.SetDigits(key, text)
	c.DB.Changed(key, "incrbyfloat")
	// Another machine might round the sum differently.
	c.PropagateAs("SET", key, text, []byte("KEEPTTL"))
	c.Reply.Bulk(text)
	return nil
}
