package sentinel

import (
	"fmt"
	"slices"
	"time"
)

// maxNodes bounds the replicas, and the sentinels, of a group. Anyone who can
// publish on a watched server can make one up.
const maxNodes = 1024

// group is a primary, its replicas, and the other sentinels that watch them.
type group struct {
	s    *Sentinel
	name string
	policy

	primary         *node
	replicas, peers []*node
	// configEpoch is the election that chose the primary. The higher one wins.
	configEpoch int64
	// agreedDownAt is when a quorum found the primary down, while it does.
	agreedDownAt time.Time

	vote     vote
	failover *failover
	// quietUntil is the earliest time to stand for election.
	quietUntil time.Time
}

func (s *Sentinel) addGroup(name string, primary address, quorum int64) *group {
	g := &group{s: s, name: name, policy: policy{
		quorum:          quorum,
		downAfter:       s.periods.defaultDownAfter,
		failoverTimeout: s.periods.defaultFailoverTimeout,
		parallelSyncs:   1,
		renamed:         map[string]string{},
	}}
	g.primary = g.newNode(primaryRole, primary)
	s.groups[name] = g
	return g
}

func (g *group) announceMonitoring() {
	g.alert("+monitor", fmt.Sprintf("%s quorum %d", g.primary, g.quorum))
}

// alert emits an event that the group's notification script also hears of.
func (g *group) alert(event, detail string) {
	g.s.emit(event, detail)
	g.s.schedule(g.notificationScript, event, detail)
}

func (g *group) servers() []*node {
	return append([]*node{g.primary}, g.replicas...)
}

func (g *group) nodes() []*node {
	return append(g.servers(), g.peers...)
}

// addReplica returns nil if the server is known already.
func (g *group) addReplica(a address) *node {
	if g.s.find(a, g.servers()...) != nil || len(g.replicas) == maxNodes {
		return nil
	}
	n := g.newNode(replicaRole, g.s.resolve(a))
	g.replicas, g.s.unsaved = append(g.replicas, n), true
	return n
}

// addPeer replaces whichever sentinels had the id or the address, so that none
// is counted twice in a vote.
func (g *group) addPeer(id string, a address) *node {
	g.peers = slices.DeleteFunc(g.peers, func(old *node) bool {
		replaced := old.runID == id || old.addr.is(a)
		if replaced {
			old.link.close()
		}
		return replaced
	})
	n := g.newNode(sentinelRole, a)
	n.runID = id
	g.peers, g.s.unsaved = append(g.peers, n), true
	return n
}

// leading returns the server that clients should write to, which during a
// failover is the replica from the moment that it has been promoted.
func (g *group) leading() *node {
	if f := g.failover; f != nil && f.promoted {
		return f.chosen
	}
	return g.primary
}

// switchTo records that a failover has made another server the primary.
func (g *group) switchTo(next *node) {
	old := g.primary
	g.alert("+switch-master", g.name+" "+g.s.spell(old.addr)+" "+g.s.spell(next.addr))
	g.replicas = slices.DeleteFunc(append(g.replicas, old), func(n *node) bool { return n == next })
	g.primary, next.role, old.role = next, primaryRole, replicaRole
	g.forgetFailure()
	for _, n := range g.servers() {
		// What each has reported dates from before the switch.
		n.downAt, n.reportedAt, n.infoAskedAt = time.Time{}, time.Now(), time.Time{}
	}
	for _, n := range g.replicas {
		n.emit("+slave")
	}
	_ = g.s.save() // A failure is logged and tried again.
}

func (g *group) forgetFailure() {
	g.failover, g.agreedDownAt, g.quietUntil = nil, time.Time{}, time.Time{}
	for _, peer := range g.peers {
		peer.sawDownAt = time.Time{}
	}
}

// reset forgets every node but the primary. Those that exist are found again.
func (g *group) reset() {
	g.close()
	g.primary, g.replicas, g.peers = g.newNode(primaryRole, g.leading().addr), nil, nil
	g.forgetFailure()
	g.primary.alert("+reset-master")
}

func (g *group) close() {
	for _, n := range g.nodes() {
		n.link.close()
	}
}

// judge draws the conclusions from what the nodes have said, and acts on them.
func (g *group) judge() {
	for _, n := range g.nodes() {
		n.checkDown()
	}
	g.checkAgreement()
	if g.failover == nil && g.agreedDown() && time.Now().After(g.quietUntil) {
		_ = g.stand(false) // Without a disk it cannot vote, which is logged.
	}
	g.askPeers()
	g.advanceFailover()
}
