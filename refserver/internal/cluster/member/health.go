package member

import (
	"maps"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// A primary that was away takes no writes at first, in case it has been replaced.
const (
	restartDelay        = 2 * time.Second
	shortestRejoinDelay = 500 * time.Millisecond
	longestRejoinDelay  = 5 * time.Second
)

// silence returns how long the node has owed an answer and sent nothing else.
func (n *Node) silence(now time.Time) time.Duration {
	if n.pinged.IsZero() {
		return 0
	}
	return min(now.Sub(n.pinged), now.Sub(n.heard))
}

func (m *Member) suspectSilent(now time.Time) {
	for _, n := range m.nodes {
		if n.Is(bus.Handshake|bus.Suspected|bus.Failed) || n.silence(now) <= m.settings.NodeTimeout {
			continue
		}
		m.log.Info("a node does not answer", "node", n.ID)
		n.set(bus.Suspected, true)
		if m.Me.votes() {
			m.post(&bus.Message{Type: bus.Pong}, m.linksTo((*Node).votes)...)
		}
		m.judge(n, now)
	}
}

// FailureReports returns how many other primaries have lately called n unreachable.
func (m *Member) FailureReports(n *Node) int {
	oldest := m.host.Now().Add(-2 * m.settings.NodeTimeout)
	maps.DeleteFunc(n.reports, func(reporter *Node, at time.Time) bool { return at.Before(oldest) || !reporter.votes() })
	return len(n.reports)
}

// judge declares a suspected node failed once a majority agrees.
func (m *Member) judge(n *Node, now time.Time) {
	if !n.Is(bus.Suspected) {
		return
	}
	agreeing := m.FailureReports(n)
	if m.Me.votes() {
		agreeing++
	}
	if agreeing >= m.majority() {
		m.markFailed(n, now)
		m.post(&bus.Message{Type: bus.Fail, FailedID: n.ID}, m.linksTo(everyone)...)
	}
}

func (m *Member) markFailed(n *Node, now time.Time) {
	m.log.Warn("a majority finds that a node has failed", "node", n.ID)
	n.Flags, n.failed = n.Flags&^bus.Suspected|bus.Failed, now
}

// clearSuspicion is for a node that has answered. A failed primary stays so for
// long enough that an election which is under way can end.
func (m *Member) clearSuspicion(n *Node, now time.Time) {
	n.unconfirmed = false
	n.set(bus.Suspected, false)
	if n.Is(bus.Failed) && (!n.votes() || now.Sub(n.failed) > 2*m.settings.NodeTimeout) {
		m.log.Info("a failed node is back", "node", n.ID)
		n.set(bus.Failed, false)
	}
}

// Up reports whether the cluster serves keys, as far as this node can tell.
func (m *Member) Up() bool {
	return m.up
}

func (m *Member) setUp(up bool) {
	if m.up != up {
		m.up = up
		m.log.Info("the cluster's state has changed", "up", up)
		m.host.Rerouted()
	}
}

func (m *Member) healthy(now time.Time) bool {
	var voters, reachable, confirmed, served int
	for _, n := range m.nodes {
		if !n.votes() {
			continue
		}
		voters++
		if !n.Is(bus.Failed) {
			served += n.slotCount
		}
		if !n.Is(bus.Suspected | bus.Failed) {
			reachable++
			if !n.unconfirmed {
				confirmed++
			}
		}
	}
	if voters > 0 && reachable <= voters/2 {
		m.downUntil = now.Add(min(max(m.settings.NodeTimeout, shortestRejoinDelay), longestRejoinDelay))
	}
	return confirmed > voters/2 && (served == catalog.Slots || !m.settings.FullCoverage) &&
		(m.Me.Is(bus.Replica) || !now.Before(m.downUntil))
}
