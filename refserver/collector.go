package refserver

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// garbagePercent is how much garbage may gather beside the live heap. That is
// mostly data that lives long, and Go's default would let it double.
const garbagePercent = 50

// holdings is what the server has in memory, in bytes.
type holdings struct {
	data     int64 // by the keyspace's own estimate
	live     int64 // as the last collection found
	snapshot bool
}

// pacer puts off the collections that would visit every key and free little. Go
// starts one whenever the heap has grown by a share, even if all of that is new
// data, or what writes have copied under a snapshot.
type pacer struct {
	beforeSnapshot int64
}

// percent returns the GOGC that suits the holdings.
func (p *pacer) percent(h holdings) int64 {
	needed := h.data
	if h.snapshot {
		needed = max(needed, p.beforeSnapshot*3/2)
	} else {
		p.beforeSnapshot = max(h.live, h.data)
	}
	if h.live == 0 || needed <= h.live {
		return garbagePercent
	}
	// Growth counts twice, as it is a low estimate, and Go starts a collection
	// well before the heap reaches its goal. The bound is for when garbage follows.
	goal := min(h.live+h.live*garbagePercent/100+2*(needed-h.live), needed*5/3)
	const step = 10 // Each change stops the world.
	return 100 * (goal - h.live) / h.live / step * step
}

// deletions watches for the end of a large deletion. Deleting allocates nothing, so
// Go would keep that memory, and leave its collection to whichever writes come next.
type deletions struct {
	most int64 // data since the last one
	last int64
}

// ended reports, once, that the data has lost a quarter of the heap and all but stopped shrinking.
func (d *deletions) ended(h holdings) bool {
	const worthCollecting = 16 << 20
	// Deletions at an even pace are waited for this many ticks, and a trickle after a flush not at all.
	const patience = 50
	d.most = max(d.most, h.data)
	freed := d.most - h.data
	shrinking := (d.last-h.data)*patience > freed
	d.last = h.data
	// A snapshot still holds what was deleted.
	if shrinking || h.snapshot || freed < max(h.live/4, worthCollecting) {
		return false
	}
	d.most = h.data
	return true
}

// paceCollector sets GOGC, and starts a collection if one is due, after each tick.
func paceCollector(core *engine.Server) {
	ticks := make(chan holdings, 1)
	core.Hooks.Tick = append(core.Hooks.Tick, func() {
		select {
		case ticks <- holdings{data: core.Keys.Size(), snapshot: core.Keys.Shared()}:
		default:
		}
	})
	core.Hooks.Stopped = append(core.Hooks.Stopped, func() { close(ticks) })
	debug.SetGCPercent(garbagePercent)
	// Setting GOGC waits for a running collection to end, so it must not have the lock.
	go followPacer(ticks)
}

func followPacer(ticks <-chan holdings) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	var p pacer
	var d deletions
	current := int64(garbagePercent)
	for h := range ticks {
		metrics.Read(heap)
		h.live = int64(heap[0].Value.Uint64())
		next := p.percent(h)
		gathered := int64(heap[1].Value.Uint64()) - h.live
		switch {
		case d.ended(h):
			// After one plain collection, Go still keeps the pages that were full.
			debug.FreeOSMemory()
		case next < current && 100*gathered > h.live*next/2:
			// With the goal suddenly close, a collection would make clients do its work.
			runtime.GC()
		}
		if next != current {
			current = next
			debug.SetGCPercent(int(current))
		}
	}
}
