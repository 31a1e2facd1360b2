package commands

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var samplingCommands = engine.Handlers{
	"srandmember": srandmember,
	"hrandfield":  hrandfield,
	"zrandmember": zrandmember,
}

// maxSampleCount bounds a sample with repeats, as proto-max-bulk-len does its
// bytes. Otherwise a short request could ask for a reply that no memory holds.
const maxSampleCount = 1 << 24

// pool is a collection to draw names from, each with a value of type V.
type pool[V any] interface {
	Len() int
	All() iter.Seq2[string, V]
	Random(*rand.Rand) (string, V)
}

// setPool is a set as a pool.
type setPool struct{ *value.Set }

func (p setPool) All() iter.Seq2[string, struct{}] {
	return func(yield func(string, struct{}) bool) {
		p.Set.All()(func(member string) bool { return yield(member, struct{}{}) })
	}
}

func (p setPool) Random(random *rand.Rand) (string, struct{}) {
	return p.Set.Random(random), struct{}{}
}

// sample is the request of a command that draws at random.
type sample struct {
	count               int64
	counted, withValues bool
}

// parseSample reads what may follow the key: a count, and then a keyword that asks for values.
func parseSample(options engine.Options, withValues string) (s sample, err error) {
	if !options.More() {
		return s, nil
	}
	s.counted = true
	if s.count, err = parseNegatable(options.Next()); err != nil {
		return s, err
	}
	s.withValues = options.Flag(withValues)
	if options.More() {
		return s, engine.ErrSyntax
	}
	if s.withValues && max(s.count, -s.count) > math.MaxInt64/2 {
		return s, engine.Errorf("value is out of range")
	}
	return s, nil
}

func srandmember(c *engine.Call) error {
	if len(c.Args) > 2 {
		return engine.ErrSyntax
	}
	s, err := parseSample(c.Args[1:], "")
	if err != nil {
		return err
	}
	set, err := keyspace.Get[*value.Set](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	return replySample(c, s, setPool{set}, nil)
}

func hrandfield(c *engine.Call) error {
	s, err := parseSample(c.Args[1:], "WITHVALUES")
	if err != nil {
		return err
	}
	hash, err := keyspace.Get[*value.Hash](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	return replySample(c, s, c.DB.ExpireAllFields(c.Args[0], hash), c.Reply.Text)
}

func zrandmember(c *engine.Call) error {
	s, err := parseSample(c.Args[1:], "WITHSCORES")
	if err != nil {
		return err
	}
	zset, err := keyspace.Get[*value.ZSet](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	return replySample(c, s, zset, c.Reply.Double)
}

func replySample[V any](c *engine.Call, s sample, from pool[V], replyValue func(V)) error {
	switch {
	case from.Len() == 0 && s.counted:
		c.Reply.EmptyArray()
		return nil
	case from.Len() == 0:
		c.Reply.Null()
		return nil
	case !s.counted:
		name, _ := from.Random(c.Rand())
		c.Reply.Text(name)
		return nil
	case s.count < -maxSampleCount:
		return engine.Errorf("count is out of range, a sample with repeats has at most %d elements", maxSampleCount)
	}

	count, draw := atMost(s.count, from.Len()), sampleDistinct[V]
	if s.count < 0 {
		count, draw = int(-s.count), sampleRepeating[V]
	}
	start := c.Reply.Mark()
	if s.withValues {
		replyPairs(c.Reply, count)
	} else {
		c.Reply.Array(count)
	}
	for name, v := range draw(c.Rand(), from, count) {
		if s.withValues {
			beginPair(c.Reply).Text(name)
			replyValue(v)
		} else {
			c.Reply.Text(name)
		}
		if c.Reply.Overflowed() {
			break
		}
		if s.count < 0 && int64(c.Reply.Mark()-start) > c.MaxStringLength() {
			return engine.Errorf("count is out of range, a sample with repeats has at most %d bytes", c.MaxStringLength())
		}
	}
	return nil
}

func sampleRepeating[V any](random *rand.Rand, from pool[V], count int) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for range count {
			if !yield(from.Random(random)) {
				return
			}
		}
	}
}

// sampleDistinct draws count different elements, in time proportional to count.
func sampleDistinct[V any](random *rand.Rand, from pool[V], count int) iter.Seq2[string, V] {
	if count > 1 && count*3 > from.Len() {
		return sampleInOrder(random, from, count)
	}
	return func(yield func(string, V) bool) {
		for drawn := map[string]bool{}; len(drawn) < count; {
			name, v := from.Random(random)
			if !drawn[name] && !yield(name, v) {
				return
			}
			drawn[name] = true
		}
	}
}

// sampleInOrder takes each element in turn with the odds that leave every subset equally likely.
func sampleInOrder[V any](random *rand.Rand, from pool[V], count int) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		wanted, left := count, from.Len()
		for name, v := range from.All() {
			if random.IntN(left) < wanted {
				if wanted--; !yield(name, v) || wanted == 0 {
					return
				}
			}
			left--
		}
	}
}
