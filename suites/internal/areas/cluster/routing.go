package cluster

import (
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("routing", func() {
	It("serves a key of its own slots, and redirects any other", func(c *Client) {
		p := sharedPair(c)
		node, own, foreign := p.Connect(p.a.Primary), KeyIn(p.a, "k"), KeyIn(p.b, "k")
		Expect(node.Do("SET", own, "v")).To(BeOK())
		Expect(node.Do("SET", foreign, "v")).To(BeRedirect("MOVED", foreign, p.b.Primary))
		Expect(p.Connect(p.b.Primary).Do("EXISTS", foreign)).To(BeInt(0))
	})
	It("takes several keys that share a hash tag", func(c *Client) {
		p := sharedPair(c)
		node, one, two := p.Connect(p.a.Primary), KeyIn(p.a, "1"), KeyIn(p.a, "2")
		Expect(node.Do("MSET", one, "a", two, "b")).To(BeOK())
		Expect(node.Do("MGET", one, two)).To(BeBulks("a", "b"))
	})
	refuses("keys of two slots, even its own", "MSET b 1 c 2", beCrossSlot())
	refuses("a script's keys of two slots", "EVAL 'return 1' 2 b c", beCrossSlot())
	refuses("a second database", "SELECT 1",
		BeError("ERR SELECT is not allowed in cluster mode").On(Valkey91, BeError("ERR DB index is out of range")))
	refuses("SWAPDB", "SWAPDB 0 1", BeError("ERR SWAPDB is not allowed in cluster mode"))
	refuses("REPLICAOF", "REPLICAOF NO ONE", BeError("ERR REPLICAOF not allowed in cluster mode."))
	refuses("a SORT pattern that may name any slot", "SORT b BY weight:*", BeErrorStarting("ERR BY option of SORT denied in Cluster mode"))
	It("takes a SORT pattern only with the hash tag of its key", func(c *Client) {
		p := sharedPair(c)
		node, list, prefix := p.Connect(p.a.Primary), KeyIn(p.a, "list"), KeyIn(p.a, "weight:")
		node.Given("RPUSH", list, "x", "y")
		node.Given("MSET", prefix+"x", "2", prefix+"y", "1")
		Expect(node.Do("SORT", list, "BY", prefix+"*", "GET", prefix+"*")).To(BeBulks("1", "2"))
		for _, pattern := range []string{KeyIn(p.b, "*"), "*" + prefix, "{}" + prefix + "*"} {
			Expect(node.Do("SORT", list, "ALPHA", "GET", pattern)).
				To(BeError("ERR GET option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots."))
		}
	}, Only(Since74|Valkey91))
	It("dooms a transaction that queues a redirected command", func(c *Client) {
		p := sharedPair(c)
		node, own, foreign := p.Connect(p.a.Primary), KeyIn(p.a, "k"), KeyIn(p.b, "k")
		node.Given("MULTI")
		Expect(node.Do("SET", own, "v")).To(BeQueued())
		Expect(node.Do("GET", foreign)).To(BeRedirect("MOVED", foreign, p.b.Primary))
		Expect(node.Do("EXEC")).To(BeErrorStarting("EXECABORT"))
		Expect(node.Do("EXISTS", own)).To(BeInt(0))
	})
	It("runs nothing of a transaction over two slots", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		node.GivenLines("MULTI", "SET b 1", "SET c 1")
		Expect(node.Do("EXEC")).To(beCrossSlot())
		Expect(node.Do("DBSIZE")).To(BeInt(0))
	})
	It("keeps a script from another node's key", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		Expect(node.Do("EVAL", "return redis.call('SET', ARGV[1], 'v')", "0", KeyIn(p.b, "k"))).
			To(BeErrorMatching("ERR", "non local key"))
		Expect(node.Do("DBSIZE")).To(BeInt(0))
	})
	It("refuses a key whose slot has no owner", func(c *Client) {
		Expect(lone(c).Do("GET", "k")).To(BeError("CLUSTERDOWN Hash slot not served"))
	}, RESP2Only)
	It("says that it is in cluster mode", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		Expect(node.Info("cluster", "cluster_enabled")).To(BeInt(1))
		Expect(node.Do("HELLO", Itoa(c.Protocol()))).To(HaveFields(Fields{"mode": BeBulk("cluster")}))
	})
})

func beCrossSlot() Shape {
	return BeError("CROSSSLOT Keys in request don't hash to the same slot")
}

