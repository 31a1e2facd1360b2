package commands

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var keyObjectCommands = engine.Handlers{
	"object|encoding": inspectKey(objectEncoding),
	"object|refcount": inspectKey(objectRefcount),
	"object|idletime": inspectKey(objectIdletime),
	"object|freq":     inspectKey(objectFreq),
	"object|help": engine.Help(
		"ENCODING <key>: The name of the layout that Redis gives the value.",
		"FREQ <key>: The key's logarithmic counter of uses, under an LFU policy.",
		"IDLETIME <key>: Seconds since the key was last used, under any other policy.",
		"REFCOUNT <key>: Always 1, since no value is shared.",
	),
}

const policySwitchNote = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

// inspectKey replies null for a missing key. It counts a hit or a miss, but announces no miss and is no use of the key.
func inspectKey(describe func(*engine.Call, keyspace.Item) error) engine.Handler {
	return func(c *engine.Call) error {
		item, found := c.DB.Peek(c.Args[0])
		if !found {
			c.Server.Keys.Stats.Misses++
			c.Reply.Null()
			return nil
		}
		c.Server.Keys.Stats.Hits++
		return describe(c, item)
	}
}

func objectEncoding(c *engine.Call, item keyspace.Item) error {
	c.Reply.Text(item.Encoding())
	return nil
}

func objectRefcount(c *engine.Call, _ keyspace.Item) error {
	c.Reply.Int(1)
	return nil
}

func objectIdletime(c *engine.Call, item keyspace.Item) error {
	if c.Server.Keys.Eviction.Policy.ByFrequency() {
		return engine.Error("ERR An LFU maxmemory policy is selected, idle time not tracked." + policySwitchNote)
	}
	c.Reply.Int(int64(item.Idle.Seconds()))
	return nil
}

func objectFreq(c *engine.Call, item keyspace.Item) error {
	if !c.Server.Keys.Eviction.Policy.ByFrequency() {
		return engine.Error("ERR An LFU maxmemory policy is not selected, access frequency not tracked." + policySwitchNote)
	}
	c.Reply.Int(int64(item.Frequency))
	return nil
}
