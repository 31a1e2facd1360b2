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
	"increx":      increx,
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

// intToReplace returns the integer at key, which is zero if the key is missing.
func intToReplace(c *engine.Call, key []byte) (int64, error) {
	text, found, err := c.DB.StringToReplace(key)
	if !found {
		return 0, err
	}
	n, valid := resp.ParseInt(text)
	if !valid {
		return 0, engine.DataError(engine.ErrNotInteger)
	}
	return n, nil
}

// floatToReplace is intToReplace for a float.
func floatToReplace(c *engine.Call, key []byte) (number.Extended, error) {
	text, found, err := c.DB.StringToReplace(key)
	if !found {
		return number.Extended{}, err
	}
	x, valid := number.ParseExtended(text)
	if !valid {
		return x, engine.DataError(engine.ErrNotFloat)
	}
	return x, nil
}

func addInts(a, b int64) (sum int64, fits bool) {
	sum = a + b
	return sum, (sum < a) == (b < 0)
}

func addToCounter(c *engine.Call, step int64) error {
	key := c.Args[0]
	old, err := intToReplace(c, key)
	if err != nil {
		return err
	}
	sum, fits := addInts(old, step)
	if !fits {
		return engine.ErrOverflow
	}
	var room [20]byte
	c.DB.PutString(key, strconv.AppendInt(room[:0], sum, 10), keyspace.KeepDeadline, "incrby")
	c.Reply.Int(sum)
	return nil
}

func incrbyfloat(c *engine.Call) error {
	key := c.Args[0]
	old, err := floatToReplace(c, key)
	if err != nil {
		return err
	}
	step, valid := number.ParseExtended(c.Args[1])
	if !valid {
		return engine.ErrNotFloat
	}
	sum, finite := old.Add(step)
	if !finite {
		return engine.ErrNotFinite
	}
	text := sum.Append(nil)
	c.DB.SetDigits(key, text)
	c.DB.Changed(key, "incrbyfloat")
	// Another machine might round the sum differently.
	logString(c, key, text, keyspace.KeepDeadline)
	c.Reply.Bulk(text)
	return nil
}
