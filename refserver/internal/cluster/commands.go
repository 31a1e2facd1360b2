package cluster

import (
	"fmt"
	"math"
	"net/netip"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const errDisabled = engine.Error("ERR This instance has cluster support disabled")

type handler func(*Node, *engine.Call) error

// Handlers returns the commands of cluster mode.
func (n *Node) Handlers() engine.Handlers {
	// A replica outside the cluster gets its primary's SYNCSLOTS too.
	all := engine.Handlers{"cluster|syncslots": n.syncSlots}
	for name, run := range map[string]handler{
		"asking":    setFlag(engine.Asking, true),
		"readonly":  setFlag(engine.ReadOnly, true),
		"readwrite": setFlag(engine.ReadOnly, false),
		"trimslots": (*Node).trimSlots,

		"cluster|addslots":         savingSlots((*Node).addSlots),
		"cluster|addslotsrange":    savingSlots((*Node).addSlots),
		"cluster|delslots":         savingSlots((*Node).deleteSlots),
		"cluster|delslotsrange":    savingSlots((*Node).deleteSlots),
		"cluster|flushslots":       savingSlots((*Node).flushSlots),
		"cluster|setslot":          savingSlots((*Node).setSlot),
		"cluster|meet":             saving((*Node).meet),
		"cluster|forget":           saving((*Node).forget),
		"cluster|replicate":        saving((*Node).replicate),
		"cluster|failover":         saving((*Node).failover),
		"cluster|reset":            saving((*Node).reset),
		"cluster|bumpepoch":        saving((*Node).bumpEpoch),
		"cluster|set-config-epoch": saving((*Node).setEpoch),
		"cluster|saveconfig":       saving((*Node).saveConfig),

		"cluster|info":                  (*Node).info,
		"cluster|nodes":                 (*Node).listNodes,
		"cluster|replicas":              (*Node).listReplicas,
		"cluster|slaves":                (*Node).listReplicas,
		"cluster|slots":                 (*Node).listSlots,
		"cluster|shards":                (*Node).listShards,
		"cluster|links":                 (*Node).listLinks,
		"cluster|count-failure-reports": (*Node).countFailureReports,
		"cluster|countkeysinslot":       (*Node).countKeysInSlot,
		"cluster|getkeysinslot":         (*Node).getKeysInSlot,
		"cluster|slot-stats":            (*Node).slotStats,

		"cluster|keyslot": func(_ *Node, c *engine.Call) error {
			c.Reply.Count(catalog.Slot(c.Args[0]))
			return nil
		},
		"cluster|myid": func(n *Node, c *engine.Call) error {
			c.Reply.Text(n.Me.ID)
			return nil
		},
		"cluster|myshardid": func(n *Node, c *engine.Call) error {
			c.Reply.Text(n.Me.Shard)
			return nil
		},
		"cluster|help": func(_ *Node, c *engine.Call) error { return help(c) },
	} {
		all[name] = func(c *engine.Call) error {
			if n.Member == nil {
				return errDisabled
			}
			return run(n, c)
		}
	}
	return all
}

var help = engine.Help(
	"ADDSLOTS <slot> [<slot> ...]: Take slots that have no owner.",
	"ADDSLOTSRANGE <first> <last> [<first> <last> ...]: The same, by ranges.",
	"BUMPEPOCH: Take the highest epoch, without a vote.",
	"COUNT-FAILURE-REPORTS <node-id>: How many other primaries call a node unreachable.",
	"COUNTKEYSINSLOT <slot>: How many of a slot's keys are here.",
	"DELSLOTS <slot> [<slot> ...]: Forget who owns the slots.",
	"DELSLOTSRANGE <first> <last> [<first> <last> ...]: The same, by ranges.",
	"FAILOVER [FORCE|TAKEOVER]: Replace this replica's primary; FORCE does not ask it, and TAKEOVER asks nobody.",
	"FLUSHSLOTS: Give up every slot of an empty node.",
	"FORGET <node-id>: Drop a node, and ignore gossip about it for a minute.",
	"GETKEYSINSLOT <slot> <count>: Name some of a slot's keys.",
	"INFO: The cluster's state and the bus's counters.",
	"KEYSLOT <key>: The slot that a key hashes to.",
	"LINKS: The open connections of the bus.",
	"MEET <ip> <port> [<bus-port>]: Invite the node at an address.",
	"MYID: This node's ID.",
	"MYSHARDID: The ID that this node shares with its primary and replicas.",
	"NODES: A line for each known node.",
	"REPLICAS <node-id>: The lines of a primary's replicas.",
	"REPLICATE <node-id>: Become a replica of a primary.",
	"RESET [HARD|SOFT]: Leave the cluster; HARD also takes a new ID.",
	"SAVECONFIG: Write nodes.conf now.",
	"SET-CONFIG-EPOCH <epoch>: Give a new node its first epoch.",
	"SETSLOT <slot> (IMPORTING <node-id>|MIGRATING <node-id>|NODE <node-id>|STABLE): Start, finish or abandon a slot's move.",
	"SHARDS: Each shard's slots and nodes.",
	"SLOT-STATS (SLOTSRANGE <first> <last>|ORDERBY <metric> [LIMIT <count>] [ASC|DESC]): What this shard's slots hold and cost.",
	"SLOTS: Each range of slots, with the nodes that serve it.",
)

func setFlag(flag engine.ClientFlags, on bool) handler {
	return func(_ *Node, c *engine.Call) error {
		c.Client.Set(flag, on)
		c.Reply.OK()
		return nil
	}
}

func (n *Node) lookup(id []byte) (*member.Node, error) {
	other := n.Node(string(id))
	if other == nil {
		return nil, engine.Errorf("Unknown node %s", id)
	}
	return other, nil
}

func (n *Node) meet(c *engine.Call) error {
	if len(c.Args) > 3 {
		return c.SubcommandError()
	}
	port, err := engine.Int(c.Args[1])
	if err != nil {
		return engine.Errorf("Invalid base port specified: %s", c.Args[1])
	}
	busPort := port + busOffset
	if len(c.Args) == 3 {
		if busPort, err = engine.Int(c.Args[2]); err != nil {
			return engine.Errorf("Invalid bus port specified: %s", c.Args[2])
		}
	}
	ip, err := netip.ParseAddr(string(c.Args[0]))
	if err != nil || ip.Zone() != "" || min(port, busPort) < 1 || max(port, busPort) > math.MaxUint16 {
		return engine.Errorf("Invalid node address specified: %s:%s", c.Args[0], c.Args[1])
	}
	n.Meet(bus.Address{IP: ip.String(), Port: int(port), BusPort: int(busPort)})
	c.Reply.OK()
	return nil
}

func (n *Node) forget(c *engine.Call) error {
	switch other, err := n.lookup(c.Args[0]); {
	case err != nil && n.Banned(string(c.Args[0])):
		// Gossip has brought the news before the operator.
	case err != nil:
		return err
	case other == n.Me:
		return engine.Error("ERR I tried hard but I can't forget myself...")
	case other == n.PrimaryOf(n.Me):
		return engine.Error("ERR Can't forget my master!")
	default:
		n.Forget(other)
	}
	c.Reply.OK()
	return nil
}

func (n *Node) replicate(c *engine.Call) error {
	primary, err := n.lookup(c.Args[0])
	switch {
	case err != nil:
		return err
	case primary == n.Me:
		return engine.Error("ERR Can't replicate myself")
	case primary.Is(bus.Handshake):
		return engine.Errorf("Unknown node %s", c.Args[0])
	case primary.Is(bus.Replica):
		return engine.Error("ERR I can only replicate a master, not a replica.")
	case n.Me.Is(bus.Primary) && (n.Me.SlotCount() > 0 || n.db.Len() > 0):
		return engine.Error("ERR To set a master the node must be empty and without assigned slots.")
	}
	n.Replicate(primary)
	c.Reply.OK()
	return nil
}

func (n *Node) failover(c *engine.Call) error {
	options := engine.Options(c.Args)
	force := options.Flag("FORCE")
	takeOver := !force && options.Flag("TAKEOVER")
	switch primary := n.PrimaryOf(n.Me); {
	case len(c.Args) > 1:
		return c.SubcommandError()
	case options.More():
		return engine.ErrSyntax
	case !n.Me.Is(bus.Replica):
		return engine.Error("ERR You should send CLUSTER FAILOVER to a replica")
	case primary == nil:
		return engine.Error("ERR I'm a replica but my master is unknown to me")
	case takeOver:
		n.TakeOver()
	case force:
		n.ForceFailover()
	case primary.Is(bus.Failed) || !primary.Connected():
		return engine.Error("ERR Master is down or failed, please use CLUSTER FAILOVER FORCE")
	default:
		n.Failover()
	}
	c.Reply.OK()
	return nil
}

func (n *Node) reset(c *engine.Call) error {
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	hard := len(c.Args) == 1 && engine.Is(c.Args[0], "HARD")
	switch {
	case len(c.Args) == 1 && !hard && !engine.Is(c.Args[0], "SOFT"):
		return engine.ErrSyntax
	case n.Me.Is(bus.Replica):
		n.db.Flush()
		c.PropagateAs("FLUSHALL")
	case n.db.Len() > 0:
		return engine.Error("ERR CLUSTER RESET can't be called with master nodes containing keys")
	}
	n.Reset(hard)
	c.Reply.OK()
	return nil
}

func (n *Node) bumpEpoch(c *engine.Call) error {
	outcome := "STILL"
	if n.BumpEpoch() {
		outcome = "BUMPED"
	}
	c.Reply.Status(fmt.Sprint(outcome, " ", n.Me.Epoch))
	return nil
}

func (n *Node) setEpoch(c *engine.Call) error {
	switch epoch, err := engine.Int(c.Args[0]); {
	case err != nil:
		return err
	case epoch < 0:
		return engine.Errorf("Invalid config epoch specified: %d", epoch)
	case len(n.Nodes()) > 1:
		return engine.Error("ERR The user can assign a config epoch only when the node does not know any other node.")
	case n.Me.Epoch != 0:
		return engine.Error("ERR Node config epoch is already non-zero")
	default:
		n.SetEpoch(uint64(epoch))
		c.Reply.OK()
		return nil
	}
}

func (n *Node) saveConfig(c *engine.Call) error {
	n.Touch()
	c.Reply.OK()
	return nil
}
