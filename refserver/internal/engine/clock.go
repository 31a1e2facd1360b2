package engine

import (
	"context"
	"time"
)

// Clock gives the time that a server is to believe in, for the real one. Both are
// Unix times in nanoseconds. It is called under the lock, once for each command.
type Clock func(actual int64) int64

// Timekeeper reads the wall time once per hold of the lock, and after that only the
// cheaper monotonic time, once per command. It tells the time of the last reading.
type Timekeeper struct {
	// Started is when the server was made, by the data's clock.
	Started time.Time

	data, network Clock
	keysNow       *int64        // the keyspace's time, in milliseconds
	locked        time.Time     // when the lock was taken
	base          int64         // the same in Unix nanoseconds
	elapsed       time.Duration // from then to the last reading
}

func newTimekeeper(data, network Clock, keysNow *int64) Timekeeper {
	t := Timekeeper{data: data, network: network, keysNow: keysNow}
	t.restart()
	t.Started = t.Data()
	return t
}

func (t *Timekeeper) restart() {
	t.locked = time.Now()
	t.base, t.elapsed = t.locked.UnixNano(), 0
	t.moveKeys()
}

// read returns how long the lock has been held.
func (t *Timekeeper) read() time.Duration {
	t.elapsed = time.Since(t.locked)
	return t.elapsed
}

// moveKeys must wait until no command is in progress, so that no key expires within one.
func (t *Timekeeper) moveKeys() {
	*t.keysNow = t.by(t.data) / int64(time.Millisecond)
}

func (t *Timekeeper) by(clock Clock) int64 {
	actual := t.base + int64(t.elapsed)
	if clock == nil {
		return actual
	}
	return clock(actual)
}

// Data is the time for deadlines, files, logs and TIME.
func (t *Timekeeper) Data() time.Time {
	return time.Unix(0, t.by(t.data))
}

// Network is the time for the ages and timeouts of connections.
func (t *Timekeeper) Network() time.Time {
	return time.Unix(0, t.by(t.network))
}

// readClock returns how long the lock has been held, and between commands moves the keys' time on.
func (s *Server) readClock() time.Duration {
	elapsed := s.Time.read()
	if s.depth == 0 {
		s.Time.moveKeys()
	}
	return elapsed
}

// ClockMoved follows a jump of the data's clock, and expires all that is then due.
func (s *Server) ClockMoved() {
	s.readClock()
	s.Keys.Reached = s.Keys.Now
	if s.NoActiveExpiry || s.ctx.Err() != nil {
		return
	}
	for id := range s.Keys.DBs() {
		s.view(id).ExpireDue()
	}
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
