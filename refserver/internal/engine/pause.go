package engine

import "time"

// Pause is the state of CLIENT PAUSE. The data stands still during either kind.
type Pause struct {
	clients *ClientList
	do      func(work func()) // takes the lock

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

// HoldWrites holds back the commands that may write, until ReleaseWrites.
func (p *Pause) HoldWrites(reason Reason) {
	p.held |= reason
}

// ReleaseWrites takes back one reason.
func (p *Pause) ReleaseWrites(reason Reason) {
	p.held &^= reason
	p.clients.wakePostponed()
}

// StopsWrites reports whether writes wait, for CLIENT PAUSE or for a Reason.
func (p *Pause) StopsWrites() bool {
	return p.writes || p.held != 0
}

// WritesHeld reports whether writes wait for a Reason.
func (p *Pause) WritesHeld() bool {
	return p.held != 0
}

// Begin holds back all commands, or only those that may write. It never
// shortens or loosens a pause that is in force.
func (p *Pause) Begin(d time.Duration, all bool) {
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
		p.do(func() {
			if p.until.Equal(until) {
				p.End()
			}
		})
	})
}

// End ends what Begin began.
func (p *Pause) End() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.writes, p.all, p.until = false, false, time.Time{}
	p.clients.wakePostponed()
}

// Paused reports whether a pause holds back the client's next command.
func (c *Client) Paused() bool {
	return c.postponed != nil
}
