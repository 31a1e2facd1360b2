package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/config"
)

// throttleAt is how many unread bytes of replies stop a client's commands until
// it reads. It stands in where client-output-buffer-limit sets no limit, so that
// a client that never reads cannot fill the server's memory.
const throttleAt = 256 << 20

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
	return c.link.out.pending.Load() > throttleAt && c.outputLimit().Hard == 0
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
		hard = throttleAt // It sends no commands that could be held back.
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
		l.overSoftSince = c.server.Now()
	}
	return c.server.Now().Sub(l.overSoftSince) > limit.SoftFor.Duration()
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
	return c.link.out.pending.Load()
}

// Buffered returns the bytes of a connected client's requests that have not
// been run, and of its replies that have not been sent.
func (c *Client) Buffered() (input, output int64) {
	return c.inputSize(), c.outputSize()
}

// Memory estimates the bytes that a connected client holds.
func (c *Client) Memory() int64 {
	const readBuffer = 16 << 10
	return readBuffer + c.inputSize() + c.outputSize() + int64(cap(c.reply.buf))
}

// policeClients closes the clients that are idle, slow or too large.
func (s *Server) policeClients() {
	timeout := s.Config.Timeout.Duration()
	for _, c := range s.clients {
		waits := c.wait != nil || c.postponed != nil || c.Subscribed() || c.Is(Replica|Primary|Monitor)
		switch {
		case timeout > 0 && !waits && s.Now().Sub(c.LastActive) > timeout:
			c.Kill()
		case !c.link.overSoftSince.IsZero() && !c.Is(Replica) && c.OverOutputLimit(0):
			c.DropForOutput()
		}
	}
	if limit := clientMemoryLimit(s.Config); limit > 0 {
		s.evictClients(limit)
	}
}

// clientMemoryLimit is maxmemory-clients in bytes, or zero.
func clientMemoryLimit(cfg *config.Config) int64 {
	const least = 128 << 10 // so that a client can still connect and raise it
	if limit := cfg.MaxMemoryClients.Of(cfg.MaxMemory); limit != 0 {
		return max(limit, least)
	}
	return 0
}

// evictClients closes the largest clients until the rest fit the limit.
func (s *Server) evictClients(limit int64) {
	clients := slices.DeleteFunc(s.Clients(), func(c *Client) bool { return c.Is(Replica | Primary) })
	sizes, total := map[*Client]int64{}, int64(0)
	for _, c := range clients {
		sizes[c] = c.Memory()
		total += sizes[c]
	}
	slices.SortStableFunc(clients, func(a, b *Client) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, c := range clients {
		if total > limit && !c.Is(NoEvict) {
			total -= sizes[c]
			c.evict()
		}
	}
}
