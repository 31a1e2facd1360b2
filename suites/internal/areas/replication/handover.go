package replication

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("WAIT", func() {
	It("returns once a replica has the write", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("SET key 1")
		Expect(primary.Line("WAIT 1 0")).To(BeInt(1))
		Expect(replica.Line("GET key")).To(BeBulk("1"))
		Expect(primary.Line("WAIT 2 10")).To(BeInt(1))
		Expect(replica.Line("WAIT 0 0")).To(BeErrorStarting("ERR WAIT cannot be used with replica instances."))
	})

	It("asks for acknowledgements, and counts only those that reach the write", func(c *Client) {
		c = launch(c)
		stream := tap(c)
		c.GivenLines("SET key 1")
		written := offset(c)
		stream.Post("REPLCONF", "ACK", Itoa(written-1))
		Expect(c.Line("WAIT 1 20")).To(BeInt(0))
		nextWrite(stream)
		Expect(nextWrite(stream)).To(beCommand("REPLCONF", "GETACK", "*"))
		c.Block("WAIT", "1", "0")
		stream.Post("REPLCONF", "ACK", Itoa(offset(c.Another())))
		Expect(c.Receive()).To(BeInt(1))
	})

	It("does not block in a transaction", func(c *Client) {
		launch(c).Take(Given("MULTI", "SET key 1", "WAIT 1 0"), Gets("EXEC", BeArray(BeOK(), BeInt(0))))
	})
})

var _ = Describe("WAITAOF", func() {
	It("counts the replicas that have the write on disk", func(c *Client) {
		primary, replica := pair(c, "--appendonly", "yes", "--appendfsync", "always")
		follow(launch(c), primary)
		primary.GivenLines("SET key 1")
		Expect(primary.Line("WAITAOF 0 1 0")).To(BeInts(0, 1))
		Expect(primary.Line("WAIT 2 0")).To(BeInt(2))
		Expect(primary.Line("WAITAOF 0 2 10")).To(BeInts(0, 1))
		Expect(replica.Line("WAITAOF 0 0 0")).To(BeErrorStarting("ERR WAITAOF cannot be used with replica instances."))
	}, slow, Only(Since72))
})

// lagBehind gives a primary a write that its only replica never confirms.
func lagBehind(primary *Client) {
	tap(primary)
	primary.GivenLines("SET key 1")
}

var _ = Describe("FAILOVER", func() {
	It("swaps the roles without a snapshot or a lost write", func(c *Client) {
		primary, replica := pair(c)
		primary.GivenLines("INCR key")
		Expect(primary.Do("FAILOVER")).To(BeOK())
		Expect(primary.Line("INCR key")).To(beReadOnly())
		awaitState(replica, "role", BeBulk("master"))
		Expect(replica.Line("INCR key")).To(BeInt(2))
		catchUp(primary, replica)
		Expect(primary.Line("GET key")).To(BeBulk("2"))
		Expect(state(primary, "master_failover_state")).To(BeBulk("no-failover"))
		expectSyncs(replica, 0, 1)
	}, slow)

	It("goes to a replica that lags with FORCE, once TIMEOUT has passed", func(c *Client) {
		primary, other := pair(c)
		chosen := launch(c)
		follow(chosen, primary)
		awaitState(primary, "slave1", BeBulkMatching("state=online"))
		chosen.GivenLines("CLIENT PAUSE 60000 WRITE")
		primary.GivenLines("SET key 1")
		Expect(primary.Do("FAILOVER", "TO", loopback, port(chosen), "FORCE", "TIMEOUT", "10")).To(BeOK())
		awaitState(chosen, "role", BeBulk("master"))
		awaitState(primary, "role", BeBulk("slave"))
		Expect(state(other, "role")).To(BeBulk("slave"))
	})

	It("holds back writes until ABORT", func(c *Client) {
		c = launch(c)
		lagBehind(c)
		Expect(c.Do("FAILOVER")).To(BeOK())
		Expect(state(c, "master_failover_state")).To(BeBulk("waiting-for-sync"))
		writer := c.Waiter("INCR key")
		c.Take(Gets("GET key", BeBulk("1")),
			Gets("FAILOVER", BeError("ERR FAILOVER already in progress.")),
			Gets("REPLICAOF NO ONE", BeError("ERR REPLICAOF not allowed while failing over.")),
			Gets("PSYNC ? -1", BeError("NOMASTERLINK Can't SYNC while failing over")),
			Gets("FAILOVER ABORT", BeOK()))
		Expect(writer.Receive()).To(BeInt(2))
	})

	It("gives up after TIMEOUT", func(c *Client) {
		c = launch(c)
		lagBehind(c)
		Expect(c.Line("FAILOVER TIMEOUT 10")).To(BeOK())
		Expect(c.Line("INCR key")).To(BeInt(2))
		Expect(state(c, "master_failover_state")).To(BeBulk("no-failover"))
	})

	It("gives up if the replica refuses", func(c *Client) {
		primary, replica := pair(c)
		awaitState(primary, "slave0", BeBulkMatching("state=online"))
		replica.GivenLines("ACL SETUSER default -psync")
		Expect(primary.Do("FAILOVER", "TO", loopback, port(replica), "FORCE", "TIMEOUT", "10")).To(BeOK())
		awaitState(primary, "master_failover_state", BeBulk("no-failover"))
		Expect(primary.Line("INCR key")).To(BeInt(1))
		Expect(state(replica, "role")).To(BeBulk("slave"))
	})

	It("refuses what it cannot do", func(c *Client) {
		Expect(launch(c).Do("FAILOVER")).To(BeError("ERR FAILOVER requires connected replicas."))
		primary, replica := pair(c)
		Expect(replica.Do("FAILOVER")).To(BeError("ERR FAILOVER is not valid when server is a replica."))
		Expect(primary.Do("FAILOVER", "TO", loopback, port(primary))).To(BeError("ERR FAILOVER target HOST and PORT is not a replica."))
		primary.Take(Gets("FAILOVER ABORT", BeError("ERR No failover in progress.")),
			Gets("FAILOVER TIMEOUT 0", BeError("ERR FAILOVER timeout must be greater than 0")),
			Gets("FAILOVER TIMEOUT 10 FORCE", BeError("ERR FAILOVER with force option requires both a timeout and target HOST and IP.")),
			Gets("FAILOVER TIMEOUT 10 ABORT", BeSyntaxError()))
	})
})

var _ = Describe("SHUTDOWN", func() {
	It("holds back writes while a replica lags, until ABORT", func(c *Client) {
		c = launch(c, "--shutdown-timeout", "60")
		lagBehind(c)
		stopper := c.Waiter("SHUTDOWN NOSAVE")
		writer := c.Waiter("INCR key")
		c.Take(Gets("GET key", BeBulk("1")), Gets("SHUTDOWN ABORT", BeOK()))
		Expect(stopper.Receive()).To(BeError("ERR Errors trying to SHUTDOWN. Check logs."))
		Expect(writer.Receive()).To(BeInt(2))
	})

	It("ends once the replica has caught up", func(c *Client) {
		c = launch(c, "--shutdown-timeout", "60")
		stream := tap(c)
		c.GivenLines("SET key 1")
		c.Waiter("SHUTDOWN NOSAVE")
		stream.Post("REPLCONF", "ACK", Itoa(offset(c)))
		c.Server().ExpectExit()
	})

	It("does not wait with NOW", func(c *Client) {
		c = launch(c, "--shutdown-timeout", "60")
		lagBehind(c)
		c.Post("SHUTDOWN", "NOSAVE", "NOW")
		c.Server().ExpectExit()
	})
}, Only(Since72))
