package replication

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// Link is a replica's view of its primary.
type Link struct {
	Host string
	Port int
	// Up says that the replica has the data and is following the stream.
	Up bool
	// LastHeard is when the stream last brought something.
	LastHeard time.Time
	// DownSince is when the link was last up, and zero if it never was.
	DownSince time.Time
}

// Link returns the zero value in a primary.
func (n *Node) Link() Link {
	if n.upstream == nil {
		return Link{}
	}
	return n.upstream.Link
}

// Follow makes the server a replica, unless it follows that primary already.
// It keeps its data until the primary's has arrived.
func (n *Node) Follow(host string, port int) {
	if n.follows(host, port) {
		return
	}
	s := n.server
	s.Writes.Commit()
	n.endRecording()
	n.leaveUpstream()
	if !s.Replica {
		dismissBlocked(s)
		clear(n.marks)
	}
	ctx, stop := context.WithCancel(s.Context())
	u := &upstream{Link: Link{Host: host, Port: port}, node: n, stop: stop, phase: waiting}
	n.setUpstream(u, host, strconv.Itoa(port))
	s.Log.Info("following a primary", "primary", u.address())
	s.Go(func() { u.run(ctx) })
}

// Promote makes a replica a primary. Those that shared its stream can resume from it.
func (n *Node) Promote() {
	if n.upstream == nil {
		return
	}
	n.server.Writes.Commit()
	n.leaveUpstream()
	n.setUpstream(nil, "no", "one")
	clear(n.ownDeadlines)
	n.fork(n.server.NewID())
	if n.backlog != nil {
		n.record()
	}
	n.server.Log.Info("became a primary", "offset", n.offset)
}

func (n *Node) follows(host string, port int) bool {
	return n.upstream != nil && strings.EqualFold(n.upstream.Host, host) && n.upstream.Port == port
}

func (n *Node) leaveUpstream() {
	if u := n.upstream; u != nil {
		u.stop()
		if u.client != nil {
			u.client.Kill()
		}
	}
}

func (n *Node) setUpstream(u *upstream, directive ...string) {
	n.upstream, n.server.Replica = u, u != nil
	n.judgeStaleness()
	if n.server.Mode != engine.Cluster { // A cluster keeps roles in a file of its own.
		_ = n.server.Config.Set("replicaof", directive...) // The address has been checked.
	}
}

// Open follows the primary that replicaof names.
func (n *Node) Open() error {
	address := n.server.Config.ReplicaOf
	if len(address) == 0 {
		return nil
	}
	if n.server.Mode == engine.Cluster {
		return errors.New("replicaof directive not allowed in cluster mode")
	}
	port, _ := strconv.Atoi(address[1]) // The directive's form has checked it.
	n.Follow(address[0], port)
	return nil
}

// dismissBlocked ends the waits that only a primary could satisfy.
func dismissBlocked(s *engine.Server) {
	for _, client := range s.Clients.All() {
		if client.Blocked() {
			client.Unblock(func(*engine.Reply) error {
				return engine.Error("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)")
			})
			client.Quit()
		}
	}
}

func (n *Node) replicaOf(c *engine.Call) error {
	host := string(c.Args[0])
	switch {
	case c.Server.Mode == engine.Cluster:
		return engine.Error("ERR REPLICAOF not allowed in cluster mode.")
	case n.failover != nil:
		return engine.Error("ERR REPLICAOF not allowed while failing over.")
	case engine.Is(c.Args[0], "NO") && engine.Is(c.Args[1], "ONE"):
		n.Promote()
		c.Reply.OK()
		return nil
	case c.Client.Is(engine.Replica):
		return engine.Error("ERR Command is not valid when client is a replica.")
	}
	port, err := engine.IntBetween(c.Args[1], 0, 65535)
	switch {
	case err != nil:
		return engine.Error("ERR Invalid master port")
	case len(strings.Fields(host)) != 1:
		return engine.Error("ERR Invalid master host")
	case n.follows(host, int(port)):
		c.Reply.Status("OK Already connected to specified master")
		return nil
	}
	n.Follow(host, int(port))
	c.Reply.OK()
	return nil
}

// KeyEvent remembers the volatile keys that no primary will ever delete.
func (n *Node) KeyEvent(e *keyspace.Event) {
	if n.upstream == nil || e.Kind != keyspace.Changed {
		return
	}
	if !n.upstream.applying && e.DB.Deadline(e.Key) != keyspace.NoDeadline {
		n.ownDeadlines[snapshot.Key{DB: e.DB.ID, Name: string(e.Key)}] = true
	} else if len(n.ownDeadlines) > 0 {
		delete(n.ownDeadlines, snapshot.Key{DB: e.DB.ID, Name: string(e.Key)})
	}
}

// expireOwnKeys looks at some of them, which the order of a map picks at random.
func (n *Node) expireOwnKeys() {
	keys, budget := n.server.Keys, 4096
	if n.server.Pause.StopsWrites() || n.server.NoActiveExpiry {
		return
	}
	for key := range n.ownDeadlines {
		if !keys.DBs()[key.DB].For(keyspace.DropExpired).Exists([]byte(key.Name)) {
			delete(n.ownDeadlines, key)
		}
		if budget--; budget == 0 {
			return
		}
	}
}
