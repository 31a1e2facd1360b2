package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// banTime is how long an operator has to make every node forget one.
const banTime = time.Minute

// Meet invites whoever is at an address into the cluster.
func (m *Member) Meet(address bus.Address) {
	n := m.greet(address, m.host.Now())
	n.invited = true
	m.hangUp(n.out)
	m.connect(n, m.host.Now())
}

// Forget removes a node, and asks the others to do the same.
func (m *Member) Forget(n *Node) {
	m.bans[n.ID] = m.host.Now().Add(banTime)
	m.drop(n)
	m.announce()
}

// Banned reports whether a node was forgotten a moment ago.
func (m *Member) Banned(id string) bool {
	return m.host.Now().Before(m.bans[id])
}

// Replicate makes this node a replica of primary.
func (m *Member) Replicate(primary *Node) {
	m.log.Info("following a primary", "node", primary.ID)
	m.makeReplica(m.Me, primary)
	m.cancelMoves()
	m.election, m.handover = election{}, handover{}
	m.announce()
}

// Claim gives this node slots that had no owner.
func (m *Member) Claim(slots *bus.SlotSet) {
	for slot := range slots.All() {
		m.SetImporting(slot, nil)
		m.Assign(slot, m.Me)
	}
	m.announce()
}

// Transfer ends the move of a slot. The node that imported it takes a new
// epoch, without a vote, so that its claim prevails everywhere.
func (m *Member) Transfer(slot int, to *Node) {
	from := m.owners[slot]
	m.Assign(slot, to)
	if to == m.Me && m.Importing(slot) {
		m.SetImporting(slot, nil)
		if !m.BumpEpoch() {
			m.announce()
		}
	}
	if from == m.Me && to != m.Me {
		m.followLastSlot(m.Me, to)
	}
}

// BumpEpoch gives this node the highest epoch, and reports whether it lacked it.
func (m *Member) BumpEpoch() bool {
	lacked := m.Me.Epoch == 0 || m.Me.Epoch < m.CurrentEpoch
	if lacked {
		m.takeNextEpoch()
	}
	return lacked
}

// SetEpoch gives a new node its first epoch.
func (m *Member) SetEpoch(epoch uint64) {
	m.Me.Epoch, m.CurrentEpoch = epoch, max(m.CurrentEpoch, epoch)
}

// Reset makes this node a lone primary with no slots. A hard reset also gives
// it a new ID, and takes its epochs back to zero.
func (m *Member) Reset(hard bool) {
	for _, n := range m.nodes {
		if n != m.Me {
			m.drop(n)
		}
	}
	if hard || m.Me.Is(bus.Replica) {
		m.Me.Shard = m.newID()
	}
	m.makePrimary(m.Me)
	m.Release(m.Me)
	m.cancelMoves()
	clear(m.bans)
	m.election, m.handover, m.downUntil = election{}, handover{}, time.Time{}
	if hard {
		delete(m.byID, m.Me.ID)
		m.Me.ID, m.Me.Epoch, m.CurrentEpoch, m.lastVote = m.newID(), 0, 0, 0
		m.byID[m.Me.ID] = m.Me
	}
}
