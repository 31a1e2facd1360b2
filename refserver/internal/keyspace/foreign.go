package keyspace

import (
	"iter"
	"maps"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Foreign is a value that lives outside Go's memory: a module's. It cannot be
// shared, so a Snapshot's reader may use it only to tell it from others.
type Foreign interface {
	value.Value
	// Place tells the value where it is stored from now on.
	Place(db int, key string)
	// Usage is its size for MEMORY USAGE. Size is zero, as the module's
	// allocations are counted as a whole.
	Usage() int64
	// Copy returns a duplicate for another key.
	Copy(db int, key string) (value.Value, error)
	// Rewrite returns the commands that make the value.
	Rewrite() ([][]string, error)
	// Free is called once, when the value leaves the keyspace.
	Free()
}

// Foreigners yields the database's Foreign values.
func (db *DB) Foreigners() iter.Seq[Foreign] {
	return maps.Values(db.foreign)
}

// adopt takes note of a value that was stored.
func (db *DB) adopt(key []byte, v Foreign) {
	if db.foreign == nil {
		db.foreign = map[string]Foreign{}
	}
	name := string(key)
	db.foreign[name] = v
	v.Place(db.ID, name)
}

// disown frees the value at key, if it is Foreign.
func (db *DB) disown(key []byte) {
	if len(db.foreign) == 0 {
		return
	}
	if v := db.foreign[string(key)]; v != nil {
		delete(db.foreign, string(key))
		v.Free()
	}
}

func (db *DB) placeForeigners() {
	for key, v := range db.foreign {
		v.Place(db.ID, key)
	}
}
