package workload

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// rotationClient is one client's place in a rotation. It draws its numbers in
// memtier_benchmark's order: word by word, and then the expiry.
type rotationClient struct {
	random libcRandom
	// The client's keys are those from first to last. places has the next of each sequence.
	first, last uint64
	places      []uint64
	bell        gaussian
	zipf        zipf
	lastKey     uint64

	turn        int
	timesInTurn int64
	sent        int64
	// nextAt is when its rate limit lets it send again, in nanoseconds into the run.
	nextAt float64

	value []byte
	// changeAt is the byte of a random value that changes next.
	changeAt int
	// listed is the current entry of a list of sizes.
	listed, timesListed int

	cursor        []byte // empty at the start of a SCAN
	continuations int64
}

func (r *Rotation) newClient(index int, p Params, filler []byte) rotationClient {
	keys := r.Keys
	c := rotationClient{
		first: keys.First,
		last:  keys.Last,
		bell:  newGaussian(keys.First, keys.Last, keys.Median, keys.Deviation),
		zipf:  newZipfFrom(max(keys.First, 1), max(keys.Last, 1), keys.Exponent),
		value: filler,
	}
	if r.Turns[0].Distribution == Partitioned {
		// The parts are rounded up, so with few keys the last clients go past the range.
		part := (keys.Last-keys.First)/uint64(p.Clients) + 1
		c.first += part * uint64(index)
		if index < p.Clients-1 {
			c.last = c.first + part - 1
		}
	}
	c.places = slices.Repeat([]uint64{c.first}, len(r.Turns))

	var seed uint64
	if r.Randomize {
		seed = p.Seed
	}
	if r.DistinctSeeds {
		seed += uint64(r.Run*p.Clients + index)
	}
	c.random.seed(uint32(seed%(math.MaxInt32-1)) + 1)
	if r.Data.Random {
		c.value = make([]byte, r.Data.Max)
		c.refill()
	}
	if r.RateLimit > 0 {
		// The clients take turns, so that their requests do not come in bursts.
		c.nextAt = r.gap() * float64(index) / float64(p.Clients)
	}
	return c
}

// gap is the nanoseconds between a client's requests at its rate limit.
func (r *Rotation) gap() float64 {
	return float64(time.Second) / float64(r.RateLimit)
}

// nextTurn returns the place of the turn that the next request belongs to.
func (c *rotationClient) nextTurn(turns []compiledTurn) int {
	if c.timesInTurn == turns[c.turn].Times {
		c.turn = (c.turn + 1) % len(turns)
		c.timesInTurn = 0
	}
	c.timesInTurn++
	return c.turn
}

func (c *rotationClient) nextKey(t *Turn) uint64 {
	switch t.Distribution {
	case Uniform:
		return c.random.between(c.first, c.last)
	case Gaussian:
		for {
			if key, inRange := c.bell.key(c.random.normal()); inRange {
				return key
			}
		}
	case Zipfian:
		for {
			if key, accepted := c.zipf.try(c.random.fraction()); accepted {
				return key
			}
		}
	}
	place := &c.places[t.Sequence]
	key := *place
	if *place++; *place > c.last {
		*place = c.first
	}
	return key
}

func (c *rotationClient) nextSize(p *Payload) int {
	switch {
	case p.List != nil:
		for c.timesListed == p.List[c.listed].Weight {
			c.listed = (c.listed + 1) % len(p.List)
			c.timesListed = 0
		}
		c.timesListed++
		return p.List[c.listed].Size
	case p.Min == p.Max:
		return p.Min
	case !p.GrowsWithKey:
		return int(c.random.between(uint64(p.Min), uint64(p.Max)))
	case c.last <= c.first || c.lastKey < c.first:
		return p.Min
	}
	return p.Min + int(float64(p.Max-p.Min)*(float64(c.lastKey-c.first)/float64(c.last-c.first)))
}

// nextValue returns bytes that are valid until its next call.
func (c *rotationClient) nextValue(p *Payload) []byte {
	size := c.nextSize(p)
	if p.Random {
		c.value[c.changeAt]++
		if c.changeAt++; c.changeAt == len(c.value) {
			c.refill()
		}
	}
	return c.value[:size]
}

func (c *rotationClient) refill() {
	c.changeAt = 0
	for i := range c.value {
		c.value[i] = byte(c.random.bits62())
	}
}

// appendKey appends the next key as a bulk string.
func (c *rotationClient) appendKey(dst []byte, t *Turn, s *segment) []byte {
	var digits [20]byte
	c.lastKey = c.nextKey(t)
	number := strconv.AppendUint(digits[:0], c.lastKey, 10)
	dst = resp.AppendHeader(dst, resp.Bulk, int64(len(s.before)+len(number)+len(s.after)))
	dst = append(dst, s.before...)
	dst = append(dst, number...)
	dst = append(dst, s.after...)
	return append(dst, "\r\n"...)
}

func (c *rotationClient) appendRequest(dst []byte, t *compiledTurn, p *Payload) []byte {
	if t.Expiry.Max > 0 {
		return c.appendExpiringSet(dst, t, p)
	}
	for i := range t.segments {
		s := &t.segments[i]
		dst = append(dst, s.text...)
		if s.isKey {
			dst = c.appendKey(dst, &t.Turn, s)
		} else if s.isData {
			dst = resp.AppendBulk(dst, c.nextValue(p))
		}
	}
	return dst
}

func (c *rotationClient) appendExpiringSet(dst []byte, t *compiledTurn, p *Payload) []byte {
	var room [64]byte
	key := c.appendKey(room[:0], &t.Turn, &t.segments[0])
	value := c.nextValue(p)
	if seconds := c.random.between(uint64(t.Expiry.Min), uint64(t.Expiry.Max)); seconds > 0 {
		dst = append(append(dst, "*4\r\n$5\r\nSETEX\r\n"...), key...)
		dst = resp.AppendBulk(dst, strconv.AppendUint(room[:0], seconds, 10))
	} else {
		dst = append(append(dst, t.segments[0].text...), key...)
	}
	return resp.AppendBulk(dst, value)
}

// appendContinuation appends the SCAN with the client's cursor in place of its own.
func (c *rotationClient) appendContinuation(dst []byte, t *compiledTurn, p *Payload) []byte {
	start := len(dst)
	dst = c.appendRequest(dst, t, p)
	from, to := wordAt(dst[start:], 1)
	var room [32]byte
	return slices.Replace(dst, start+from, start+to, resp.AppendBulk(room[:0], c.cursor)...)
}

// wordAt returns where a word of a request lies, with its framing.
func wordAt(request []byte, position int) (from, to int) {
	c := cursor{rest: request}
	for range position + 1 {
		c.next()
	}
	from = len(request) - len(c.rest)
	c.next()
	return from, len(request) - len(c.rest)
}
