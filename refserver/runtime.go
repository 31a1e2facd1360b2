package refserver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// tuneRuntime suits Go's runtime to a process that is only a server, except where
// the environment has a say.
func tuneRuntime(core *engine.Server) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
		paceCollector(core)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		// With fewer, clients take turns of 10 to 20 ms with the collector and a
		// snapshot. The kernel shares even one core among threads more finely.
		const leastProcessors = 4
		if runtime.GOMAXPROCS(0) < leastProcessors {
			runtime.GOMAXPROCS(leastProcessors)
		}
		core.SpareProcessor = true
	}
}

// garbagePercent is how much garbage may gather beside the live heap. That is
// mostly data that lives long, and Go's default would let it double.
const garbagePercent = 50

// paceCollector puts off the collections that would visit every key and free
// nothing. Go starts one whenever the heap has grown by a share, even if all of
// that is new data.
func paceCollector(core *engine.Server) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := garbagePercent
	var setting atomic.Bool
	core.Hooks.Tick = append(core.Hooks.Tick, func() {
		metrics.Read(live)
		next := heapGrowthPercent(int64(live[0].Value.Uint64()), core.Keys.Size())
		if next != percent && setting.CompareAndSwap(false, true) {
			percent = next
			// It waits for a running collection to end, so it must not have the lock.
			go func() {
				debug.SetGCPercent(next)
				setting.Store(false)
			}()
		}
	})
}

// heapGrowthPercent is the GOGC for a heap whose data may have outgrown what the
// last collection found live. The new data counts twice, as its size is a low
// estimate, and Go starts a collection well before the heap reaches its goal.
func heapGrowthPercent(live, data int64) int {
	const step = 10 // Each change stops the world.
	if live == 0 || data <= live {
		return garbagePercent
	}
	return garbagePercent + int(2*100*(data-live)/live)/step*step
}
