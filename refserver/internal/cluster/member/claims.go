package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// learnRole takes a heartbeat's word on what its sender is and owns.
func (m *Member) learnRole(l *Link, sender *Node, message *bus.Message, now time.Time) {
	// A node speaks on two links, so an older message can come after a newer one.
	if message.ConfigEpoch < sender.Epoch && now.Sub(sender.promoted) < m.settings.NodeTimeout {
		return
	}
	switch {
	case message.PrimaryID != "":
		m.learnReplica(sender, message, now)
	case message.Flags.Is(bus.Replica):
		m.makeReplica(sender, nil)
	default:
		m.grant(sender, message.ConfigEpoch, &message.Slots, now)
		m.breakTie(sender)
	}
	m.correct(l, sender, message)
}

func (m *Member) learnReplica(sender *Node, message *bus.Message, now time.Time) {
	primary := m.byID[message.PrimaryID]
	// The loser of a failover can be heard before the winner. Its slots must not be nobody's meanwhile.
	if primary != nil && primary != m.Me && primary.PrimaryID == sender.ID && message.ConfigEpoch > sender.Epoch {
		m.grant(primary, message.ConfigEpoch, &message.Slots, now)
	}
	m.makeReplica(sender, primary)
	// Replicas do not chain in a cluster.
	if sender == m.PrimaryOf(m.Me) && primary != nil && primary != m.Me && primary.Is(bus.Primary) {
		m.Replicate(primary)
	}
}

// grant gives a primary those of the slots that nobody holds under an epoch as high.
func (m *Member) grant(claimant *Node, epoch uint64, claimed *bus.SlotSet, now time.Time) {
	if claimant.Is(bus.Replica) {
		claimant.promoted = now
	}
	m.makePrimary(claimant)
	current := epoch >= claimant.Epoch
	claimant.Epoch, m.CurrentEpoch = max(claimant.Epoch, epoch), max(m.CurrentEpoch, epoch)
	if current {
		m.noteDisowned(claimant, claimed)
	}

	head, taken := m.Head(m.Me), false
	for slot := range claimed.Without(&claimant.slots).All() {
		owner := m.owners[slot]
		// A slot that is being imported is the operator's to assign.
		if m.Importing(slot) || owner != nil && owner.Epoch >= epoch && (!current || !m.disowned.Has(slot)) {
			continue
		}
		if owner == m.Me {
			m.lost.Add(slot)
		}
		taken = taken || owner == head
		m.Assign(slot, claimant)
	}
	if taken {
		m.followLastSlot(head, claimant)
	}
}

// noteDisowned marks the slots that a primary has stopped claiming. They stay
// its own, for it can redirect, but its epoch no longer defends them: it may
// have risen above that of the node to which they went.
func (m *Member) noteDisowned(n *Node, claimed *bus.SlotSet) {
	m.disowned = *m.disowned.Without(&n.slots)
	for slot := range n.slots.Without(claimed).All() {
		m.disowned.Add(slot)
	}
}

// followLastSlot makes this node a replica of the one that took the last slot
// of its shard. After a failover it must, and after a resharding it may.
func (m *Member) followLastSlot(head, taker *Node) {
	if head.slotCount == 0 && (m.settings.ReplicaMigration || taker.Shard == head.Shard) {
		m.Replicate(taker)
	}
}

// correct tells a node that claims a slot under an outdated epoch who has it now.
func (m *Member) correct(l *Link, sender *Node, message *bus.Message) {
	for slot := range message.Slots.Without(&m.Head(sender).slots).All() {
		if owner := m.owners[slot]; owner != nil && owner != sender && owner.Epoch > message.ConfigEpoch && !m.disowned.Has(slot) {
			claim := &bus.Claim{Owner: owner.ID, Epoch: owner.Epoch, Slots: *owner.slots.Without(&m.disowned)}
			m.post(&bus.Message{Type: bus.Update, Claim: claim}, l)
			return
		}
	}
}

// breakTie keeps the epochs of primaries distinct: of two that are equal, the
// one with the lower ID moves on.
func (m *Member) breakTie(other *Node) {
	if m.Me.Is(bus.Primary) && m.Me.Epoch == other.Epoch && m.Me.ID < other.ID {
		m.takeNextEpoch()
	}
}

func (m *Member) takeNextEpoch() {
	m.CurrentEpoch++
	m.Me.Epoch = m.CurrentEpoch
	m.announce()
}
