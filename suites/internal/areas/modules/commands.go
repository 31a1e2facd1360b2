package modules

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("commands", func() {
	runsWith(myths, "can call a command and pass on its reply or error",
		Gets("DECRBYFLOAT n 1.5", BeBulk("-1.5")),
		Gets("DECRBYFLOAT n -4", BeBulk("2.5")),
		Gets("GET n", BeBulk("2.5")),
		Gets("DECRBYFLOAT n x", BeNotFloat()),
		Gets("DECRBYFLOAT n", BeArityError("decrbyfloat").On(Redis62, BeArityError("DECRBYFLOAT"))),
		Given("RPUSH list a"),
		Gets("DECRBYFLOAT list 1", BeWrongType()))

	It("can reply in the client's protocol", func(c *Client) {
		hosting(c, myths).Take(
			Given("ZADD z 1 a 2.5 b 3 c"),
			Gets("ZRANGEBYRANK z 1 -1", BeBulks("b", "c")),
			Gets("ZRANGEBYRANK z 0 1 WITHSCORES", BeScored("a", "1", "b", "2.5").On(Redis62, BeBulks("a", "1", "b", "2.5"))),
			Gets("ZRANGEBYRANK missing 0 -1", BeEmptyArray()),
			Gets("LPOPRPUSH missing other", BeNull()))
	}, Launches)

	runsWith(myths, "can work on keys directly",
		Given("RPUSH a 1 2", "RPUSH b 0", "SET text x"),
		Gets("LPOPRPUSH a text", BeWrongType()),
		Gets("LPOPRPUSH a a", BeBulk("1")),
		Gets("LPOPRPUSH a b", BeBulk("2")),
		Gets("LPOPRPUSH a b", BeBulk("1")),
		Gets("LRANGE b 0 -1", BeBulks("0", "2", "1")),
		Lacks("a"),
		Given("RPUSH a 3", "EXPIRE a 1000", "LPOPRPUSH a a"),
		Gets("TTL a", BeTTL(1000)))

	runsWith(myths, "run in transactions and scripts, where they do not block",
		Given("MULTI", "DECRBYFLOAT n 1", "BLPOPRPUSH a b 0"),
		Gets("EXEC", BeArray(BeBulk("-1"), BeNull())),
		Gets(`EVAL "return redis.call('DECRBYFLOAT', KEYS[1], 1)" 1 n`, BeBulk("-2")))

	It("spoil a WATCH on a key that they write", func(c *Client) {
		c = hosting(c, myths)
		c.GivenLines("RPUSH a 1", "WATCH b")
		c.Another().GivenLines("LPOPRPUSH a b")
		c.Take(Given("MULTI"), Gets("EXEC", BeNullArray()))
	}, RESP2Only, Launches)

	runsWith(myths, "are held to their declared keys and flags",
		Gets("COMMAND GETKEYS LPOPRPUSH a b", BeBulks("a", "b")),
		Given("ACL SETUSER ann on nopass ~a +@all", "AUTH ann any"),
		Gets("LPOPRPUSH a b", BeErrorStarting("NOPERM")),
		Given("CONFIG SET maxmemory 1"),
		Gets("DECRBYFLOAT a 1", BeErrorStarting("OOM")),
		Gets("ZRANGEBYRANK a 0 -1", BeEmptyArray()))

	It("log what they replicate, which then needs no module", func(c *Client) {
		logging := []string{"--appendonly", "yes", "--appendfsync", "always"}
		c = hosting(c, myths, logging...)
		waiter := c.Waiter("BLPOPRPUSH a b 0")
		c.GivenLines("RPUSH a 1 2 3", "LPOPRPUSH a b", "DECRBYFLOAT n 0.5")
		Expect(waiter.Receive()).To(BeBulk("1"))
		c.Server().Restart(logging...).Take(
			Gets("LRANGE a 0 -1", BeBulks("3")),
			Gets("LRANGE b 0 -1", BeBulks("1", "2")),
			Gets("GET n", BeBulk("-0.5")))
	}, RESP2Only, Launches)
})

var _ = Describe("blocking", func() {
	It("serves clients in order, and keeps those waiting that find nothing", func(c *Client) {
		c = hosting(c, myths)
		first, second := c.Waiter("BLPOPRPUSH a b 0"), c.Waiter("BLPOPRPUSH a b 0")
		first.Send("ECHO", "next")
		c.GivenLines("SET a text", "DEL a", "RPUSH a 1")
		Expect(first.Receive()).To(BeBulk("1"))
		Expect(first.Receive()).To(BeBulk("next"))
		c.GivenLines("RPUSH staged 2", "RENAME staged a")
		Expect(second.Receive()).To(BeBulk("2"))
		c.Take(Gets("LRANGE b 0 -1", BeBulks("1", "2")), Lacks("a"))
	}, RESP2Only, Launches)

	It("lets a module's write wake a built-in command", func(c *Client) {
		c = hosting(c, myths)
		mover, popper := c.Waiter("BLPOPRPUSH a b 0"), c.Waiter("BLPOP b 0")
		c.GivenLines("RPUSH a 1")
		Expect(mover.Receive()).To(BeBulk("1"))
		Expect(popper.Receive()).To(BeBulks("b", "1"))
	}, RESP2Only, Launches)

	runsWith(myths, "calls the module at the timeout, and then takes nothing",
		TimesOut("BLPOPRPUSH a b 0.01"),
		Given("RPUSH a 1"),
		Lacks("b"))

	It("takes nothing for a client that has left", func(c *Client) {
		c = hosting(c, myths)
		c.Waiter("BLPOPRPUSH a b 0").Close()
		c.AwaitInfo("clients", "blocked_clients", BeInt(0))
		c.Take(Given("RPUSH a 1"), Lacks("b"))
	}, RESP2Only, Launches)
}, Label("blocking"))
