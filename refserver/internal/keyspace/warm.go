package keyspace

import "github.com/respgauge/respgauge/refserver/internal/table"

// WarmBatch is the most keys that one call of Warm takes.
const WarmBatch = table.WarmBatch

// Cold reports whether the database is too large to stay in the processor's cache.
func (db *DB) Cold() bool {
	return db.keys.Len() > 1<<15
}

// Warm makes the coming lookups of keys faster, and changes nothing.
func (db *DB) Warm(keys [][]byte) {
	db.keys.Warm(keys)
}
