package admin

import (
	"fmt"
	"os"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"
)

// processMemory is the bytes of the whole process, which may hold more than this server.
type processMemory struct {
	// allocated is the objects in Go's heap, active the pages that they lie in, and reserved adds the free pages that the heap keeps.
	allocated, active, reserved int64
	resident                    int64 // zero where unknown
	readAt                      time.Time
}

// refresh reads the figures ten times a second at most, as Redis does, since that takes longer than all the rest of INFO.
func (p *processMemory) refresh() {
	if time.Since(p.readAt) < 100*time.Millisecond {
		return
	}
	const heap = "/memory/classes/heap/"
	samples := []metrics.Sample{{Name: heap + "objects:bytes"}, {Name: heap + "unused:bytes"}, {Name: heap + "free:bytes"}}
	metrics.Read(samples)
	p.allocated = int64(samples[0].Value.Uint64())
	p.active = p.allocated + int64(samples[1].Value.Uint64())
	p.reserved = p.active + int64(samples[2].Value.Uint64())
	p.resident, p.readAt = residentMemory(), time.Now()
}

func residentMemory() int64 {
	var mapped, resident int64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &mapped, &resident)
	return resident * int64(os.Getpagesize())
}

var systemMemory = sync.OnceValue(func() int64 {
	var kibibytes int64
	text, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(text), "MemTotal: %d", &kibibytes)
	return kibibytes << 10
})

func usageOf(who int) (usage syscall.Rusage) {
	_ = syscall.Getrusage(who, &usage) // Its arguments are valid.
	return usage
}
