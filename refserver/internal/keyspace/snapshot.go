package keyspace

import "sync"

// Snapshot is the keyspace at one instant. One goroutine may read it, without
// the engine's lock, while commands go on.
type Snapshot struct {
	// DBs allow Len, Volatile, ExpiringHashes, All, Boxed and Expired only.
	DBs []*DB
	// Policy is the eviction policy, which gives the records of use their meaning.
	Policy Policy
	// Release ends the snapshot, and with it the copying that it causes. It
	// needs no lock.
	Release func()
}

// Snapshot copies no key. From now until its release, a write copies the page
// of the table that it falls on, and the record or value that it edits.
func (k *Keyspace) Snapshot() *Snapshot {
	k.epoch++
	k.snapshots.Add(1)
	frozen := &Keyspace{Now: k.Now, Eviction: k.Eviction, Limits: k.Limits}
	for _, db := range k.dbs {
		copied := newDB(frozen, db.ID, db.keys.Clone())
		copied.boxBytes = db.boxBytes
		frozen.dbs = append(frozen.dbs, copied)
	}
	release := sync.OnceFunc(func() { k.snapshots.Add(-1) })
	return &Snapshot{DBs: frozen.dbs, Policy: k.Eviction.Policy, Release: release}
}
