// Package value owns the collections that a key can hold. It knows nothing of
// keys, commands or the wire.
//
// Methods copy the bytes that they keep. What they return or yield is for
// reading, and is valid until the value is next written to.
package value

import "github.com/respgauge/respgauge/refserver/internal/table"

// Value is what a key holds.
type Value interface {
	// Type is the name that TYPE reports.
	Type() string
	// Encoding is the name that OBJECT ENCODING reports in Redis 7.2.
	Encoding() string
	// Size estimates the bytes of memory in use, in constant time.
	Size() int64
	// Clone returns an independent value that shares memory with this one until
	// either is written to, and then copies only the piece that is written.
	// Another goroutine may be reading the receiver meanwhile.
	Clone() Value
}

// Limits are the sizes at which Redis gives up a compact encoding. Here they
// decide what Encoding reports, the order of a set of integers, whether a scan
// ends in one call, and how streams and HyperLogLogs are laid out. A value keeps
// a pointer to them, and reads them only when it is written to.
type Limits struct {
	ListMaxListpackSize    int64
	HashMaxListpackEntries int64
	HashMaxListpackValue   int64
	SetMaxIntsetEntries    int64
	SetMaxListpackEntries  int64
	SetMaxListpackValue    int64
	ZSetMaxListpackEntries int64
	ZSetMaxListpackValue   int64
	StreamNodeMaxEntries   int64
	StreamNodeMaxBytes     int64
	HLLSparseMaxBytes      int64
}

// DefaultLimits returns Redis 7.2's defaults.
func DefaultLimits() *Limits {
	return &Limits{
		ListMaxListpackSize:    -2,
		HashMaxListpackEntries: table.Ordered,
		HashMaxListpackValue:   64,
		SetMaxIntsetEntries:    512,
		SetMaxListpackEntries:  128,
		SetMaxListpackValue:    64,
		ZSetMaxListpackEntries: 128,
		ZSetMaxListpackValue:   64,
		StreamNodeMaxEntries:   100,
		StreamNodeMaxBytes:     4096,
		HLLSparseMaxBytes:      3000,
	}
}

// Rough costs in bytes, for Size.
const (
	collectionOverhead = 128
	tableEntryOverhead = 32
	stringHeader       = 16
)

// scan is Table.Scan, but takes a compact value in one call and in order, as
// Redis does whatever the cursor.
func scan[V any](t *table.Table[V], compact bool, cursor uint64, count int, visit func(string, V)) uint64 {
	if !compact {
		return t.Scan(cursor, count, visit)
	}
	for key, v := range t.All() {
		visit(key, v)
	}
	return 0
}
