package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// Acknowledge takes a message as a sign of life, answers it if it is a ping,
// and reports whether a member of the cluster sent it. It leaves the view alone,
// so it suits a server that is busy: whatever matters is gossiped again.
func (m *Member) Acknowledge(conn Conn, message *bus.Message) (member bool) {
	_, sender := m.hear(conn, message, m.host.Now())
	if m.unsaved == nil {
		m.sendOutbox()
	}
	m.outbox = nil
	return sender != nil
}

// Receive acts on a message.
func (m *Member) Receive(conn Conn, message *bus.Message) {
	now := m.host.Now()
	l, sender := m.hear(conn, message, now)
	if l != nil && message.Type.Heartbeat() {
		sender = m.identify(l, sender, message, now)
	}
	if sender != nil {
		m.obey(l, sender, message, now)
	}
	_ = m.Commit() // It logs a failure, and the next tick tries again.
}

// hear returns the link unless it is closed, and the sender if it is another member.
func (m *Member) hear(conn Conn, message *bus.Message, now time.Time) (l *Link, sender *Node) {
	if l = m.links[conn]; l == nil || message.Type >= bus.Types {
		return nil, nil
	}
	l.heard = now
	m.Stats.Received[message.Type]++
	if message.Type == bus.Ping || message.Type == bus.Meet {
		m.post(&bus.Message{Type: bus.Pong}, l)
	}
	if sender = m.byID[message.Sender]; sender == nil || sender.Is(bus.Myself|bus.Handshake) {
		return l, nil
	}
	sender.heard, sender.Offset = now, message.Offset
	sender.extensible = sender.extensible || message.Extensible
	if l.Inbound && l.node == nil {
		m.hangUp(sender.in)
		l.node, sender.in = sender, l
	}
	if message.Type == bus.Pong && l == sender.out {
		sender.pinged, sender.ponged = time.Time{}, now
	}
	return l, sender
}

// identify learns from a heartbeat who is at which address. It returns the
// sender, if that is now a member.
func (m *Member) identify(l *Link, sender *Node, message *bus.Message, now time.Time) *Node {
	local, remote := l.IPs()
	address := message.Address
	if address.IP == "" {
		address.IP = remote
	}
	// A node knows itself by the address at which others reach it.
	if l.Inbound && m.settings.IP == "" && (message.Type == bus.Meet || m.Me.IP == "") {
		m.Me.IP = local
	}

	switch n := l.node; {
	case l.Inbound && sender == nil:
		if message.Type == bus.Meet && message.Sender != m.Me.ID {
			m.greet(address, now)
		}
	case l.Inbound:
		m.relocate(sender, address)
	case n.Is(bus.Handshake) && m.byID[message.Sender] != nil:
		m.drop(n)
		if sender != nil {
			m.relocate(sender, address)
		}
	case n.Is(bus.Handshake):
		m.enrol(n, message, now)
		return n
	case n != sender:
		m.log.Warn("another node answers at a node's address", "node", n.ID, "other", message.Sender)
		n.Address = bus.Address{}
		n.set(bus.NoAddress, true)
		m.hangUp(l)
		return nil
	}
	return sender
}

// greet starts a handshake with whoever is at an address.
func (m *Member) greet(address bus.Address, now time.Time) *Node {
	for _, n := range m.nodes {
		if n.Is(bus.Handshake) && n.IP == address.IP && n.BusPort == address.BusPort {
			return n
		}
	}
	n := m.add(Record{ID: m.newID(), Address: address, Flags: bus.Handshake, Shard: m.newID()})
	n.created = now
	return n
}

// enrol ends a handshake: the node takes the ID that it has given.
func (m *Member) enrol(n *Node, message *bus.Message, now time.Time) {
	delete(m.byID, n.ID)
	n.ID, n.Flags, n.Port, n.OtherPort = message.Sender, 0, message.Port, message.OtherPort
	m.byID[n.ID] = n
	n.invited, n.extensible = false, message.Extensible
	n.pinged, n.ponged, n.heard = time.Time{}, now, now
	m.log.Info("met a node", "node", n.ID, "ip", n.IP, "port", n.Port)
	m.announce()
}

func (m *Member) relocate(n *Node, address bus.Address) {
	if n.Address == address {
		return
	}
	m.log.Info("a node has a new address", "node", n.ID, "ip", address.IP, "port", address.Port)
	n.Address = address
	n.set(bus.NoAddress, false)
	m.hangUp(n.out)
}

// obey acts on a member's message.
func (m *Member) obey(l *Link, sender *Node, message *bus.Message, now time.Time) {
	m.CurrentEpoch = max(m.CurrentEpoch, message.CurrentEpoch)
	switch message.Type {
	case bus.Ping, bus.Pong, bus.Meet:
		if message.Type == bus.Pong && l == sender.out {
			m.clearSuspicion(sender, now)
		}
		sender.set(bus.NoFailover, message.Flags.Is(bus.NoFailover))
		m.learnRole(l, sender, message, now)
		m.learnExtensions(sender, &message.Extensions, now)
		m.learnGossip(sender, message.Gossip, now)
		if message.Paused && sender == m.PrimaryOf(m.Me) {
			m.handover.paused, m.handover.offset = true, message.Offset
		}
	case bus.Fail:
		if n := m.byID[message.FailedID]; n != nil && !n.Is(bus.Myself|bus.Failed) {
			m.markFailed(n, now)
		}
	case bus.Update:
		if n := m.byID[message.Claim.Owner]; n != nil && n != m.Me && n.Epoch < message.Claim.Epoch {
			m.grant(n, message.Claim.Epoch, &message.Claim.Slots, now)
		}
	case bus.VoteRequest:
		m.vote(sender, message, now)
	case bus.Vote:
		m.countVote(sender, message)
	case bus.Handover:
		m.startHandover(sender, now)
	default: // The rest is for subscribers and modules.
	}
	m.campaign(now)
}
