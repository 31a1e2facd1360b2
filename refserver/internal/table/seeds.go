package table

import (
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// Seeds gives tables an order that is the same in every process, which maphash never does.
// Whoever knows the first seed can choose keys that collide, so it is for tests.
type Seeds struct {
	last atomic.Uint64
}

// NewSeeds returns the series that follows from first.
func NewSeeds(first uint64) *Seeds {
	s := &Seeds{}
	s.last.Store(first)
	return s
}

// New returns an empty table with the next of the seeds, or with a secret one if seeds is nil.
func New(seeds *Seeds) *Table {
	t := &Table{}
	if seeds != nil {
		t.fixedSeed = seeds.last.Add(2) | 1 // Zero would mean none.
	}
	return t
}

func fixedHash(seed uint64, key string) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(seed)
	_, _ = digest.WriteString(key) // It never fails.
	return digest.Sum64()
}
