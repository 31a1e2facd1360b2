package spec

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

const (
	// A wait looks often at first, and then ever more seldom.
	shortestPause = 2 * time.Millisecond
	longestPause  = 25 * time.Millisecond
	// convergeTimeouts is how long nodes get to agree, in reply timeouts. It has
	// room for an election that must be held again.
	convergeTimeouts = 6
)

// Await repeats a command until its reply has a shape, and fails if it never does.
func (c *Client) Await(shape Shape, request ...string) Reply {
	return c.AwaitThat(shape, func() Reply { return c.Do(request...) })
}

// AwaitThat is Await for a part of a reply, or one that takes several commands.
func (c *Client) AwaitThat(shape Shape, ask func() Reply) Reply {
	reply := c.repeat(1, ask, func(reply Reply) bool {
		// Errors with other codes, such as LOADING and BUSY, pass with time.
		return reply.Is(shape) || strings.HasPrefix(reply.Text, "ERR ")
	})
	Expect(reply).To(shape)
	return reply
}

// AwaitInfo is Await for what Info returns.
func (c *Client) AwaitInfo(section, field string, shape Shape) {
	c.AwaitThat(shape, func() Reply { return c.Info(section, field) })
}

// AwaitRewrite waits until no rewrite of the AOF is due or running, and fails if the last one did.
func (c *Client) AwaitRewrite() {
	c.AwaitInfo("persistence", "aof_rewrite_scheduled", BeInt(0))
	c.AwaitInfo("persistence", "aof_rewrite_in_progress", BeInt(0))
	Expect(c.Info("persistence", "aof_last_bgrewrite_status")).To(BeBulk("ok"))
}

// Converge is Await for what several nodes must agree on: it waits longer, and
// through any error.
func (c *Client) Converge(shape Shape, request ...string) Reply {
	return c.ConvergeOn(shape, func() Reply { return c.Do(request...) })
}

// ConvergeOn is Converge for a part of a reply, or one that takes several commands.
func (c *Client) ConvergeOn(shape Shape, ask func() Reply) Reply {
	reply := c.repeat(convergeTimeouts, ask, func(reply Reply) bool { return reply.Is(shape) })
	Expect(reply).To(shape)
	return reply
}

// repeat asks until a reply is final or so many timeouts have passed. Only the last try stays on record.
func (c *Client) repeat(timeouts int, ask func() Reply, isFinal func(Reply) bool) Reply {
	t, start := c.trial, time.Now()
	limit := time.Duration(timeouts) * t.session.patience.with(t.spec.Subject)
	recorded := len(t.steps)
	reply := ask()
	for ; !isFinal(reply); reply = ask() {
		waited := time.Since(start)
		if waited > limit {
			t.session.patience.noteStall(t.spec.Subject, timeouts)
			break
		}
		time.Sleep(min(shortestPause+waited/8, longestPause))
		t.steps = append(t.steps[:recorded], step{wait: waited})
	}
	return reply
}

// Sleep lets time pass. Keep it to tens of milliseconds, and never assert that
// something has not happened yet because little time has passed.
func (c *Client) Sleep(duration time.Duration) {
	c.trial.record(step{wait: duration})
	time.Sleep(duration)
}

// Context ends with the spec.
func (c *Client) Context() context.Context {
	return c.trial.ctx
}

// Patience returns how long Converge waits.
func (c *Client) Patience() time.Duration {
	return convergeTimeouts * c.trial.session.patience.with(c.trial.spec.Subject)
}
