package rdbvalue

import (
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// versioned is a value that may hold what RDB 11 has no place for.
type versioned interface {
	// RDBVersion returns the lowest version that holds the value as it is now.
	RDBVersion() int
}

// Format returns the oldest format, from RDB 11 on, that holds all of a snapshot. So data that needs
// nothing newer than Redis 7.2 stays open to that release and to Valkey.
func Format(keys *keyspace.Snapshot) rdb.Header {
	version := rdb.Version
	for _, db := range keys.DBs {
		// A small hash lies in its record, so the database is asked about those.
		if db.ExpiringHashes() > 0 {
			version = max(version, rdb.WithFieldExpiries.Header().Version)
		}
		for v := range db.Boxed() {
			if v, isVersioned := v.(versioned); isVersioned {
				version = max(version, v.RDBVersion())
			}
		}
	}
	return rdb.Header{Version: version}
}
