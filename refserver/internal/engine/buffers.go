package engine

import "time"

const (
	// idleAfter is how long a silent client keeps its buffers. One that is in use makes no garbage.
	idleAfter = 2 * time.Second
	// keptInput is the largest read buffer that outlives its requests, lest one long value cause evictions.
	keptInput = 256 << 10
	// clientOverhead stands for a client's own structures and the stack of its goroutine.
	clientOverhead = 4 << 10
)

// ClientMemory is the bytes that connected clients hold.
type ClientMemory struct {
	Normal, Replicas int64
}

// Memory returns what Measure last found.
func (l *ClientList) Memory() ClientMemory {
	return l.memory
}

// Measure brings up to date the share of UsedMemory that is the clients'. Each tick does
// so too, since to follow every buffer's growth would slow every command.
func (l *ClientList) Measure() ClientMemory {
	l.memory = ClientMemory{}
	for _, c := range l.byID {
		c.measured = c.footprint()
		if c.Is(Replica) {
			l.memory.Replicas += c.measured
			c.measured = 0
		}
		l.memory.Normal += c.measured
	}
	return l.memory
}

// footprint is all that a connected client holds, with the buffers that it keeps for later.
func (c *Client) footprint() int64 {
	size := clientOverhead + c.outputSize() + int64(c.link.inputRoom+c.link.Spare()+cap(c.reply.buf)+c.Held)
	if c.transaction != nil {
		size += c.transaction.bytes
	}
	return size
}

// releaseBuffers frees what an idle client is not using. The read buffer belongs
// to the goroutine that reads the connection, which is woken to free it.
func (c *Client) releaseBuffers() {
	if len(c.reply.buf) == 0 {
		c.reply.discard()
	}
	c.link.ReleaseSpare()
	if !c.link.idle {
		c.link.idle, c.link.replyPeak = true, 0
		c.link.Wake()
	}
}

// noteInput follows a batch, on the goroutine that reads the connection.
func (l *link) noteInput() {
	if l.idle || l.Requests.Size() > keptInput {
		l.Requests.Release()
	}
	l.backlog, l.inputRoom = l.Requests.Buffered(), l.Requests.Size()
}
