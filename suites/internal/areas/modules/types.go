package modules

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// awaitFreed waits until as many tries have been freed as were made, and both are n.
func awaitFreed(n int) Step {
	return func(c *Client) { c.Await(BeInts(n, n), "TRIE.STATS") }
}

var _ = Describe("native types", func() {
	runsWith(trie, "hold what the module stores",
		Gets(`TRIE.INSERT k tea ten to tea "" "t\x00\xff"`, BeInt(5)),
		Gets("TRIE.SEARCH k t", BeBulks("t\x00\xff", "tea", "ten", "to")),
		Gets("TRIE.CONTAINS k te", BeInt(0)),
		Gets("TRIE.DELETE k ten te", BeInt(1)),
		Gets("TRIE.SEARCH k te", BeBulks("tea")),
		Gets("TRIE.SEARCH missing t", BeEmptyArray()))

	runsWith(trie, "have a TYPE of their own",
		Given("TRIE.INSERT k a", "SET text x"),
		Gets("TYPE k", BeStatus("trie-demo")),
		Gets("OBJECT ENCODING k", BeBulk("raw")),
		Gets("GET k", BeWrongType()),
		Gets("LPUSH k a", BeWrongType()),
		Gets("TRIE.INSERT text a", BeWrongType()))

	runsWith(trie, "are renamed, moved and copied with their expiry",
		Given("TRIE.INSERT k a", "EXPIRE k 1000", "RENAME k moved", "MOVE moved 1", "SWAPDB 0 1", "COPY moved copy", "TRIE.INSERT moved b"),
		Gets(`TRIE.SEARCH copy ""`, BeBulks("a")),
		Gets(`TRIE.SEARCH moved ""`, BeBulks("a", "b")),
		Gets("TTL moved", BeTTL(1000)),
		Gets("TRIE.STATS", BeInts(2, 0)))

	It("count in MEMORY USAGE and in used memory", func(c *Client) {
		const atLeast = 1000 * 256 * 24 // words, their length, and the size of a node
		c = hosting(c, trie)
		before := c.Info("memory", "used_memory").Int
		words := Numbered("", 1000)
		for i := range words {
			words[i] += Long
		}
		c.Given(Spread(words, "TRIE.INSERT", "k")...)
		Expect(c.Do("MEMORY", "USAGE", "k")).To(BeIntAtLeast(atLeast))
		Expect(c.Info("memory", "used_memory")).To(BeIntAtLeast(before + atLeast))
	}, RESP2Only, Launches)

	runsWith(trie, "give the digest that the module computes",
		Given("TRIE.INSERT k b a"),
		Gets("DEBUG DIGEST-VALUE k", BeArray(BeStatus("95f1b0dc179df00c3308c1f74138c7a5c721f9de"))))
})

var _ = Describe("the free callback", func() {
	runsWith(trie, "runs once on delete",
		Given("TRIE.INSERT a x", "TRIE.INSERT b x", "TRIE.INSERT c x", "DEL a", "UNLINK b", "TRIE.DELETE c x"),
		awaitFreed(3))

	runsWith(trie, "runs once on overwrite",
		Given("TRIE.INSERT a x", "TRIE.INSERT b x", "TRIE.INSERT c x", "SET a text", "SADD set x", "SUNIONSTORE b set", "RENAME set c"),
		awaitFreed(3))

	runsWith(trie, "runs once on expiry, with no command on the key",
		Given("TRIE.INSERT a x", "TRIE.INSERT b x", "PEXPIRE a 1", "EXPIRE b -1"),
		awaitFreed(2),
		Lacks("a"))

	runsWith(trie, "runs once on eviction",
		Given("TRIE.INSERT a x", "TRIE.INSERT b x", "CONFIG SET maxmemory-policy allkeys-random", "CONFIG SET maxmemory 1"),
		awaitFreed(2),
		Gets("DBSIZE", BeInt(0)))

	runsWith(trie, "runs once on flush",
		Given("TRIE.INSERT a x", "FLUSHDB", "TRIE.INSERT a x", "TRIE.INSERT b x", "MOVE b 1", "FLUSHALL ASYNC"),
		awaitFreed(3))
})
