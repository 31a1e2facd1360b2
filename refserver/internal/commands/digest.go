package commands

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/digest"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func init() {
	engine.RegisterDebug(map[string]engine.Handler{"digest": debugDigest, "digest-value": debugDigestValue})
}

func debugDigest(c *engine.Call) error {
	if len(c.Args) > 0 {
		return c.SubcommandError()
	}
	return c.Reply.Status(digest.Keyspace(c.Server.Keys.DBs()).String())
}

func debugDigestValue(c *engine.Call) error {
	return replyEach(c.Reply, slices.Values(c.Args), func(r *engine.Reply, key []byte) error {
		var sum digest.Sum
		if item, found := c.DB.Peek(key); found {
			sum = digest.Value(item)
		}
		return r.Status(sum.String())
	})
}
