package commands

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/digest"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var digestCommands = engine.Handlers{"debug|digest": debugDigest, "debug|digest-value": debugDigestValue}

func debugDigest(c *engine.Call) error {
	if len(c.Args) > 0 {
		return c.SubcommandError()
	}
	c.Reply.Status(digest.Keyspace(c.Server.Keys.DBs()).String())
	return nil
}

func debugDigestValue(c *engine.Call) error {
	replyEach(c.Reply, slices.Values(c.Args), func(r *engine.Reply, key []byte) {
		var sum digest.Sum
		if item, found := c.DB.Peek(key); found {
			sum = digest.Value(item)
		}
		r.Status(sum.String())
	})
	return nil
}
