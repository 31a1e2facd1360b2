package keyspace

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/table"
)

// What may stand in place of a deadline, which is a Unix time in milliseconds.
const (
	NoDeadline   int64 = -1
	KeepDeadline int64 = -2
)

// sweep is the progress of active expiry in one database.
type sweep struct {
	cursor     uint64
	averageTTL int64
}

// cutoff returns the earliest deadline that has not passed.
func (k *Keyspace) cutoff() int64 { return max(k.Now, k.Reached+1) }

// Deadline returns when key expires, or NoDeadline.
func (db *DB) Deadline(key []byte) int64 {
	e := db.locate(key)
	return e.deadline()
}

// SetDeadline says when key, if it exists, expires.
func (db *DB) SetDeadline(key []byte, deadline int64) {
	if e := db.locate(key); e.exists() {
		db.rewrite(&e, key, e.usage(), deadline)
	}
}

// Passed reports whether a command that sets this deadline should delete the
// key instead.
func (db *DB) Passed(deadline int64) bool {
	return deadline <= db.space.Now && db.expiry() == DropExpired
}

// Volatile returns the number of keys with a deadline, and an estimate of
// their mean time to live in milliseconds.
func (db *DB) Volatile() (keys int, averageTTL int64) {
	if db.keys.Marked() == 0 {
		return 0, 0
	}
	return db.keys.Marked(), db.sweep.averageTTL
}

// purpose is what a key is looked up for.
type purpose bool

const (
	toRead  purpose = false
	toWrite purpose = true
)

// expireIfDue reports whether a key is to be treated as missing because of its deadline.
func (db *DB) expireIfDue(key []byte, e *entry, why purpose) bool {
	mode := db.expiry()
	if mode == KeepExpired || !e.volatile() || e.deadline() >= db.space.cutoff() {
		return false
	}
	if mode == DropExpired || mode == DropExpiredOnWrite && why == toWrite {
		db.remove(key, e)
		db.space.Stats.Expired++
		db.signal(Dropped, key, "expired")
	}
	return true
}

// Sweep drops a few expired keys and fields of hashes. It reports whether it found so
// many that another call is worthwhile.
func (db *DB) Sweep() (again bool) {
	if db.expiry() != DropExpired {
		return false
	}
	again = db.sweepKeys()
	return db.sweepFields() || again
}

// sweepKeys looks at the next few keys with a deadline.
func (db *DB) sweepKeys() (again bool) {
	const batch, worthwhilePercent = 128, 5
	if db.keys.Marked() == 0 {
		return false
	}
	var due []string
	var alive, totalTTL float64
	visit := func(r table.Record) {
		e := entryOf(r)
		deadline := e.deadline()
		if deadline < db.space.cutoff() {
			due = append(due, r.Key())
			return
		}
		alive++
		totalTTL += float64(deadline - db.space.Now)
	}
	db.sweep.cursor = db.keys.ScanMarked(db.sweep.cursor, batch, visit)
	db.space.Stats.Swept += int64(len(due)) + int64(alive)
	for _, key := range due {
		db.peek([]byte(key), toRead)
	}
	if alive > 0 {
		db.sweep.averageTTL = int64(totalTTL / alive)
	}
	return float64(len(due))*100 > alive*worthwhilePercent
}

// ExpireDue drops all that has expired, the earliest first. It is for a clock that has jumped.
func (db *DB) ExpireDue() {
	if db.expiry() != DropExpired {
		return
	}
	type dueKey struct {
		name     string
		deadline int64
		ofFields bool
	}
	var due []dueKey
	db.keys.ScanMarked(0, math.MaxInt, func(r table.Record) {
		if e := entryOf(r); e.deadline() < db.space.cutoff() {
			due = append(due, dueKey{r.Key(), e.deadline(), false})
		}
	})
	for _, r := range db.keys.Due(db.space.cutoff(), math.MaxInt) {
		due = append(due, dueKey{r.Key(), r.DueAt, true})
	}
	slices.SortFunc(due, func(a, b dueKey) int {
		return cmp.Or(cmp.Compare(a.deadline, b.deadline), strings.Compare(a.name, b.name))
	})
	for _, key := range due {
		if key.ofFields {
			db.sweepHash([]byte(key.name), math.MaxInt)
		} else {
			db.peek([]byte(key.name), toRead)
		}
	}
}
