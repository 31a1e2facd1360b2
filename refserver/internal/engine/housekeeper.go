package engine

import "time"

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
	s.Stats.sample(s.UsedMemory(), s.Network.BytesOut.Load())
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
	defer func() { s.Latency.Record("expire-cycle", s.readClock()) }()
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
