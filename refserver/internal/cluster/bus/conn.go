package bus

import (
	"bufio"
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Conn is one connection of the bus. Sending never waits, not even for the
// connection to be made. Its methods are safe for concurrent use.
type Conn struct {
	ctx  context.Context
	stop context.CancelFunc

	mu      sync.Mutex
	socket  net.Conn
	queue   net.Buffers
	filled  chan struct{} // has a token when queue may hold something
	backlog atomic.Int64
}

// NewConn returns a connection that lasts no longer than ctx. Run gives it a socket.
func NewConn(ctx context.Context) *Conn {
	c := &Conn{filled: make(chan struct{}, 1)}
	c.ctx, c.stop = context.WithCancel(ctx)
	return c
}

// Run gets a socket from open, and hands each message that arrives to receive.
// It returns when the connection ends, with the cause.
func (c *Conn) Run(open func(context.Context) (net.Conn, error), receive func(*Message)) error {
	var writer sync.WaitGroup
	defer writer.Wait()
	defer c.Close()
	socket, err := open(c.ctx)
	if err != nil {
		return err
	}
	context.AfterFunc(c.ctx, func() { _ = socket.Close() })
	c.mu.Lock()
	c.socket = socket
	c.mu.Unlock()
	writer.Go(func() { c.write(socket) })

	for in := bufio.NewReaderSize(socket, 16<<10); ; {
		message, err := Read(in)
		if err != nil {
			return err
		}
		receive(message)
	}
}

func (c *Conn) write(socket net.Conn) {
	defer c.Close()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.filled:
		}
		c.mu.Lock()
		batch := c.queue
		c.queue = nil
		c.mu.Unlock()
		written, err := batch.WriteTo(socket)
		c.backlog.Add(-written)
		if err != nil {
			return
		}
	}
}

// Send queues an encoded message, which must not change afterwards.
func (c *Conn) Send(wire []byte) {
	c.backlog.Add(int64(len(wire)))
	c.mu.Lock()
	c.queue = append(c.queue, wire)
	c.mu.Unlock()
	select {
	case c.filled <- struct{}{}:
	default:
	}
}

// Backlog returns how many bytes wait to be sent.
func (c *Conn) Backlog() int64 {
	return c.backlog.Load()
}

// IPs returns the addresses of the two ends. Call it only once a message has arrived.
func (c *Conn) IPs() (local, remote string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	local, _, _ = net.SplitHostPort(c.socket.LocalAddr().String())
	remote, _, _ = net.SplitHostPort(c.socket.RemoteAddr().String())
	return local, remote
}

// Close ends the connection, and drops what was not yet sent.
func (c *Conn) Close() {
	c.stop()
}
