package commands

import (
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var zsetCommands = engine.Handlers{
	"zadd":     zadd,
	"zincrby":  zincrby,
	"zrem":     removeNamed[*value.ZSet]("zrem"),
	"zcard":    reading(cardinality[*value.ZSet]),
	"zscore":   reading(zscore),
	"zmscore":  reading(zmscore),
	"zrank":    zsetRank(false),
	"zrevrank": zsetRank(true),
}

// zaddMode is the options of ZADD.
type zaddMode struct {
	onlyNew, onlyExisting bool
	onlyGreater, onlyLess bool
	countChanged          bool
	increment             bool
}

func zadd(c *engine.Call) error {
	return zaddMode{}.run(c)
}

func zincrby(c *engine.Call) error {
	return zaddMode{increment: true}.run(c)
}

func (mode zaddMode) run(c *engine.Call) error {
	pairs := engine.Options(c.Args[1:])
	for mode.takeOption(&pairs) {
	}
	if err := mode.check(len(pairs)); err != nil {
		return err
	}
	members := make([]scoredArg, 0, 4)
	for pair := range slices.Chunk(pairs, 2) {
		score, valid := number.ParseFloat(pair[0])
		if !valid {
			return engine.ErrNotFloat
		}
		members = append(members, scoredArg{pair[1], score})
	}
	return mode.add(c, members)
}

func (mode *zaddMode) takeOption(options *engine.Options) (taken bool) {
	switch {
	case options.Flag("GT"):
		mode.onlyGreater = true
	case options.Flag("LT"):
		mode.onlyLess = true
	case options.Flag("INCR"):
		mode.increment = true
	default:
		return mode.takeCommonOption(options)
	}
	return true
}

// takeCommonOption knows the options that GEOADD has too.
func (mode *zaddMode) takeCommonOption(options *engine.Options) (taken bool) {
	switch {
	case options.Flag("NX"):
		mode.onlyNew = true
	case options.Flag("XX"):
		mode.onlyExisting = true
	case options.Flag("CH"):
		mode.countChanged = true
	default:
		return false
	}
	return true
}

// check looks at the options, and the number of arguments that follow them.
func (mode zaddMode) check(rest int) error {
	switch {
	case rest == 0 || rest%2 != 0:
		return engine.ErrSyntax
	case mode.onlyNew && mode.onlyExisting:
		return engine.Errorf("XX and NX options at the same time are not compatible")
	case mode.onlyNew && (mode.onlyGreater || mode.onlyLess), mode.onlyGreater && mode.onlyLess:
		return engine.Errorf("GT, LT, and/or NX options at the same time are not compatible")
	case mode.increment && rest > 2:
		return engine.Errorf("INCR option supports a single increment-element pair")
	}
	return nil
}

// scoredArg is a member with its score, as a request gives them.
type scoredArg struct {
	member []byte
	score  float64
}

// add gives members their scores in the sorted set at the first key, and replies.
func (mode zaddMode) add(c *engine.Call, members []scoredArg) (err error) {
	key := c.Args[0]
	var zset *value.ZSet
	if mode.onlyExisting {
		zset, err = keyspace.Edit[*value.ZSet](c.DB, key)
	} else {
		zset, err = keyspace.EditOrCreate(c.DB, key, value.NewZSet)
	}
	if err != nil {
		return err
	}
	if mode.increment {
		return mode.addIncrement(c, zset, members[0])
	}

	if zset != nil {
		zset.Expect(len(members))
	}
	before, changes := zset.Len(), 0
	for _, m := range members {
		if !mode.allows(zset, m) {
			continue
		}
		if _, changed := zset.Set(m.member, m.score); changed {
			changes++
		}
	}
	if changes > 0 {
		c.DB.Changed(key, "zadd")
		c.CountAs(changes)
	}
	if mode.countChanged {
		c.Reply.Count(changes)
	} else {
		c.Reply.Count(zset.Len() - before)
	}
	return nil
}

func (mode zaddMode) addIncrement(c *engine.Call, zset *value.ZSet, m scoredArg) error {
	if old, found := zset.Score(m.member); found {
		m.score += old
	}
	if !mode.allows(zset, m) {
		c.Reply.Null()
		return nil
	}
	if math.IsNaN(m.score) {
		return engine.DataError("ERR resulting score is not a number (NaN)")
	}
	if _, changed := zset.Set(m.member, m.score); changed {
		c.DB.Changed(c.Args[0], "zincr")
	}
	c.Reply.Double(m.score)
	return nil
}

func (mode zaddMode) allows(zset *value.ZSet, m scoredArg) bool {
	old, found := zset.Score(m.member)
	if !found {
		return !mode.onlyExisting
	}
	refused := mode.onlyNew || mode.onlyGreater && m.score <= old || mode.onlyLess && m.score >= old
	return !refused
}

func zscore(c *engine.Call, zset *value.ZSet) error {
	replyScore(c.Reply, zset, c.Args[1])
	return nil
}

func zmscore(c *engine.Call, zset *value.ZSet) error {
	c.Reply.Array(len(c.Args) - 1)
	for _, member := range c.Args[1:] {
		replyScore(c.Reply, zset, member)
	}
	return nil
}

func replyScore(r *engine.Reply, zset *value.ZSet, member []byte) {
	if score, found := zset.Score(member); found {
		r.Double(score)
	} else {
		r.Null()
	}
}

func zsetRank(reverse bool) engine.Handler {
	return func(c *engine.Call) error {
		withScore := len(c.Args) == 3
		if len(c.Args) > 3 {
			return c.ArityError()
		}
		if withScore && !engine.Is(c.Args[2], "WITHSCORE") {
			return engine.ErrSyntax
		}
		zset, err := keyspace.Get[*value.ZSet](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		score, found := zset.Score(c.Args[1])
		if !found && withScore {
			c.Reply.NullArray()
			return nil
		}
		if !found {
			c.Reply.Null()
			return nil
		}
		wanted := value.Scored{Member: string(c.Args[1]), Score: score}
		rank := zset.Search(wanted.Before) - 1
		if reverse {
			rank = zset.Len() - 1 - rank
		}
		if !withScore {
			c.Reply.Count(rank)
			return nil
		}
		c.Reply.Array(2)
		c.Reply.Count(rank)
		c.Reply.Double(score)
		return nil
	}
}
