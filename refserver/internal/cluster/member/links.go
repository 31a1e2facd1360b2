package member

import (
	"maps"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// Conn is a connection of the bus, as bus.Conn describes it.
type Conn interface {
	Send(wire []byte)
	Backlog() int64
	IPs() (local, remote string)
	Close()
}

// Link is a connection with what is known of its other end. Each pair of nodes
// has two: a node speaks on the one that it opened, and answers on the other.
type Link struct {
	Conn
	Inbound bool
	Created time.Time

	node  *Node // nil while an inbound link is a stranger's
	heard time.Time
}

// Links returns the node's links, the outbound one first.
func (n *Node) Links() (links []*Link) {
	for _, l := range []*Link{n.out, n.in} {
		if l != nil {
			links = append(links, l)
		}
	}
	return links
}

// Accept takes on a connection that another node has opened.
func (m *Member) Accept(conn Conn) {
	m.links[conn] = &Link{Conn: conn, Inbound: true, Created: m.host.Now()}
}

// Lose forgets a connection that has ended.
func (m *Member) Lose(conn Conn) {
	m.hangUp(m.links[conn])
}

func (m *Member) hangUp(l *Link) {
	if l == nil {
		return
	}
	l.Close()
	delete(m.links, l.Conn)
	switch {
	case l.node == nil:
	case l.node.out == l:
		l.node.out = nil
	case l.node.in == l:
		l.node.in = nil
	}
}

func (m *Member) connect(n *Node, now time.Time) {
	n.out = &Link{Conn: m.host.Dial(n.IP, n.BusPort), Created: now, node: n}
	m.links[n.out.Conn] = n.out
	m.ping(n, now)
}

// tendLinks opens the links that are missing, and gives up on those that lead nowhere.
func (m *Member) tendLinks(now time.Time) {
	patience := max(m.settings.NodeTimeout, time.Second)
	for _, n := range m.nodes {
		// The fault may be the connection's, so a new one gets a try before the node is suspected.
		if n.out != nil && n.silence(now) > m.settings.NodeTimeout/2 && now.Sub(n.out.Created) > patience {
			m.hangUp(n.out)
		}
		switch {
		case n.Is(bus.Handshake) && now.Sub(n.created) > patience:
			m.drop(n)
		case n.out == nil && !n.Is(bus.Myself|bus.NoAddress):
			m.connect(n, now)
		}
	}
	for _, l := range m.links {
		if l.node == nil && now.Sub(l.Created) > 2*patience && now.Sub(l.heard) > 2*patience {
			m.hangUp(l)
		}
	}
	maps.DeleteFunc(m.bans, func(_ string, until time.Time) bool { return now.After(until) })
}

// drop removes a node and closes its links.
func (m *Member) drop(n *Node) {
	m.hangUp(n.out)
	m.hangUp(n.in)
	m.remove(n)
}

// letter is a message that waits for Commit, which fills in its header.
type letter struct {
	message *bus.Message
	to      []*Link
}

func (m *Member) post(message *bus.Message, to ...*Link) {
	m.outbox = append(m.outbox, letter{message, to})
}

// linksTo returns the outbound links to the wanted nodes.
func (m *Member) linksTo(wanted func(*Node) bool) (links []*Link) {
	for _, n := range m.nodes {
		if n.out != nil && !n.Is(bus.Handshake) && wanted(n) {
			links = append(links, n.out)
		}
	}
	return links
}

func everyone(*Node) bool { return true }

// announce tells every node of a change, without waiting for the next ping.
func (m *Member) announce() {
	m.post(&bus.Message{Type: bus.Pong}, m.linksTo(everyone)...)
}

func (m *Member) sendOutbox() {
	letters := m.outbox
	m.outbox = nil
	for _, letter := range letters {
		m.send(letter.message, letter.to)
	}
}

func (m *Member) send(message *bus.Message, to []*Link) {
	// An inbound link carries only answers, so a long queue means a peer that does not read.
	const answersLimit = 16 << 20
	m.fillHeader(&message.Header)
	var wire []byte
	for _, l := range to {
		if l == nil || m.links[l.Conn] != l {
			continue
		}
		if message.Type.Heartbeat() {
			m.fillHeartbeat(message, l.node)
			wire = nil
		}
		if wire == nil {
			wire = message.Encode()
		}
		l.Send(wire)
		m.Stats.Sent[message.Type]++
		if backlog, limit := l.Backlog(), m.settings.SendLimit; limit > 0 && backlog > limit || l.Inbound && backlog > answersLimit {
			m.log.Warn("closed a bus link with too much unsent", "bytes", backlog)
			m.Stats.Overflows++
			m.hangUp(l)
		}
	}
}

func (m *Member) fillHeader(h *bus.Header) {
	head := m.Head(m.Me)
	h.Sender, h.Address, h.Flags, h.PrimaryID = m.Me.ID, m.settings.Address, m.Me.Flags, m.Me.PrimaryID
	h.CurrentEpoch, h.ConfigEpoch, h.Slots = m.CurrentEpoch, head.Epoch, head.slots
	h.Offset, _ = m.host.Progress()
	h.ClusterDown, h.Paused, h.Extensible = !m.up, m.holding, true
}

// Publish sends a message to the subscribers on every other node, or, if its
// type is bus.PublishShard, on the other nodes of this shard.
func (m *Member) Publish(kind bus.Type, channel, payload []byte) {
	if m.unsaved != nil {
		return
	}
	to := m.linksTo(func(n *Node) bool { return kind == bus.Publish || m.Head(n) == m.Head(m.Me) })
	m.send(&bus.Message{Type: kind, Channel: channel, Payload: payload}, to)
}
