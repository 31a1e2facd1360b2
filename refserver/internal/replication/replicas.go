package replication

import (
	"net"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// replica is a client that follows the server, or has said how it would.
type replica struct {
	client *engine.Client
	host   string
	port   int64
	// takesEndMark says that it can read a snapshot of a length not known ahead.
	takesEndMark bool
	// takesNewID says that it can resume a stream that has changed its ID.
	takesNewID bool
	// acknowledges says that it came by PSYNC, and so knows offsets.
	acknowledges                                bool
	snapshotOnly, withoutKeys, withoutFunctions bool

	state state
	held  []byte // the stream that it cannot be sent yet
	// applied and synced are the offsets that it has confirmed, or -1.
	applied, synced int64
	ackedAt         time.Time
}

type state uint8

const (
	greeting state = iota
	receiving
	// A replica finds the end mark only as the last bytes of a read, so nothing
	// may follow the mark until it has acknowledged.
	awaitingAck
	online
)

func (n *Node) caller(client *engine.Client) *replica {
	if n.callers[client] == nil {
		host, _, _ := net.SplitHostPort(client.Addr)
		n.callers[client] = &replica{client: client, host: host, applied: -1, synced: -1}
	}
	return n.callers[client]
}

func (n *Node) add(r *replica, in state) {
	r.state, r.ackedAt = in, n.server.Time.Network()
	r.client.Set(engine.Replica, true)
	r.client.Replies = engine.RepliesOff
	n.replicas = append(n.replicas, r)
}

func (n *Node) remove(r *replica) {
	delete(n.callers, r.client)
	if r.state != greeting {
		// A replica may be dropped while the list is being gone through.
		n.replicas = slices.DeleteFunc(slices.Clone(n.replicas), func(other *replica) bool { return other == r })
		n.aloneSince = n.server.Time.Network()
	}
}

// dropReplicas spares those that get only a snapshot, which is true of its instant.
func (n *Node) dropReplicas() {
	for _, r := range n.replicas {
		if !r.snapshotOnly {
			r.client.Kill()
		}
	}
}

func (r *replica) isOnline() bool {
	return r.state >= awaitingAck
}

func (r *replica) send(data []byte) {
	if r.state == online {
		r.client.Push().Raw(data)
		return
	}
	if r.snapshotOnly {
		return
	}
	r.held = append(r.held, data...)
	r.client.Held = cap(r.held)
	if r.client.OverOutputLimit(len(r.held)) {
		r.client.DropForOutput()
	}
}

// sent follows the snapshot. The first acknowledgement can come before it, on another goroutine.
func (r *replica) sent(whole, marked bool) {
	switch {
	case !whole || r.snapshotOnly:
		r.client.Quit()
	case marked && r.applied < 0:
		r.state = awaitingAck
	default:
		r.goOnline()
	}
}

func (r *replica) goOnline() {
	r.state = online
	r.send(r.held)
	r.held, r.client.Held = nil, 0
}

func (n *Node) tendReplicas() {
	now := n.server.Time.Network()
	for _, r := range n.replicas {
		if r.isOnline() && r.acknowledges && now.Sub(r.client.LastActive) > n.server.Config.ReplTimeout.Duration() {
			n.server.Log.Warn("closed a replica that was silent for longer than repl-timeout", "client", r.client.Addr)
			r.client.Kill()
		}
	}
	switch {
	case n.stopRecording == nil:
	case len(n.replicas) == 0:
		if limit := n.server.Config.ReplBacklogTTL.Duration(); limit > 0 && now.Sub(n.aloneSince) > limit {
			n.beginHistory(n.server.NewID(), n.offset)
		}
	case now.Sub(n.pingedAt) >= n.server.Config.ReplPingReplicaPeriod.Duration() && !n.server.Pause.WritesHeld():
		// This lets the replicas of an idle primary tell it from a dead one.
		n.pingedAt = now
		n.feed(resp.AppendCommand(nil, "ping"))
	}
}

func (n *Node) replconf(c *engine.Call) (err error) {
	if len(c.Args)%2 != 0 {
		return engine.ErrSyntax
	}
	r := n.caller(c.Client)
	for options := engine.Options(c.Args); options.More() && err == nil; {
		switch {
		case options.Flag("ack"):
			n.acknowledged(r, options)
			return nil // Neither this nor GETACK is ever answered.
		case options.Flag("getack"):
			if n.Link().Up {
				n.upstream.acks.isAsked = true
			}
			return nil
		default:
			err = r.configure(options.Next(), options.Next())
		}
	}
	if err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func (r *replica) configure(option, value []byte) (err error) {
	const longestHost = 255
	switch strings.ToLower(string(option)) {
	case "listening-port":
		r.port, err = engine.Int(value)
	case "ip-address":
		if len(value) > longestHost {
			return engine.Errorf("REPLCONF ip-address provided by replica instance is too long: %d bytes", len(value))
		}
		r.host = string(value)
	case "capa":
		r.takesEndMark = r.takesEndMark || engine.Is(value, "eof")
		r.takesNewID = r.takesNewID || engine.Is(value, "psync2")
	case "rdb-only":
		var only int64
		only, err = engine.IntBetween(value, 0, 1)
		r.snapshotOnly = only == 1
	case "rdb-filter-only":
		r.withoutKeys, r.withoutFunctions = true, true
		for kind := range strings.FieldsSeq(string(value)) {
			if !strings.EqualFold(kind, "functions") {
				return engine.Errorf("Unsupported rdb-filter-only option: %s", kind)
			}
			r.withoutFunctions = false
		}
	default:
		return engine.Errorf("Unrecognized REPLCONF option: %s", option)
	}
	return err
}

func (n *Node) acknowledged(r *replica, options engine.Options) {
	applied, err := engine.Int(options.Next())
	if err != nil || r.state == greeting {
		return
	}
	r.applied, r.ackedAt = max(r.applied, applied, 0), n.server.Time.Network()
	if options.Valued("FACK", 1) {
		if synced, err := engine.Int(options.Next()); err == nil {
			r.synced = max(r.synced, synced)
		}
	}
	if r.state == awaitingAck {
		r.goOnline()
	}
	n.releaseWaiters()
}

// askForAcks saves the wait for the acknowledgement that replicas send each second.
func (n *Node) askForAcks() {
	if n.stopRecording != nil && len(n.replicas) > 0 && n.askedAt != n.offset && !n.server.Pause.WritesHeld() {
		n.feed(resp.AppendCommand(nil, "REPLCONF", "GETACK", "*"))
		n.askedAt = n.offset
	}
}

// Lagging implements engine.Replication, and asks those that lag to confirm.
func (n *Node) Lagging() bool {
	lagging := slices.ContainsFunc(n.replicas, func(r *replica) bool { return r.acknowledges && r.applied < n.offset })
	if lagging {
		n.askForAcks()
	}
	return lagging
}
