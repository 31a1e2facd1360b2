package commands

import (
	"math"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamReadCommands = engine.Handlers{"xread": xread, "xreadgroup": xreadgroup}

// streamRead is the request of XREAD or XREADGROUP.
type streamRead struct {
	// keys and ids are parts of the call's arguments.
	keys, ids [][]byte
	// count is zero for no limit.
	count   int64
	blocks  bool
	timeout time.Duration

	grouped, noAck  bool
	group, consumer []byte
	// claims says that entries which have been pending for minIdle come before new ones.
	claims  bool
	minIdle int64
}

func parseStreamRead(c *engine.Call, forGroup bool) (r streamRead, err error) {
	for options := engine.Options(c.Args); r.keys == nil && err == nil; {
		switch {
		case options.Valued("CLAIM", 1):
			r.claims = true
			if err = onlyForGroups("CLAIM", forGroup); err == nil {
				r.minIdle, err = parseNamedInt(options.Next(), "min-idle-time")
			}
			if r.minIdle < 0 {
				err = engine.Errorf("min-idle-time must be a positive integer")
			}
		case options.Valued("BLOCK", 1):
			r.blocks = true
			r.timeout, err = c.TimeoutMillis(options.Next())
		case options.Valued("COUNT", 1):
			r.count, err = engine.Int(options.Next())
			r.count = max(r.count, 0)
		case options.Valued("GROUP", 2):
			r.grouped, r.group, r.consumer = true, options.Next(), options.Next()
			err = onlyForGroups("GROUP", forGroup)
		case options.Flag("NOACK"):
			r.noAck = true
			err = onlyForGroups("NOACK", forGroup)
		case !options.Valued("STREAMS", 1):
			err = engine.ErrSyntax
		case len(options)%2 != 0:
			position := "ID, '+', or '$'"
			if forGroup {
				position = "ID or '>'"
			}
			err = engine.Errorf("Unbalanced '%s' list of streams: for each stream key an %s must be specified.", c.Command.Name, position)
		default:
			r.keys, r.ids = options[:len(options)/2], options[len(options)/2:]
		}
	}
	if err == nil && forGroup && !r.grouped {
		err = engine.Errorf("Missing GROUP option for XREADGROUP")
	}
	return r, err
}

func onlyForGroups(option string, forGroup bool) error {
	if forGroup {
		return nil
	}
	return engine.Errorf("The %s option is only supported by XREADGROUP. You called XREAD instead.", option)
}

func xread(c *engine.Call) error {
	r, err := parseStreamRead(c, false)
	if err != nil {
		return err
	}
	streams, after := make([]*value.Stream, len(r.keys)), make([]value.StreamID, len(r.keys))
	for i, key := range r.keys {
		if streams[i], err = keyspace.Get[*value.Stream](c.DB, key); err != nil {
			return err
		}
		if after[i], err = parseReadPosition(r.ids[i], streams[i]); err != nil {
			return err
		}
	}
	return r.reply(c, func(i int) bool {
		return replyEntries(c.Reply, entriesAfter(streams[i], after[i], r.count))
	}, func() error {
		for i, id := range after {
			if string(r.ids[i]) == "$" {
				r.ids[i] = id.Append(nil) // It must mean the same when the command is run again.
			}
		}
		return blockOn(c, r.keys, "stream", r.timeout)
	})
}

func parseReadPosition(arg []byte, stream *value.Stream) (value.StreamID, error) {
	switch {
	case string(arg) == ">":
		return value.StreamID{}, engine.Errorf("The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	case string(arg) == "+" && stream.Len() > 0:
		beforeLast, _ := stream.Last().ID.Previous()
		return beforeLast, nil
	case string(arg) == "+":
		return value.StreamID{}, nil
	case string(arg) != "$":
		return parseID(arg)
	case stream == nil:
		return value.StreamID{}, nil
	}
	return stream.LastID, nil
}

func entriesAfter(stream *value.Stream, id value.StreamID, count int64) []value.Entry {
	first, exists := id.Next()
	if !exists {
		return nil
	}
	return slices.Collect(upTo(count, stream.Range(first, value.MaxStreamID, false)))
}

// replyEntries writes an array, and reports whether it has any element.
func replyEntries(r *engine.Reply, entries []value.Entry) bool {
	replyEach(r, slices.Values(entries), replyEntry)
	return len(entries) > 0
}

// reply writes each key with what serve writes for it, unless that returns false. If none is left, it may call wait.
func (r *streamRead) reply(c *engine.Call, serve func(i int) bool, wait func() error) error {
	mark, count := c.Reply.Mark(), 0
	for i, key := range r.keys {
		c.DB.Touch(key) // Redis counts a second hit or miss here.
		start := c.Reply.Mark()
		if !c.Reply.RESP3() {
			c.Reply.Array(2)
		}
		c.Reply.Bulk(key)
		if serve(i) {
			count++
		} else {
			c.Reply.Rewind(start)
		}
	}
	switch {
	case count == 0 && r.blocks:
		return wait()
	case count == 0:
		c.Reply.NullArray()
		return nil
	case c.Reply.RESP3():
		c.Reply.Enclose(mark, resp.Map, count)
		return nil
	}
	c.Reply.Enclose(mark, resp.Array, count)
	return nil
}

func xreadgroup(c *engine.Call) error {
	r, err := parseStreamRead(c, true)
	if err != nil {
		return err
	}
	groups, after := make([]groupWriter, len(r.keys)), make([]value.StreamID, len(r.keys))
	for i, key := range r.keys {
		if groups[i], err = openGroup(c, key, r.group); err != nil {
			return err
		}
		if groups[i].Group == nil {
			return engine.Error(string(errNoKeyOrGroup(key, r.group)) + " in XREADGROUP with GROUP option")
		}
		if after[i], err = parseGroupPosition(r.ids[i]); err != nil {
			return err
		}
	}
	changes := 0 // Redis counts one for a new consumer, and one for each stream that it serves.
	return r.reply(c, func(i int) bool {
		g := groups[i]
		if g.Consumer(r.consumer) == nil {
			changes++
		}
		served := r.serve(g, after[i])
		if served {
			changes++
		}
		c.CountAs(changes)
		return served
	}, func() error {
		return c.Block(engine.Wait{Keys: r.keys, Type: "stream", OnDelete: true, Timeout: r.timeout, RetryAt: r.claimAt(groups)})
	})
}

// serve writes the entries that the consumer gets from one stream, and reports whether that stream belongs in the reply.
func (r *streamRead) serve(g groupWriter, after value.StreamID) bool {
	consumer := g.meet(r.consumer)
	switch {
	case after != undelivered:
		r.claims = false // In Redis a history ends CLAIM for the streams that follow it too.
		replyEntries(g.c.Reply, g.deliverAgain(consumer, after, r.count))
		return true
	case r.claims:
		return r.claimAndDeliver(g, consumer)
	}
	return replyEntries(g.c.Reply, g.deliverNew(consumer, r.count, r.noAck))
}

// claimAndDeliver writes idle entries and then new ones, each with its idle time and its count
// of earlier deliveries. It reports whether there were any.
func (r *streamRead) claimAndDeliver(g groupWriter, to *value.Consumer) bool {
	claimed, _ := g.claimable(r.minIdle, r.count)
	reply, now := g.c.Reply, g.c.Now()
	write := func(entry value.Entry, idle, deliveries int64) {
		reply.Array(4)
		replyID(reply, entry.ID)
		reply.Texts(entry.Fields...)
		reply.Int(idle)
		reply.Int(deliveries)
	}
	mark, count := reply.Mark(), int64(len(claimed))
	for _, p := range claimed {
		entry, _ := g.stream.Get(p.ID)
		write(entry, now-p.DeliveredAt, p.Deliveries)
		g.reassign(p, to)
		to.ActiveAt = now
	}
	if r.count == 0 || count < r.count {
		for _, entry := range g.deliverNew(to, max(r.count-count, 0), r.noAck) {
			write(entry, 0, 0)
			count++
		}
	}
	reply.Enclose(mark, resp.Array, int(count))
	return count > 0
}

// claimAt returns the first time at which there may be an entry to claim, or zero without CLAIM.
func (r *streamRead) claimAt(groups []groupWriter) int64 {
	if !r.claims {
		return 0
	}
	first := int64(math.MaxInt64)
	for _, g := range groups {
		_, at := g.claimable(r.minIdle, 1)
		first = min(first, at)
	}
	return first
}

// undelivered is the position ">". Redis gives the greatest ID the same meaning.
var undelivered = value.MaxStreamID

func parseGroupPosition(arg []byte) (value.StreamID, error) {
	switch string(arg) {
	case ">":
		return undelivered, nil
	case "$", "+":
		return undelivered, engine.Errorf("The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this"+
			" consumer by specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", arg)
	}
	return parseID(arg)
}
