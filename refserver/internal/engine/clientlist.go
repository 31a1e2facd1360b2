package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// ClientList is a server's connected clients.
type ClientList struct {
	byID   map[int64]*Client
	unsent []*Client    // those with replies for the next unlock to send
	memory ClientMemory // as last measured
}

// All returns them, the oldest first.
func (l *ClientList) All() []*Client {
	return slices.SortedFunc(maps.Values(l.byID), func(a, b *Client) int { return cmp.Compare(a.ID, b.ID) })
}

// Each yields them in no order, which is quicker.
func (l *ClientList) Each() iter.Seq[*Client] {
	return maps.Values(l.byID)
}

// Len counts them.
func (l *ClientList) Len() int {
	return len(l.byID)
}

// ByID returns one, or nil.
func (l *ClientList) ByID(id int64) *Client {
	return l.byID[id]
}

// queueReplies hands the finished replies to their connections, and drops the clients that have too many.
func (l *ClientList) queueReplies(deliveries []transport.Delivery, afterWrite bool) []transport.Delivery {
	// Dropping a client may push to others, so the list can grow meanwhile.
	for i := 0; i < len(l.unsent); i++ {
		c := l.unsent[i]
		c.unsent = false
		if c.running > 0 {
			continue
		}
		if c.overflowed() {
			c.reply.discard()
			c.pushes.discard()
			c.DropForOutput()
			continue
		}
		c.link.replyPeak = max(c.link.replyPeak, len(c.reply.buf))
		deliveries = append(deliveries, c.link.Queue(&c.reply.buf, afterWrite))
		c.reply.room = uncheckedOutput
		if !c.closed && c.OverOutputLimit(0) {
			c.DropForOutput()
		}
	}
	clear(l.unsent)
	l.unsent = l.unsent[:0]
	return deliveries
}

// wakePostponed has the clients that waited for a pause try again.
func (l *ClientList) wakePostponed() {
	for _, c := range l.byID {
		if c.postponed != nil {
			c.link.Wake()
		}
	}
}

// police closes the clients that are idle, slow or too large, and sees to the buffers of the rest.
func (l *ClientList) police(cfg *config.Config, now time.Time) {
	timeout := cfg.Timeout.Duration()
	for _, c := range l.byID {
		waits := c.wait != nil || c.postponed != nil || c.Subscribed() || c.Is(Replica|Primary|Monitor)
		switch {
		case timeout > 0 && !waits && now.Sub(c.LastActive) > timeout:
			c.Kill()
		case !c.link.overSoftSince.IsZero() && !c.Is(Replica) && c.OverOutputLimit(0):
			c.DropForOutput()
		case now.Sub(c.LastActive) > idleAfter && !c.Is(Primary):
			c.releaseBuffers()
		}
	}
	l.Measure()
	if limit := clientMemoryLimit(cfg); limit > 0 {
		l.evict(limit)
	}
}

// evict closes the largest clients until the rest fit the limit.
func (l *ClientList) evict(limit int64) {
	clients := slices.DeleteFunc(l.All(), func(c *Client) bool { return c.Is(Replica | Primary) })
	sizes, total := map[*Client]int64{}, int64(0)
	for _, c := range clients {
		sizes[c] = c.demand()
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
