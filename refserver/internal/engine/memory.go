package engine

import "time"

// BaseMemory stands for what an empty server holds, such as its command table.
const BaseMemory = 1 << 20

// UsedMemory estimates the bytes that maxmemory limits. It is a sum kept over
// the data, not the Go heap, which holds garbage and belongs to the whole process.
func (s *Server) UsedMemory() int64 {
	used := BaseMemory + s.Keys.Size()
	for _, hook := range s.Hooks.Memory {
		used += hook()
	}
	return used
}

// OverMemory reports whether more than maxmemory is in use.
func (s *Server) OverMemory() bool {
	ignored := s.Replica && s.settings.replicaIgnoresMaxMemory
	return s.settings.maxMemory > 0 && !ignored && s.UsedMemory() > s.settings.maxMemory
}

// makeRoom evicts keys to get under maxmemory. It returns false if there is not
// enough to evict. A large excess is left to later calls, lest clients wait.
func (s *Server) makeRoom() bool {
	const keysBetweenClockReads = 16
	if !s.OverMemory() || s.loading || s.interruption != nil {
		return true
	}
	if s.pause.stopsWrites() {
		return s.Config.String("maxmemory-policy") != "noeviction"
	}
	start := time.Now()
	for n := 1; s.OverMemory(); n++ {
		if !s.Keys.Evict() {
			return false
		}
		if n%keysBetweenClockReads == 0 && time.Since(start) > s.settings.evictionBudget {
			break
		}
	}
	s.RecordLatency("eviction-cycle", time.Since(start))
	s.readClock()
	return true
}
