// Package cluster makes the server a node of Redis Cluster. It owns the routing
// of commands and the CLUSTER command, and joins the protocol in package member
// to the server's sockets, files, keys and replication.
package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// node is a server's place in a cluster. Member is nil in any other mode.
type node struct {
	*member.Member
	server *engine.Server
	db     *keyspace.DB
	hub    *pubsub.Hub
	file   confFile

	listeners []net.Listener
	busPort   int
}

var part = engine.NewPart(func(s *engine.Server) *node {
	n := &node{server: s}
	if s.Mode != engine.Cluster {
		return n
	}
	s.Keys.Slotted, n.db = true, s.Keys.DBs()[0]
	n.hub = pubsub.Part.Of(s)
	n.hub.Relay = n.relay
	n.followSettings()
	n.addInfo()

	// The port is not yet chosen if the system is to choose it.
	anyPort := s.Config.Port == 0 && s.Config.TLSPort == 0
	hooks := &s.Hooks
	hooks.Gates[engine.RoutingStage] = append(hooks.Gates[engine.RoutingStage], n.gate)
	hooks.Starting = append(hooks.Starting, n.recall)
	hooks.Started = append(hooks.Started, func() error { return n.join(anyPort) })
	hooks.Stopped = append(hooks.Stopped, n.file.close)
	hooks.ResetStats = append(hooks.ResetStats, func() { n.Stats = member.Stats{} })
	return n
})

// recall reads nodes.conf. It precedes the data, so that a replica knows that it is one.
func (n *node) recall() error {
	path := n.server.Path(n.server.Config.ClusterConfigFile)
	settings, err := n.settings()
	if err != nil {
		return err
	}
	text, err := n.file.open(path)
	if err != nil {
		return fmt.Errorf("cluster-config-file: %w", err)
	}
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	if n.Member, err = member.New(text, settings, host{n}, n.server.Log, random); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return n.Commit()
}

// join opens the bus, once the data is loaded.
func (n *node) join(anyPort bool) error {
	if err := n.listen(anyPort); err != nil {
		return fmt.Errorf("the cluster bus: %w", err)
	}
	n.accountForKeys()
	if err := n.configure(); err != nil {
		return err
	}
	n.server.Log.Info("This node is in cluster mode", "id", n.Me.ID, "bus-port", n.busPort)
	n.server.Go(n.tickUntilStopped)
	return nil
}

// accountForKeys leaves no loaded key out of reach. A slot with keys and no owner
// becomes this node's, and another's is marked as a move for an operator to finish.
func (n *node) accountForKeys() {
	if n.Me.Is(bus.Replica) {
		return
	}
	for slot := range catalog.Slots {
		switch owner := n.Owner(slot); {
		case n.db.SlotLen(slot) == 0 || owner == n.Me || n.Importing(slot):
		case owner == nil:
			n.Assign(slot, n.Me)
		default:
			n.server.Log.Warn("this node has keys in another's slot, which is now marked as importing", "slot", slot)
			n.SetImporting(slot, owner)
		}
	}
}

// tickUntilStopped has a ticker of its own, because failover must not depend on hz.
func (n *node) tickUntilStopped() {
	ticker := time.NewTicker(member.TickInterval)
	defer ticker.Stop()
	for ctx := n.server.Context(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			n.server.Do(func() {
				if ctx.Err() == nil {
					n.Tick()
					n.server.KeepSocketsForNodes(2 * (len(n.Nodes()) - 1)) // A link runs each way.
				}
			})
		}
	}
}
