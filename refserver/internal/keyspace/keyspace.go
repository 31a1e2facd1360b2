// Package keyspace owns the databases: keys and their values, expiry, memory
// accounting, eviction and snapshots.
//
// Nothing here locks. The engine makes every call under its execution lock,
// and only a Snapshot may be read from another goroutine.
package keyspace

import (
	"cmp"
	"math/rand/v2"
	"sync/atomic"

	"github.com/respgauge/respgauge/refserver/internal/table"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Keyspace is a server's numbered databases and what they share.
type Keyspace struct {
	// Now is the Unix time in milliseconds. The engine moves it between
	// commands, so that no key expires in the middle of one.
	Now int64
	// Reached is where the clock last jumped to. Since it may stand still there, a deadline
	// in that millisecond has passed, whereas any other waits for its millisecond to end.
	Reached int64
	// Slotted keeps the keys of each hash slot together, for a cluster. Set it before any is stored.
	Slotted bool
	// AnnounceOverwrites turns on the events of Overwrote, which cost a lookup.
	AnnounceOverwrites bool
	// Eviction chooses the keys that Evict removes.
	Eviction Eviction
	// Stats counts since the start or the last reset.
	Stats Stats
	// Rand is the source of every random choice that a command makes.
	Rand *rand.Rand
	// Limits are given to every new value.
	Limits *value.Limits

	dbs        []*DB
	observe    func(*Event)
	events     []Event // those being observed, kept here so that none is allocated
	candidates []candidate
	epoch      uint32       // how many snapshots were ever taken
	snapshots  atomic.Int32 // how many are still being read
	counted    uint32       // the hash of what this command has just used for a write, made odd
	unsettled  []unsettled
}

// Stats are the keyspace's counters in INFO.
type Stats struct {
	Hits, Misses, Expired, Evicted int64
	// Swept counts the keys that active expiry has looked at.
	Swept int64
	// LazyFreed counts the values that were let go in constant time, where Redis uses a thread.
	LazyFreed int64
	// ExpiredFields counts the fields of hashes, and SweptFields those of them that no command found.
	ExpiredFields, SweptFields int64
}

// Event is something that happened to a key, or to a whole database. It and its
// Key are valid only while it is being handled.
type Event struct {
	DB  *DB
	Key []byte
	// Name is the name in keyspace notifications, or empty if there is none.
	Name string
	Kind EventKind
	// Fields are given for the events of hashes.
	Fields Fields
}

// EventKind says who has to act on an Event.
type EventKind uint8

// The kinds of Event.
const (
	// Announced concerns only keyspace notifications.
	Announced EventKind = iota
	// Updated is a write that must be saved, but that watchers do not see.
	Updated
	// Changed is a command's write to the key.
	Changed
	// Dropped is a removal by the server itself: expiry or eviction.
	Dropped
	// FieldsDropped is the expiry of fields of a hash, and of the key if they were its last.
	FieldsDropped
	// Replacing comes before and after all of a database's keys are replaced
	// at once, by a flush or a swap. It has no key.
	Replacing
)

// New returns empty databases that report every Event to observe.
func New(databases int, random *rand.Rand, observe func(*Event)) *Keyspace {
	k := &Keyspace{Rand: random, Limits: value.DefaultLimits(), observe: observe, dbs: make([]*DB, databases)}
	for id := range k.dbs {
		k.dbs[id] = newDB(k, id, &table.Table{})
	}
	return k
}

// FixOrder makes the order of keys and elements follow from Rand. Call it before any is stored.
func (k *Keyspace) FixOrder() {
	k.Limits.Seeds = table.NewSeeds(k.Rand.Uint64())
	for _, db := range k.dbs {
		db.keys = table.New(k.Limits.Seeds)
	}
}

// DBs returns the databases by number, with the zero Access.
func (k *Keyspace) DBs() []*DB {
	return k.dbs
}

// Size estimates the bytes that all keys and values take.
func (k *Keyspace) Size() int64 {
	var size int64
	for _, db := range k.dbs {
		size += db.keys.Size() + db.boxBytes + db.slots.size()
	}
	return size
}

// Flush empties every database.
func (k *Keyspace) Flush() {
	for _, db := range k.dbs {
		db.Flush()
	}
}

// Swap exchanges the keys of two databases.
func (k *Keyspace) Swap(a, b *DB) {
	a.signal(Replacing, nil, "")
	b.signal(Replacing, nil, "")
	a.contents, b.contents = b.contents, a.contents
	for i, u := range k.unsettled {
		k.unsettled[i].db = cmp.Or(map[int]*DB{a.ID: b, b.ID: a}[u.db.ID], u.db)
	}
	a.placeForeigners()
	b.placeForeigners()
	a.signal(Replacing, nil, "")
	b.signal(Replacing, nil, "")
}

// Shared reports whether a snapshot may be reading what the keyspace holds.
func (k *Keyspace) Shared() bool {
	return k.snapshots.Load() > 0
}
