package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// handoverTimeout is how long either side of a manual failover waits.
const handoverTimeout = 5 * time.Second

// handover is a manual failover. The primary stops writing and says at which
// offset; the replica stands for election once it has got that far.
type handover struct {
	// deadline is zero while there is none.
	deadline time.Time

	// successor is set on the primary.
	successor *Node

	// The rest is the replica's.
	forced, paused bool
	offset         int64
}

// Failover asks this replica's primary to hand over without losing a write.
func (m *Member) Failover() {
	m.election, m.handover = election{}, handover{deadline: m.host.Now().Add(handoverTimeout)}
	m.post(&bus.Message{Type: bus.Handover}, m.PrimaryOf(m.Me).out)
}

// ForceFailover makes this replica stand for election without asking its primary.
func (m *Member) ForceFailover() {
	m.election, m.handover = election{}, handover{deadline: m.host.Now().Add(handoverTimeout), forced: true}
	m.campaign(m.host.Now())
}

// TakeOver makes this replica a primary without an election.
func (m *Member) TakeOver() {
	m.takeNextEpoch()
	m.replace(m.PrimaryOf(m.Me))
}

func (m *Member) startHandover(successor *Node, now time.Time) {
	if successor.PrimaryID == m.Me.ID && m.Me.Is(bus.Primary) {
		m.log.Info("holding writes for a manual failover", "successor", successor.ID)
		m.handover = handover{deadline: now.Add(handoverTimeout), successor: successor}
		m.ping(successor, now)
	}
}

func (m *Member) tendHandover(now time.Time) {
	switch h := m.handover; {
	case h.deadline.IsZero():
	case now.After(h.deadline):
		m.log.Warn("the manual failover timed out")
		m.handover = handover{}
	case h.successor != nil:
		m.ping(h.successor, now)
	}
}

// handoverReady reports whether this replica may stand although its primary has not failed.
func (m *Member) handoverReady() bool {
	h := m.handover
	if !m.host.Now().Before(h.deadline) {
		return false
	}
	offset, inTouch := m.host.Progress()
	return h.forced || h.paused && offset >= h.offset && !inTouch.IsZero()
}
