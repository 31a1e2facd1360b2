package replication

import (
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// failover hands the role of primary to a replica and loses no write: writes
// wait until the replica has caught up, and then this server asks to follow it.
type failover struct {
	// host is empty if any replica will do.
	host     string
	port     int64
	deadline time.Time
	force    bool
}

func (n *Node) failoverCommand(c *engine.Call) error {
	if c.Server.Mode == engine.Cluster {
		return engine.Error("ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.")
	}
	if len(c.Args) == 1 && engine.Is(c.Args[0], "ABORT") {
		if n.failover == nil {
			return engine.Error("ERR No failover in progress.")
		}
		n.abortFailover("FAILOVER ABORT")
		c.Reply.OK()
		return nil
	}
	f, err := parseFailover(c)
	if err == nil {
		err = n.checkFailover(f)
	}
	if err != nil {
		return err
	}
	c.Server.Writes.Commit()
	n.askForAcks()
	n.failover = f
	c.Server.Pause.HoldWrites(engine.ForFailover)
	c.Reply.OK()
	return nil
}

func parseFailover(c *engine.Call) (f *failover, err error) {
	const longest = 1 << 42 // milliseconds that still fit a Duration
	f = &failover{}
	for options := engine.Options(c.Args); options.More() && err == nil; {
		switch {
		case f.deadline.IsZero() && options.Valued("TIMEOUT", 1):
			var millis int64
			if millis, err = engine.Int(options.Next()); err == nil && millis <= 0 {
				err = engine.Error("ERR FAILOVER timeout must be greater than 0")
			}
			f.deadline = c.Server.Time.Network().Add(time.Duration(min(millis, longest)) * time.Millisecond)
		case f.host == "" && options.Valued("TO", 2):
			f.host = string(options.Next())
			f.port, err = engine.Int(options.Next())
		case !f.force && options.Flag("FORCE"):
			f.force = true
		default:
			err = engine.ErrSyntax
		}
	}
	return f, err
}

func (n *Node) checkFailover(f *failover) error {
	switch {
	case n.failover != nil:
		return engine.Error("ERR FAILOVER already in progress.")
	case n.upstream != nil:
		return engine.Error("ERR FAILOVER is not valid when server is a replica.")
	case len(n.replicas) == 0:
		return engine.Error("ERR FAILOVER requires connected replicas.")
	case f.force && (f.deadline.IsZero() || f.host == ""):
		return engine.Error("ERR FAILOVER with force option requires both a timeout and target HOST and IP.")
	case f.host == "":
		return nil
	}
	for _, r := range n.replicas {
		if f.accepts(r) && r.isOnline() {
			return nil
		} else if f.accepts(r) {
			return engine.Error("ERR FAILOVER target replica is not online.")
		}
	}
	return engine.Error("ERR FAILOVER target HOST and PORT is not a replica.")
}

func (f *failover) accepts(r *replica) bool {
	return f.host == "" || strings.EqualFold(f.host, r.host) && f.port == r.port
}

func (n *Node) advanceFailover() {
	f := n.failover
	if f == nil || n.upstream != nil {
		return
	}
	for _, r := range n.replicas {
		if f.accepts(r) && r.acknowledges && r.applied == n.offset {
			n.Follow(r.host, int(r.port))
			return
		}
	}
	switch {
	case f.deadline.IsZero() || n.server.Time.Network().Before(f.deadline):
	case f.force:
		n.Follow(f.host, int(f.port))
	default:
		n.abortFailover("no replica caught up in time")
	}
}

// concludeFailover hears what the chosen replica said to PSYNC.
func (n *Node) concludeFailover(refusal error) {
	switch {
	case n.failover == nil:
	case refusal != nil:
		n.abortFailover(refusal.Error())
	default:
		n.endFailover()
	}
}

func (n *Node) abortFailover(cause string) {
	n.server.Log.Warn("gave up a failover", "cause", cause)
	n.Promote()
	n.endFailover()
}

func (n *Node) endFailover() {
	n.failover = nil
	n.server.Pause.ReleaseWrites(engine.ForFailover)
}

// takeOver is the chosen replica's side.
func (n *Node) takeOver(id string) error {
	switch {
	case n.upstream == nil:
		return engine.Error("ERR PSYNC FAILOVER can't be sent to a master.")
	case n.server.Mode == engine.Cluster:
		return engine.Error("ERR PSYNC FAILOVER not allowed in cluster mode.")
	case !strings.EqualFold(id, n.id):
		return engine.Error("ERR PSYNC FAILOVER replid must match my replid.")
	}
	n.Promote()
	return nil
}

func (n *Node) failoverState() string {
	switch {
	case n.failover == nil:
		return "no-failover"
	case n.upstream == nil:
		return "waiting-for-sync"
	default:
		return "failover-in-progress"
	}
}
