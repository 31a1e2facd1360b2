package member

import (
	"maps"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

// Record is what nodes.conf keeps of a node, apart from its slots.
type Record struct {
	ID string
	bus.Address
	Hostname, Nickname string
	bus.Flags
	// PrimaryID is empty for a primary, and for a replica of an unknown node.
	PrimaryID string
	Shard     string
	// Epoch ranks the node's claim to its slots.
	Epoch uint64
}

// Node is a node as this one sees it. Only this package writes to it.
type Node struct {
	Record
	// Offset is how far it had replicated when it last spoke.
	Offset int64

	saved     Record
	slots     bus.SlotSet
	slotCount int

	out, in    *Link
	extensible bool
	invited    bool // an operator named it, so it gets a Meet in place of a Ping
	// unconfirmed says that it is known only from nodes.conf.
	unconfirmed bool
	// deservesReplica says that it has had one, or joined primaries that do.
	deservesReplica bool

	// pinged is when the oldest ping that is still unanswered was due.
	created, pinged, ponged, heard time.Time
	failed, promoted, orphaned     time.Time
	// votedOn is when this node last voted for one of its replicas.
	votedOn time.Time
	// reports are when each primary last called it unreachable.
	reports map[*Node]time.Time
}

// SlotCount returns how many slots the node owns.
func (n *Node) SlotCount() int { return n.slotCount }

// Ranges returns the slots that the node owns.
func (n *Node) Ranges() []bus.Range { return n.slots.Ranges() }

// votes reports whether the node counts towards a majority.
func (n *Node) votes() bool { return n.Is(bus.Primary) && n.slotCount > 0 }

func (n *Node) set(flags bus.Flags, on bool) {
	n.Flags &^= flags
	if on {
		n.Flags |= flags
	}
}

// View is who is in the cluster and who owns what.
type View struct {
	Me *Node
	// CurrentEpoch is the highest epoch that this node has heard of.
	CurrentEpoch uint64

	lastVote uint64 // the epoch of this node's last vote
	nodes    []*Node
	byID     map[string]*Node
	owners   [catalog.Slots]*Node
	// disowned are the slots that their owner no longer claims, and nobody else does yet.
	disowned             bus.SlotSet
	migrating, importing map[int]*Node

	// These note the changes that a comparison of epochs and records would miss.
	edited, slotsEdited bool
	savedEpochs         [2]uint64
}

func newView() View {
	return View{byID: map[string]*Node{}, migrating: map[int]*Node{}, importing: map[int]*Node{}, edited: true}
}

// Nodes returns every node, this one too. The slice must not be changed.
func (v *View) Nodes() []*Node { return v.nodes }

// Node returns the node with an ID, or nil.
func (v *View) Node(id string) *Node { return v.byID[id] }

// Owner returns the primary that serves a slot, or nil.
func (v *View) Owner(slot int) *Node { return v.owners[slot] }

// MigratingTo returns the node that a slot's keys are leaving for, or nil.
func (v *View) MigratingTo(slot int) *Node { return v.migrating[slot] }

// Importing reports whether a slot's keys are arriving from another node.
func (v *View) Importing(slot int) bool { return v.importing[slot] != nil }

// PrimaryOf returns the node that n replicates, or nil.
func (v *View) PrimaryOf(n *Node) *Node { return v.byID[n.PrimaryID] }

// Head returns the node whose data n holds: its primary, or else itself.
func (v *View) Head(n *Node) *Node {
	if primary := v.PrimaryOf(n); primary != nil {
		return primary
	}
	return n
}

// Replicas returns the nodes that replicate primary.
func (v *View) Replicas(primary *Node) []*Node {
	return v.where(func(n *Node) bool { return n.PrimaryID == primary.ID })
}

// Size returns the number of primaries that own a slot.
func (v *View) Size() int {
	return v.count((*Node).votes)
}

func (v *View) majority() int {
	return v.Size()/2 + 1
}

func (v *View) where(wanted func(*Node) bool) (nodes []*Node) {
	for _, n := range v.nodes {
		if wanted(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (v *View) count(wanted func(*Node) bool) (count int) {
	for _, n := range v.nodes {
		if wanted(n) {
			count++
		}
	}
	return count
}

func (v *View) add(r Record) *Node {
	n := &Node{Record: r, reports: map[*Node]time.Time{}}
	v.nodes, v.byID[n.ID] = append(v.nodes, n), n
	return n
}

// remove leaves no reference to n. A loop over the nodes may call it.
func (v *View) remove(n *Node) {
	v.Release(n)
	for _, moves := range []map[int]*Node{v.migrating, v.importing} {
		maps.DeleteFunc(moves, func(_ int, other *Node) bool { return other == n })
	}
	for _, other := range v.nodes {
		delete(other.reports, n)
		if other.PrimaryID == n.ID {
			other.PrimaryID = ""
		}
	}
	delete(v.byID, n.ID)
	v.nodes = v.where(func(other *Node) bool { return other != n })
	v.edited = true
}

// Assign gives a slot to a node, or to nobody.
func (v *View) Assign(slot int, to *Node) {
	if from := v.owners[slot]; from != nil {
		from.slots.Remove(slot)
		from.slotCount--
	}
	if to != nil {
		if to.slotCount == 0 && slices.ContainsFunc(v.nodes, func(n *Node) bool { return n.PrimaryID != "" }) {
			to.deservesReplica = true
		}
		to.slots.Add(slot)
		to.slotCount++
	}
	v.owners[slot] = to
	v.disowned.Remove(slot)
	v.slotsEdited = true
}

// Release leaves all of a node's slots without an owner.
func (v *View) Release(n *Node) {
	for slot := range n.slots.All() {
		v.Assign(slot, nil)
	}
}

// SetMigrating marks a slot as leaving for a node, or with nil as not leaving.
func (v *View) SetMigrating(slot int, to *Node) { v.mark(v.migrating, slot, to) }

// SetImporting marks a slot as arriving from a node, or with nil as not arriving.
func (v *View) SetImporting(slot int, from *Node) { v.mark(v.importing, slot, from) }

func (v *View) mark(moves map[int]*Node, slot int, other *Node) {
	v.slotsEdited = v.slotsEdited || moves[slot] != other
	if moves[slot] = other; other == nil {
		delete(moves, slot)
	}
}

func (v *View) cancelMoves() {
	clear(v.migrating)
	clear(v.importing)
	v.edited = true
}

func (v *View) makePrimary(n *Node) {
	n.deservesReplica = n.deservesReplica || n.PrimaryID != ""
	n.Flags, n.PrimaryID = n.Flags&^bus.Replica|bus.Primary, ""
}

// makeReplica takes nil for a primary that is not yet known.
func (v *View) makeReplica(n, primary *Node) {
	v.Release(n)
	n.Flags, n.PrimaryID, n.deservesReplica = n.Flags&^bus.Primary|bus.Replica, "", false
	if primary != nil && primary != n {
		n.PrimaryID, n.Shard, primary.deservesReplica = primary.ID, primary.Shard, true
	}
}

// alignShards puts each replica in the shard of its primary.
func (v *View) alignShards() {
	for _, n := range v.nodes {
		n.Shard = v.Head(n).Shard
	}
}

// Touch makes the next Commit write nodes.conf, changed or not.
func (v *View) Touch() { v.edited = true }

// changed reports whether nodes.conf is out of date in more than its slots.
func (v *View) changed() bool {
	return v.edited || v.savedEpochs != [2]uint64{v.CurrentEpoch, v.lastVote} ||
		slices.ContainsFunc(v.nodes, func(n *Node) bool { return n.Record != n.saved && !n.Is(bus.Handshake) })
}

func (v *View) markSaved() {
	v.edited, v.savedEpochs = false, [2]uint64{v.CurrentEpoch, v.lastVote}
	for _, n := range v.nodes {
		n.saved = n.Record
	}
}
