package commands

import (
	"math"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var keyObjectCommands = engine.Handlers{
	"object|encoding": inspectKey(objectEncoding),
	"object|refcount": inspectKey(objectRefcount),
	"object|idletime": inspectKey(objectIdletime),
	"object|freq":     inspectKey(objectFreq),
	"object|help": engine.Help(
		"ENCODING <key>: The name of the layout that Redis 7.2 gives the value.",
		"FREQ <key>: The key's logarithmic counter of uses, under an LFU policy.",
		"IDLETIME <key>: Seconds since the key was last used, under any other policy.",
		"REFCOUNT <key>: 1, unless the value is a small integer that Redis shares.",
	),
}

const policySwitchNote = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

// inspectKey replies null for a missing key, and does not count as a use of it.
func inspectKey(describe func(*engine.Call, keyspace.Item) error) engine.Handler {
	return func(c *engine.Call) error {
		item, found := c.DB.Inspect(c.Args[0])
		if !found {
			c.Reply.Null()
			return nil
		}
		return describe(c, item)
	}
}

func objectEncoding(c *engine.Call, item keyspace.Item) error {
	c.Reply.Text(item.Encoding())
	return nil
}

func objectRefcount(c *engine.Call, item keyspace.Item) error {
	const sharedIntegers = 10000
	policy := c.Server.Keys.Eviction.Policy
	recordsUse := c.Server.Config.MaxMemory > 0 && (policy.ByRecency() || policy.ByFrequency())
	if n, _ := resp.ParseInt(item.Text); item.Encoding() == "int" && 0 <= n && n < sharedIntegers && !recordsUse {
		c.Reply.Int(math.MaxInt32)
	} else {
		c.Reply.Int(1)
	}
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
