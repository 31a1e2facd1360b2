package workload

import (
	"math"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// catchUp is how far behind its rate limit a client may fall and still make up for it.
const catchUp = float64(20 * time.Millisecond)

// rotationSource runs a rotation on one thread.
//
// A client's random numbers cannot be drawn again, so a request is built once and
// kept until it is answered. Its Key is its place in requests, and Memo[0] its turn.
type rotationSource struct {
	*Rotation
	turns   []compiledTurn
	clients []rotationClient
	filler  []byte
	flows   []Flow // by operation

	requests [][]byte
	free     []uint64
}

func (s *rotationSource) Next(r *engine.Request) bool {
	c := &s.clients[r.Client]
	if s.Requests > 0 && c.sent == s.Requests {
		return false
	}
	if s.RateLimit > 0 {
		s.holdBack(c, r)
		if s.Duration > 0 && r.Due >= int64(s.Duration) {
			return false
		}
	}
	c.sent++
	turn := c.nextTurn(s.turns)
	t := &s.turns[turn]
	r.Key, r.Memo[0], r.Operation = s.takePlace(), uint64(turn), t.operation
	// A command without a key stays on one node, where its cursor is valid.
	r.Salt = scramble(uint64(r.Client))
	request := &s.requests[r.Key]
	if len(c.cursor) > 0 {
		r.Operation++
		*request = c.appendContinuation((*request)[:0], t, &s.Data)
	} else {
		*request = c.appendRequest((*request)[:0], t, &s.Data)
	}
	return true
}

// holdBack moves a request to when the rate limit lets it go, from which its latency counts.
func (s *rotationSource) holdBack(c *rotationClient, r *engine.Request) {
	c.nextAt = max(c.nextAt, float64(r.Due)-catchUp)
	if at := int64(math.Round(c.nextAt)); at > r.Due {
		r.Wait, r.Due = time.Duration(at-r.Due), at
	}
	c.nextAt += s.gap()
}

func (s *rotationSource) takePlace() uint64 {
	if len(s.free) == 0 {
		s.requests = append(s.requests, nil)
		return uint64(len(s.requests) - 1)
	}
	place := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return place
}

func (s *rotationSource) Append(dst []byte, r *engine.Request) []byte {
	return append(dst, s.requests[r.Key]...)
}

func (s *rotationSource) Slot(r *engine.Request) int {
	at := s.turns[r.Memo[0]].keyAt
	if at == 0 {
		return -1
	}
	request := s.requests[r.Key]
	from, to := wordAt(request, at)
	key, _ := bulkText(request[from:to])
	return catalog.Slot(key)
}

func (s *rotationSource) Judge(r *engine.Request, reply []byte) engine.Verdict {
	var verdict engine.Verdict
	switch t := &s.turns[r.Memo[0]]; {
	case t.readsStrings:
		verdict = s.judgeStrings(t, reply, &s.flows[r.Operation])
	case s.FollowsCursor:
		verdict = s.followCursor(&s.clients[r.Client], reply)
	default:
		verdict = t.expect(nil, r, reply)
	}
	// The engine abandons a request with any other verdict.
	if verdict == engine.Correct || verdict == engine.Miss {
		if s.Traffic != nil {
			s.flows[r.Operation].add(time.Duration(r.Due), len(s.requests[r.Key]), len(reply))
		}
		s.free = append(s.free, r.Key)
	}
	return verdict
}

// judgeStrings expects a string or a null for each key.
func (s *rotationSource) judgeStrings(t *compiledTurn, reply []byte, flow *Flow) engine.Verdict {
	c := cursor{rest: reply}
	var hits, misses int64
	keys := 1
	if t.readsMany {
		keys = len(t.Words) - 1
		c.require(c.aggregate() == keys)
	}
	for range keys {
		kind, text := c.next()
		// GETRANGE answers with an empty string where there is no key.
		if kind == resp.Null || kind == resp.Bulk && len(text) == 0 && !t.isFullyChecked {
			misses++
			continue
		}
		hits++
		c.require(kind == resp.Bulk && (!t.isFullyChecked || s.isStored(text)))
	}
	if !c.sound() {
		return engine.Wrong
	}
	flow.Hits += hits
	flow.Misses += misses
	if misses > 0 {
		return engine.Miss
	}
	return engine.Correct
}

func (s *rotationSource) isStored(text []byte) bool {
	for i := range s.Stored {
		if s.Stored[i].admits(text, s.filler) {
			return true
		}
	}
	return false
}

// followCursor notes where the client's next SCAN begins.
func (s *rotationSource) followCursor(client *rotationClient, reply []byte) engine.Verdict {
	c := cursor{rest: reply}
	c.require(c.aggregate() == 2)
	next := c.bulk()
	for range c.aggregate() {
		if c.bulk(); c.failed {
			break
		}
	}
	if len(client.cursor) > 0 {
		client.continuations++
	}
	client.cursor = append(client.cursor[:0], next...)
	isCutOff := s.MostContinuations > 0 && client.continuations == s.MostContinuations
	if string(next) == "0" || isCutOff || !c.sound() {
		client.cursor, client.continuations = client.cursor[:0], 0
	}
	return correctIf(c.sound())
}

func (s *rotationSource) Abandon(r *engine.Request) {
	s.free = append(s.free, r.Key)
}

func (*rotationSource) Missed(*engine.Request) engine.Verdict { return engine.Miss }
