package commands

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// This file has what lists, hashes, sets and sorted sets have in common.

// collection is a value with elements. A nil one stands for a missing key.
type collection interface {
	value.Value
	Len() int
}

// reading returns a handler that looks its first key up before anything else,
// and passes the value on: nil if the key is missing.
func reading[T value.Value](read func(*engine.Call, T) error) engine.Handler {
	return func(c *engine.Call) error {
		v, err := keyspace.Get[T](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		return read(c, v)
	}
}

// editing is reading for a command that may write to the value.
func editing[T value.Value](edit func(*engine.Call, T) error) engine.Handler {
	return func(c *engine.Call) error {
		v, err := keyspace.Edit[T](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		return edit(c, v)
	}
}

// cardinality replies with the number of elements at key.
func cardinality[T collection](c *engine.Call, v T) error {
	c.Reply.Count(v.Len())
	return nil
}

// remover is a collection whose elements have names.
type remover interface {
	collection
	Remove(name []byte) bool
}

// removeNamed returns the handler of SREM or ZREM.
func removeNamed[T remover](event string) engine.Handler {
	return editing(func(c *engine.Call, v T) error {
		removed := 0
		for _, name := range c.Args[1:] {
			if v.Len() > 0 && v.Remove(name) {
				removed++
			}
		}
		if removed > 0 {
			c.DB.Changed(c.Args[0], event)
			c.CountAs(removed)
		}
		c.Reply.Count(removed)
		return nil
	})
}

// those calls holds for each name in order, and returns the names for which it was true. It copies only if it has to.
func those(names [][]byte, holds func(name []byte) bool) (kept [][]byte) {
	for i, name := range names {
		switch {
		case !holds(name):
		case len(kept) == i:
			kept = names[: i+1 : i+1]
		default:
			kept = append(kept, name)
		}
	}
	return kept
}

// indexRange is inclusive at both ends. A negative index counts from the end.
type indexRange struct{ start, stop int64 }

func parseIndexRange(start, stop []byte) (r indexRange, err error) {
	if r.start, err = engine.Int(start); err == nil {
		r.stop, err = engine.Int(stop)
	}
	return r, err
}

// within returns the part of the range that so many elements have, from first
// up to but not including end.
func (r indexRange) within(length int) (first, end int) {
	start, stop := fromEnd(r.start, length), fromEnd(r.stop, length)
	start, stop = max(start, 0), min(stop, int64(length)-1)
	if start > stop {
		return 0, 0
	}
	return int(start), int(stop) + 1
}

func fromEnd(index int64, length int) int64 {
	if index < 0 {
		return index + int64(length)
	}
	return index
}

// atMost returns the lesser of a count that was asked for and a length.
func atMost(count int64, length int) int {
	return int(min(count, int64(length)))
}

// parseNegatable reads an integer whose sign gives a direction or a mode.
func parseNegatable(arg []byte) (int64, error) {
	return engine.IntBetween(arg, -math.MaxInt64, math.MaxInt64)
}

// parsePopCount reads the count that may follow a key, which is otherwise one.
func parsePopCount(args [][]byte) (count int64, given bool, err error) {
	if len(args) == 1 {
		return 1, false, nil
	}
	count, err = engine.IntAtLeast(args[1], 0, engine.ErrNotPositive)
	return count, true, err
}

// parseEnd reads one of two keywords.
func parseEnd(arg []byte, head, tail string) (value.End, error) {
	switch {
	case engine.Is(arg, head):
		return value.Head, nil
	case engine.Is(arg, tail):
		return value.Tail, nil
	}
	return value.Head, engine.ErrSyntax
}

// atEnd picks a name, of a command or an event, by the end that it works on.
func atEnd(end value.End, head, tail string) string {
	if end == value.Head {
		return head
	}
	return tail
}

// parseLimit takes the two values of a LIMIT.
func parseLimit(options *engine.Options) (offset, count int64, err error) {
	if offset, err = engine.Int(options.Next()); err == nil {
		count, err = engine.Int(options.Next())
	}
	return offset, count, err
}

const errNoKeys = engine.Error("ERR numkeys should be greater than 0")

// multiPop is the request of LMPOP, ZMPOP or their blocking forms.
type multiPop struct {
	keys  [][]byte
	end   value.End
	count int64
}

func parseMultiPop(args [][]byte, head, tail string) (multiPop, error) {
	keys, err := engine.IntAtLeast(args[0], 1, errNoKeys)
	if err != nil {
		return multiPop{}, err
	}
	if keys > int64(len(args)-2) {
		return multiPop{}, engine.ErrSyntax
	}
	pop := multiPop{keys: args[1 : 1+keys], count: 1}
	options := engine.Options(args[1+keys:])
	pop.end, err = parseEnd(options.Next(), head, tail)
	if err == nil && options.Valued("COUNT", 1) {
		pop.count, err = engine.IntAtLeast(options.Next(), 1, "ERR count should be greater than 0")
	}
	if err == nil && options.More() {
		err = engine.ErrSyntax
	}
	return pop, err
}

func replyNonePopped(c *engine.Call) error {
	c.Reply.NullArray()
	return nil
}

// firstFilled returns the first of keys that exists, with its value for writing.
func firstFilled[T collection](db *keyspace.DB, keys [][]byte) (v T, key []byte, err error) {
	for _, key = range keys {
		if v, err = keyspace.Edit[T](db, key); err != nil || v.Len() > 0 {
			break
		}
	}
	return v, key, err
}

// blockOn waits for one of keys to hold a type.
func blockOn(c *engine.Call, keys [][]byte, typeName string, timeout time.Duration) error {
	return c.Block(engine.Wait{Keys: keys, Type: typeName, Timeout: timeout})
}

// upTo yields the first count items, or all if count is zero.
func upTo[T any](count int64, items iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		taken := int64(0)
		for item := range items {
			if taken++; !yield(item) || taken == count {
				return
			}
		}
	}
}

// firstInOrder returns the first count items as compare sorts them. It reorders items.
func firstInOrder[T any](items []T, count int, compare func(a, b T) int) []T {
	if count == 0 {
		return nil
	}
	// Only the best so far and their challengers are ever sorted.
	kept := min(len(items), 2*count)
	slices.SortFunc(items[:kept], compare)
	for i := kept; i < len(items); i++ {
		if compare(items[i], items[count-1]) >= 0 {
			continue
		}
		if kept == 2*count {
			slices.SortFunc(items[:kept], compare)
			kept = count
		}
		items[kept], items[i] = items[i], items[kept]
		kept++
	}
	slices.SortFunc(items[:kept], compare)
	return items[:count]
}
