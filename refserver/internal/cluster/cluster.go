// Package cluster makes the server a node of Redis Cluster. It owns the routing
// of commands and the CLUSTER command, and joins the protocol in package member
// to the server's sockets, files, keys and replication.
package cluster

import (
	"fmt"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
	"github.com/respgauge/respgauge/refserver/internal/replication"
)

// Node is a server's place in a cluster. Member is nil in any other mode.
type Node struct {
	*member.Member
	server     *engine.Server
	db         *keyspace.DB
	hub        *pubsub.Hub
	replicator *replication.Node
	file       confFile
	meter      slotMeter

	listeners []net.Listener
	busPort   int
}

// New returns the Node of a server in any mode.
func New(s *engine.Server, hub *pubsub.Hub, replicator *replication.Node) *Node {
	return &Node{server: s, db: s.Keys.DBs()[0], hub: hub, replicator: replicator}
}

// Service returns what a server in cluster mode has to run.
func (n *Node) Service() engine.Service {
	n.followSettings()
	cfg := n.server.Config
	return service{node: n, anyPort: cfg.Port == 0 && cfg.TLSPort == 0}
}

// service is apart from Node, whose Tick is the protocol's.
type service struct {
	engine.Idle
	node *Node
	// anyPort says that the system was left to choose the server's port.
	anyPort bool
}

func (s service) Open() error  { return s.node.recall() }
func (s service) Start() error { return s.node.join(s.anyPort) }
func (s service) Close()       { s.node.file.close() }

// recall reads nodes.conf. It precedes the data, so that a replica knows that it is one.
func (n *Node) recall() error {
	path := n.server.Config.Path(n.server.Config.ClusterConfigFile)
	settings, err := n.settings()
	if err != nil {
		return err
	}
	text, err := n.file.open(path)
	if err != nil {
		return fmt.Errorf("cluster-config-file: %w", err)
	}
	if n.Member, err = member.New(text, settings, host{n}, n.server.Log, n.server.NewRand()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return n.Commit()
}

// join opens the bus, once the data is loaded.
func (n *Node) join(anyPort bool) error {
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
func (n *Node) accountForKeys() {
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
func (n *Node) tickUntilStopped() {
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
					n.server.Network.KeepSocketsForNodes(2 * (len(n.Nodes()) - 1)) // A link runs each way.
				}
			})
		}
	}
}
