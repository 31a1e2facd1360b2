package workload

import (
	"bytes"
	"math"
	"slices"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/resp"
)

// expectation judges one reply, which is not an error.
type expectation func(s *source, r *engine.Request, reply []byte) engine.Verdict

func correctIf(sound bool) engine.Verdict {
	if sound {
		return engine.Correct
	}
	return engine.Wrong
}

// anything accepts any reply that holds no error. A null, an empty collection
// and a flat array with a null in it, such as MGET's, are misses.
func anything(_ *source, _ *engine.Request, reply []byte) engine.Verdict {
	switch resp.Kind(reply[0]) {
	case resp.Status, resp.Int:
		return engine.Correct
	case resp.Bulk:
		if isNull(reply) {
			return engine.Miss
		}
		return engine.Correct
	}
	if !mayHoldNullOrError(reply) && !isEmpty(reply) {
		return engine.Correct
	}
	nulls, collections := 0, 0
	for c := (cursor{rest: reply}); len(c.rest) > 0; {
		switch kind, _ := c.next(); kind {
		case resp.Error, resp.BulkError:
			return engine.Refused
		case resp.Null:
			nulls++
		case resp.Array, resp.Set, resp.Map:
			collections++
		}
	}
	if nulls > 0 && collections <= 1 || collections == 1 && isEmpty(reply) {
		return engine.Miss
	}
	return engine.Correct
}

// mayHoldNullOrError looks for the bytes that mark those, which is much quicker than parsing.
func mayHoldNullOrError(reply []byte) bool {
	return bytes.IndexByte(reply, '-') >= 0 || bytes.IndexByte(reply, byte(resp.Null)) >= 0 || bytes.IndexByte(reply, byte(resp.BulkError)) >= 0
}

// ofKind is anything, of certain types.
func ofKind(kinds ...resp.Kind) expectation {
	return func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		if !isNull(reply) && !slices.Contains(kinds, resp.Kind(reply[0])) {
			return engine.Wrong
		}
		return anything(s, r, reply)
	}
}

// exactly expects these bytes. Where they hold data, an empty reply is a miss.
func exactly(want string) expectation {
	holdsData := resp.Kind(want[0]) == resp.Array
	return func(_ *source, _ *engine.Request, reply []byte) engine.Verdict {
		switch {
		case string(reply) == want:
			return engine.Correct
		case holdsData && isEmpty(reply):
			return engine.Miss
		}
		return engine.Wrong
	}
}

var (
	okay     = exactly("+OK\r\n")
	queued   = exactly("+QUEUED\r\n")
	positive = between(1, math.MaxInt64)
	zeroOne  = between(0, 1)
)

func between(low, high int64) expectation {
	return func(_ *source, _ *engine.Request, reply []byte) engine.Verdict {
		n, valid := resp.ParseInt(reply[1 : len(reply)-len("\r\n")])
		return correctIf(resp.Kind(reply[0]) == resp.Int && valid && low <= n && n <= high)
	}
}

// found is for reads that answer with a null or a 0 where there is nothing.
func found(nothing string, expect expectation) expectation {
	return func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		if isNull(reply) || string(reply) == nothing {
			return engine.Miss
		}
		return expect(s, r, reply)
	}
}

// again is for a write of what was loaded, to which a 1 says that it was not there.
func (p Params) again() expectation {
	if p.NoLoad {
		return zeroOne
	}
	return found(":1\r\n", between(0, 0))
}

// itsData expects the value of the request's key.
func itsData(s *source, r *engine.Request, reply []byte) engine.Verdict {
	if text, isBulk := bulkText(reply); isBulk {
		return correctIf(s.values.is(text, r.Key))
	}
	return missIfNull(reply)
}

func missIfNull(reply []byte) engine.Verdict {
	if isNull(reply) {
		return engine.Miss
	}
	return engine.Wrong
}

// someData expects the value of any key.
func someData(s *source, _ *engine.Request, reply []byte) engine.Verdict {
	if text, isBulk := bulkText(reply); isBulk {
		return correctIf(s.values.isAny(text))
	}
	return missIfNull(reply)
}

// arrayOf expects an array with one element for each expectation.
func arrayOf(expects ...expectation) expectation {
	return func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		c := cursor{rest: reply}
		if c.aggregate() != len(expects) {
			return engine.Wrong
		}
		worst := engine.Correct
		for _, expect := range expects {
			if resp.Kind(c.rest[0]) == resp.Error {
				return engine.Refused
			}
			size, _ := resp.Scan(c.rest)
			worst = max(worst, expect(s, r, c.rest[:size]))
			c.rest = c.rest[size:]
		}
		return worst
	}
}

// reading makes an expectation of a function that reads a whole reply and says
// what it requires. An empty reply is a miss, as is one that lacks a part.
func reading(read func(s *source, r *engine.Request, c *cursor)) expectation {
	return func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		if isEmpty(reply) {
			return engine.Miss
		}
		// The source's own cursor, because one made here would be allocated.
		s.reply = cursor{rest: reply}
		read(s, r, &s.reply)
		if s.reply.partial && s.reply.sound() {
			return engine.Miss
		}
		return correctIf(s.reply.sound())
	}
}

// required is for a reply that cannot miss.
func required(expect expectation) expectation {
	return func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		if verdict := expect(s, r, reply); verdict != engine.Miss {
			return verdict
		}
		return engine.Wrong
	}
}
