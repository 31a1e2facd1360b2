package engine

import "time"

// Fault is what a test has happen to one request. The zero value lets it run.
type Fault struct {
	// Delay holds back the request and those behind it, unless Lifted is closed first.
	Delay  time.Duration
	Lifted <-chan struct{}
	// Err is the reply, in place of running it.
	Err error
	// Drop closes the connection in place of running it, and DropReply after running it.
	Drop, DropReply bool

	delaying bool
}

// dispatchWithFault is dispatch for a server that has Intercept. A request that
// is postponed keeps its fault, so Intercept sees each only once.
func (c *Client) dispatchWithFault(request [][]byte) {
	if c.fault == nil {
		c.fault = c.server.Intercept(c, request)
		c.startDelay()
	}
	fault, mark := c.fault, c.reply.Mark()
	switch {
	case fault.delaying:
		c.postponed = CloneArgs(request)
	case !fault.Drop:
		c.server.dispatch(c, request)
	}
	if c.postponed == nil && c.wait == nil {
		c.endFault(mark)
	}
}

// endFault follows the answer to a request, which may have blocked first.
func (c *Client) endFault(replyMark int) {
	fault := c.fault
	if c.fault = nil; fault != nil && (fault.Drop || fault.DropReply) {
		c.reply.Rewind(replyMark)
		c.Quit()
	}
}

func (c *Client) startDelay() {
	s, fault := c.server, c.fault
	if fault.delaying = fault.Delay > 0; !fault.delaying {
		return
	}
	s.Go(func() {
		select {
		case <-s.ctx.Done():
		case <-fault.Lifted:
		case <-time.After(fault.Delay):
		}
		s.Interject(func() {
			if fault.delaying = false; !c.closed {
				c.link.Wake()
			}
		})
	})
}
