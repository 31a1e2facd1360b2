package transport

import (
	"net"
	"sync"
	"sync/atomic"
)

const (
	// ThrottleAt is how many unread bytes of replies stop a client's commands until it reads, where
	// client-output-buffer-limit sets no limit. One that never reads could else fill the memory.
	ThrottleAt = 256 << 20
	// ChunkSize is how far small replies are gathered.
	ChunkSize     = 64 << 10
	maxSpareChunk = 256 << 10 // a larger buffer is not kept for reuse
)

// outbox sends a client's replies, and never makes its callers wait for the
// client to read. What the socket does not take at once is left to a goroutine
// that lasts as long as the backlog.
//
// Replies are added under the execution lock, and released after it, once they
// may be seen. Positions count bytes since the connection began.
type outbox struct {
	conn     net.Conn
	socket   net.Conn         // under conn, if that is TLS
	tryWrite func([]byte) int // nil if every write may block
	total    *Output          // the server's
	relieved func()           // called when a backlog has been cleared
	pending  atomic.Int64     // added and not yet sent

	mu       sync.Mutex
	idle     sync.Cond
	chunks   [][]byte
	offset   int // how much of the first chunk was sent
	spare    []byte
	added    int64
	released int64
	sent     int64
	writing  bool
	failed   bool
}

func (o *outbox) open(conn, socket net.Conn, total *Output, relieved func()) {
	o.conn, o.socket, o.total, o.relieved = conn, socket, total, relieved
	o.tryWrite = nonblockingWriter(conn)
	o.idle.L = &o.mu
}

// add takes the bytes of buf, leaves it an empty buffer, and returns the
// position to release.
func (o *outbox) add(buf *[]byte) int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	data, last := *buf, len(o.chunks)-1
	*buf = data[:0]
	switch {
	case o.failed || len(data) == 0:
		return o.added
	case last >= 0 && len(o.chunks[last])+len(data) <= ChunkSize:
		o.chunks[last] = append(o.chunks[last], data...)
	default:
		o.chunks = append(o.chunks, data)
		*buf, o.spare = o.spare, nil
	}
	o.added += int64(len(data))
	o.pending.Store(o.added - o.sent)
	return o.added
}

// release lets out everything up to a position.
func (o *outbox) release(upTo int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.released = max(o.released, upTo)
	for o.tryWrite != nil && !o.writing && o.sendable() {
		next := o.next()
		n := o.tryWrite(next)
		o.advance(n)
		if n < len(next) {
			break
		}
	}
	if !o.writing && o.sendable() {
		o.writing = true
		go o.drain()
	}
	o.idle.Broadcast()
}

// claim releases up to a position, and returns what to write next, unless there is nothing or another is writing.
// The caller then writes without waiting, calls wrote, and calls release for the rest.
func (o *outbox) claim(upTo int64) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.released = max(o.released, upTo); o.writing || !o.sendable() {
		return nil
	}
	o.writing = true
	return o.next()
}

func (o *outbox) wrote(n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writing = false; !o.failed {
		o.advance(n)
	}
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.sendable() {
		next := o.next()
		o.mu.Unlock()
		n, err := o.conn.Write(next)
		o.mu.Lock()
		if err != nil {
			o.fail()
		}
		if !o.failed {
			o.advance(n)
		}
	}
	o.writing = false
	o.idle.Broadcast()
}

func (o *outbox) sendable() bool {
	return o.sent < o.released && !o.failed
}

func (o *outbox) next() []byte {
	rest := o.chunks[0][o.offset:]
	return rest[:min(int64(len(rest)), o.released-o.sent)]
}

func (o *outbox) advance(n int) {
	o.total.Bytes.Add(int64(n))
	o.total.Writes.Add(1)
	o.sent += int64(n)
	o.offset += n
	if before := o.pending.Swap(o.added - o.sent); before > ThrottleAt && o.added-o.sent <= ThrottleAt {
		o.relieved()
	}
	first := o.chunks[0]
	if o.offset < len(first) {
		return
	}
	if cap(first) <= maxSpareChunk {
		o.spare = first[:0]
	}
	o.chunks[0], o.offset = nil, 0
	if len(o.chunks) == 1 {
		o.chunks = o.chunks[:0] // keeps its room, so that add need not allocate
	} else {
		o.chunks = o.chunks[1:]
	}
}

// Abort drops what is unsent and closes the connection.
func (c *Conn) Abort() {
	o := &c.out
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fail()
}

// refuse is Abort, with a last reply in place of the output from a position on,
// if all before that has been sent.
func (o *outbox) refuse(from int64, reply []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sent == from && !o.writing && !o.failed && o.tryWrite != nil {
		o.tryWrite(reply)
	}
	o.fail()
}

func (o *outbox) fail() {
	o.failed, o.chunks = true, nil
	o.pending.Store(0)
	o.idle.Broadcast()
	_ = o.socket.Close() // Closing TLS itself would wait to say goodbye.
}

// Flush returns once all that was queued has been sent, and reports whether it was.
func (c *Conn) Flush() bool {
	o := &c.out
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.writing || o.sent < o.added && !o.failed {
		o.idle.Wait()
	}
	return !o.failed
}

// Pending returns the bytes that were queued and not yet sent.
func (c *Conn) Pending() int64 {
	return c.out.pending.Load()
}

// Sent returns the bytes that were sent since the connection began.
func (c *Conn) Sent() int64 {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	return c.out.sent
}

// Spare returns the size of the buffer that is kept for later replies.
func (c *Conn) Spare() int {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	return cap(c.out.spare)
}

// ReleaseSpare frees that buffer.
func (c *Conn) ReleaseSpare() {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	c.out.spare = nil
}

// Delivery is a stretch of a connection's output that waits for leave to be sent.
type Delivery struct {
	conn       *Conn
	from, upTo int64
	// acknowledges says that the output may tell of a write that is not yet logged.
	acknowledges bool
}

// Queue takes the bytes of replies, and leaves an empty buffer. It needs the executor's lock.
func (c *Conn) Queue(replies *[]byte, acknowledges bool) Delivery {
	size := int64(len(*replies))
	upTo := c.out.add(replies)
	// Releasing output also releases what came before it.
	if acknowledges = acknowledges || c.unlogged.Load() > 0; acknowledges {
		c.unlogged.Add(1)
	}
	return Delivery{c, upTo - size, upTo, acknowledges}
}

// SendAll is Send for each delivery, in fewer system calls.
func (n *Network) SendAll(deliveries []Delivery, refusal []byte) {
	if refusal == nil && n.sendTogether != nil {
		n.sendTogether(deliveries)
	}
	for _, d := range deliveries {
		d.Send(refusal)
	}
}

// Send lets the output go. If the log has failed, and the output may acknowledge
// a write, the refusal takes its place and ends the connection.
func (d Delivery) Send(refusal []byte) {
	if d.acknowledges {
		if refusal != nil {
			d.conn.out.refuse(d.from, refusal)
		}
		d.conn.unlogged.Add(-1)
	}
	d.conn.out.release(d.upTo)
}
