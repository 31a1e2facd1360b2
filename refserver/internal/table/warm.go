package table

import (
	"runtime"

	"github.com/respgauge/respgauge/internal/packed"
)

// WarmBatch is the most keys that one call of Warm takes.
const WarmBatch = 16

// Warm brings into the processor's cache what lookups of the keys will read, and changes nothing.
//
// A lookup in a large table waits for memory twice, the second read depending on the first. Here each of those
// steps is a loop over all the keys with no branch on what it reads, so that the waits overlap.
func (t *Table) Warm(keys [][]byte) {
	if t.directory == nil {
		return
	}
	var hashes [WarmBatch]uint32
	var pages [WarmBatch]*page
	var records [WarmBatch]Record
	for i, key := range keys {
		hashes[i] = t.hash(packed.View(key))
		pages[i] = t.pageOf(hashes[i])
	}
	sum := uint32(0)
	for i, p := range pages[:len(keys)] {
		bucket := p.bucket(hashes[i])
		sum, records[i] = sum+p.hashes[bucket], p.records[bucket]
	}
	runtime.KeepAlive(sum)
	for i, p := range pages[:len(keys)] {
		records[i] = p.records[p.seek(hashes[i])]
	}
	warm(records[:len(keys)])
}

// warm reads the first byte of each record.
func warm(records []Record) {
	sum := byte(0)
	for _, r := range records {
		if r.Exists() {
			sum += *(*byte)(r.start)
		}
	}
	runtime.KeepAlive(sum) // Otherwise the compiler drops the reads.
}
