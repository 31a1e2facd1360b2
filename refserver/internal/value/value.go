// Package value owns the collections that a key can hold. It knows nothing of
// keys, commands or the wire.
//
// Methods copy the bytes that they keep. What they return or yield is for
// reading, and is valid until the value is next written to. That goes for Go
// strings too, which may lie in a listpack.
package value

import (
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Value is what a key holds.
type Value interface {
	// Type is the name that TYPE reports.
	Type() string
	// Encoding is the name that OBJECT ENCODING reports.
	Encoding() string
	// Size estimates the bytes of memory in use, in constant time.
	Size() int64
	// Clone returns an independent value that shares memory with this one until
	// either is written to, and then copies only the piece that is written.
	// Another goroutine may be reading the receiver meanwhile.
	Clone() Value
}

// Packer is a collection that may be small enough to be one run of bytes.
type Packer interface {
	Value
	// Packed returns those bytes, or nil while it is not.
	Packed() (packed.Layout, []byte)
}

// FromPacked returns the collection that lies in valid bytes. Writing to it writes to them.
func FromPacked(limits *Limits, layout packed.Layout, data []byte) Packer {
	switch layout {
	case packed.List:
		return listOf(limits, data)
	case packed.Hash, packed.ExpiringHash:
		return &Hash{limits: limits, small: data, hasColumn: layout == packed.ExpiringHash}
	case packed.SortedSet:
		return &ZSet{limits: limits, small: data}
	case packed.Set:
		return &Set{limits: limits, small: data}
	}
	return &Set{limits: limits, small: data, isIntset: true}
}

// Limits are the sizes at which a collection gives up its compact encoding, and
// those of the nodes of lists and streams. A value keeps a pointer to them, and
// reads them only when it is written to.
type Limits struct {
	// Seeds fixes the order of large collections, unless it is nil.
	Seeds *table.Seeds

	ArraySliceSize         int64
	ArraySparseKMax        int64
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
	StreamIDMPDuration     int64
	StreamIDMPMaxSize      int64
	HLLSparseMaxBytes      int64
}

// DefaultLimits returns Redis's defaults.
func DefaultLimits() *Limits {
	return &Limits{
		ArraySliceSize:         4096,
		ArraySparseKMax:        10,
		ListMaxListpackSize:    -2,
		HashMaxListpackEntries: 512,
		HashMaxListpackValue:   64,
		SetMaxIntsetEntries:    512,
		SetMaxListpackEntries:  128,
		SetMaxListpackValue:    64,
		ZSetMaxListpackEntries: 128,
		ZSetMaxListpackValue:   64,
		StreamNodeMaxEntries:   100,
		StreamNodeMaxBytes:     4096,
		StreamIDMPDuration:     100,
		StreamIDMPMaxSize:      100,
		HLLSparseMaxBytes:      3000,
	}
}

// headerSize is the memory of a collection's own struct, for Size.
const headerSize = 48

// exceeds reports whether a count or a length is above its limit.
func exceeds(n int, limit int64) bool { return int64(n) > limit }

// sizeOf is Size for a collection that is either small or in a table.
func sizeOf(small []byte, large *table.Table) int64 {
	if large != nil {
		return 3*headerSize + large.Size()
	}
	return headerSize + int64(cap(small))
}

// fill calls add for each item, and lets their waits for the memory of a table overlap. The table may be nil.
func fill[Item string | Scored | rdb.Field](large *table.Table, items []Item, name func(Item) string, add func(Item)) {
	var names [table.WarmBatch][]byte
	for batch := range slices.Chunk(items, len(names)) {
		for i, item := range batch {
			names[i] = packed.Bytes(name(item))
		}
		if large != nil {
			large.Warm(names[:len(batch)])
		}
		for _, item := range batch {
			add(item)
		}
	}
}

// visitAll is the scan of a small collection, which Redis takes in one call whatever the cursor.
func visitAll[V string | float64](all iter.Seq2[string, V], visit func(string, V)) (cursor uint64) {
	for name, v := range all {
		visit(name, v)
	}
	return 0
}

// textAt returns the string at an offset of a listpack.
func textAt(pack packed.Listpack, at int) string {
	e, _ := pack.Read(at)
	return new(packed.Speller).Text(e)
}
