package replication

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("REPLICAOF", func() {
	It("replaces the data by the primary's, and then follows its writes", func(c *Client) {
		primary, replica := launch(c), launch(c)
		primary.GivenLines("SET text 1 EX 1000", "RPUSH list a b", "HSET hash f v", "SADD set m", "ZADD zset 1.5 m",
			"XADD stream 1-1 f v", "XGROUP CREATE stream g 0", "XREADGROUP GROUP g reader STREAMS stream >")
		replica.GivenLines("SET own 1")
		follow(replica, primary)
		primary.GivenLines("INCR text", "LPOP list", "SELECT 9", "SET elsewhere 1")
		catchUp(replica, primary)
		replica.Take(Lacks("own"), Gets("GET text", BeBulk("2")), Gets("TTL text", BeTTL(1000)),
			Gets("LRANGE list 0 -1", BeBulks("b")), Gets("HGET hash f", BeBulk("v")), Gets("SMEMBERS set", BeSet("m")),
			Gets("ZSCORE zset m", BeDouble("1.5")), Lacks("elsewhere"))
		Expect(replica.Line("XPENDING stream g").Item(0)).To(BeInt(1))
		replica.Take(Given("SELECT 9"), Gets("GET elsewhere", BeBulk("1")))
	})

	It("stores a snapshot whose length is not known ahead as its own", func(c *Client) {
		primary, replica := launch(c, "--repl-diskless-sync", "yes"), launch(c, "--repl-diskless-load", "disabled")
		primary.GivenLines("SET before 1")
		follow(replica, primary)
		primary.GivenLines("SET after 2")
		replica.Await(BeBulks("1", "2"), "MGET", "before", "after")
		Expect(replica.Server().Restart().Line("KEYS *")).To(BeBulks("before"))
	}, slow)

	It("copies the functions", func(c *Client) {
		primary, replica := launch(c), launch(c)
		primary.Given("FUNCTION", "LOAD", "#!lua name=lib\n"+
			"redis.register_function{function_name='seven', callback=function() return 7 end, flags={'no-writes'}}")
		follow(replica, primary)
		Expect(replica.Line("FCALL seven 0")).To(BeInt(7))
		primary.GivenLines("FUNCTION DELETE lib")
		replica.Await(BeEmptyArray(), "FUNCTION", "LIST")
	})

	It("leaves the link alone if the primary is the same", func(c *Client) {
		primary, replica := pair(c)
		Expect(replica.Do("REPLICAOF", loopback, port(primary))).To(BeStatus("OK Already connected to specified master").
			On(Valkey91, BeStatusMatching("^OK Already connected")))
		Expect(state(replica, "master_link_status")).To(BeBulk("up"))
		Expect(replica.Line("CONFIG GET replicaof")).To(BeMap("replicaof", loopback+" "+port(primary)))
	})

	It("refuses a port that is none, and changes nothing for NO ONE in a primary", func(c *Client) {
		c = launch(c)
		id := streamID(c)
		Expect(c.Do("REPLICAOF", loopback, "port")).To(BeError("ERR Invalid master port").On(Redis62, BeNotInteger()))
		Expect(c.Line("REPLICAOF NO ONE")).To(BeOK())
		Expect(state(c, "role")).To(BeBulk("master"))
		Expect(state(c, "master_replid")).To(BeBulk(id))
	})

	It("promotes with NO ONE, under a new ID that remembers the old", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SET key 1")
		catchUp(replica, primary)
		Expect(replica.Line("REPLICAOF NO ONE")).To(BeOK())
		Expect(state(replica, "master_replid2")).To(BeBulk(streamID(primary)))
		Expect(state(replica, "second_repl_offset")).To(BeInt(offset(primary) + 1))
		Expect(streamID(replica)).NotTo(Equal(streamID(primary)))
		Expect(replica.Line("INCR key")).To(BeInt(2))
		awaitState(primary, "connected_slaves", BeInt(0))
	})

	It("ends the waits of blocked clients", func(c *Client) {
		c = launch(c)
		waiter := c.Waiter("BLPOP list 0")
		strand(c)
		Expect(waiter.Receive()).To(BeErrorStarting("UNBLOCKED force unblock from blocking operation, instance state changed"))
		waiter.ExpectClosed()
	})

	It("aborts a transaction whose writes were queued before", func(c *Client) {
		c = launch(c)
		c.GivenLines("MULTI", "SET key 1")
		strand(c.Another())
		Expect(c.Do("EXEC")).To(BeErrorStarting("EXECABORT Transaction discarded because of: READONLY"))
		c.Take(Lacks("key"))
	})

	It("logs in with masteruser and masterauth", func(c *Client) {
		primary, replica := launch(c), launch(c, "--masteruser", "copier", "--masterauth", "secret")
		primary.GivenLines("SET key 1", "ACL SETUSER copier on >secret +psync +replconf +ping", "CONFIG SET requirepass other")
		follow(replica, primary)
		Expect(replica.Line("GET key")).To(BeBulk("1"))
		Expect(primary.Line("CLIENT LIST TYPE replica")).To(BeText("user=copier"))
	})

	It("keeps trying until masterauth is right", func(c *Client) {
		primary, replica := launch(c), launch(c, "--masterauth", "wrong")
		primary.GivenLines("CONFIG SET requirepass secret")
		replica.Given("REPLICAOF", loopback, port(primary))
		primary.AwaitThat(BeBulkMatching("^auth$"), func() Reply { return primary.Line("ACL LOG").Item(0).Field("reason") })
		Expect(state(replica, "master_link_status")).To(BeBulk("down"))
		replica.GivenLines("CONFIG SET masterauth secret")
		catchUp(replica, primary)
	}, slow)
})

