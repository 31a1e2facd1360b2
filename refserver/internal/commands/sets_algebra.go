package commands

import (
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var setAlgebraCommands = engine.Handlers{
	"sinter":      setOperation(setIntersection).reply,
	"sunion":      setOperation(setUnion).reply,
	"sdiff":       setOperation(setDifference).reply,
	"sinterstore": setOperation(setIntersection).store,
	"sunionstore": setOperation(setUnion).store,
	"sdiffstore":  setOperation(setDifference).store,
	"sintercard":  sintercard,
}

// setOperation yields each member of its result once. It may reorder the sets,
// which are nil for missing keys.
type setOperation func([]*value.Set, *value.Limits) iter.Seq[string]

func (operation setOperation) reply(c *engine.Call) error {
	sets, err := readSets(c.DB, c.Args)
	if err != nil {
		return err
	}
	mark, count := c.Reply.Mark(), 0
	for member := range operation(sets, c.Limits()) {
		c.Reply.Text(member)
		count++
	}
	c.Reply.Enclose(mark, resp.Set, count)
	return nil
}

func (operation setOperation) store(c *engine.Call) error {
	sets, err := readSets(c.DB, c.Args[1:])
	if err != nil {
		return err
	}
	members, result := slices.Collect(operation(sets, c.Limits())), value.NewSet(c.Limits())
	if int64(len(members)) > max(c.Limits().SetMaxIntsetEntries, c.Limits().SetMaxListpackEntries) {
		result, members = value.SetOf(c.Limits(), members), nil
	}
	for _, member := range members {
		result.Add(packed.Bytes(member))
	}
	c.DB.Put(c.Args[0], result, c.Command.Name)
	c.Reply.Count(result.Len())
	return nil
}

func sintercard(c *engine.Call) error {
	keys, err := engine.IntAtLeast(c.Args[0], 1, errNoKeys)
	if err != nil {
		return err
	}
	if keys >= int64(len(c.Args)) {
		return engine.Errorf("Number of keys can't be greater than number of args")
	}
	limit, err := parseCardinalityLimit(c.Args[1+keys:])
	if err != nil {
		return err
	}
	sets, err := readSets(c.DB, c.Args[1:1+keys])
	if err != nil {
		return err
	}
	c.Reply.Int(countUpTo(setIntersection(sets, nil), limit))
	return nil
}

// parseCardinalityLimit reads the options of SINTERCARD and ZINTERCARD.
func parseCardinalityLimit(options engine.Options) (limit int64, err error) {
	for options.More() && err == nil {
		if !options.Valued("LIMIT", 1) {
			return 0, engine.ErrSyntax
		}
		limit, err = engine.IntAtLeast(options.Next(), 0, "ERR LIMIT can't be negative")
	}
	return limit, err
}

// countUpTo stops at limit, unless that is zero.
func countUpTo[T any](items iter.Seq[T], limit int64) (count int64) {
	for range upTo(limit, items) {
		count++
	}
	return count
}

func readSets(db *keyspace.DB, keys [][]byte) (sets []*value.Set, err error) {
	sets = make([]*value.Set, len(keys))
	for i, key := range keys {
		if sets[i], err = keyspace.Get[*value.Set](db, key); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func setIntersection(sets []*value.Set, _ *value.Limits) iter.Seq[string] {
	slices.SortStableFunc(sets, func(a, b *value.Set) int { return a.Len() - b.Len() })
	return func(yield func(string) bool) {
		for member := range sets[0].All() {
			lacks := func(set *value.Set) bool { return !set.Has(packed.Bytes(member)) }
			if !slices.ContainsFunc(sets[1:], lacks) && !yield(member) {
				return
			}
		}
	}
}

func setUnion(sets []*value.Set, settings *value.Limits) iter.Seq[string] {
	limits := value.DefaultLimits()
	limits.Seeds = settings.Seeds
	if len(sets) == 2 && int64(sets[0].Len()+sets[1].Len()) > 2*limits.SetMaxIntsetEntries {
		// The order of so many is nothing to go by, so they need no set of their own.
		return func(yield func(string) bool) {
			for i, set := range sets {
				for member := range set.All() {
					if isNew := i == 0 || !sets[0].Has(packed.Bytes(member)); isNew && !yield(member) {
						return
					}
				}
			}
		}
	}
	union := value.NewSet(limits)
	for _, set := range sets {
		for member := range set.All() {
			union.Add(packed.Bytes(member))
		}
	}
	return union.All()
}

func setDifference(sets []*value.Set, _ *value.Limits) iter.Seq[string] {
	operands := make([]operand, len(sets))
	for i, set := range sets {
		operands[i] = setOperand{set}
	}
	return func(yield func(string) bool) {
		difference(operands)(func(s value.Scored) bool { return yield(s.Member) })
	}
}
