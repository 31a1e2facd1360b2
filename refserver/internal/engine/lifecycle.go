package engine

import "time"

// Start listens, loads the data and starts to serve. After an error, the server
// has stopped. It must be called without the lock.
func (s *Server) Start() error {
	var err error
	s.Do(func() {
		// Ending the context is what tells a load that a shutdown came first.
		if err = s.start(); err != nil {
			s.halt()
		}
	})
	if err != nil {
		s.Wait()
		return err
	}
	s.Go(s.tickUntilStopped)
	return nil
}

func (s *Server) start() error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	for _, hook := range s.Hooks.Starting {
		if err := hook(); err != nil {
			return err
		}
	}
	if err := s.listen(); err != nil {
		return err
	}
	if err := s.WhileLoading(s.Load); err != nil {
		return err
	}
	for _, hook := range s.Hooks.Started {
		if err := hook(); err != nil {
			return err
		}
	}
	s.serving = true
	return nil
}

func (s *Server) halt() {
	s.closeListeners()
	s.Unpause()
	for _, c := range s.clients {
		c.closing = true
	}
	s.stop()
}

// Wait returns once the server has stopped and all its work has ended. It must
// be called without the lock.
func (s *Server) Wait() {
	<-s.ctx.Done()
	s.workers.Wait()
	s.stopped.Do(func() {
		if stop := s.listeners.stopPoller; stop != nil {
			stop()
		}
		for _, hook := range s.Hooks.Stopped {
			s.Do(hook)
		}
	})
}

func (s *Server) tickUntilStopped() {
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
func (s *Server) awaitGap() {
	const tries = 20
	for range tries {
		if s.mu.TryLock() {
			s.mu.Unlock()
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (s *Server) tick() {
	if s.ctx.Err() != nil {
		return
	}
	if s.depth == 0 {
		s.Keys.Settle()
	}
	s.policeClients()
	s.makeRoom()
	s.sampleStats()
	for _, hook := range s.Hooks.Tick {
		hook()
	}
}

// sweep drops expired keys for a millisecond at most, and reports whether it
// stopped only for that reason. The databases take turns.
func (s *Server) sweep() (more bool) {
	if s.NoActiveExpiry || s.ctx.Err() != nil {
		return false
	}
	defer func() { s.RecordLatency("expire-cycle", s.readClock()) }()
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
