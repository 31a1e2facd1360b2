package commands

import (
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// groupWriter changes a consumer group, and logs each change as a command that
// repeats it exactly, whatever the time is then.
type groupWriter struct {
	*value.Group
	c      *engine.Call
	key    []byte
	stream *value.Stream
}

// openGroup finds a group for writing. Its Group is nil if the key or the group is missing.
func openGroup(c *engine.Call, key, name []byte) (g groupWriter, err error) {
	g = groupWriter{c: c, key: key}
	// Redis counts these lookups as reads.
	if g.stream, err = keyspace.Get[*value.Stream](c.DB, key); g.stream != nil {
		g.stream, err = keyspace.Edit[*value.Stream](c.DB, key)
	}
	g.Group = g.stream.Group(name)
	return g, err
}

// requireGroup is openGroup for the first two arguments, and needs the group to exist.
func requireGroup(c *engine.Call) (groupWriter, error) {
	g, err := openGroup(c, c.Args[0], c.Args[1])
	if err == nil && g.Group == nil {
		err = errNoKeyOrGroup(c.Args[0], c.Args[1])
	}
	return g, err
}

func errNoKeyOrGroup(key, group []byte) engine.Error {
	return engine.Codef("NOGROUP", "No such key '%s' or consumer group '%s'", key, group)
}

func errNoGroup(key, group []byte) engine.Error {
	return engine.Codef("NOGROUP", "No such consumer group '%s' for key name '%s'", group, key)
}

// meet returns the consumer with a name, which may be new, and notes that it was seen.
func (g groupWriter) meet(name []byte) *value.Consumer {
	consumer := g.Consumer(name)
	if consumer == nil {
		consumer = g.AddConsumer(name, g.c.Now())
		g.c.DB.Updated(g.key, "xgroup-createconsumer")
		g.c.PropagateAs("XGROUP", []byte("CREATECONSUMER"), g.key, []byte(g.Name), name)
	}
	consumer.SeenAt = g.c.Now()
	return consumer
}

// deliverNew hands over entries that the group has not had.
func (g groupWriter) deliverNew(to *value.Consumer, count int64, noAck bool) []value.Entry {
	entries := entriesAfter(g.stream, g.LastID, count)
	for _, entry := range entries {
		g.Advance(entry.ID)
		if !noAck {
			g.assign(value.Pending{ID: entry.ID, Consumer: to.Name, DeliveredAt: g.c.Now(), Deliveries: 1})
			to.ActiveAt = g.c.Now()
		}
	}
	if len(entries) > 0 {
		g.logPosition()
	}
	return entries
}

// deliverAgain hands over the consumer's pending entries after an ID.
func (g groupWriter) deliverAgain(to *value.Consumer, after value.StreamID, count int64) (entries []value.Entry) {
	first, _ := after.Next()
	for _, pending := range slices.Collect(upTo(count, g.PendingFrom(first, to))) {
		entry, exists := g.stream.Get(pending.ID)
		entries = append(entries, value.Entry{ID: pending.ID, Fields: entry.Fields})
		if exists {
			g.reassign(pending, to)
		}
	}
	return entries
}

// claimable returns up to count pending entries that exist and have been idle for long enough, longest idle
// first. If there are none, it tells when the next will be.
func (g groupWriter) claimable(minIdle, count int64) (found []value.Pending, nextAt int64) {
	since := g.c.Now()
	for p := range g.PendingByAge() {
		if count > 0 && int64(len(found)) == count {
			break
		}
		if !g.stream.Has(p.ID) {
			continue
		}
		if g.c.Now()-p.DeliveredAt < minIdle {
			since = p.DeliveredAt
			break
		}
		found = append(found, p)
	}
	return found, since + min(minIdle, math.MaxInt64-max(since, 0))
}

// reassign gives a pending entry to a consumer, as one more delivery.
func (g groupWriter) reassign(p value.Pending, to *value.Consumer) {
	g.assign(value.Pending{ID: p.ID, Consumer: to.Name, DeliveredAt: g.c.Now(), Deliveries: p.Redelivered()})
}

// assign records a delivery.
func (g groupWriter) assign(p value.Pending) {
	g.SetPending(p)
	g.c.DB.Updated(g.key, "")
	if g.c.Propagating() {
		g.c.PropagateAs("XCLAIM", g.key, []byte(g.Name), []byte(p.Consumer), []byte("0"), p.ID.Append(nil),
			[]byte("TIME"), engine.IntArg(p.DeliveredAt), []byte("RETRYCOUNT"), engine.IntArg(p.Deliveries),
			[]byte("FORCE"), []byte("JUSTID"), []byte("LASTID"), g.LastID.Append(nil))
	}
}

// forget drops an entry from the pending ones, and reports whether it was among them.
func (g groupWriter) forget(id value.StreamID) bool {
	if !g.Ack(id) {
		return false
	}
	g.c.DB.Updated(g.key, "")
	if g.c.Propagating() {
		g.c.PropagateAs("XACK", g.key, []byte(g.Name), id.Append(nil))
	}
	return true
}

// logPosition follows a change to LastID or EntriesRead.
func (g groupWriter) logPosition() {
	g.c.DB.Updated(g.key, "")
	read := max(g.EntriesRead, value.Unknown) // A count that a client set can overflow.
	g.c.PropagateAs("XGROUP", []byte("SETID"), g.key, []byte(g.Name), g.LastID.Append(nil),
		[]byte("ENTRIESREAD"), engine.IntArg(read))
}
