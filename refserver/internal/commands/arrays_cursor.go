package commands

import (
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var arrayCursorCommands = engine.Handlers{
	"arinsert":    arinsert,
	"arring":      arring,
	"arseek":      arseek,
	"arnext":      reading(arnext),
	"arlastitems": arlastitems,
}

func arinsert(c *engine.Call) error {
	key, texts := c.Args[0], c.Args[1:]
	array, err := keyspace.EditOrCreate(c.DB, key, value.NewArray)
	if err != nil {
		return err
	}
	if !fitsFrom(array.Cursor, texts) {
		return engine.DataError("ERR insert index overflow")
	}
	for _, text := range texts {
		array.Set(array.Cursor, text)
		array.Cursor++
	}
	c.DB.Changed(key, "arinsert")
	c.CountAs(len(texts))
	replyIndex(c.Reply, array.Cursor-1)
	return nil
}

func arring(c *engine.Call) error {
	key, texts := c.Args[0], c.Args[2:]
	size, err := engine.IntAtLeast(c.Args[1], math.MinInt64, "ERR invalid size")
	if err != nil {
		return err
	}
	if size <= 0 {
		return engine.Errorf("size must be positive")
	}
	array, err := keyspace.EditOrCreate(c.DB, key, value.NewArray)
	if err != nil {
		return err
	}
	array.ResizeRing(c.Limits(), uint64(size))
	for _, text := range texts {
		array.Cursor %= uint64(size)
		array.Set(array.Cursor, text)
		array.Cursor++
	}
	c.DB.Changed(key, "arring")
	c.CountAs(len(texts))
	replyIndex(c.Reply, array.Cursor-1)
	return nil
}

func arseek(c *engine.Call) error {
	key := c.Args[0]
	cursor, err := parseUnsigned(c.Args[1])
	if err != nil {
		return err
	}
	array, err := keyspace.Edit[*value.Array](c.DB, key)
	if err != nil {
		return err
	}
	if array != nil {
		array.Cursor = cursor
		c.DB.Changed(key, "arseek")
	}
	c.Reply.Flag(array != nil)
	return nil
}

func arnext(c *engine.Call, array *value.Array) error {
	switch {
	case array == nil:
		c.Reply.Int(0)
	case array.Cursor > value.MaxIndex:
		c.Reply.Null()
	default:
		replyIndex(c.Reply, array.Cursor)
	}
	return nil
}

// arlastitems walks back from the cursor, empty indexes included, for no more steps than there are elements.
func arlastitems(c *engine.Call) error {
	count, err := engine.IntAtLeast(c.Args[1], math.MinInt64, "ERR invalid COUNT")
	isReversed := len(c.Args) == 3
	switch {
	case err != nil:
		return err
	case count <= 0:
		c.Reply.EmptyArray()
		return nil
	case len(c.Args) > 3:
		return c.ArityError()
	case isReversed && !engine.Is(c.Args[2], "REV"):
		return engine.ErrSyntax
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	left := uint64(atMost(count, array.Len()))
	c.Reply.Array(int(left))

	// The walk wraps around at most once.
	type run struct{ newest, oldest uint64 }
	runs := make([]run, 0, 2)
	if left > 0 && array.Cursor > 0 {
		length := min(left, array.Cursor)
		runs, left = append(runs, run{array.Cursor - 1, array.Cursor - length}), left-length
	}
	if left > 0 {
		runs = append(runs, run{array.Span() - 1, array.Span() - left})
	}
	if isReversed {
		for _, r := range runs {
			replyRange(c.Reply, array, r.newest, r.oldest)
		}
		return nil
	}
	for _, r := range slices.Backward(runs) {
		replyRange(c.Reply, array, r.oldest, r.newest)
	}
	return nil
}
