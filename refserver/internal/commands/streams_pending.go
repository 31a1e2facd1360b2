package commands

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamPendingCommands = engine.Handlers{
	"xack":       xack,
	"xpending":   xpending,
	"xclaim":     xclaim,
	"xautoclaim": xautoclaim,
}

func xack(c *engine.Call) error {
	g, err := openGroup(c, c.Args[0], c.Args[1])
	if err != nil {
		return err
	}
	if g.Group == nil {
		c.Reply.Int(0)
		return nil
	}
	acknowledged, err := countIDs(c.Args[2:], g.Ack)
	if err != nil {
		return err
	}
	if acknowledged > 0 {
		c.DB.Updated(c.Args[0], "")
		c.CountAs(acknowledged)
	}
	c.Reply.Count(acknowledged)
	return nil
}

// idleFor reports whether an entry has been pending for so many milliseconds, or is released. Zero is no condition.
func idleFor(p value.Pending, least, now int64) bool {
	return least == 0 || p.Released || now-p.DeliveredAt >= least
}

// pendingQuery is the request of XPENDING in its long form.
type pendingQuery struct {
	minIdle, count int64
	first, last    value.StreamID
	// consumer has one element, or none for all consumers.
	consumer [][]byte
}

func parsePendingQuery(args engine.Options) (q pendingQuery, err error) {
	if len(args) < 3 || len(args) > 6 {
		return q, engine.ErrSyntax
	}
	if args.Flag("IDLE") {
		if q.minIdle, err = engine.Int(args.Next()); err != nil {
			return q, err
		}
		if len(args) < 3 {
			return q, engine.ErrSyntax
		}
	}
	if q.count, err = engine.Int(args[2]); err != nil {
		return q, err
	}
	q.consumer = args[3:]
	q.first, q.last, err = parseIDRange(args[0], args[1])
	return q, err
}

func (q pendingQuery) find(group *value.Group, now int64) (found []value.Pending) {
	var consumer *value.Consumer
	if len(q.consumer) > 0 {
		if consumer = group.Consumer(q.consumer[0]); consumer == nil {
			return nil
		}
	}
	for p := range group.PendingFrom(q.first, consumer) {
		if int64(len(found)) >= q.count || q.last.Before(p.ID) {
			break
		}
		if idleFor(p, q.minIdle, now) {
			found = append(found, p)
		}
	}
	return found
}

