package refserver

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// The clock counts nanoseconds in 64 bits, and no deadline can be before 1970.
var earliest, latest = time.Unix(0, 0), time.Date(2262, 1, 1, 0, 0, 0, 0, time.UTC)

// clock is the time that the data lives by. The zero value keeps real time.
type clock struct {
	setting atomic.Pointer[clockSetting] // Each command reads it.
	mu      sync.Mutex                   // It is held to change the setting.
}

type clockSetting struct {
	frozen bool
	// nanos is the Unix time if the clock is frozen, or else how far it is ahead.
	nanos int64
}

// at is an engine.Clock.
func (c *clock) at(actual int64) int64 {
	switch setting := c.setting.Load(); {
	case setting == nil:
		return actual
	case setting.frozen:
		return setting.nanos
	default:
		return actual + setting.nanos
	}
}

// clockChange returns a clock's next state, given the present one.
type clockChange func(now time.Time, frozen bool) (time.Time, bool)

func (c *clock) change(next clockChange) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	actual, old := time.Now().UnixNano(), c.setting.Load()
	now, frozen := next(time.Unix(0, c.at(actual)), old != nil && old.frozen)
	if now.Before(earliest) || !now.Before(latest) {
		return fmt.Errorf("refserver: the clock cannot show %s, only the years 1970 to 2261", now.UTC().Format(time.DateTime))
	}
	setting := &clockSetting{frozen, now.UnixNano()}
	if !frozen {
		setting.nanos -= actual
	}
	c.setting.Store(setting)
	return nil
}

// Now returns the time by the server's clock, which decides expiry, stream IDs, idle times and TIME.
func (s *Server) Now() time.Time {
	return time.Unix(0, s.clock.at(time.Now().UnixNano()))
}

// Advance puts the server's clock forward, whether it is frozen or not. When it returns, all
// that has reached its deadline has expired, and the events have been sent.
//
// Connections, replicas and the timeouts of blocked commands keep to real time, as a
// client's own timeouts do. So a jump drops nobody, and BLPOP ends on a frozen clock.
func (s *Server) Advance(d time.Duration) {
	s.owner().Helper()
	s.changeClock(func(now time.Time, frozen bool) (time.Time, bool) { return now.Add(d), frozen })
}

// Freeze stops the server's clock, so that only Advance and SetTime move it.
func (s *Server) Freeze() {
	s.changeClock(func(now time.Time, _ bool) (time.Time, bool) { return now, true })
}

// SetTime freezes the server's clock at t, and expires what is due as Advance does.
func (s *Server) SetTime(t time.Time) {
	s.owner().Helper()
	s.changeClock(func(time.Time, bool) (time.Time, bool) { return t, true })
}

// Unfreeze lets the server's clock run on from the time that it shows.
func (s *Server) Unfreeze() {
	s.changeClock(func(now time.Time, _ bool) (time.Time, bool) { return now, false })
}

func (s *Server) changeClock(next clockChange) {
	s.owner().Helper()
	var err error
	core := s.engine()
	core.Do(func() {
		if err = s.clock.change(next); err == nil {
			core.ClockMoved()
		}
	})
	if err != nil {
		s.owner().Fatal(err)
	}
}