var _ = Describe("SLAVEOF", func() {
	It("is REPLICAOF, also in a transaction", func(c *Client) {
		primary, replica := launch(c), launch(c)
		Expect(replica.Do("SLAVEOF", loopback, port(primary))).To(BeOK())
		catchUp(replica, primary)
		replica.GivenLines("MULTI", "SLAVEOF NO ONE")
		Expect(replica.Do("EXEC")).To(BeArray(BeOK()))
		Expect(replica.Line("SET key 1")).To(BeOK())
	})
})

var _ = Describe("ROLE", func() {
	It("describes both ends of a link", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SET key 1")
		catchUp(replica, primary)
		Expect(primary.Do("ROLE")).To(BeArray(BeBulk("master"), BeInt(offset(primary)),
			BeArray(BeArray(BeBulk(loopback), BeBulk(port(replica)), BeBulkMatching(`^\d+$`)))))
		Expect(replica.Do("ROLE")).To(BeArray(BeBulk("slave"), BeBulk(loopback), BeInt(state(replica, "master_port").Int),
			BeBulk("connected"), BeInt(offset(primary))))
		strand(replica)
		Expect(replica.Do("ROLE").Item(3)).To(BeBulkMatching("^(connect|connecting|handshake)$"))
		Expect(replica.Do("ROLE").Item(4)).To(BeInt(-1))
	})
})

var _ = Describe("INFO", func() {
	It("has the fields that Sentinel reads", func(c *Client) {
		primary, replica := pair(c, "--replica-priority", "7", "--replica-announce-ip", "127.0.0.2", "--replica-announce-port", "1234")
		awaitState(primary, "slave0", BeBulkMatching(`^ip=127\.0\.0\.2,port=1234,state=online,offset=\d+,lag=\d+`))
		Expect(state(primary, "repl_backlog_active")).To(BeInt(1))
		Expect(replica.Line("INFO replication")).To(BeText("role:slave\r\nmaster_host:127.0.0.1\r\nmaster_port:" + port(primary) + "\r\n"))
		Expect(state(replica, "slave_priority")).To(BeInt(7))
		Expect(state(replica, "slave_read_only")).To(BeInt(1))
		Expect(state(replica, "slave_repl_offset")).To(BeInt(offset(primary)))
		Expect(replica.Line("CLIENT LIST TYPE master")).To(BeText("flags=M"))
		primary.Server().Kill()
		awaitState(replica, "master_link_status", BeBulk("down"))
		Expect(state(replica, "master_link_down_since_seconds")).To(BeIntBetween(0, 60))
	})
})
