package engine

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// A batch of pipelined commands ends at either bound, so that others get a turn.
const (
	maxBatchCommands = 1024
	maxBatchReplies  = 64 << 10
)

const (
	handshakeTimeout = 10 * time.Second
	// lingerTimeout is how long a closing client has to read its last replies.
	lingerTimeout = 30 * time.Second
)

// link is a client's connection. One goroutine reads it and runs its commands:
// the poller's if it is a polledConn, or else its own.
type link struct {
	conn     net.Conn
	loopback bool
	unix     bool
	requests resp.Requests // only that goroutine touches it
	in       *inlet        // nil for a polledConn
	out      outbox
	unlogged atomic.Int32 // deliveries that acknowledge a write, and wait for Hooks.BeforeSend

	// These need the execution lock.
	backlog       int // bytes of input that have not been run
	dispatching   bool
	overSoftSince time.Time
	tooLarge      bool          // its output alone is more than maxmemory-clients
	hungUp        bool          // its input ends with what has arrived
	watched       bool          // it is in Server.hangUps
	unwatched     chan struct{} // closed when it no longer is
}

// wake makes the connection's goroutine look for work that arrived by other
// means than input. It needs no lock.
func (l *link) wake() {
	if polled, ok := l.conn.(polledConn); ok {
		polled.wake()
		return
	}
	_ = l.conn.SetReadDeadline(time.Unix(1, 0)) // A closed connection wakes it too.
}

// serve is the life of one connection.
func (s *Server) serve(id int64, socket net.Conn, secure *tls.Config) {
	converse := s.converse
	if polled, ok := socket.(polledConn); ok {
		converse = polled.converse
		defer polled.release()
	}
	defer context.AfterFunc(s.ctx, func() { _ = socket.Close() })()
	l, err := s.newLink(socket, secure)
	if err != nil {
		s.Log.Debug("the TLS handshake failed", "client", socket.RemoteAddr(), "cause", err)
		_ = socket.Close()
		return
	}
	s.finishDeparted(nil, awaitDeparture) // They do not count towards maxclients.
	s.lock()
	c := s.attach(id, l)
	s.unlock(nil)

	converse(c)

	s.lock()
	c.detach()
	s.unlock(nil)
	defer time.AfterFunc(lingerTimeout, l.out.abort).Stop()
	l.out.wait()
	_ = l.conn.Close()
}

func (s *Server) newLink(socket net.Conn, secure *tls.Config) (*link, error) {
	l := &link{conn: socket, in: newInlet(socket)}
	if l.in != nil {
		l.conn = l.in
	}
	tcp, isTCP := socket.RemoteAddr().(*net.TCPAddr)
	l.unix = !isTCP
	l.loopback = l.unix || tcp.IP.IsLoopback()
	if secure != nil {
		ctx, cancel := context.WithTimeout(s.ctx, handshakeTimeout)
		defer cancel()
		conn := tls.Server(l.conn, secure)
		if err := conn.HandshakeContext(ctx); err != nil {
			return nil, err
		}
		l.conn = conn
	}
	l.out.open(l.conn, socket, &s.Stats.BytesOut, l.wake)
	return l, nil
}

const errProtectedMode = Error("DENIED Redis is running in protected mode: the default user has no password, " +
	"so only loopback and Unix socket connections are accepted. From one of those, set a password with " +
	"CONFIG SET requirepass, or turn the mode off with CONFIG SET protected-mode no.")

// attach makes a client of a connection. One that is refused is told why, and
// is closing from the start.
func (s *Server) attach(id int64, l *link) *Client {
	c := s.newClient()
	c.ID, c.link = id, l
	c.Addr, c.LocalAddr = l.conn.RemoteAddr().String(), l.conn.LocalAddr().String()
	if l.unix {
		c.LocalAddr += ":0"
		c.Addr = c.LocalAddr
	}
	c.Authenticated = !s.Auth.Required()

	var refusal error
	switch {
	case int64(len(s.clients)) >= s.Config.MaxClients:
		refusal = errMaxClients
	case !l.loopback && c.Authenticated && s.Config.ProtectedMode:
		refusal = errProtectedMode
	}
	if refusal != nil {
		s.Stats.RejectedConnections++
		c.Push().Error(refusal)
		c.closing = true
		return c
	}
	s.Stats.Connections++
	s.clients[c.ID] = c
	c.startWatching()
	for _, hook := range s.Hooks.Connected {
		hook(c)
	}
	return c
}

// converse reads and runs commands until either side is done. It goes on reading
// while the client is blocked, so that it sees the client leave.
func (s *Server) converse(c *Client) {
	l := c.link
	var scratch []delivery
	for received := 0; ; {
		l.in.set(holding)
		s.finishDeparted(c, awaitDeparture)
		s.lock()
		more := s.runBatch(c, received)
		closing := c.closing
		if !more {
			l.in.set(idle)
		}
		scratch = s.unlock(scratch)
		if closing {
			return
		}
		if received = 0; more {
			continue
		}
		var err error
		received, err = l.requests.Fill(l.conn)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = l.conn.SetReadDeadline(time.Time{})
		}
		// TLS can return the last input together with the end of the stream.
		if err != nil && received == 0 {
			l.in.set(ended)
			return
		}
	}
}

// runBatch runs the commands that have arrived, with the bytes just received, and
// reports whether it stopped only to give others a turn.
func (s *Server) runBatch(c *Client, received int) (more bool) {
	defer func() {
		// A hook failed, outside any handler, so the reply may be half written.
		if cause := recover(); cause != nil {
			s.logPanic(c.LastCommand, cause)
			c.Kill()
		}
	}()
	if received > 0 {
		s.Stats.BytesIn += int64(received)
		c.LastActive = s.Now()
	}
	l := c.link
	l.dispatching = true
	for n := 0; !more && c.mayProceed(); n++ {
		if n%keyspace.WarmBatch == 0 && c.DB.Cold() {
			c.warmKeys()
		}
		request := c.nextRequest()
		if request == nil {
			break
		}
		s.dispatch(c, request)
		more = c.postponed == nil && (n == maxBatchCommands || len(c.reply.buf) >= maxBatchReplies)
		if c.postponed != nil {
			break
		}
	}
	l.dispatching = false
	c.flushPushes()
	if len(c.reply.buf) > 0 {
		c.sendSoon()
	}
	l.backlog = l.requests.Buffered()
	if c.inputSize() > s.Config.ClientQueryBufferLimit {
		s.Log.Warn("closed a client that passed client-query-buffer-limit", "client", c.Addr)
		s.Stats.QueryLimitDrops++
		c.Kill()
	}
	if c.closing || c.waitsInVain() {
		c.detach()
	} else if more && l.hungUp {
		c.stopWatching() // Others do not wait for a long pipeline.
	}
	return more
}

// warmKeys fetches the keys of a pipeline from memory together. The word after a
// command's name is usually its key, and a wrong guess does no harm.
func (c *Client) warmKeys() {
	var room [keyspace.WarmBatch][]byte
	// A pipeline that begins with the same key twice is likely to stay with it.
	if first := c.link.requests.Upcoming(room[:0:2]); len(first) == 2 && !bytes.Equal(first[0], first[1]) {
		c.DB.Warm(c.link.requests.Upcoming(room[:0]))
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
	requests := &c.link.requests
	requests.MaxBulk, requests.Untrusted = min(c.server.Config.ProtoMaxBulkLen, LongestString), c.NeedsAuth()
	request, err := requests.Next()
	if err != nil {
		c.server.replyError(c, err)
		c.closing = true
	}
	return request
}
