package pubsub

import (
	"slices"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Handlers returns the part's commands.
func (h *Hub) Handlers() engine.Handlers {
	channels, patterns, shards := kindCommands{Channel, h}, kindCommands{Pattern, h}, kindCommands{Shard, h}
	return engine.Handlers{
		"subscribe":    channels.subscribe,
		"psubscribe":   patterns.subscribe,
		"ssubscribe":   shards.subscribe,
		"unsubscribe":  channels.unsubscribe,
		"punsubscribe": patterns.unsubscribe,
		"sunsubscribe": shards.unsubscribe,
		"publish":      channels.publish,
		"spublish":     shards.publish,

		"pubsub|channels":      channels.list,
		"pubsub|shardchannels": shards.list,
		"pubsub|numsub":        channels.countSubscribers,
		"pubsub|shardnumsub":   shards.countSubscribers,
		"pubsub|numpat":        h.countPatterns,
		"pubsub|help": engine.Help(
			"CHANNELS [<pattern>]: List the channels that have a subscriber.",
			"NUMPAT: Count the distinct patterns that have a subscriber.",
			"NUMSUB [<channel> ...]: Count each channel's subscribers, patterns aside.",
			"SHARDCHANNELS [<pattern>]: List the shard channels that have a subscriber.",
			"SHARDNUMSUB [<shardchannel> ...]: Count each shard channel's subscribers.",
		),
	}
}

// kindCommands are the commands for one kind of subscription.
type kindCommands struct {
	Kind
	hub *Hub
}

func (k kindCommands) subscribe(c *engine.Call) error {
	if k.Kind == Shard && !c.CanBlock() {
		return engine.Error("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
	}
	for _, name := range c.Args {
		k.hub.subscribe(c.Client, k.Kind, string(name))
		k.confirm(c, "subscribe", name, true)
	}
	return nil
}

// unsubscribe ends the named subscriptions, or all of its kind.
func (k kindCommands) unsubscribe(c *engine.Call) error {
	names := c.Args
	if len(names) == 0 {
		names = nil
		for _, name := range slices.Sorted(k.hub.Subscriptions(c.Client, k.Kind)) {
			names = append(names, []byte(name))
		}
	}
	for _, name := range names {
		k.hub.unsubscribe(c.Client, k.Kind, string(name))
		k.confirm(c, "unsubscribe", name, true)
	}
	if len(names) == 0 {
		k.confirm(c, "unsubscribe", nil, false)
	}
	return nil
}

// confirm tells the client how many subscriptions it now has, even if it has
// turned replies off. Shard channels are counted apart.
func (k kindCommands) confirm(c *engine.Call, action string, name []byte, named bool) {
	out, count := c.Reply, c.Client.Channels+c.Client.Patterns
	if c.Client.Replies != engine.RepliesOn {
		out = c.Client.Push()
	}
	if k.Kind == Shard {
		count = c.Client.ShardChannels
	}
	out.Push(3)
	out.Field(k.prefix()+action).BulkOrNull(name, named)
	out.Count(count)
}

func (k kindCommands) publish(c *engine.Call) error {
	if k.hub.Relay != nil {
		k.hub.Relay(k.Kind, c.Args[0], c.Args[1])
	} else {
		c.PropagateToReplicas()
	}
	c.Reply.Count(k.hub.Deliver(k.Kind, string(c.Args[0]), c.Args[1]))
	return nil
}

func (k kindCommands) list(c *engine.Call) error {
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	var channels []string
	for channel := range k.hub.subscribers[k.Kind] {
		if len(c.Args) == 0 || glob.Match(c.Args[0], channel) {
			channels = append(channels, channel)
		}
	}
	slices.Sort(channels)
	c.Reply.Texts(channels...)
	return nil
}

// countSubscribers replies with a flat array in RESP3 too.
func (k kindCommands) countSubscribers(c *engine.Call) error {
	c.Reply.Array(2 * len(c.Args))
	for _, channel := range c.Args {
		c.Reply.Bulk(channel)
		c.Reply.Count(len(k.hub.subscribers[k.Kind][string(channel)]))
	}
	return nil
}

func (h *Hub) countPatterns(c *engine.Call) error {
	c.Reply.Count(len(h.subscribers[Pattern]))
	return nil
}
