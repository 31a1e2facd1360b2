package keyspace

import (
	"iter"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// A hash whose fields have deadlines has the next of them as the due time of its key's record.

// Fields are the fields of a hash that an Event is about.
type Fields struct {
	Words [][]byte
	// WithValues says that a value follows each name.
	WithValues bool
}

// Names yields the names of the fields.
func (f Fields) Names() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, word := range f.Words {
			if (!f.WithValues || i%2 == 0) && !yield(word) {
				return
			}
		}
	}
}

// ChangedFields is Changed for a write to some fields of a hash.
func (db *DB) ChangedFields(key []byte, event string, fields Fields) {
	emptied := db.account(key)
	db.emit(Event{DB: db, Key: key, Name: event, Kind: Changed, Fields: fields})
	if emptied {
		db.Delete(key)
	}
}

// AnnounceFields is Announce for some fields of a hash.
func (db *DB) AnnounceFields(key []byte, event string, fields Fields) {
	db.emit(Event{DB: db, Key: key, Name: event, Kind: Announced, Fields: fields})
}

// ExpiringHashes counts the hashes that have a field with a deadline.
func (db *DB) ExpiringHashes() int {
	return db.keys.Timed()
}

// FieldClock returns the time by which fields are judged: one whose deadline is before it counts as missing.
func (db *DB) FieldClock() int64 {
	if db.expiry() == KeepExpired {
		return 0
	}
	return db.space.cutoff()
}

// ExpireFields removes those of the named fields that have expired, if this is a primary. It is given the hash
// at key, which may be nil, and returns what is there afterwards.
func (db *DB) ExpireFields(key []byte, hash *value.Hash, fields Fields) *value.Hash {
	if !db.mayDropFields(hash) {
		return hash
	}
	return db.dropFields(key, hash, db.expiredAmong(hash, fields), true)
}

// ExpireOnLookup is ExpireFields for the commands that are older than the expiry of fields. In those,
// Redis announces the last field of a hash only as the deletion of its key.
func (db *DB) ExpireOnLookup(key []byte, hash *value.Hash, names [][]byte) *value.Hash {
	if !db.mayDropFields(hash) {
		return hash
	}
	return db.dropFields(key, hash, db.expiredAmong(hash, Fields{Words: names}), false)
}

// ExpireAllFields is ExpireFields for every field.
func (db *DB) ExpireAllFields(key []byte, hash *value.Hash) *value.Hash {
	if !db.mayDropFields(hash) {
		return hash
	}
	return db.dropFields(key, hash, hash.Expired(db.space.cutoff(), math.MaxInt), true)
}

func (db *DB) mayDropFields(hash *value.Hash) bool {
	return hash.MayHaveExpired(db.space.cutoff()) && db.expiry() == DropExpired
}

func (db *DB) expiredAmong(hash *value.Hash, fields Fields) (expired [][]byte) {
	for name := range fields.Names() {
		if hash.HasExpired(name, db.space.cutoff()) {
			expired = append(expired, name)
		}
	}
	return expired
}

// dropFields removes fields as the server's own doing, and the key with its last one. A name may repeat.
func (db *DB) dropFields(key []byte, hash *value.Hash, names [][]byte, announcesLast bool) *value.Hash {
	if len(names) == 0 {
		return hash
	}
	e := db.locate(key)
	hash, _ = edit[*value.Hash](db, key, &e)
	names = slices.DeleteFunc(names, func(name []byte) bool { return !hash.Remove(name) })
	db.space.Stats.ExpiredFields += int64(len(names))
	emptied := db.account(key)
	if emptied {
		e = db.locate(key)
		db.remove(key, &e)
		hash = nil
	}
	db.emit(Event{DB: db, Key: key, Kind: FieldsDropped, Fields: Fields{Words: names}})
	if emptied && !announcesLast {
		names = names[:len(names)-1]
	}
	if len(names) > 0 {
		db.AnnounceFields(key, "hexpired", Fields{Words: names})
	}
	if emptied {
		db.Announce(key, "del")
	}
	return hash
}

// sweepFields drops some expired fields, and reports whether more may be waiting.
func (db *DB) sweepFields() (again bool) {
	const mostHashes, mostFields = 128, 1024
	due, budget := db.keys.Due(db.space.cutoff(), mostHashes), mostFields
	for _, r := range due {
		if budget -= db.sweepHash([]byte(r.Key()), budget); budget == 0 {
			return true
		}
	}
	return len(due) == mostHashes
}

// sweepHash drops up to limit expired fields at key, and returns how many. A field that
// would outlive the key goes with that instead.
func (db *DB) sweepHash(key []byte, limit int) (dropped int) {
	e := db.locate(key)
	if e.DueAt() == 0 {
		return 0
	}
	now := db.space.cutoff()
	if e.volatile() {
		now = min(now, e.deadline())
	}
	hash, _ := e.value(db.space.Limits).(*value.Hash)
	expired := hash.Expired(now, limit)
	db.space.Stats.SweptFields += int64(len(expired))
	if len(expired) > 0 {
		db.dropFields(key, hash, expired, true)
	} else if !db.expireIfDue(key, &e, toRead) {
		db.keys.SetDueAt(e.Place, hash.NextDeadline())
	}
	return len(expired)
}

// nextFieldDeadline returns the due time of a record with this content.
func (c *content) nextFieldDeadline() int64 {
	v := c.value
	if c.form == formPacked+form(packed.ExpiringHash) {
		v = value.FromPacked(nil, packed.ExpiringHash, c.inline)
	}
	return nextFieldDeadline(v)
}

func nextFieldDeadline(v value.Value) int64 {
	hash, _ := v.(*value.Hash)
	return hash.NextDeadline()
}
