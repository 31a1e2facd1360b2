// Package replication owns a server's role. A primary turns its writes into one
// stream of bytes, in which an ID and an offset name every place. A replica
// applies that stream, and passes it on unchanged to replicas of its own.
//
// A replica asks to go on from its place. If the backlog still has the bytes
// from there, they are all that it is sent; otherwise it gets a snapshot first.
package replication

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/aofkeeper"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// Handlers returns the part's commands.
func (n *Node) Handlers() engine.Handlers {
	return engine.Handlers{
		"replicaof": n.replicaOf, "slaveof": n.replicaOf, "failover": n.failoverCommand, "role": n.role,
		"replconf": n.replconf, "sync": n.syncCommand, "psync": n.psync, "wait": n.wait, "waitaof": n.waitAOF,
	}
}

// Node is one server's side of replication.
type Node struct {
	engine.Idle
	server *engine.Server
	saver  *snapshot.Saver
	keeper *aofkeeper.Keeper
	history

	// upstream is nil in a primary.
	upstream *upstream
	// ownDeadlines are the keys that a writable replica's own clients made volatile.
	ownDeadlines map[snapshot.Key]bool
	failover     *failover

	// callers are the clients that have sent REPLCONF, and replicas those that went on to SYNC.
	callers    map[*engine.Client]*replica
	replicas   []*replica
	aloneSince time.Time
	pingedAt   time.Time

	waiters map[*engine.Client]*waiter
	// askedAt is the offset just after the last request for acknowledgements.
	askedAt int64

	stats stats
}

type stats struct {
	fullSyncs, resumed, notResumed int64
	bytesIn, bytesOut, failures    int64
	inputRate, outputRate          engine.Rate
}

// New returns the Node of a primary without replicas.
func New(s *engine.Server, saver *snapshot.Saver, keeper *aofkeeper.Keeper) *Node {
	n := &Node{
		server:       s,
		saver:        saver,
		keeper:       keeper,
		ownDeadlines: map[snapshot.Key]bool{},
		callers:      map[*engine.Client]*replica{},
		waiters:      map[*engine.Client]*waiter{},
	}
	n.beginHistory(s.NewID(), 0)
	s.Config.Follow(n.resizeBacklog, "repl-backlog-size")
	s.Config.Follow(n.judgeStaleness, "replica-serve-stale-data")
	return n
}

// Tick does what is due by now.
func (n *Node) Tick() {
	n.tendUpstream()
	n.tendReplicas()
	n.releaseWaiters()
	n.advanceFailover()
	n.stats.inputRate.Sample(n.stats.bytesIn)
	n.stats.outputRate.Sample(n.stats.bytesOut)
}

// Admit refuses what the role forbids.
func (n *Node) Admit(c *engine.Call) error {
	switch {
	case n.upstream == nil:
		if n.wantsGoodReplicas() && c.Writes() && n.goodReplicas() < n.server.Config.MinReplicasToWrite {
			return engine.Error("NOREPLICAS Not enough good replicas to write.")
		}
	case c.Writes() && n.server.Config.ReplicaReadOnly:
		return engine.Error("READONLY You can't write against a read only replica.")
	case n.server.Stale && needsFreshData(c):
		return engine.ErrStale
	}
	return nil
}

func needsFreshData(c *engine.Call) bool {
	needs := !c.Command.Has("stale")
	if c.Command.Name == "exec" {
		c.Client.Queued(func(command *engine.Command, _ [][]byte) { needs = needs || !command.Has("stale") })
	}
	return needs
}

func (n *Node) judgeStaleness() {
	n.server.Stale = n.upstream != nil && !n.Link().Up && !n.server.Config.ReplicaServeStaleData
}

func (n *Node) wantsGoodReplicas() bool {
	return n.server.Config.MinReplicasToWrite > 0 && n.server.Config.MinReplicasMaxLag > 0
}

func (n *Node) goodReplicas() (good int64) {
	for _, r := range n.replicas {
		if r.isOnline() && n.secondsSince(r.ackedAt) <= n.server.Config.MinReplicasMaxLag {
			good++
		}
	}
	return good
}

func (n *Node) secondsSince(then time.Time) int64 {
	return max(int64(n.server.Time.Network().Sub(then)/time.Second), 0)
}

// ResetClient forgets a client that is gone.
func (n *Node) ResetClient(client *engine.Client) {
	if !client.Closed() {
		return
	}
	delete(n.marks, client)
	if r := n.callers[client]; r != nil {
		n.remove(r)
	}
	if u := n.upstream; u != nil && u.client == client {
		n.linkLost()
	}
}
