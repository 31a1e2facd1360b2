package replication

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("primary", func() {
	// expireTwo leaves two expired keys for a command to find, and returns the stream from then on.
	expireTwo := func(primary *Client) (stream *Client) {
		if primary.Do("DEBUG", "SET-ACTIVE-EXPIRE", "0").IsError() {
			primary.Skip("needs DEBUG SET-ACTIVE-EXPIRE")
		}
		primary.GivenLines("MSET a 1 b 2")
		primary.Expire("a")
		primary.Expire("b")
		return tap(primary)
	}
	beDeletion := BeArray(named("DEL|UNLINK"), BeAnyBulk())

	for _, line := range []string{"SCAN 0", "RANDOMKEY"} {
		It("sends the expired keys that "+line+" finds outside a transaction", func(c *Client) {
			c = launch(c)
			stream := expireTwo(c)
			c.GivenLines(line)
			Expect(nextWrite(stream)).To(beDeletion)
			Expect(nextWrite(stream)).To(beDeletion)
		}, Only(Since72))
	}

	It("sends the expired keys that a script finds as one transaction", func(c *Client) {
		c = launch(c)
		stream := expireTwo(c)
		c.Given("EVAL", "return redis.call('SCAN', 0)", "0")
		for _, command := range []Shape{beCommand("MULTI"), beDeletion, beDeletion, beCommand("EXEC")} {
			Expect(nextWrite(stream)).To(command)
		}
	}, Only(Since72))

	It("sends GEOADD as ZADD", func(c *Client) {
		c = launch(c)
		stream := tap(c)
		c.GivenLines("GEOADD key NX 13.361389 38.115556 a")
		Expect(nextWrite(stream)).To(beCommand("ZADD", "key", "NX", "3479099956230698", "a"))
	})
})
