package commands

import (
	"bytes"
	"iter"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var zsetRangeCommands = engine.Handlers{
	"zrange":           rangeQuery{general: true}.reply,
	"zrevrange":        rangeQuery{reverse: true}.reply,
	"zrangebyscore":    rangeQuery{by: byScore}.reply,
	"zrevrangebyscore": rangeQuery{by: byScore, reverse: true}.reply,
	"zrangebylex":      rangeQuery{by: byLex}.reply,
	"zrevrangebylex":   rangeQuery{by: byLex, reverse: true}.reply,
	"zrangestore":      zrangestore,
	"zcount":           byScore.count,
	"zlexcount":        byLex.count,
	"zremrangebyrank":  byRank.remove,
	"zremrangebyscore": byScore.remove,
	"zremrangebylex":   byLex.remove,
}

// rangeKind says what the two ends of a range are.
type rangeKind int

const (
	byRank rangeKind = iota
	byScore
	byLex
)

// span finds a range in a sorted set: the ranks from first up to but not including end.
type span func(*value.ZSet) (first, end int)

func (kind rangeKind) parse(low, high []byte) (span, error) {
	if kind == byRank {
		indexes, err := parseIndexRange(low, high)
		return func(z *value.ZSet) (int, int) { return indexes.within(z.Len()) }, err
	}
	parseEdge, invalid := parseScoreEdge, engine.Error("ERR min or max is not a float")
	if kind == byLex {
		parseEdge, invalid = value.ParseLexEdge, "ERR min or max not valid string range item"
	}
	from, to := parseEdge(low, false), parseEdge(high, true)
	if from == nil || to == nil {
		return nil, invalid
	}
	return func(z *value.ZSet) (int, int) {
		first := z.Search(from)
		return first, max(first, z.Search(to))
	}, nil
}

// parseScoreEdge reads the lower or upper end of a range, or returns nil. The
// edge lies after the score itself if that is an inclusive top or an exclusive bottom.
func parseScoreEdge(arg []byte, upper bool) value.Edge {
	text, exclusive := bytes.CutPrefix(arg, []byte("("))
	score, valid := number.ParseLoose(text)
	if !valid {
		return nil
	}
	return value.ScoreEdge(score, upper != exclusive)
}

func (kind rangeKind) count(c *engine.Call) error {
	find, err := kind.parse(c.Args[1], c.Args[2])
	if err != nil {
		return err
	}
	zset, err := keyspace.Get[*value.ZSet](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	first, end := find(zset)
	c.Reply.Count(end - first)
	return nil
}

func (kind rangeKind) remove(c *engine.Call) error {
	find, err := kind.parse(c.Args[1], c.Args[2])
	if err != nil {
		return err
	}
	zset, err := keyspace.Edit[*value.ZSet](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	first, end := find(zset)
	removeMembers(c, c.Args[0], zset, first, end, c.Command.Name)
	c.Reply.Count(end - first)
	return nil
}

// rangeQuery is the request of ZRANGE or one of its older forms.
type rangeQuery struct {
	// general lets the options choose the kind and the direction.
	general, storing    bool
	by                  rangeKind
	reverse, withScores bool
	// A negative count is no limit.
	offset, count int64
}

func (q rangeQuery) reply(c *engine.Call) error {
	members, count, err := q.find(c.DB, c.Args)
	if err != nil {
		return err
	}
	replyMembers(c.Reply, members, count, q.withScores)
	return nil
}

func zrangestore(c *engine.Call) error {
	q := rangeQuery{general: true, storing: true}
	members, count, err := q.find(c.DB, c.Args[1:])
	if err != nil {
		return err
	}
	result := value.NewZSet(c.Limits())
	if q.by == byRank && int64(count) > c.Limits().ZSetMaxListpackEntries {
		result = value.ZSetOf(c.Limits(), slices.AppendSeq(make([]value.Scored, 0, count), members))
	} else {
		// As in Redis, the first members pass through a listpack, which drops the sign of a zero.
		for s := range members {
			result.Set([]byte(s.Member), s.Score)
		}
	}
	c.DB.Put(c.Args[0], result, "zrangestore")
	c.Reply.Count(count)
	return nil
}

// find reads a key, two ends and options, and returns the members that they select.
func (q *rangeQuery) find(db *keyspace.DB, args [][]byte) (members iter.Seq[value.Scored], count int, err error) {
	if err := q.parseOptions(args[3:]); err != nil {
		return nil, 0, err
	}
	low, high := args[1], args[2]
	if q.reverse && q.by != byRank {
		low, high = high, low
	}
	find, err := q.by.parse(low, high)
	if err != nil {
		return nil, 0, err
	}
	zset, err := keyspace.Get[*value.ZSet](db, args[0])
	if err != nil {
		return nil, 0, err
	}
	first, end := find(zset)
	if q.by != byRank {
		first, end = q.limit(first, end)
	} else if q.reverse {
		first, end = zset.Len()-end, zset.Len()-first
	}
	return zset.Range(first, end, q.reverse), end - first, nil
}

func (q *rangeQuery) parseOptions(options engine.Options) (err error) {
	q.count = -1
	for options.More() && err == nil {
		switch {
		case !q.storing && options.Flag("WITHSCORES"):
			q.withScores = true
		case options.Valued("LIMIT", 2):
			q.offset, q.count, err = parseLimit(&options)
		case q.general && !q.reverse && options.Flag("REV"):
			q.reverse = true
		case q.general && q.by == byRank && options.Flag("BYSCORE"):
			q.by = byScore
		case q.general && q.by == byRank && options.Flag("BYLEX"):
			q.by = byLex
		default:
			err = engine.ErrSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case q.by == byRank && q.count != -1:
		return engine.Errorf("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	case q.by == byLex && q.withScores:
		return engine.Errorf("syntax error, WITHSCORES not supported in combination with BYLEX")
	}
	return nil
}

// limit narrows ranks to the query's LIMIT, counted from the end at which it starts.
func (q *rangeQuery) limit(first, end int) (int, int) {
	if q.offset < 0 {
		return 0, 0
	}
	skipped := atMost(q.offset, end-first)
	taken := end - first - skipped
	if q.count >= 0 {
		taken = atMost(q.count, taken)
	}
	if q.reverse {
		return end - skipped - taken, end - skipped
	}
	return first + skipped, first + skipped + taken
}

func replyMembers(r *engine.Reply, members iter.Seq[value.Scored], count int, withScores bool) {
	if !withScores {
		r.Array(count)
		for s := range members {
			r.Text(s.Member)
		}
		return
	}
	replyPairs(r, count)
	for s := range members {
		replyScored(beginPair(r), s)
	}
}

// replyScored writes a member and its score, as two elements.
func replyScored(r *engine.Reply, s value.Scored) {
	r.Text(s.Member)
	r.Double(s.Score)
}
