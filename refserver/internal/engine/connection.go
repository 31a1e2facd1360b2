package engine

import (
	"bytes"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// A batch of pipelined commands ends at either bound, so that others get a turn.
const (
	maxBatchCommands = 1024
	maxBatchReplies  = 64 << 10
)

// link is what the engine keeps about a client's connection.
type link struct {
	*transport.Conn
	backlog       int  // bytes of input that have not been run
	inputRoom     int  // bytes of the buffer that holds them
	idle          bool // it has been silent for idleAfter
	dispatching   bool
	overSoftSince time.Time
	tooLarge      bool // its output alone is more than maxmemory-clients
	hungUp        bool // its input ends with what has arrived
	replyPeak     int  // the most bytes of replies in one batch, since it was last idle
	input         Input
}

// executor is the server as its transport sees it, and session a client.
type (
	executor struct{ *Server }
	session  struct{ *Client }
)

const errProtectedMode = Error("DENIED Redis is running in protected mode: the default user has no password, " +
	"so only loopback and Unix socket connections are accepted. From one of those, set a password with " +
	"CONFIG SET requirepass, or turn the mode off with CONFIG SET protected-mode no.")

// Connect makes a client of a connection. One that is refused is told why, and
// is closing from the start.
func (s executor) Connect(conn *transport.Conn) transport.Session {
	s.lock()
	defer s.unlock()
	c := s.newClient(conn)
	c.Authenticated = !s.Users.Required()
	switch {
	case int64(len(s.Clients.byID)) >= s.Config.MaxClients:
		c.turnAway(transport.ErrMaxClients)
	case !conn.Loopback && c.Authenticated && s.Config.ProtectedMode:
		c.turnAway(errProtectedMode)
	default:
		s.Stats.Connections++
		s.Clients.byID[c.ID] = c
		c.loginByCertificate()
		conn.Watch()
	}
	return session{c}
}

func (c *Client) turnAway(refusal error) {
	c.server.Stats.RejectedConnections++
	c.Push().Error(refusal)
	c.closing = true
}

// AdoptPrimary makes a client of the connection that a replica opened to its
// primary. The caller reads it, passes each request to Replay, and kills the
// client at the end.
func (s *Server) AdoptPrimary(conn net.Conn) *Client {
	c := s.newClient(s.Network.Wrap(conn))
	c.Flags, c.Authenticated = Primary, true
	s.Clients.byID[c.ID] = c
	return c
}

func (s executor) TurnedAway() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Stats.RejectedConnections++
}

func (s executor) HungUp(id int64) (conn *transport.Conn, canRun bool) {
	s.lock()
	defer s.mu.Unlock() // Sending replies could wait for the disk, and the connection's end sends them.
	c := s.Clients.ByID(id)
	if c == nil {
		return nil, false
	}
	c.link.hungUp = true
	if c.running == 0 && c.waitsInVain() {
		c.detach()
		return nil, false
	}
	return c.link.Conn, s.interruption == nil
}

// waitsInVain reports whether the client has hung up while its command waits.
// As in Redis, neither that command nor a later one runs.
func (c *Client) waitsInVain() bool {
	return c.link.hungUp && (c.wait != nil || c.postponed != nil)
}

func (s executor) Deliver(deliveries []transport.Delivery) []transport.Delivery {
	var refusal []byte
	if err := s.Persistence.Commit(); err != nil {
		refusal = resp.AppendLine(nil, resp.Error, string(asReply(err)))
	}
	s.Network.SendAll(deliveries, refusal)
	clear(deliveries)
	return deliveries[:0]
}

func (c session) Serve(received int, ended bool, turn *transport.Turn) (more, closing bool) {
	s := c.server
	s.lock()
	defer s.mu.Unlock()
	outer := s.serveOthers
	s.serveOthers = turn.ServeOthers
	more = c.runBatch(received)
	s.serveOthers = outer
	if !more {
		c.link.CaughtUp()
	}
	if !more && ended {
		c.detach()
	}
	closing = c.closing
	turn.AwaitsDisk = s.Config.AppendOnly && s.Config.AppendFsync == "always"
	turn.Deliveries = s.collectReplies(turn.Deliveries)
	return more, closing
}

