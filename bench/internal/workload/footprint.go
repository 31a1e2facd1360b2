package workload

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
)

// What a server spends beyond the bytes that it is given. Each is above what
// Redis needs.
const (
	bytesPerWord   = 48
	bytesPerClient = 24 << 10
	// allocatorSlack is for size classes, which waste up to a quarter.
	allocatorSlack = 1.3
)

// overwriting lists the commands that need no more memory when sent again.
var overwriting = strings.Fields(`
	set setnx setex psetex getset mset msetnx incr incrby incrbyfloat decr decrby
	hset hsetnx hmset hincrby hincrbyfloat sadd zadd zincrby geoadd`)

// account adds what a command can make the server hold, if its operation is
// sent so many times.
func (c *compiler) account(cmd command, words []template, op operation, times int64) {
	var size float64
	numbers := 0
	for _, word := range words {
		length, _ := word.length(c.Sizes)
		size += allocatorSlack*float64(length) + bytesPerWord
		numbers += word.numbers()
	}
	reply := float64(max(1, op.reads)) * float64(c.Sizes.Max+bytesPerWord)
	c.buffers = max(c.buffers, min(float64(times), float64(c.inFlight()))*(size+reply))

	facts := catalog.Find(c.Profile, cmd.words)
	if facts == nil || !facts.Has("denyoom") {
		return
	}
	kept := float64(times)
	switch {
	case op.holds > 0:
		kept = float64(op.holds)
	case c.origin == builtIn:
		kept = float64(c.Keys)
	case slices.Contains(overwriting, facts.Name):
		kept = math.Pow(float64(c.Keys), float64(numbers))
	default:
		size += sparseBytes(facts.Name)
	}
	c.stored += min(kept, float64(times)) * size
}

// sparseBytes is what a command can allocate that its words do not show: the
// guard lets an offset go up to a mebibyte.
func sparseBytes(name string) float64 {
	switch name {
	case "setrange", "setbit", "bitfield":
		return 1 << 20
	case "pfadd", "pfmerge":
		return 16 << 10
	}
	return 0
}

// bytes is the estimate for the whole program.
func (p *program) bytes() int64 {
	return int64(min(p.stored+p.buffers+float64(p.Clients*bytesPerClient), 1<<62))
}

// own notes a pattern of keys that are written. Its sample tells it from others.
func (p *program) own(sample string, key template) {
	p.owned[sample] = key
}

// writtenKeys yields each key that may exist. A run of a thousand requests over
// a billion keys removes a thousand.
func (p *program) writtenKeys(yield func(string) bool) {
	var name []byte
	for _, key := range p.owned {
		numbers := p.written.all
		if key.numbers() == 0 {
			numbers = upTo(key.lanes)
		}
		for n := range numbers {
			name = p.render(name[:0], &key, &engine.Request{Key: n})
			if !yield(string(name)) {
				return
			}
		}
	}
}

func upTo(end uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for n := uint64(0); n < end && yield(n); n++ {
		}
	}
}

// numberSet is a set of key numbers that all threads add to.
type numberSet []atomic.Uint64

func (s numberSet) add(n uint64) {
	// Looking first keeps the threads from fighting over a cache line.
	if word, bit := &s[n/64], uint64(1)<<(n%64); word.Load()&bit == 0 {
		word.Or(bit)
	}
}

func (s numberSet) all(yield func(uint64) bool) {
	for i := range s {
		for word := s[i].Load(); word != 0; word &= word - 1 {
			if !yield(uint64(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
