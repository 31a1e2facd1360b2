package workload

import (
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// writtenKeys yields each key that may exist. A run of a thousand requests over
// a billion keys removes a thousand.
func (p *program) writtenKeys(yield func(string) bool) {
	var name []byte
	for _, key := range p.owned {
		numbers := p.written.all
		if v := key.variable(); v != nil {
			numbers = p.writtenIndexes[v].all
		} else if key.numbers() == 0 {
			numbers = upTo(key.lanes)
		}
		for n := range numbers {
			name = p.render(name[:0], &key, &engine.Request{Key: n, Memo: [2]uint64{n}})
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

// next returns the first number in the set from n on.
func (s numberSet) next(n uint64) (uint64, bool) {
	for ; n/64 < uint64(len(s)); n = n/64*64 + 64 {
		if word := s[n/64].Load() >> (n % 64); word != 0 {
			return n + uint64(bits.TrailingZeros64(word)), true
		}
	}
	return 0, false
}

func (s numberSet) all(yield func(uint64) bool) {
	n, found := s.next(0)
	for found && yield(n) {
		n, found = s.next(n + 1)
	}
}
