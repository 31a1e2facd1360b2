// Package member is one node's part in the cluster protocol: its view of the
// nodes and slots, gossip, failure detection and elections.
//
// A Member is a state machine with no goroutine, socket, file or clock of its
// own. Each step (a message, a tick, an operator's command) changes only the
// view and an outbox, and ends in Commit, which saves the view before it lets
// anything else happen. So no vote or epoch is acted on that a crash could undo.
package member

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// Host is the server that a Member speaks for.
type Host interface {
	Now() time.Time
	// Dial starts to connect to a bus port, and does not wait.
	Dial(ip string, port int) Conn
	// Save replaces nodes.conf, durably.
	Save(text string) error
	// SaveSoon does so without waiting. If that fails, it calls Touch.
	SaveSoon(text string)

	// Follow makes the server a replica, and Lead a primary.
	Follow(primary bus.Address)
	Lead()
	// Progress returns the replication offset, and when the primary was last in
	// touch, which is zero for a replica that has no copy of the data.
	Progress() (offset int64, inTouch time.Time)
	// HoldWrites makes writes wait, or lets them go on.
	HoldWrites(hold bool)

	// DropKeys deletes the keys of a slot that another primary has taken.
	DropKeys(slot int)
	// Rerouted says that a slot, a role or the state of the cluster has changed.
	Rerouted()
}

// Settings are the directives that steer the protocol.
type Settings struct {
	// Address has an IP only if one is to be announced.
	bus.Address
	Hostname, Nickname string
	// TLS says that the bus has TLS, so that Port is the TLS port.
	TLS bool

	NodeTimeout time.Duration
	// PingInterval is half of NodeTimeout if it is zero.
	PingInterval time.Duration
	// MaxDataAge keeps a staler replica from standing for election. Zero is no limit.
	MaxDataAge       time.Duration
	NoFailover       bool
	FullCoverage     bool
	ReplicaMigration bool
	MigrationBarrier int
	// SendLimit closes a link with more bytes unsent. Zero is no limit.
	SendLimit int64
}

// Stats are the counters of CLUSTER INFO.
type Stats struct {
	Sent, Received [bus.Types]int64
	Overflows      int64
}

// Member is this node. It is not safe for concurrent use.
type Member struct {
	View
	Stats Stats

	host     Host
	settings Settings
	log      *slog.Logger
	random   *rand.Rand

	links    map[Conn]*Link
	bans     map[string]time.Time // until when gossip must not bring a node back
	ticks    int
	lastTick time.Time

	up        bool
	downUntil time.Time // a primary that was away waits to hear what it missed
	election  election
	handover  handover

	// These wait for Commit.
	outbox  []letter
	lost    bus.SlotSet
	holding bool        // what the host was last told about writes
	serving bus.Address // and whose replica it is, if anyone's
	unsaved error
}

// New returns the member that the text of nodes.conf describes, or a new and
// lone one if the text is blank. It does nothing until the first Commit.
func New(conf string, settings Settings, host Host, log *slog.Logger, random *rand.Rand) (*Member, error) {
	m := &Member{host: host, log: log, random: random, links: map[Conn]*Link{}, bans: map[string]time.Time{}}
	m.View = newView()
	if err := m.parse(conf, settings.TLS); err != nil {
		return nil, err
	}
	if m.Me == nil {
		m.Me = m.add(Record{ID: m.newID(), Flags: bus.Myself | bus.Primary})
	}
	for _, n := range m.nodes {
		n.unconfirmed = n != m.Me
		if n.Is(bus.Failed) {
			n.failed = host.Now()
		}
		if n.Shard == "" {
			n.Shard = m.newID()
		}
	}
	m.alignShards()
	if len(m.nodes) > 1 {
		m.downUntil = host.Now().Add(restartDelay)
	}
	m.Configure(settings)
	return m, nil
}

// Configure applies new settings.
func (m *Member) Configure(settings Settings) {
	ip := m.Me.IP
	if settings.IP != "" || m.settings.IP != "" {
		ip = settings.IP
	}
	m.settings = settings
	m.Me.Address, m.Me.Hostname, m.Me.Nickname = settings.Address, settings.Hostname, settings.Nickname
	m.Me.IP = ip
	m.Me.set(bus.NoFailover, settings.NoFailover)
	m.announce()
}

func (m *Member) newID() string {
	return fmt.Sprintf("%016x%016x%08x", m.random.Uint64(), m.random.Uint64(), m.random.Uint32())
}

// TickInterval is how often Tick is to be called.
const TickInterval = 100 * time.Millisecond

// Tick does what is due by the clock.
func (m *Member) Tick() {
	now := m.host.Now()
	// After a stall of this node, the answers that seem overdue may be waiting to be read.
	stalled := now.Sub(m.lastTick) > max(m.settings.NodeTimeout/2, 5*TickInterval) && m.ticks > 0
	m.lastTick = now
	m.ticks++

	m.tendLinks(now)
	m.sendPings(now)
	if !stalled {
		m.suspectSilent(now)
	}
	m.tendHandover(now)
	m.campaign(now)
	m.adoptOrphan(now)
	_ = m.Commit() // It logs a failure, and the next tick tries again.
}

// Commit ends a step: it saves the view if that has changed, and only then acts
// on it. While the view cannot be saved, the node is silent and counts as down.
//
// A change of slots alone is saved in the background. Resharding makes thousands,
// and a node that has lost one learns it again by gossip or from its operator.
func (m *Member) Commit() error {
	changed := m.changed()
	if changed && m.save() != nil {
		m.outbox = nil
		m.setUp(false)
		return m.unsaved
	}
	if m.slotsEdited && !changed {
		m.host.SaveSoon(m.conf(m.settings.TLS))
	}
	changed, m.slotsEdited = changed || m.slotsEdited, false
	m.directHost()
	if changed {
		m.dropLostKeys()
	}
	m.setUp(m.healthy(m.host.Now()))
	if changed {
		m.host.Rerouted()
	}
	m.sendOutbox()
	return nil
}

func (m *Member) save() error {
	err := m.host.Save(m.conf(m.settings.TLS))
	if err != nil && m.unsaved == nil {
		m.log.Error("cannot save the cluster's configuration; the node is down until it can", "cause", err)
	}
	m.unsaved, m.edited = err, true
	if err == nil {
		m.markSaved()
	}
	return err
}

// directHost gives the server the role that the view gives this node.
func (m *Member) directHost() {
	switch primary := m.PrimaryOf(m.Me); {
	case m.Me.Is(bus.Primary) && m.serving != bus.Address{}:
		m.serving = bus.Address{}
		m.host.Lead()
	case primary != nil && primary.IP != "" && m.serving != primary.Address:
		m.serving = primary.Address
		m.host.Follow(primary.Address)
	}
	if hold := m.handover.successor != nil; hold != m.holding {
		m.holding = hold
		m.host.HoldWrites(hold)
	}
}

func (m *Member) dropLostKeys() {
	for slot := range m.lost.Without(&m.Me.slots).All() {
		if m.Me.Is(bus.Primary) {
			m.host.DropKeys(slot)
		}
	}
	m.lost = bus.SlotSet{}
}