func (c session) Close() {
	c.server.lock()
	defer c.server.unlock()
	c.detach()
}

// Warm is warmKeys for the first requests of several clients, which are likely to share a database.
func (c session) Warm(conns []*transport.Conn) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if !c.DB.Cold() {
		return
	}
	var room [keyspace.WarmBatch][]byte
	found := 0
	for _, conn := range conns[:min(len(conns), len(room))] {
		found += len(conn.Requests.Upcoming(room[found : found : found+1]))
	}
	c.DB.Warm(room[:found])
}

// runBatch runs the commands that have arrived, with the bytes just received, and
// reports whether it stopped only to give others a turn.
func (c *Client) runBatch(received int) (more bool) {
	s := c.server
	defer func() {
		// A part failed, outside any handler, so the reply may be half written.
		if cause := recover(); cause != nil {
			s.logPanic(c.LastCommand, cause)
			c.Kill()
		}
	}()
	l := c.link
	if received > 0 {
		s.Stats.Input.countRead(received)
		l.input.countRead(received)
		c.LastActive, l.idle = s.Time.Network(), false
	}
	l.dispatching = true
	n := 0
	for ; !more && c.mayProceed(); n++ {
		if n%keyspace.WarmBatch == 0 && c.DB.Cold() {
			c.warmKeys()
		}
		request := c.nextRequest()
		if request == nil {
			break
		}
		if s.Intercept == nil {
			s.dispatch(c, request)
		} else {
			c.dispatchWithFault(request)
		}
		more = c.postponed == nil && (n == maxBatchCommands || len(c.reply.buf) >= maxBatchReplies)
		if c.postponed != nil {
			break
		}
	}
	l.dispatching = false
	if n > 0 {
		s.Stats.Input.countBatch(n)
		l.input.countBatch(n)
	}
	c.flushPushes()
	if len(c.reply.buf) > 0 {
		c.sendSoon()
	}
	l.noteInput()
	if c.inputSize() > s.Config.ClientQueryBufferLimit {
		s.Log.Warn("closed a client that passed client-query-buffer-limit", "client", c.Addr)
		s.Stats.QueryLimitDrops++
		c.Kill()
	}
	if c.closing || c.waitsInVain() {
		c.detach()
	} else if more && l.hungUp {
		l.Unwatch() // Others do not wait for a long pipeline.
	}
	return more
}

// warmKeys fetches the keys of a pipeline from memory together. The word after a
// command's name is usually its key, and a wrong guess does no harm.
func (c *Client) warmKeys() {
	var room [keyspace.WarmBatch][]byte
	// A pipeline that begins with the same key twice is likely to stay with it.
	if first := c.link.Requests.Upcoming(room[:0:2]); len(first) == 2 && !bytes.Equal(first[0], first[1]) {
		c.DB.Warm(c.link.Requests.Upcoming(room[:0]))
	}
}

func (c *Client) mayProceed() bool {
	return !c.closing && c.wait == nil && !c.overflowed() && !c.throttled()
}

// nextRequest returns nil if no request is complete, or none ever will be.
func (c *Client) nextRequest() [][]byte {
	if request := c.postponed; request != nil {
		c.postponed = nil
		return request
	}
	requests := &c.link.Requests
	requests.MaxBulk, requests.Untrusted = min(c.server.Config.ProtoMaxBulkLen, LongestString), c.NeedsAuth()
	request, err := requests.Next()
	if err != nil {
		c.replyError(err)
		c.closing = true
	}
	return request
}

// Write sends bulk data, such as a snapshot, to a connected client, and waits
// until the socket has taken it. It must be called without the lock, and while
// nothing else is sent to the client.
func (c *Client) Write(data []byte) (int, error) {
	chunk := bytes.Clone(data)
	var delivery transport.Delivery
	// The lock puts the data after every reply that was made before.
	c.server.Do(func() { delivery = c.link.Queue(&chunk, false) })
	delivery.Send(nil)
	if !c.link.Flush() {
		return 0, net.ErrClosed
	}
	return len(data), nil
}
