package engine

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// housekeeper does a server's periodic work.
type housekeeper struct {
	*Server
	nextSweep int // the database whose turn it was last
}

func (s *housekeeper) tickUntilStopped() {
	// Expiry works in slices, and yields between them, up to this share of a tick.
	const expiryShare = 4
	for period := time.Millisecond; Sleep(s.ctx, period); {
		s.awaitGap()
		start, more := time.Now(), false
		s.Do(func() {
			period = time.Second / time.Duration(s.Config.Hz)
			s.tick()
			more = s.sweep()
		})
		for more && time.Since(start) < period/expiryShare {
			s.Do(func() { more = s.sweep() })
		}
		if more {
			s.Do(func() { s.Stats.Expiry.OutOfTime++ })
		}
	}
}

// awaitGap waits a while for the lock to be free, without joining its queue. Go
// hands a lock to whoever has queued for a millisecond, and on a busy core every
// client would then wait until the kernel gets round to that thread.
func (s *housekeeper) awaitGap() {
	const tries = 20
	for range tries {
		if s.mu.TryLock() {
			s.mu.Unlock()
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (s *housekeeper) tick() {
	if s.ctx.Err() != nil {
		return
	}
	if s.depth == 0 {
		s.Keys.Settle()
	}
	s.Clients.police(s.Config, s.Time.Network())
	s.Blocking.MarkDue(s.Keys)
	s.makeRoom()
	s.sampleStats()
	for _, service := range s.Services {
		service.Tick()
	}
}

// sweep drops expired keys for a millisecond at most, and reports whether it
// stopped only for that reason. The databases take turns.
func (s *housekeeper) sweep() (more bool) {
	if s.NoActiveExpiry || s.ctx.Err() != nil {
		return false
	}
	defer s.countSweep(s.Keys.Stats, s.readClock())
	dbs := s.Keys.DBs()
	for range dbs {
		s.nextSweep = (s.nextSweep + 1) % len(dbs)
		for s.view(s.nextSweep).Sweep() {
			if s.readClock() > time.Millisecond {
				return true
			}
		}
	}
	return false
}

// countSweep takes the keyspace's counters and the clock as they were before a sweep.
func (s *housekeeper) countSweep(before keyspace.Stats, start time.Duration) {
	const weightOfLatest = 0.05
	stats, took := &s.Stats.Expiry, s.readClock()-start
	expired, swept := s.Keys.Stats.Expired-before.Expired, s.Keys.Stats.Swept-before.Swept
	stats.Keys += expired
	stats.Time += took
	stats.StaleShare += weightOfLatest * (float64(expired)/float64(max(swept, 1)) - stats.StaleShare)
	s.Latency.Record("expire-cycle", took)
}
