package engine

import (
	"slices"
	"time"
)

// pause is the state of CLIENT PAUSE. The data stands still during either kind.
type pause struct {
	writes, all bool
	until       time.Time
	timer       *time.Timer
	held        Reason // CLIENT UNPAUSE leaves these in force
}

// Reason is why the server itself holds back writes.
type Reason uint8

// The reasons.
const (
	ForFailover Reason = 1 << iota
	forShutdown
)

// pauseHolds reports whether a request must wait for the pause to end.
func (s *Server) pauseHolds(client *Client, command *Command, request [][]byte) bool {
	if s.pause.all || !s.pause.stopsWrites() {
		return s.pause.all
	}
	if tx := client.transaction; tx != nil && command.Name == "exec" {
		return slices.ContainsFunc(tx.queue, s.mayPropagate)
	}
	return s.mayPropagate(queued{command, request})
}

func (s *Server) mayPropagate(q queued) bool {
	return q.command.Propagates() && !slices.ContainsFunc(s.Hooks.OnlyReads, func(onlyReads func(*Command, [][]byte) bool) bool {
		return onlyReads(q.command, q.request)
	})
}

func (p *pause) stopsWrites() bool {
	return p.writes || p.held != 0
}

// HoldWrites holds back the commands that may write, until ReleaseWrites.
func (s *Server) HoldWrites(reason Reason) {
	s.pause.held |= reason
}

// ReleaseWrites takes back one reason.
func (s *Server) ReleaseWrites(reason Reason) {
	s.pause.held &^= reason
	s.wakePostponed()
}

// WritesPaused reports whether writes wait, for CLIENT PAUSE or for a Reason.
func (s *Server) WritesPaused() bool {
	return s.pause.stopsWrites()
}

// WritesHeld reports whether writes wait for a Reason.
func (s *Server) WritesHeld() bool {
	return s.pause.held != 0
}

// Pause holds back all commands, or only those that may write. It never
// shortens or loosens a pause that is in force.
func (s *Server) Pause(d time.Duration, all bool) {
	p := &s.pause
	p.writes, p.all = true, p.all || all
	until := time.Now().Add(d)
	if until.Before(p.until) {
		return
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	p.until = until
	p.timer = time.AfterFunc(d, func() {
		s.Do(func() {
			if p.until.Equal(until) {
				s.Unpause()
			}
		})
	})
}

// Unpause ends a pause.
func (s *Server) Unpause() {
	if s.pause.timer != nil {
		s.pause.timer.Stop()
	}
	s.pause = pause{held: s.pause.held}
	s.wakePostponed()
}

func (s *Server) wakePostponed() {
	for _, c := range s.clients {
		if c.postponed != nil {
			c.link.wake()
		}
	}
}

// Paused reports whether a pause holds back the client's next command.
func (c *Client) Paused() bool {
	return c.postponed != nil
}
