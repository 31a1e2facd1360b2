package pubsub

import (
	"slices"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var pubsubCommands = engine.Handlers{
	"subscribe":    Channel.subscribe,
	"psubscribe":   Pattern.subscribe,
	"ssubscribe":   Shard.subscribe,
	"unsubscribe":  Channel.unsubscribe,
	"punsubscribe": Pattern.unsubscribe,
	"sunsubscribe": Shard.unsubscribe,
	"publish":      Channel.publish,
	"spublish":     Shard.publish,

	"pubsub|channels":      Channel.list,
	"pubsub|shardchannels": Shard.list,
	"pubsub|numsub":        Channel.countSubscribers,
	"pubsub|shardnumsub":   Shard.countSubscribers,
	"pubsub|numpat":        countPatterns,
	"pubsub|help": engine.Help(
		"CHANNELS [<pattern>]: List the channels that have a subscriber.",
		"NUMPAT: Count the distinct patterns that have a subscriber.",
		"NUMSUB [<channel> ...]: Count each channel's subscribers, patterns aside.",
		"SHARDCHANNELS [<pattern>]: List the shard channels that have a subscriber.",
		"SHARDNUMSUB [<shardchannel> ...]: Count each shard channel's subscribers.",
	),
}

func (k Kind) subscribe(c *engine.Call) error {
	if k == Shard && !c.CanBlock() {
		return engine.Error("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
	}
	for _, name := range c.Args {
		Part.Of(c.Server).subscribe(c.Client, k, string(name))
		k.confirm(c, "subscribe", name, true)
	}
	return nil
}

// unsubscribe ends the named subscriptions, or all of its kind.
func (k Kind) unsubscribe(c *engine.Call) error {
	hub, names := Part.Of(c.Server), c.Args
	if len(names) == 0 {
		names = nil
		for _, name := range slices.Sorted(hub.Subscriptions(c.Client, k)) {
			names = append(names, []byte(name))
		}
	}
	for _, name := range names {
		hub.unsubscribe(c.Client, k, string(name))
		k.confirm(c, "unsubscribe", name, true)
	}
	if len(names) == 0 {
		k.confirm(c, "unsubscribe", nil, false)
	}
	return nil
}

// confirm tells the client how many subscriptions it now has, even if it has
// turned replies off. Shard channels are counted apart.
func (k Kind) confirm(c *engine.Call, action string, name []byte, named bool) {
	out, count := c.Reply, c.Client.Channels+c.Client.Patterns
	if c.Client.Replies != engine.RepliesOn {
		out = c.Client.Push()
	}
	if k == Shard {
		count = c.Client.ShardChannels
	}
	out.Push(3)
	out.Field(k.prefix()+action).BulkOrNull(name, named)
	out.Count(count)
}

func (k Kind) publish(c *engine.Call) error {
	hub := Part.Of(c.Server)
	if hub.Relay != nil {
		hub.Relay(k, c.Args[0], c.Args[1])
	} else {
		c.PropagateToReplicas()
	}
	c.Reply.Count(hub.Deliver(k, string(c.Args[0]), c.Args[1]))
	return nil
}

func (k Kind) list(c *engine.Call) error {
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	mark, count := c.Reply.Mark(), 0
	for channel := range Part.Of(c.Server).subscribers[k] {
		if len(c.Args) == 0 || glob.Match(c.Args[0], channel) {
			c.Reply.Text(channel)
			count++
		}
	}
	c.Reply.Enclose(mark, resp.Array, count)
	return nil
}

// countSubscribers replies with a flat array in RESP3 too.
func (k Kind) countSubscribers(c *engine.Call) error {
	c.Reply.Array(2 * len(c.Args))
	for _, channel := range c.Args {
		c.Reply.Bulk(channel)
		c.Reply.Count(len(Part.Of(c.Server).subscribers[k][string(channel)]))
	}
	return nil
}

func countPatterns(c *engine.Call) error {
	c.Reply.Count(len(Part.Of(c.Server).subscribers[Pattern]))
	return nil
}

// Handlers returns the commands that the package serves.
func Handlers() engine.Handlers {
	return engine.Merge(pubsubCommands)
}
