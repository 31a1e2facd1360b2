package refserver

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// usage is the process's memory at one tick, in bytes.
type usage struct {
	// data is by the server's own account, live by the last collection's.
	data, live int64
	// resident is what the heap has from the system, and allocated all that it ever gave out.
	resident, allocated int64
	// inUse is the live heap with its garbage.
	inUse int64
	// isBusy says that a snapshot or some long work is under way.
	isBusy bool
}

// garbagePercent returns the GOGC that suits the usage. The heap is nearly all data that lives long and has few
// pointers, so frequent collections cost little, and Go's default would let it double.
func (u usage) garbagePercent() int {
	const (
		share, shareWhileBusy = 15, 100
		// With less, a small server would do little else but collect.
		leastGarbage = 12 << 20
		// Each change stops the world.
		step, most = 5, 400
	)
	percent := min(100*leastGarbage/max(u.live, 1)/step*step, most)
	if u.isBusy {
		return int(max(percent, shareWhileBusy))
	}
	return int(max(percent, share))
}

// reclaimer tells when to give memory back. Go collects only as it allocates, so a server that has come to rest
// after a load or a large deletion would keep its garbage.
type reclaimer struct {
	last usage
	// overhead is what was resident besides the data when memory was last given back.
	overhead int64
}

func (r *reclaimer) isDue(u usage) bool {
	const trickle, leastGain, leastShare = 256 << 10, 4 << 20, 16
	isAtRest := !u.isBusy && u.allocated-r.last.allocated < trickle && r.last.data-u.data < trickle
	r.last, r.overhead = u, min(r.overhead, u.resident-u.data)
	return isAtRest && u.resident-u.data-r.overhead > max(u.data/leastShare, leastGain)
}

// pacer sets GOGC, and gives memory back if that is due, after each tick.
type pacer struct {
	engine.Idle
	core  *engine.Server
	ticks chan usage
}

func paceCollector(core *engine.Server) {
	ticks := make(chan usage, 1)
	core.Services = append(core.Services, pacer{core: core, ticks: ticks})
	// Setting GOGC waits for a running collection to end, so it must not have the lock.
	go followTicks(ticks)
}

func (p pacer) Tick() {
	select {
	case p.ticks <- usage{data: p.core.UsedMemory(), isBusy: p.core.Keys.Shared()}:
	default:
	}
}

func (p pacer) Close() { close(p.ticks) }

func followTicks(ticks <-chan usage) {
	var r reclaimer
	percent := 0
	for u, isOpen := (usage{}), true; isOpen; {
		const longestTick = 1100 * time.Millisecond
		select {
		case u, isOpen = <-ticks:
		case <-time.After(longestTick):
			u.isBusy = true // A load or a script holds up the ticks.
		}
		if u.readHeap(); u.garbagePercent() != percent {
			// A collection that starts behind its goal makes each command that allocates do its work, for tens of milliseconds.
			if percent = u.garbagePercent(); u.inUse > u.live+u.live*int64(percent)/100 {
				runtime.GC()
			}
			debug.SetGCPercent(percent)
		}
		if isOpen && r.isDue(u) {
			debug.FreeOSMemory()
			u.readHeap()
			r.overhead = u.resident - u.data
		}
	}
}

func (u *usage) readHeap() {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	read := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	u.live, u.allocated, u.resident, u.inUse = read(0), read(1), read(2)-read(3), read(4)
}
