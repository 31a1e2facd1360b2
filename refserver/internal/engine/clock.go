package engine

import (
	"context"
	"time"
)

// clock reads the wall time once per hold of the lock, and after that only the
// cheaper monotonic time, once per command.
type clock struct {
	locked  time.Time     // when the lock was taken
	base    int64         // the same in Unix nanoseconds, with skew
	elapsed time.Duration // from then to the last reading
	skew    time.Duration
}

func (s *Server) setClock() {
	s.clock.locked = time.Now()
	s.clock.base = s.clock.locked.UnixNano() + int64(s.clock.skew)
	s.clock.elapsed = 0
	s.Keys.Now = s.clock.base / int64(time.Millisecond)
}

func (s *Server) readClock() time.Duration {
	s.clock.elapsed = time.Since(s.clock.locked)
	if s.depth == 0 {
		s.Keys.Now = (s.clock.base + int64(s.clock.elapsed)) / int64(time.Millisecond)
	}
	return s.clock.elapsed
}

// Now returns the time at which the last command ended or the lock was taken.
func (s *Server) Now() time.Time {
	return time.Unix(0, s.clock.base+int64(s.clock.elapsed))
}

// Advance puts the server's clock forward.
func (s *Server) Advance(d time.Duration) {
	s.clock.skew += d
	s.setClock()
}

// Sleep waits in real time, and reports whether d passed before ctx ended. It
// must be called without the lock.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
