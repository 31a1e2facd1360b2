package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	handshakeTimeout = 10 * time.Second
	// lingerTimeout is how long a closing client has to read its last replies.
	lingerTimeout = 30 * time.Second
)

// Conn is a client's connection. One goroutine reads it and runs its commands:
// the poller's if it is a polledConn, or else its own.
type Conn struct {
	ID             int64
	Loopback, Unix bool
	// Requests are for that goroutine alone.
	Requests resp.Requests

	// So are these.
	session  Session
	received int  // bytes read since it was last served
	ended    bool // no more will come
	more     bool // commands are left from when it was last served

	network   *Network
	conn      net.Conn
	in        *inlet // nil for a polledConn
	out       outbox
	unlogged  atomic.Int32  // deliveries that acknowledge a write, and have yet to be sent
	watched   atomic.Bool   // it is in Network.hangUps
	unwatched chan struct{} // closed when it no longer is
}

// Serve makes a client of a socket, with TLS unless secure is nil. It needs no lock.
func (n *Network) Serve(socket net.Conn, secure *tls.Config) {
	c := &Conn{network: n, ID: n.lastID.Add(1)} // here, so that IDs are in the order of arrival
	n.workers.Go(func() { c.live(socket, secure) })
}

// Wrap returns a Conn for sending on a connection that this server opened, and that its caller reads.
func (n *Network) Wrap(conn net.Conn) *Conn {
	socket := conn
	if secure, isTLS := conn.(*tls.Conn); isTLS {
		socket = secure.NetConn()
	}
	c := &Conn{network: n, ID: n.lastID.Add(1), conn: conn}
	c.out.open(conn, socket, &n.Output, func() {})
	return c
}

// live is the life of every connection. Only who calls receive and serve differs.
func (c *Conn) live(socket net.Conn, secure *tls.Config) {
	n, converse := c.network, (*Conn).converse
	if polled, ok := socket.(polledConn); ok {
		converse = polled.converse
		defer polled.release()
	}
	defer context.AfterFunc(n.ctx, func() { _ = socket.Close() })()
	if err := c.open(socket, secure); err != nil {
		n.log.Debug("the TLS handshake failed", "client", socket.RemoteAddr(), "cause", err)
		_ = socket.Close()
		return
	}
	n.finishDeparted(nil, awaitDeparture) // They do not count towards maxclients.
	c.session = n.executor.Connect(c)
	converse(c)
	c.session.Close()
	defer time.AfterFunc(lingerTimeout, c.Abort).Stop()
	c.Flush()
	_ = c.conn.Close()
}

func (c *Conn) open(socket net.Conn, secure *tls.Config) error {
	c.conn = socket
	if c.in = newInlet(socket); c.in != nil {
		c.conn = c.in
	}
	tcp, isTCP := socket.RemoteAddr().(*net.TCPAddr)
	c.Unix = !isTCP
	c.Loopback = c.Unix || tcp.IP.IsLoopback()
	if secure != nil {
		ctx, cancel := context.WithTimeout(c.network.ctx, handshakeTimeout)
		defer cancel()
		conn := tls.Server(c.conn, secure)
		if err := conn.HandshakeContext(ctx); err != nil {
			return err
		}
		c.conn = conn
	}
	c.out.open(c.conn, socket, &c.network.Output, c.Wake)
	return nil
}

// receive reads once, unless the client has commands to get through first.
func (c *Conn) receive() {
	if c.more {
		return
	}
	c.noteRead(c.Requests.Fill(c.conn))
}

func (c *Conn) noteRead(n int, err error) {
	c.received += n
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = c.conn.SetReadDeadline(time.Time{}) // It was woken.
	}
	// TLS can return the last input together with the end of the stream.
	if err != nil && n == 0 {
		c.ended = true
		c.in.set(ended)
	}
}

// serve runs what was received.
func (c *Conn) serve(turn *Turn) (closing bool) {
	c.more, closing = c.session.Serve(c.received, c.ended, turn)
	c.received = 0
	return closing
}

// converse is the loop of a connection that has its own goroutine. It goes on
// reading while the client is blocked, so that it sees the client leave.
func (c *Conn) converse() {
	var turn Turn
	for !c.ended {
		c.in.set(holding)
		c.network.finishDeparted(c, awaitDeparture)
		closing := c.serve(&turn)
		turn.Deliveries = c.network.executor.Deliver(turn.Deliveries)
		if closing {
			return
		}
		c.receive()
	}
}

// Wake has the connection served, for work that arrived by other means than input.
func (c *Conn) Wake() {
	if polled, ok := c.conn.(polledConn); ok {
		polled.wake()
		return
	}
	_ = c.conn.SetReadDeadline(time.Unix(1, 0)) // A closed connection wakes it too.
}

// Addrs returns the two ends, as CLIENT LIST spells them.
func (c *Conn) Addrs() (remote, local string) {
	local = c.conn.LocalAddr().String()
	if c.Unix {
		return local + ":0", local + ":0"
	}
	return c.conn.RemoteAddr().String(), local
}

// Secure reports whether the connection has TLS.
func (c *Conn) Secure() bool {
	_, secure := c.conn.(*tls.Conn)
	return secure
}

// CommonName returns the name in the client's certificate, if it has shown one that was verified.
func (c *Conn) CommonName() string {
	if secure, isTLS := c.conn.(*tls.Conn); isTLS {
		if chains := secure.ConnectionState().VerifiedChains; len(chains) > 0 {
			return chains[0][0].Subject.CommonName
		}
	}
	return ""
}

// Descriptor returns the socket's file descriptor, or -1.
func (c *Conn) Descriptor() int {
	return descriptor(c.out.socket)
}
