package engine

import (
	"container/list"
	"math"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

// Wait says what a blocked command waits for.
type Wait struct {
	// Keys, when one is written and then holds Type, make the handler run again
	// with the same arguments. Without keys, only Client.Unblock or the timeout
	// ends the wait.
	Keys [][]byte
	Type string
	// OnDelete also runs the handler when a key is deleted or changes its type.
	OnDelete bool
	// Timeout is zero to wait for ever.
	Timeout time.Duration
	// RetryAt, unless zero, is a time like Call.Now at which the handler also runs again.
	RetryAt int64
	// OnTimeout writes the reply at the timeout. The default is a null array.
	OnTimeout func(*Reply) error
	// OnEnd, if set, is called when the wait is over, whatever ended it.
	OnEnd func()
	// Wakes, if set, decides in place of Type whether a write runs the handler.
	Wakes func(key []byte) bool
	// Firm keeps CLIENT UNBLOCK from ending the wait.
	Firm bool
}

// wait is a blocked client's place in the queues.
type wait struct {
	Wait
	queued
	places   map[dbKey]*list.Element
	timer    *time.Timer
	retrying bool // the handler is being run again, and has not blocked again
}

const (
	errNegativeTimeout = Error("ERR timeout is negative")
	errHugeTimeout     = Error("ERR timeout is out of range")
)

// Timeout reads a timeout in seconds, with a fraction, as for BLPOP.
func (c *Call) Timeout(arg []byte) (time.Duration, error) {
	seconds, valid := number.ParseFloat(arg)
	if !valid {
		// Redis reads it as a wider float, so what overflows here is only out of range.
		_, valid = number.ParseExtended(arg)
		seconds, _ = number.ParseLoose(arg)
	}
	if !valid {
		return 0, Error("ERR timeout is not a float or out of range")
	}
	millis := math.Ceil(seconds * 1000)
	if millis >= math.MaxInt64 {
		return 0, errHugeTimeout
	}
	return c.timeout(int64(max(millis, -1)))
}

// TimeoutMillis reads a timeout in whole milliseconds, as for XREAD.
func (c *Call) TimeoutMillis(arg []byte) (time.Duration, error) {
	millis, err := Int(arg)
	if err != nil {
		return 0, Error("ERR timeout is not an integer or out of range")
	}
	return c.timeout(millis)
}

func (c *Call) timeout(millis int64) (time.Duration, error) {
	const longest = int64(math.MaxInt64 / time.Millisecond)
	if millis < 0 {
		return 0, errNegativeTimeout
	}
	if millis > math.MaxInt64-c.Now() {
		return 0, errHugeTimeout
	}
	return time.Duration(min(millis, longest)) * time.Millisecond, nil
}

// CanBlock is false in a transaction, a script or a primary's stream.
func (c *Call) CanBlock() bool {
	return c.Client.link != nil && c.Client.running == 1 && !c.Client.Is(Primary)
}

// Block ends the handler without a reply, and holds back the client's later
// commands. Where it cannot block, it times out at once.
//
// The request is copied as it now stands, so a handler may first replace an
// element of Args, as XREAD does with "$". A handler that blocks again when it
// is run again keeps its place and its first timeout.
func (c *Call) Block(w Wait) error {
	if w.OnTimeout == nil {
		w.OnTimeout = replyNullArray
	}
	if !c.CanBlock() {
		return w.OnTimeout(c.Reply)
	}
	s, client := c.Server, c.Client
	if c.Retry {
		client.wait.retrying, client.wait.RetryAt = false, w.RetryAt
		return nil
	}
	blocked := &wait{Wait: w, queued: queued{c.Command, CloneArgs(c.Request)}, places: map[dbKey]*list.Element{}}
	blocked.Keys = nil
	client.wait = blocked
	for _, key := range w.Keys {
		s.Blocking.join(client, dbKey{c.DB.ID, string(key)})
	}
	if w.RetryAt != 0 {
		s.Blocking.addTimed(blocked)
	}
	if w.Timeout > 0 {
		blocked.timer = time.AfterFunc(w.Timeout, func() {
			s.Do(func() {
				if client.wait == blocked {
					client.Unblock(nil)
				}
			})
		})
	}
	return nil
}

func replyNullArray(r *Reply) error {
	r.NullArray()
	return nil
}

// Blocked reports whether the client waits in a blocking command.
func (c *Client) Blocked() bool {
	return c.wait != nil && !c.wait.retrying
}

// BlockedForAWhile reports whether the client waits in a blocking command that has a timeout.
func (c *Client) BlockedForAWhile() bool {
	return c.Blocked() && c.wait.Timeout > 0
}

// BlockedIn returns the command that a blocked client waits in.
func (c *Client) BlockedIn() (command *Command, request [][]byte) {
	return c.wait.command, c.wait.request
}

// Interruptible reports whether CLIENT UNBLOCK may end the client's wait.
func (c *Client) Interruptible() bool {
	return c.Blocked() && !c.wait.Firm
}

// Unblock ends a blocked client's wait with the reply or the error of answer,
// or as a timeout if answer is nil.
func (c *Client) Unblock(answer func(*Reply) error) {
	if answer == nil {
		answer = c.wait.OnTimeout
	}
	mark, stats := c.reply.Mark(), &c.wait.command.Stats
	stats.Calls++
	c.commands++
	c.server.Stats.Commands++
	if err := answer(&c.reply); err != nil {
		stats.Failed++
		c.replyError(err)
	}
	c.resume(mark)
}

// resume sends the reply that ended a wait, and goes on with later commands.
func (c *Client) resume(replyMark int) {
	c.leaveQueues()
	c.spendAsking()
	if c.Replies != RepliesOn {
		c.withholdReply(replyMark)
	}
	c.endFault(replyMark)
	c.LastActive = c.server.Time.Network()
	c.flushPushes()
	c.sendSoon()
	if c.link.backlog > 0 {
		c.link.Wake()
	}
}

func (c *Client) leaveQueues() {
	if c.wait == nil {
		return
	}
	c.server.Blocking.leave(c.wait)
	if c.wait.timer != nil {
		c.wait.timer.Stop()
	}
	if c.wait.OnEnd != nil {
		c.wait.OnEnd()
	}
	c.wait = nil
}

// serveReady serves the clients that wait on keys that were written. Serving
// one may write another key, which then joins the end of the list.
func (s *Server) serveReady() {
	for len(s.Blocking.ready) > 0 && !s.loading {
		k := s.Blocking.ready[0]
		s.Blocking.ready = s.Blocking.ready[1:]
		if queue := s.Blocking.queues[k.db][k.key]; queue != nil {
			queue.ready = false
			s.serveQueue(queue, s.view(k.db), []byte(k.key))
		}
	}
}

func (s *Server) serveQueue(queue *waitQueue, db *keyspace.DB, key []byte) {
	for place := queue.clients.Front(); place != nil; {
		c, _ := place.Value.(*Client)
		place = place.Next()
		holds := db.Type(key)
		if holds == "none" && queue.onDelete == 0 {
			return
		}
		switch {
		case c.wait == nil || !c.wait.wakes(key, holds):
		case c.link.hungUp || c.link.HasEnded():
			c.detach()
		default:
			s.retry(c)
		}
	}
}

func (w *wait) wakes(key []byte, holds string) bool {
	if w.Wakes != nil {
		return w.Wakes(key)
	}
	return holds == w.Type || w.OnDelete
}

func (s *Server) retry(c *Client) {
	w, mark := c.wait, c.reply.Mark()
	w.retrying = true
	if failed, err := c.Admit(w.command, w.request, Permitted, Routed); err != nil {
		c.reject(w.command, failed, err)
	} else {
		s.run(s.newCall(c, w.command, w.request))
	}
	s.finishUnit()
	if w.retrying {
		c.resume(mark)
	}
}
