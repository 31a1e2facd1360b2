package member

import (
	"cmp"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

func (m *Member) ping(n *Node, now time.Time) {
	kind := bus.Ping
	if n.invited {
		kind = bus.Meet
	}
	if n.pinged.IsZero() {
		n.pinged = now
	}
	m.post(&bus.Message{Type: kind}, n.out)
}

// sendPings pings each node in time to learn of its failure. Once a second it
// also pings the one asked least recently, which keeps news moving when the
// timeout is long.
func (m *Member) sendPings(now time.Time) {
	interval := cmp.Or(m.settings.PingInterval, m.settings.NodeTimeout/2)
	var stalest *Node
	for _, n := range m.nodes {
		switch {
		case n.Is(bus.NoAddress) && n.pinged.IsZero():
			n.pinged = now // It cannot be asked, so its silence starts now.
		case n.out == nil || !n.pinged.IsZero():
		case now.Sub(n.ponged) > interval:
			m.ping(n, now)
		case stalest == nil || n.ponged.Before(stalest.ponged):
			stalest = n
		}
	}
	if stalest != nil && m.ticks%int(time.Second/TickInterval) == 0 {
		m.ping(stalest, now)
	}
}

// fillHeartbeat adds gossip for a receiver, which is nil if it is a stranger.
func (m *Member) fillHeartbeat(message *bus.Message, receiver *Node) {
	message.Gossip, message.Extensions = nil, bus.Extensions{}
	// A tenth of the nodes each time lets a majority's reports meet before they
	// expire. In a small cluster, all of them cost little beside the header.
	const fewest = 10
	room := max(len(m.nodes)/10, fewest)
	for _, i := range m.random.Perm(len(m.nodes)) {
		n := m.nodes[i]
		if n == receiver || n.Is(bus.Myself|bus.Handshake) || room <= 0 && !n.Is(bus.Suspected) {
			continue
		}
		room--
		message.Gossip = append(message.Gossip, bus.Gossip{
			ID: n.ID, Address: n.Address, Flags: n.Flags,
			PingSent: uint32(unixMilli(n.pinged) / 1000), PongReceived: uint32(unixMilli(n.ponged) / 1000),
		})
	}

	// Redis 6.2 discards a heartbeat that has extensions.
	if receiver == nil || !receiver.extensible {
		return
	}
	message.Extensions = bus.Extensions{Hostname: m.Me.Hostname, Nickname: m.Me.Nickname, Shard: m.Me.Shard}
	for id, until := range m.bans {
		if left := until.Sub(m.host.Now()); left >= time.Second {
			message.Bans = append(message.Bans, bus.Ban{ID: id, For: left})
		}
	}
}

func unixMilli(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (m *Member) learnGossip(sender *Node, gossip []bus.Gossip, now time.Time) {
	for _, g := range gossip {
		n := m.byID[g.ID]
		unreachable, located := g.Flags.Is(bus.Suspected|bus.Failed), g.IP != "" && !g.Flags.Is(bus.NoAddress)
		switch {
		case n == m.Me || n == sender:
		case n == nil:
			if located && !m.Banned(g.ID) {
				m.add(Record{ID: g.ID, Address: g.Address, Flags: g.Flags & (bus.Primary | bus.Replica), Shard: m.newID()})
			}
		case unreachable:
			n.reports[sender] = now
			m.judge(n, now)
		default:
			delete(n.reports, sender)
			if located && n.Is(bus.Suspected|bus.Failed) {
				m.relocate(n, g.Address)
			}
		}
	}
}

func (m *Member) learnExtensions(sender *Node, e *bus.Extensions, now time.Time) {
	sender.Hostname, sender.Nickname = e.Hostname, e.Nickname
	if e.Shard != "" && e.Shard != sender.Shard && m.PrimaryOf(sender) == nil {
		sender.Shard = e.Shard
		m.alignShards()
	}
	for _, ban := range e.Bans {
		if n := m.byID[ban.ID]; n != nil && n != m.Me && n != sender && n != m.PrimaryOf(m.Me) {
			m.bans[n.ID] = now.Add(ban.For)
			m.drop(n)
		}
	}
}
