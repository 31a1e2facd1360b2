package replication

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beFullResync() Shape {
	return BeStatusMatching(`^FULLRESYNC [0-9a-f]{40} \d+$`)
}

var _ = Describe("PSYNC", func() {
	It("names the place of the snapshot that it sends a new replica", func(c *Client) {
		c = launch(c)
		reply := c.Another().Line("PSYNC ? -1")
		// A primary sends its first PING to a replica whatever the period, and may have done so meanwhile.
		now, ping := offset(c), int64(len("*1\r\n$4\r\nPING\r\n"))
		Expect(reply).To(BeStatusMatching("^FULLRESYNC " + streamID(c) + " (" + Itoa(now) + "|" + Itoa(now-ping) + ")$"))
		expectSyncs(c, 1, 0)
	})

	It("sends just what was missed", func(c *Client) {
		c = launch(c)
		tap(c)
		c.GivenLines("SET seen 1")
		next, stream := offset(c)+1, c.Another()
		c.GivenLines("SET missed 2")
		stream.GivenLines("REPLCONF capa psync2")
		Expect(stream.Do("PSYNC", streamID(c), Itoa(next))).To(BeStatus("CONTINUE " + streamID(c)))
		Expect(stream.Receive()).To(beCommand("SET", "missed", "2"))
	})

	It("sends a snapshot for another ID, or an offset outside the backlog", func(c *Client) {
		c = launch(c, "--repl-backlog-size", "16kb")
		tap(c).Close()
		early := Itoa(offset(c) + 1)
		for range 8 {
			c.Given("SET", "key", strings.Repeat("x", 20_000))
		}
		Expect(c.Another().Do("PSYNC", strings.Repeat("a", 40), Itoa(offset(c)+1))).To(beFullResync())
		Expect(c.Another().Do("PSYNC", streamID(c), Itoa(offset(c)+2))).To(beFullResync())
		Expect(c.Another().Do("PSYNC", streamID(c), early)).To(beFullResync())
		Expect(c.Info("stats", "sync_partial_err")).To(BeInt(3))
	})

	It("is refused by a replica without a link", func(c *Client) {
		c = launch(c)
		strand(c)
		Expect(c.Line("PSYNC ? -1")).To(BeErrorStarting("NOMASTERLINK Can't SYNC while not connected with my"))
	})

	It("promotes only the replica of the stream that FAILOVER names", func(c *Client) {
		primary, replica := pair(c)
		Expect(primary.Do("PSYNC", streamID(primary), "1", "FAILOVER")).To(BeErrorStarting("ERR PSYNC FAILOVER can't be sent to a"))
		Expect(replica.Line("PSYNC other 1 FAILOVER")).To(BeError("ERR PSYNC FAILOVER replid must match my replid."))
		Expect(state(replica, "role")).To(BeBulk("slave"))
	})
})

var _ = Describe("SYNC", func() {
	It("makes the connection a replica", func(c *Client) {
		c = launch(c)
		c.Another().Post("SYNC")
		awaitState(c, "slave0", BeBulkMatching("state=online"))
		expectSyncs(c, 1, 0)
	})
})

var _ = Describe("REPLCONF", func() {
	It("takes what a replica says of itself", func(c *Client) {
		c = launch(c)
		replica := c.Another()
		Expect(replica.Line("REPLCONF listening-port 1234 ip-address 127.0.0.2 capa unheard-of")).To(BeOK())
		replica.GivenLines("PSYNC ? -1")
		Expect(state(c, "slave0")).To(BeBulkMatching(`^ip=127\.0\.0\.2,port=1234,`))
	})

	It("refuses half a pair, an unknown option and a port that is no number", func(c *Client) {
		launch(c).Take(Gets("REPLCONF capa", BeSyntaxError()),
			Gets("REPLCONF color red", BeError("ERR Unrecognized REPLCONF option: color")),
			Gets("REPLCONF listening-port x", BeNotInteger()))
	})

	It("records ACK without a reply", func(c *Client) {
		c = launch(c)
		stream := tap(c)
		c.GivenLines("SET key 1")
		nextWrite(stream)
		stream.Post("REPLCONF", "ACK", Itoa(offset(c)))
		awaitState(c, "slave0", BeBulkMatching("offset="+Itoa(offset(c))+","))
		Expect(stream.Poll()).To(BeSilent())
	})
})

