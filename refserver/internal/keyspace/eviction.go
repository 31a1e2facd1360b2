package keyspace

import (
	"cmp"
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Eviction is the settings that choose which keys go when memory is short.
type Eviction struct {
	Policy       Policy
	Samples      int // keys looked at per database for each eviction
	LogFactor    int // how slowly the counter of uses grows
	DecayMinutes int // how long without a use lowers that counter by one
}

// Policy is a maxmemory-policy. The zero value is noeviction.
type Policy struct {
	volatileOnly bool
	order        order
}

type order uint8

const (
	never order = iota
	atRandom
	leastRecent
	leastRecentlyModified
	leastFrequent
	soonestDeadline
)

// Policies holds the policies by name.
var Policies = map[string]Policy{
	"noeviction":      {},
	"allkeys-random":  {order: atRandom},
	"allkeys-lru":     {order: leastRecent},
	"allkeys-lrm":     {order: leastRecentlyModified},
	"allkeys-lfu":     {order: leastFrequent},
	"volatile-random": {order: atRandom, volatileOnly: true},
	"volatile-lru":    {order: leastRecent, volatileOnly: true},
	"volatile-lrm":    {order: leastRecentlyModified, volatileOnly: true},
	"volatile-lfu":    {order: leastFrequent, volatileOnly: true},
	"volatile-ttl":    {order: soonestDeadline, volatileOnly: true},
}

// ByFrequency reports whether the policy is an LFU one.
func (p Policy) ByFrequency() bool { return p.order == leastFrequent }

// ByRecency reports whether the policy is an LRU one.
func (p Policy) ByRecency() bool { return p.order == leastRecent }

// candidate is a key that a sample found. The best few are kept between
// evictions, which brings small samples close to the exact order.
type candidate struct {
	db    *DB
	key   string
	score int64 // the highest goes first
}

const keptCandidates = 16

// Evict drops one key, and reports whether the policy found one.
func (k *Keyspace) Evict() bool {
	if k.Eviction.Policy.order == never {
		return false
	}
	k.rescoreCandidates()
	for _, db := range k.dbs {
		db.sampleCandidates()
	}
	if len(k.candidates) == 0 {
		return false
	}
	slices.SortFunc(k.candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	db, key := k.candidates[0].db, []byte(k.candidates[0].key)
	k.candidates = slices.Delete(k.candidates[:min(len(k.candidates), keptCandidates)], 0, 1)

	e := db.locate(key)
	db.remove(key, &e)
	k.Stats.Evicted++
	db.signal(Dropped, key, "evicted")
	return true
}

// rescoreCandidates allows for keys that were used, persisted or deleted since.
func (k *Keyspace) rescoreCandidates() {
	earlier := k.candidates
	k.candidates = k.candidates[:0]
	if k.Eviction.Policy.order == atRandom {
		return
	}
	for _, c := range earlier {
		c.db.nominate(c.db.keys.Get(c.key))
	}
}

func (db *DB) sampleCandidates() {
	k := db.space
	for range k.Eviction.Samples {
		switch {
		case k.Eviction.Policy.volatileOnly && db.keys.Marked() > 0:
			db.nominate(db.keys.RandomMarked(k.Rand))
		case !k.Eviction.Policy.volatileOnly && db.keys.Len() > 0:
			db.nominate(db.keys.Random(k.Rand))
		default:
			return
		}
	}
}

func (db *DB) nominate(r table.Record) {
	k := db.space
	e := entryOf(r)
	if !e.exists() || k.Eviction.Policy.volatileOnly && !e.volatile() {
		return
	}
	c := candidate{db: db, key: r.Key()}
	switch k.Eviction.Policy.order {
	case leastRecent, leastRecentlyModified:
		c.score = int64(k.idle(e.usage()))
	case leastFrequent:
		c.score = int64(maxCounter - k.frequency(e.usage()))
	case soonestDeadline:
		c.score = math.MaxInt64 - e.deadline()
	default:
		c.score = k.Rand.Int64()
	}
	if !slices.Contains(k.candidates, c) {
		k.candidates = append(k.candidates, c)
	}
}
