package commands

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamInfoCommands = engine.Handlers{
	"xinfo|stream":    describing(xinfoStream),
	"xinfo|groups":    describing(xinfoGroups),
	"xinfo|consumers": describing(xinfoConsumers),
	"xinfo|help": engine.Help(
		"STREAM key [FULL [COUNT n]]: a stream's counters and its ends, or with FULL its first entries and all its groups",
		"GROUPS key: the position, lag and size of each consumer group",
		"CONSUMERS key group: the pending entries and idle times of each consumer",
	),
}

func describing(describe func(*engine.Call, *value.Stream) error) engine.Handler {
	return reading(func(c *engine.Call, stream *value.Stream) error {
		if stream == nil {
			return engine.ErrNoSuchKey
		}
		return describe(c, stream)
	})
}

func xinfoStream(c *engine.Call, stream *value.Stream) (err error) {
	const defaultCount = 10
	options, count := engine.Options(c.Args[1:]), int64(defaultCount)
	full := options.Flag("FULL")
	if full && len(options) == 2 && options.Flag("COUNT") {
		count, err = engine.Int(options.Next())
	}
	switch {
	case err != nil:
		return err
	case options.More():
		return c.SubcommandError()
	case !full:
		replyStreamSummary(c, stream)
		return nil
	case count < 0:
		count = defaultCount
	}
	streamDetail{count}.stream(c, stream)
	return nil
}

// replyStreamCounters opens a map, with room for so many more fields.
func replyStreamCounters(c *engine.Call, stream *value.Stream, more int) {
	r, memory := c.Reply, &stream.Idempotence
	producers, messages := memory.Tracked(c.Now())
	keys, nodes := stream.RadixTree()
	r.Map(13 + more)
	r.Field("length").Count(stream.Len())
	r.Field("radix-tree-keys").Count(keys)
	r.Field("radix-tree-nodes").Count(nodes)
	replyID(r.Field("last-generated-id"), stream.LastID)
	replyID(r.Field("max-deleted-entry-id"), stream.MaxDeletedID)
	r.Field("entries-added").Int(stream.EntriesAdded)
	replyID(r.Field("recorded-first-entry-id"), stream.FirstID())
	r.Field("idmp-duration").Int(memory.Seconds)
	r.Field("idmp-maxsize").Int(memory.MaxSize)
	r.Field("pids-tracked").Count(producers)
	r.Field("iids-tracked").Count(messages)
	r.Field("iids-added").Int(memory.Added)
	r.Field("iids-duplicates").Int(memory.Duplicates)
}

func replyStreamSummary(c *engine.Call, stream *value.Stream) {
	r := c.Reply
	replyStreamCounters(c, stream, 3)
	r.Field("groups").Count(stream.GroupCount())
	if stream.Len() == 0 {
		r.Field("first-entry").Null()
		r.Field("last-entry").Null()
		return
	}
	replyEntry(r.Field("first-entry"), stream.First())
	replyEntry(r.Field("last-entry"), stream.Last())
}

// streamDetail writes XINFO STREAM FULL, with up to count items in each list of entries.
type streamDetail struct{ count int64 }

func (d streamDetail) stream(c *engine.Call, stream *value.Stream) {
	r := c.Reply
	replyStreamCounters(c, stream, 2)
	replyEach(r.Field("entries"), upTo(d.count, stream.Range(value.StreamID{}, value.MaxStreamID, false)), replyEntry)
	replyEach(r.Field("groups"), stream.Groups(), d.group)
}

func (d streamDetail) group(r *engine.Reply, group *value.Group) {
	r.Map(8)
	r.Field("name").Text(group.Name)
	replyGroupPosition(r, group)
	r.Field("pel-count").Count(group.PendingCount())
	r.Field("nacked-count").Count(group.ReleasedCount())
	d.pending(r.Field("pending"), group, nil)
	replyEach(r.Field("consumers"), group.Consumers(), func(r *engine.Reply, consumer *value.Consumer) {
		r.Map(5)
		r.Field("name").Text(consumer.Name)
		r.Field("seen-time").Int(consumer.SeenAt)
		r.Field("active-time").Int(consumer.ActiveAt)
		r.Field("pel-count").Count(consumer.PendingCount())
		d.pending(r.Field("pending"), group, consumer)
	})
}

// pending lists one consumer's entries, or if that is nil everyone's with their owners.
func (d streamDetail) pending(r *engine.Reply, group *value.Group, consumer *value.Consumer) {
	replyEach(r, upTo(d.count, group.PendingFrom(value.StreamID{}, consumer)), func(r *engine.Reply, p value.Pending) {
		if consumer == nil {
			r.Array(4)
			replyID(r, p.ID)
			r.Text(p.Consumer)
		} else {
			r.Array(3)
			replyID(r, p.ID)
		}
		r.Int(p.DeliveredAt)
		r.Int(p.Deliveries)
	})
}

// replyGroupPosition writes three fields.
func replyGroupPosition(r *engine.Reply, group *value.Group) {
	replyID(r.Field("last-delivered-id"), group.LastID)
	replyIfKnown(r.Field("entries-read"), group.EntriesRead, group.EntriesRead != value.Unknown)
	lag, known := group.Lag()
	replyIfKnown(r.Field("lag"), lag, known)
}

func xinfoGroups(c *engine.Call, stream *value.Stream) error {
	replyEach(c.Reply, stream.Groups(), func(r *engine.Reply, group *value.Group) {
		r.Map(6)
		r.Field("name").Text(group.Name)
		r.Field("consumers").Count(group.ConsumerCount())
		r.Field("pending").Count(group.PendingCount())
		replyGroupPosition(r, group)
	})
	return nil
}

func xinfoConsumers(c *engine.Call, stream *value.Stream) error {
	group := stream.Group(c.Args[1])
	if group == nil {
		return errNoGroup(c.Args[0], c.Args[1])
	}
	replyEach(c.Reply, group.Consumers(), func(r *engine.Reply, consumer *value.Consumer) {
		r.Map(4)
		r.Field("name").Text(consumer.Name)
		r.Field("pending").Count(consumer.PendingCount())
		r.Field("idle").Int(max(c.Now()-consumer.SeenAt, 0))
		if consumer.ActiveAt == value.Unknown {
			r.Field("inactive").Int(value.Unknown)
		} else {
			r.Field("inactive").Int(c.Now() - consumer.ActiveAt)
		}
	})
	return nil
}