var _ = Describe("resync", func() {
	It("is partial after a lost link, in the database where the stream was", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SELECT 9", "INCR key")
		catchUp(replica, primary)
		strand(replica)
		primary.GivenLines("INCR key")
		follow(replica, primary)
		replica.Take(Given("SELECT 9"), Gets("GET key", BeBulk("2")))
		expectSyncs(primary, 1, 1)
	})

	It("happens by itself", func(c *Client) {
		primary, replica := pair(c)
		Expect(replica.Line("CLIENT KILL TYPE master")).To(BeInt(1))
		primary.GivenLines("SET key 1")
		replica.Await(BeBulk("1"), "GET", "key")
		expectSyncs(primary, 1, 1)
	}, slow)

	It("is partial for the sibling and the former primary of a promoted replica", func(c *Client) {
		former, promoted := pair(c)
		sibling := launch(c)
		follow(sibling, former)
		former.GivenLines("INCR key")
		catchUp(promoted, former)
		catchUp(sibling, former)
		promoted.GivenLines("REPLICAOF NO ONE", "INCR key")
		for _, node := range []*Client{sibling, former} {
			follow(node, promoted)
			Expect(node.Line("GET key")).To(BeBulk("2"))
		}
		expectSyncs(promoted, 0, 2)
	})

	It("is full for a former primary that took writes after the promotion", func(c *Client) {
		former, promoted := pair(c)
		promoted.GivenLines("REPLICAOF NO ONE", "SET kept 1", "SET kept 2")
		former.GivenLines("SET lost 1")
		follow(former, promoted)
		Expect(former.Line("KEYS *")).To(BeBulks("kept"))
		expectSyncs(promoted, 1, 0)
	})

	It("is partial for a replica that restarts on its snapshot", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SELECT 9", "INCR key")
		catchUp(replica, primary)
		replica.GivenLines("SAVE")
		replica.Server().Kill()
		primary.GivenLines("INCR key")
		replica = replica.Server().Restart("--replicaof", loopback, port(primary))
		catchUp(replica, primary)
		replica.Take(Given("SELECT 9"), Gets("GET key", BeBulk("2")))
		expectSyncs(primary, 1, 1)
	})

	It("is partial after the primary restarts on its snapshot, and deletes what expired meanwhile", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SET key 1", "MULTI", "SET brief 1 PX 20", "CLIENT PAUSE 60000 WRITE", "EXEC", "SAVE")
		catchUp(replica, primary)
		replica.Await(BeNull(), "GET", "brief")
		strand(replica)
		primary = primary.Server().Restart(brisk...)
		follow(replica, primary)
		Expect(replica.Do("DBSIZE")).To(BeInt(1))
		expectSyncs(primary, 0, 1)
	}, Only(Since72))

	It("is full once the primary has let its backlog go", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("CONFIG SET repl-backlog-ttl 1")
		strand(replica)
		awaitState(primary, "repl_backlog_active", BeInt(0))
		primary.GivenLines("SET key 1")
		follow(replica, primary)
		Expect(replica.Line("GET key")).To(BeBulk("1"))
		expectSyncs(primary, 2, 0)
	}, slow)
})

var _ = Describe("chain", func() {
	It("passes on the primary's stream, whatever database it is in", func(c *Client) {
		primary, middle := pair(c)
		last := launch(c)
		primary.GivenLines("SELECT 9", "INCR key")
		catchUp(middle, primary)
		follow(last, middle)
		primary.GivenLines("INCR key")
		catchUp(last, primary)
		last.Take(Given("SELECT 9"), Gets("GET key", BeBulk("2")))
		Expect(state(last, "master_repl_offset")).To(BeInt(offset(primary)))
	})

	It("carries another primary's data to its end", func(c *Client) {
		primary, middle := pair(c)
		last, other := launch(c), launch(c)
		primary.GivenLines("SET old 1")
		follow(last, middle)
		other.GivenLines("SET new 1")
		follow(middle, other)
		catchUp(last, other)
		Expect(last.Line("KEYS *")).To(BeBulks("new"))
	}, slow)
})
