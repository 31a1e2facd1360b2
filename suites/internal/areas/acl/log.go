package acl

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beDenial(count int, reason, context, object string) Shape {
	return HaveFields(Fields{
		"count": BeInt(count), "reason": BeBulk(reason), "context": BeBulk(context), "object": BeBulk(object),
		"username": BeBulk(username), "age-seconds": BeDoubleNear(0, 60), "client-info": BeBulkMatching(`^id=\d+ `),
	})
}

// provoke empties the log, and sends lines as a user who may use no key or channel, nor PING.
func provoke(c *Client, lines ...string) {
	user := logIn(c, "+@all -ping")
	c.Given("ACL", "LOG", "RESET")
	for _, line := range lines {
		user.Line(line)
	}
}

var _ = Describe("ACL LOG", func() {
	Refuses("a count that is no integer", Nothing, BeNotInteger(), "ACL LOG many")

	It("shows each kind of denial, the latest first", func(c *Client, key string) {
		provoke(c, "PING", "GET $key", "PUBLISH $key m", "AUTH respgauge wrong")
		Expect(c.Do("ACL", "LOG")).To(BeArray(
			beDenial(1, "auth", "toplevel", "AUTH"), beDenial(1, "channel", "toplevel", key),
			beDenial(1, "key", "toplevel", key), beDenial(1, "command", "toplevel", "ping")))
	})

	It("says whether it was in a transaction or a script", func(c *Client) {
		provoke(c, "MULTI", "PING", "DISCARD", `EVAL "redis.call('PING')" 0`)
		Expect(c.Do("ACL", "LOG")).To(BeArray(beDenial(1, "command", "lua", "ping"), beDenial(1, "command", "multi", "ping")))
	})

	It("counts like denials in one entry, which moves to the front", func(c *Client, key string) {
		provoke(c, "PING", "GET $key", "PING")
		Expect(c.Do("ACL", "LOG")).To(BeArray(beDenial(2, "command", "toplevel", "ping"), beDenial(1, "key", "toplevel", key)))
	})

	It("shows ten entries, or as many as asked", func(c *Client) {
		provoke(c, Numbered("GET $key", 11)...)
		Expect(c.Do("ACL", "LOG")).To(BeArrayOf(10, BeAnything()))
		Expect(c.Do("ACL", "LOG", "99")).To(BeArrayOf(11, BeAnything()))
		Expect(c.Do("ACL", "LOG", "1")).To(BeArray(beDenial(1, "key", "toplevel", c.Key("key10"))))
		Expect(c.Do("ACL", "LOG", "0")).To(BeEmptyArray())
	})

	It("keeps acllog-max-len entries", func(c *Client, key string) {
		c.Configure("acllog-max-len", "1")
		provoke(c, "PING", "GET $key")
		Expect(c.Do("ACL", "LOG")).To(BeArray(beDenial(1, "key", "toplevel", key)))
	})

	It("is emptied by RESET", func(c *Client) {
		provoke(c, "PING")
		Expect(c.Do("ACL", "LOG", "RESET")).To(BeOK())
		Expect(c.Do("ACL", "LOG")).To(BeEmptyArray())
	})

	It("numbers and dates its entries, and INFO counts them", func(c *Client) {
		before := c.Info("stats", "acl_access_denied_key").Int
		provoke(c, "GET $key", "GET $other")
		log, now := c.Given("ACL", "LOG"), c.Now().UnixMilli()
		recent := BeIntBetween(now-60_000, now+60_000)
		Expect(log.Item(0)).To(HaveFields(Fields{
			"entry-id": BeInt(log.Item(1).Field("entry-id").Int + 1), "timestamp-created": recent, "timestamp-last-updated": recent,
		}))
		Expect(log.Item(1)).To(HaveFields(Fields{"timestamp-created": recent, "timestamp-last-updated": recent}))
		Expect(c.Info("stats", "acl_access_denied_key")).To(BeInt(before + 2))
	}, Only(Since72))
})