var _ = Describe("READONLY", func() {
	It("lets a replica serve reads of its primary's slots, and nothing else", func(c *Client) {
		p := sharedPair(c)
		replica, own, foreign := p.Connect(p.a.Replicas[0]), KeyIn(p.a, "k"), KeyIn(p.b, "k")
		p.Connect(p.a.Primary).Given("SET", own, "v")
		Expect(replica.Do("GET", own)).To(BeRedirect("MOVED", own, p.a.Primary))
		Expect(replica.Do("READONLY")).To(BeOK())
		replica.Converge(BeBulk("v"), "GET", own)
		Expect(replica.Do("SET", own, "w")).To(BeRedirect("MOVED", own, p.a.Primary))
		Expect(replica.Do("GET", foreign)).To(BeRedirect("MOVED", foreign, p.b.Primary))
	})
})

var _ = Describe("READWRITE", func() {
	It("has a replica redirect reads again", func(c *Client) {
		p := sharedPair(c)
		replica, key := p.Connect(p.a.Replicas[0]), KeyIn(p.a, "k")
		replica.Given("READONLY")
		Expect(replica.Do("READWRITE")).To(BeOK())
		Expect(replica.Do("GET", key)).To(BeRedirect("MOVED", key, p.a.Primary))
	})
})

var _ = Describe("messages", func() {
	It("reach a subscriber on any node", func(c *Client, channel string) {
		p := sharedPair(c)
		listeners := []*Client{p.Connect(p.b.Primary), p.Connect(p.b.Replicas[0]), p.Connect(p.a.Replicas[0])}
		for _, listener := range listeners {
			listener.Given("SUBSCRIBE", channel)
		}
		publisher := p.Connect(p.a.Primary)
		Expect(publisher.Do("PUBLISH", channel, "first")).To(BeInt(0))
		publisher.Given("PUBLISH", channel, "second")
		for _, listener := range listeners {
			Expect(listener.Receive()).To(BeMessage(channel, "first"))
			Expect(listener.Receive()).To(BeMessage(channel, "second"))
			Expect(listener.Poll()).To(BeSilent())
		}
	})
	It("of a shard channel stay in its shard", func(c *Client) {
		p := sharedPair(c)
		channel, listener, outsider := KeyIn(p.a, "news"), p.Connect(p.a.Replicas[0]), p.Connect(p.b.Primary)
		listener.Given("SSUBSCRIBE", channel)
		Expect(outsider.Do("SPUBLISH", channel, "lost")).To(BeRedirect("MOVED", channel, p.a.Primary))
		Expect(outsider.Do("SSUBSCRIBE", channel)).To(BeRedirect("MOVED", channel, p.a.Primary))
		p.Connect(p.a.Primary).Given("SPUBLISH", channel, "hello")
		Expect(listener.Receive()).To(BePush(BeBulk("smessage").Before("redis 7.0.4", BeBulk("message")), BeBulk(channel), BeBulk("hello")))
	})
})

var _ = Describe("CLUSTER KEYSLOT", func() {
	It("hashes the first tag that is not empty, or else the whole key", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		Expect(node.Do("CLUSTER", "KEYSLOT", "123456789")).To(BeInt(12739))
		Expect(node.Do("CLUSTER", "KEYSLOT", "x{123456789}{y}")).To(BeInt(12739))
		Expect(node.Do("CLUSTER", "KEYSLOT", "")).To(BeInt(0))
		for _, key := range []string{"{}{a}", "{a", "a}{", "{{a}}", "\xff\x00"} {
			Expect(node.Do("CLUSTER", "KEYSLOT", key)).To(BeInt(catalog.Slot(key)))
		}
	})
})

var _ = Describe("CLUSTER COUNTKEYSINSLOT", func() {
	It("follows writes and deletions", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		node.GivenLines("SET {b}1 v", "SET {b}2 v", "RPUSH {b}3 v", "SET c v", "DEL {b}1", "RENAME {b}2 {b}4")
		Expect(node.Do("CLUSTER", "COUNTKEYSINSLOT", slotOf("b"))).To(BeInt(2))
		node.Given("FLUSHALL")
		Expect(node.Do("CLUSTER", "COUNTKEYSINSLOT", slotOf("b"))).To(BeInt(0))
	})
	refuses("a slot past the last", "CLUSTER COUNTKEYSINSLOT 16384", BeError("ERR Invalid slot"))
})

var _ = Describe("CLUSTER GETKEYSINSLOT", func() {
	It("lists up to a count of one slot's keys", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		node.GivenLines("SET {b}1 v", "SET {b}2 v", "SET c v")
		Expect(node.Do("CLUSTER", "GETKEYSINSLOT", slotOf("b"), "10")).To(BeBulksInAnyOrder("{b}1", "{b}2"))
		Expect(node.Do("CLUSTER", "GETKEYSINSLOT", slotOf("b"), "1")).To(BeArray(BeBulkMatching(`^\{b\}[12]$`)))
		Expect(node.Do("CLUSTER", "GETKEYSINSLOT", "0", "10")).To(BeEmptyArray())
	})
	refuses("a negative count", "CLUSTER GETKEYSINSLOT 1 -1", BeError("ERR Invalid slot or number of keys"))
})

