package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// orphanDelay gives a new primary's fellow replicas time to follow it.
const orphanDelay = 5 * time.Second

// adoptOrphan is replica migration. When a primary is left without a working
// replica, one leaves the primary that has most. Every node works out the same
// one, that with the lowest ID, so they need not agree on it.
func (m *Member) adoptOrphan(now time.Time) {
	if m.PrimaryOf(m.Me) == nil || !m.settings.ReplicaMigration {
		return
	}
	working := m.where(func(n *Node) bool { return m.PrimaryOf(n) != nil && !n.Is(bus.Suspected|bus.Failed) })
	replicas := map[string]int{}
	for _, n := range working {
		replicas[n.PrimaryID]++
	}

	var orphan *Node
	for _, n := range m.nodes {
		switch {
		case !n.votes() || n.Is(bus.Failed) || !n.deservesReplica || replicas[n.ID] > 0:
			n.orphaned = time.Time{}
		case n.orphaned.IsZero():
			n.orphaned = now
		case now.Sub(n.orphaned) > orphanDelay && (orphan == nil || n.ID < orphan.ID):
			orphan = n
		}
	}
	mine := replicas[m.Me.PrimaryID]
	if orphan == nil || !m.up || mine <= max(m.settings.MigrationBarrier, 1) {
		return
	}
	for _, n := range working {
		if theirs := replicas[n.PrimaryID]; theirs > mine || theirs == mine && n.ID < m.Me.ID {
			return
		}
	}
	m.Replicate(orphan)
}
