package keyspace

// Access is on whose behalf keys are looked up: one rule for the keys whose
// deadline has passed, and perhaps NoTouch.
type Access uint8

const (
	// HideExpired keeps such a key but treats it as missing, as a replica does,
	// or a primary whose writes are paused.
	HideExpired Access = iota
	// DropExpired removes the key, as a primary does.
	DropExpired
	// DropExpiredOnWrite hides the key from a read and removes it for a write,
	// as a writable replica does.
	DropExpiredOnWrite
	// KeepExpired treats the key as alive, for replaying a log or a primary's
	// stream, where the removal is a command of its own.
	KeepExpired

	// NoTouch is added to one of those, and keeps lookups from counting as a use of the key.
	NoTouch Access = 4

	accesses = 2 * NoTouch
)

// For returns the same database with another Access.
func (db *DB) For(access Access) *DB {
	if db.views == nil {
		db.views = new([accesses]DB)
		for a := range accesses {
			db.views[a] = DB{db.database, a}
		}
	}
	return &db.views[access]
}

// Access returns what was given to For.
func (db *DB) Access() Access {
	return db.access
}

func (db *DB) expiry() Access {
	return db.access &^ NoTouch
}
