package engine

import (
	"math"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// BaseMemory stands for what an empty server holds, such as its command table.
const BaseMemory = 1 << 20

// UsedMemory estimates the bytes in use. It is a sum kept over the data
// and the buffers, not the Go heap, which holds garbage and belongs to the whole process.
func (s *Server) UsedMemory() int64 {
	return s.limitedMemory() + s.Clients.memory.Replicas
}

// limitedMemory is what maxmemory limits. It leaves out what waits for replicas, to which each eviction would add.
func (s *Server) limitedMemory() int64 {
	// Under writes, the garbage between two collections and the allocator's own records add about a sixth to the data.
	const collectorShare = 6
	data := s.Keys.Size()
	used := BaseMemory + data + data/collectorShare + s.Clients.memory.Normal
	for _, holder := range s.MemoryHolders {
		used += holder.Memory()
	}
	return used
}

// OverMemory reports whether more than maxmemory is in use.
func (s *Server) OverMemory() bool {
	ignored := s.Replica && s.Config.ReplicaIgnoreMaxMemory
	return s.Config.MaxMemory > 0 && !ignored && s.limitedMemory() > s.Config.MaxMemory
}

// noteOverMemory is OverMemory, and keeps count of the time for which that holds.
func (s *Server) noteOverMemory() bool {
	isOver, since := s.OverMemory(), &s.Stats.OverMemorySince
	if isOver && since.IsZero() {
		*since = time.Now()
	} else if !isOver && !since.IsZero() {
		s.Stats.OverMemory += time.Since(*since)
		*since = time.Time{}
	}
	return isOver
}

// makeRoom evicts keys to get under maxmemory. It returns false if there is not
// enough to evict. A large excess is left to later calls, lest clients wait.
func (s *Server) makeRoom() bool {
	const keysBetweenClockReads = 16
	if !s.noteOverMemory() || s.loading || s.interruption != nil {
		return true
	}
	if s.Pause.StopsWrites() {
		return s.Config.MaxMemoryPolicy != "noeviction"
	}
	start := time.Now()
	for n := 1; s.noteOverMemory(); n++ {
		if !s.Keys.Evict() {
			return false
		}
		if n%keysBetweenClockReads == 0 && time.Since(start) > evictionBudget(s.Config.MaxMemoryEvictionTenacity) {
			break
		}
	}
	s.Latency.Record("eviction-cycle", time.Since(start))
	s.readClock()
	return true
}

// readEviction gives the keyspace the directives that choose what to evict.
func (s *Server) readEviction() {
	cfg := s.Config
	s.Keys.Eviction = keyspace.Eviction{
		Policy:       keyspace.Policies[cfg.MaxMemoryPolicy],
		Samples:      int(cfg.MaxMemorySamples),
		LogFactor:    int(cfg.LFULogFactor),
		DecayMinutes: int(cfg.LFUDecayTime),
	}
}

// evictionBudget is how long one command may evict. The default tenacity of 10
// gives 10 ms, and 100 gives all the time needed.
func evictionBudget(tenacity int64) time.Duration {
	if tenacity == 100 {
		return math.MaxInt64
	}
	return time.Duration(tenacity) * time.Millisecond
}