var _ = Describe("CLUSTER FLUSHSLOT", func() {
	It("removes the keys of one slot", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		for _, how := range []string{"SYNC", "ASYNC"} {
			node.GivenLines("SET b v", "SET c v")
			Expect(node.Do("CLUSTER", "FLUSHSLOT", slotOf("b"), how)).To(BeOK())
			Expect(node.Do("KEYS", "*")).To(BeBulks("c"))
		}
	})
})

var _ = Describe("CLUSTER SLOT-STATS", func() {
	It("counts keys by slot, in a range or by rank", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		node.GivenLines("SET {b}1 v", "SET {b}2 v", "SET c v")
		fullest := BeArray(BeArray(BeInt(catalog.Slot("b")), HaveFields(Fields{"key-count": BeInt(2)})))
		Expect(node.Do("CLUSTER", "SLOT-STATS", "SLOTSRANGE", slotOf("b"), slotOf("b"))).To(fullest)
		Expect(node.Line("CLUSTER SLOT-STATS ORDERBY key-count LIMIT 1 DESC")).To(fullest)
		Expect(node.Line("CLUSTER SLOT-STATS ORDERBY key-count LIMIT 1 ASC")).
			To(BeArray(BeArray(BeAnyInt(), HaveFields(Fields{"key-count": BeInt(0)}))))
	})
	It("counts the bytes of requests and replies, until the statistics are reset", func(c *Client) {
		node := lone(c)
		node.GivenLines("CLUSTER ADDSLOTSRANGE 0 16383", `CONFIG SET cluster-slot-stats-enabled net`)
		node.Converge(BeOK(), "SET", "b", "hello")
		node.GivenLines("CONFIG RESETSTAT", "GET b", "GET b", "PING")
		stats := "CLUSTER SLOT-STATS ORDERBY network-bytes-out LIMIT 1"
		Expect(node.Line(stats)).To(BeArray(BeArray(BeInt(catalog.Slot("b")),
			HaveFields(Fields{"network-bytes-in": BeInt(40), "network-bytes-out": BeInt(22)}))))
		node.Given("CONFIG", "RESETSTAT")
		Expect(node.Line(stats)).To(BeArray(BeArray(BeInt(0), HaveFields(Fields{"network-bytes-in": BeInt(0)}))))
	}, RESP2Only, Only(Redis88), SlowTopology)
	refuses("a range that runs backwards", "CLUSTER SLOT-STATS SLOTSRANGE 5 1", BeError("ERR Start slot number 5 is greater than end slot number 1"))
	refuses("a limit of zero", "CLUSTER SLOT-STATS ORDERBY key-count LIMIT 0",
		BeError("ERR Limit has to lie in between 1 and 16384 (maximum number of slots)."))
	refuses("two directions", "CLUSTER SLOT-STATS ORDERBY key-count ASC DESC", BeError("ERR Multiple filters of the same type are disallowed."))
	refuses("an unknown metric", "CLUSTER SLOT-STATS ORDERBY nonesuch", BeError("ERR Unrecognized sort metric for ORDERBY."))
})

var _ = Describe("CLUSTERSCAN", func() {
	It("walks the matching keys of every node, with cursors that route like keys", func(c *Client) {
		p := sharedPair(c)
		one, two := KeyIn(p.a, "wanted"), KeyIn(p.b, "wanted")
		p.Connect(p.a.Primary).GivenLines("SET "+one+" v", "SET "+KeyIn(p.a, "other")+" v", "RPUSH "+KeyIn(p.a, "list-wanted")+" v")
		p.Connect(p.b.Primary).Given("SET", two, "v")
		Expect(scanAll(p, "MATCH *wanted COUNT 1000 TYPE string")).To(ConsistOf(one, two))
		Expect(scanAll(p, "SLOT "+slotOf(two))).To(ConsistOf(two))
	})
})

func scanAll(p pair, options string) (keys []string) {
	a, b := p.Connect(p.a.Primary), p.Connect(p.b.Primary)
	cursor := "0"
	for range catalog.Slots + 2 {
		owner := a
		if catalog.Slot(cursor) > p.a.LastSlot {
			owner = b
		}
		reply := owner.Given(owner.Words("CLUSTERSCAN " + cursor + " " + options)...)
		keys = append(keys, reply.Item(1).Texts()...)
		if cursor = reply.Item(0).Text; cursor == "0" {
			break
		}
	}
	Expect(cursor).To(Equal("0"), "the scan must end")
	return keys
}
