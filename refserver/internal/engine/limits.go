package engine

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// strangerLimit bounds the unread replies of a client that has not logged in.
const strangerLimit = 1 << 20

// scriptReplyLimit bounds the reply that a script gets from one command. The
// script copies it, and may grow by 2 GiB in all.
const scriptReplyLimit = 1 << 30

func (c *Client) outputLimit() config.OutputLimit {
	cfg := c.server.Config
	switch limits := &cfg.ClientOutputBufferLimit; {
	case c.Is(Replica):
		limit := limits.Replica
		if limit.Hard > 0 {
			limit.Hard = max(limit.Hard, cfg.ReplBacklogSize) // One that resumes may be sent the whole backlog at once.
		}
		return limit
	case c.Subscribed():
		return limits.PubSub
	default:
		return limits.Normal
	}
}

func (c *Client) throttled() bool {
	return c.link.Pending() > transport.ThrottleAt && c.outputLimit().Hard == 0
}

// overHardLimit reports whether the client's output, with so many more bytes, is
// past a limit that allows no time to read it.
func (c *Client) overHardLimit(more int) bool {
	size := int64(len(c.reply.buf) + len(c.pushes.buf) + more)
	if c.link == nil {
		return c.Is(Script) && size > scriptReplyLimit
	}
	size += c.outputSize()
	hard := c.outputLimit().Hard
	if hard == 0 && c.Is(Monitor) {
		hard = transport.ThrottleAt // It sends no commands that could be held back.
	}
	if hard > 0 && size >= hard || size >= strangerLimit && c.NeedsAuth() {
		return true
	}
	shared := clientMemoryLimit(c.server.Config)
	c.link.tooLarge = shared > 0 && size > shared && !c.Is(Replica|Primary|NoEvict)
	return c.link.tooLarge
}

// overflowed reports whether some of the client's output was dropped.
func (c *Client) overflowed() bool {
	return c.reply.Overflowed() || c.pushes.Overflowed()
}

// OverOutputLimit reports whether a client must be dropped if held more bytes
// wait for it elsewhere, as they do for a replica during its snapshot.
func (c *Client) OverOutputLimit(held int) bool {
	if c.overHardLimit(held) {
		return true
	}
	size, limit, l := c.outputSize()+int64(held), c.outputLimit(), c.link
	if limit.Soft == 0 || size < limit.Soft {
		l.overSoftSince = time.Time{}
		return false
	}
	if l.overSoftSince.IsZero() {
		l.overSoftSince = c.server.Time.Network()
	}
	return c.server.Time.Network().Sub(l.overSoftSince) > limit.SoftFor.Duration()
}

// DropForOutput closes a client that is over its output limit.
func (c *Client) DropForOutput() {
	if c.link.tooLarge {
		c.evict()
		return
	}
	c.server.Log.Warn("closed a client that passed client-output-buffer-limit", "client", c.Addr)
	c.server.Stats.OutputLimitDrops++
	c.Kill()
}

func (c *Client) evict() {
	c.server.Log.Info("closed a client to stay under maxmemory-clients", "client", c.Addr)
	c.server.Stats.EvictedClients++
	c.Kill()
}

func (c *Client) inputSize() int64 {
	size := int64(c.link.backlog)
	if c.transaction != nil {
		size += c.transaction.bytes
	}
	return size
}

func (c *Client) outputSize() int64 {
	return c.link.Pending()
}

// Buffered returns the bytes of a connected client's requests that have not
// been run, and of its replies that have not been sent.
func (c *Client) Buffered() (input, output int64) {
	return c.inputSize(), c.outputSize()
}

// demand is what maxmemory-clients limits: the bytes that a client needs, without the room that it keeps for later.
func (c *Client) demand() int64 {
	const readBuffer = 16 << 10
	return readBuffer + c.inputSize() + c.outputSize() + int64(cap(c.reply.buf))
}

// clientMemoryLimit is maxmemory-clients in bytes, or zero.
func clientMemoryLimit(cfg *config.Config) int64 {
	const least = 128 << 10 // so that a client can still connect and raise it
	if limit := cfg.MaxMemoryClients.Of(cfg.MaxMemory); limit != 0 {
		return max(limit, least)
	}
	return 0
}
