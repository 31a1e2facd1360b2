package cluster

import (
	"bytes"
	"errors"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

const (
	errCrossSlot    = engine.Error("CROSSSLOT Keys in request don't hash to the same slot")
	errTryAgain     = engine.Error("TRYAGAIN Multiple keys request during rehashing of slot")
	errUnserved     = engine.Error("CLUSTERDOWN Hash slot not served")
	errDown         = engine.Error("CLUSTERDOWN The cluster is down")
	errDownReadOnly = engine.Error("CLUSTERDOWN The cluster is down and only accepts read commands")
)

// demand is what a command, or a whole transaction, needs of the node that runs it.
type demand struct {
	// first is the first key or shard channel, if hasKey, and slot is its slot.
	first                    []byte
	slot                     int
	hasKey, several, crossed bool
	writes, channels         bool
	// countKeys asks for present and missing, which are counted only in a slot that is moving.
	countKeys        bool
	db               *keyspace.DB // where to count them
	present, missing int
}

// Admit refuses a command whose keys this node does not serve.
func (n *Node) Admit(c *engine.Call) error {
	client, inner := c.Client.Principal(), c.Client.Local()
	if client.Local() || client.Is(engine.Primary) {
		return nil // A log or a primary is obeyed.
	}
	// A command that has begun is not sent after its keys, nor may they be looked at while another runs.
	d := demand{db: c.DB, countKeys: (inner || !c.InExec()) && !n.server.Interrupted()}
	if c.Command.Name == "exec" {
		client.Queued(func(command *engine.Command, request [][]byte) { n.include(&d, command, request) })
	} else {
		n.include(&d, c.Command, c.Request)
	}
	err := n.route(&d, client, c.Command)
	if err != nil && inner {
		return forScript(err)
	}
	return err
}

// include adds one command to a demand.
func (n *Node) include(d *demand, command *engine.Command, request [][]byte) {
	d.writes = d.writes || command.Writes()
	var room [4]catalog.Key
	for _, k := range command.AppendKeys(room[:0], request) {
		key := request[k.Position]
		slot := catalog.Slot(key)
		if !d.hasKey {
			d.first, d.slot, d.hasKey = key, slot, true
			d.countKeys = d.countKeys && n.moving(slot)
		}
		d.crossed = d.crossed || slot != d.slot
		d.several = d.several || !bytes.Equal(key, d.first)
		switch {
		case command.Group == "pubsub":
			d.channels = true
		case !d.countKeys:
		case d.db.Exists(key):
			d.present++
		default:
			d.missing++
		}
	}
}

func (n *Node) moving(slot int) bool {
	return n.MigratingTo(slot) != nil || n.Importing(slot)
}

// route returns nil if this node can meet a demand, and otherwise where to go or why not.
func (n *Node) route(d *demand, client *engine.Client, command *engine.Command) error {
	if !d.hasKey {
		return nil
	}
	owner := n.Owner(d.slot)
	switch {
	case owner == nil:
		return errUnserved
	case d.crossed:
		return errCrossSlot
	case n.Up() || d.channels && !d.writes && n.server.Config.ClusterAllowPubSubShardWhenDown:
	case d.channels || !n.server.Config.ClusterAllowReadsWhenDown:
		return errDown
	case d.writes:
		return errDownReadOnly
	}

	switch {
	case command.Name == "migrate" && n.moving(d.slot):
		return nil // It moves the keys from wherever they are.
	case owner == n.Me && (d.missing == 0 || n.MigratingTo(d.slot) == nil):
		return nil
	case owner == n.Me && d.present > 0:
		return errTryAgain
	case owner == n.Me:
		return n.redirect("ASK", d.slot, n.MigratingTo(d.slot), client)
	case n.Importing(d.slot) && (client.Is(engine.Asking) || command.Has("asking")):
		if d.several && d.missing > 0 {
			return errTryAgain
		}
		return nil
	case owner == n.PrimaryOf(n.Me) && !d.writes && (client.Is(engine.ReadOnly) || d.channels):
		return nil
	}
	return n.redirect("MOVED", d.slot, owner, client)
}

func (n *Node) redirect(code string, slot int, to *member.Node, client *engine.Client) error {
	return engine.Codef(code, "%d %s:%d", slot, n.endpoint(to), n.port(to.Address, client.Secure()))
}

// forScript rewords a refusal for a script, which cannot go elsewhere halfway.
func forScript(err error) error {
	switch {
	case errors.Is(err, errDownReadOnly):
		return engine.Error("ERR Script attempted to execute a write command while the cluster is down and readonly")
	case errors.Is(err, errDown):
		return engine.Error("ERR Script attempted to execute a command while the cluster is down")
	}
	return engine.Error("ERR Script attempted to access a non local key in a cluster node")
}

// redirectWaiting ends the waits and subscriptions that this node can no longer satisfy.
func (n *Node) redirectWaiting() {
	n.hub.CloseShardChannels(func(channel string) bool { return n.Owner(catalog.Slot(channel)) != n.Head(n.Me) })
	if n.server.Blocking.Keys() == 0 {
		return
	}
	for _, client := range n.server.Clients.All() {
		if !client.Blocked() {
			continue
		}
		var d demand
		command, request := client.BlockedIn()
		n.include(&d, command, request)
		if err := n.route(&d, client, command); err != nil {
			client.Unblock(func(*engine.Reply) error { return err })
		}
	}
}
