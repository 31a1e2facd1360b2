package modules

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func fillTries(c *Client) (digest Shape) {
	c.GivenLines(`TRIE.INSERT a tea ten team "" "\x00\xff"`, "TRIE.INSERT b x y", "TRIE.DELETE b x", "EXPIRE b 1000")
	return BeStatus(c.Given("DEBUG", "DIGEST").Text)
}

var _ = Describe("persistence", func() {
	It("carries a value through DUMP and RESTORE", func(c *Client) {
		c = hosting(c, trie)
		digest := fillTries(c)
		payload := c.Given("DUMP", "a").Text
		Expect(c.Do("RESTORE", "a", "0", payload, "REPLACE")).To(BeOK())
		Expect(c.Do("RESTORE", "gone", "1", payload, "ABSTTL")).To(BeOK())
		c.Take(Gets("DEBUG DIGEST", digest), Given("FLUSHALL"), awaitFreed(4))
	}, RESP2Only, Launches)

	It("tells the module which encoding a snapshot has", func(c *Client) {
		c = restart(launch(c), "ENCODING", "0")
		digest := fillTries(c)
		c.Given("SAVE")
		c = restart(c)
		c.Take(Gets("DEBUG DIGEST", digest), Given("SAVE"))
		restart(c, "ENCODING", "0").Take(Gets("DEBUG DIGEST", digest))
	}, RESP2Only, Launches)

	It("does not start on a snapshot without its module", func(c *Client) {
		c = hosting(c, trie)
		c.GivenLines("TRIE.INSERT k a", "SAVE")
		c.Server().ExpectNoRestart()
		restart(c).Take(Gets("TRIE.CONTAINS k a", BeInt(1)))
	}, RESP2Only, Launches)

	It("rewrites the AOF as the module's commands", func(c *Client) {
		logging := []string{"--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no"}
		c = hosting(c, trie, logging...)
		fillTries(c)
		c.Given("BGREWRITEAOF")
		c.AwaitRewrite()
		c.GivenLines("TRIE.INSERT a later")
		digest := BeStatus(c.Given("DEBUG", "DIGEST").Text)
		restart(c, logging...).Take(Gets("DEBUG DIGEST", digest))
	}, RESP2Only, Launches)

	It("gives a replica the values and the later writes", func(c *Client) {
		c.NeedsNoPassword()
		primary, replica := hosting(c, trie, "--repl-diskless-sync-delay", "0"), hosting(c, trie)
		replica.GivenLines("TRIE.INSERT stale x")
		digest := fillTries(primary)
		replica.Given("REPLICAOF", "127.0.0.1", primary.Server().Port())
		replica.Await(digest, "DEBUG", "DIGEST")
		primary.GivenLines("TRIE.INSERT a later", "DEL b")
		replica.Await(BeStatus(primary.Given("DEBUG", "DIGEST").Text), "DEBUG", "DIGEST")
		replica.Await(BeInts(3, 2), "TRIE.STATS")
		Expect(replica.Do("TRIE.INSERT", "a", "b")).To(BeErrorStarting("READONLY"))
	}, RESP2Only, Launches)
})