func xpending(c *engine.Call) (err error) {
	var query pendingQuery
	summary := len(c.Args) == 2
	if !summary {
		if query, err = parsePendingQuery(c.Args[2:]); err != nil {
			return err
		}
	}
	stream, err := keyspace.Get[*value.Stream](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	group := stream.Group(c.Args[1])
	if group == nil {
		return errNoKeyOrGroup(c.Args[0], c.Args[1])
	}
	if summary {
		replyPendingSummary(c.Reply, group)
	} else {
		replyEach(c.Reply, slices.Values(query.find(group, c.Now())), func(r *engine.Reply, p value.Pending) {
			r.Array(4)
			replyID(r, p.ID)
			r.Text(p.Consumer)
			if p.Released {
				r.Int(value.Unknown)
			} else {
				r.Int(max(c.Now()-p.DeliveredAt, 0))
			}
			r.Int(p.Deliveries)
		})
	}
	return nil
}

func replyPendingSummary(r *engine.Reply, group *value.Group) {
	r.Array(4)
	r.Count(group.PendingCount())
	if group.PendingCount() == 0 {
		r.Null()
		r.Null()
		r.NullArray()
		return
	}
	first, last := group.PendingBounds()
	replyID(r, first)
	replyID(r, last)
	mark, owners := r.Mark(), 0
	for consumer := range group.Consumers() {
		if consumer.PendingCount() > 0 {
			r.Texts(consumer.Name, strconv.Itoa(consumer.PendingCount()))
			owners++
		}
	}
	r.Enclose(mark, resp.Array, owners)
}

// claim says on what terms pending entries change hands.
type claim struct {
	minIdle, deliveredAt int64
	// deliveries, unless negative, replaces the count of deliveries.
	deliveries    int64
	force, justID bool
	lastID        value.StreamID
}

func parseClaim(c *engine.Call) (terms claim, err error) {
	terms = claim{deliveredAt: c.Now(), deliveries: -1}
	terms.minIdle, err = parseClaimNumber(c, c.Args[3], "min-idle-time")
	terms.minIdle = max(terms.minIdle, 0)
	return terms, err
}

func parseClaimNumber(c *engine.Call, arg []byte, name string) (int64, error) {
	n, err := engine.Int(arg)
	if err != nil {
		return 0, engine.Errorf("Invalid %s argument for %s", name, strings.ToUpper(c.Command.Name))
	}
	return n, nil
}

func (terms *claim) parseOptions(c *engine.Call, options engine.Options) (err error) {
	for options.More() && err == nil {
		switch {
		case options.Flag("FORCE"):
			terms.force = true
		case options.Flag("JUSTID"):
			terms.justID = true
		case options.Valued("IDLE", 1):
			terms.deliveredAt, err = parseClaimNumber(c, options.Next(), "IDLE option")
			terms.deliveredAt = c.Now() - terms.deliveredAt
		case options.Valued("TIME", 1):
			terms.deliveredAt, err = parseClaimNumber(c, options.Next(), "TIME option")
		case options.Valued("RETRYCOUNT", 1):
			terms.deliveries, err = parseClaimNumber(c, options.Next(), "RETRYCOUNT option")
		case options.Valued("LASTID", 1):
			terms.lastID, err = parseID(options.Next())
		default:
			err = engine.Errorf("Unrecognized XCLAIM option '%s'", options.Next())
		}
	}
	// A client's clock may be ahead, which is no reason to refuse it.
	if terms.deliveredAt < 0 || terms.deliveredAt > c.Now() {
		terms.deliveredAt = c.Now()
	}
	return err
}

// take gives an entry that still exists to a consumer, if the terms allow.
func (terms claim) take(g groupWriter, id value.StreamID, to *value.Consumer) bool {
	p, pending := g.Pending(id)
	if !pending && terms.force {
		p = value.Pending{ID: id, Deliveries: 1}
	} else if !pending || !idleFor(p, terms.minIdle, g.c.Now()) {
		return false
	}
	if terms.deliveries >= 0 {
		p.Deliveries = terms.deliveries
	} else if !terms.justID {
		p.Deliveries = p.Redelivered()
	}
	p.Consumer, p.DeliveredAt, p.Released = to.Name, terms.deliveredAt, false
	g.assign(p)
	to.ActiveAt = g.c.Now()
	return true
}

func (terms claim) replyEntry(r *engine.Reply, entry value.Entry) {
	if terms.justID {
		replyID(r, entry.ID)
	} else {
		replyEntry(r, entry)
	}
}

func xclaim(c *engine.Call) error {
	g, err := requireGroup(c)
	if err != nil {
		return err
	}
	terms, err := parseClaim(c)
	if err != nil {
		return err
	}
	var ids []value.StreamID
	for _, arg := range c.Args[4:] {
		id, valid := value.ParseStreamID(arg, 0)
		if !valid {
			break
		}
		ids = append(ids, id)
	}
	if err := terms.parseOptions(c, c.Args[4+len(ids):]); err != nil {
		return err
	}
	if g.LastID.Before(terms.lastID) {
		g.LastID = terms.lastID
		g.logPosition()
	}

	consumer := g.meet(c.Args[2])
	var claimed []value.Entry
	for _, id := range ids {
		if entry, exists := g.stream.Get(id); !exists {
			g.forget(id)
		} else if terms.take(g, id, consumer) {
			claimed = append(claimed, entry)
		}
	}
	replyEach(c.Reply, slices.Values(claimed), terms.replyEntry)
	return nil
}

// autoClaim is the request of XAUTOCLAIM.
type autoClaim struct {
	claim
	start value.StreamID
	count int64
}

func parseAutoClaim(c *engine.Call) (a autoClaim, err error) {
	const defaultCount, maxCount, errCount = 100, math.MaxInt64 / 16, engine.Error("ERR COUNT must be > 0")
	a.count = defaultCount
	if a.claim, err = parseClaim(c); err == nil {
		a.start, err = parseRangeStart(c.Args[4])
	}
	for options := engine.Options(c.Args[5:]); options.More() && err == nil; {
		switch {
		case options.Valued("COUNT", 1):
			if a.count, err = engine.IntAtLeast(options.Next(), 1, errCount); a.count > maxCount {
				err = errCount
			}
		case options.Flag("JUSTID"):
			a.justID = true
		default:
			err = engine.ErrSyntax
		}
	}
	return a, err
}

// candidates returns the pending entries that one call deals with, and the ID
// at which the next call should start, which is zero at the end.
func (a autoClaim) candidates(g groupWriter) (ids []value.StreamID, next value.StreamID) {
	const looksPerEntry = 10
	looks := a.count * looksPerEntry
	for p := range g.PendingFrom(a.start, nil) {
		if looks == 0 || int64(len(ids)) == a.count {
			return ids, p.ID
		}
		looks--
		if idleFor(p, a.minIdle, g.c.Now()) || !g.stream.Has(p.ID) {
			ids = append(ids, p.ID)
		}
	}
	return ids, value.StreamID{}
}

func xautoclaim(c *engine.Call) error {
	// Redis looks the key up first, but reports a fault of the request first.
	g, groupErr := requireGroup(c)
	a, err := parseAutoClaim(c)
	if err = cmp.Or(err, groupErr); err != nil {
		return err
	}
	consumer := g.meet(c.Args[2])
	ids, next := a.candidates(g)
	var claimed []value.Entry
	var deleted []value.StreamID
	for _, id := range ids {
		if entry, exists := g.stream.Get(id); !exists {
			g.forget(id)
			deleted = append(deleted, id)
		} else if a.take(g, id, consumer) {
			claimed = append(claimed, entry)
		}
	}
	c.Reply.Array(3)
	replyID(c.Reply, next)
	replyEach(c.Reply, slices.Values(claimed), a.replyEntry)
	replyEach(c.Reply, slices.Values(deleted), replyID)
	return nil
}
