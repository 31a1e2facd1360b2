package persistence

import (
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("aof", func() {
	It("holds all data", func(c *Client) {
		c = launch(c, always()...)
		fill(c)
		expectFilled(c.Server().Restart(always()...))
	})

	It("is complete after SIGTERM, and goes on after a restart", func(c *Client) {
		c = launch(c, logging()...)
		c.GivenLines("SELECT 3", "INCR counter")
		c.Server().Stop()
		c = c.Server().Restart(logging()...)
		c.Given("INCRBY", "counter", "10")
		c.Server().Stop()
		c = c.Server().Restart(logging()...)
		Expect(c.Do("GET", "counter")).To(BeBulk("10"))
		c.Given("SELECT", "3")
		Expect(c.Do("GET", "counter")).To(BeBulk("1"))
	})

	It("takes precedence over dump.rdb", func(c *Client) {
		c = launch(c, always()...)
		c.GivenLines("SET key old", "SAVE", "DEL key")
		Expect(c.Server().Restart(always()...).Do("DBSIZE")).To(BeInt(0))
	})

	It("repeats what chance and the clock decided", func(c *Client) {
		c = launch(c, always()...)
		c.Given(Spread(Numbered("", 100), "SADD", "set")...)
		c.GivenLines("SPOP set", "SPOP set 40", `EVAL "redis.call('SET', 'time', redis.call('TIME')[2])" 0`)
		members, id := c.Given("SMEMBERS", "set"), c.Given("XADD", "stream", "*", "a", "b")
		moment := c.Given("GET", "time")
		c = c.Server().Restart(always()...)
		Expect(c.Do("SMEMBERS", "set")).To(BeSet(members.Texts()...))
		Expect(c.Line("XRANGE stream - +")).To(BeArray(BeArray(BeBulk(id.Text), BeBulks("a", "b"))))
		Expect(c.Do("GET", "time")).To(BeBulk(moment.Text))
	})

	It("gives no key a longer life", func(c *Client) {
		c = launch(c, always()...)
		c.GivenLines("MULTI", "SET a 1 PX 30", "INCR a", "PSETEX b 30 1", "MSET c 1 d 1", "PEXPIRE c 30", "GETEX d PX 30", "EXEC")
		c.Server().Kill()
		c.Sleep(40 * time.Millisecond)
		Expect(c.Server().Restart(always()...).Line("EXISTS a b c d")).To(BeInt(0))
	})

	It("lets no key expire while it loads", func(c *Client) {
		c = launch(c, always()...)
		c.GivenLines("MULTI", "SET key 1 PX 30", "INCR key", "PERSIST key", "EXEC")
		c.Sleep(40 * time.Millisecond)
		Expect(c.Server().Restart(always()...).Do("GET", "key")).To(BeBulk("2"))
	})

	It("starts a key afresh that had expired before a write", func(c *Client) {
		c = launch(c, always()...)
		c.Given("SET", "key", "41", "PX", "1")
		c.Sleep(5 * time.Millisecond)
		c.Given("INCR", "key")
		Expect(c.Server().Restart(always()...).Do("GET", "key")).To(BeBulk("1"))
	})

	It("holds the pop of a client that was blocked", func(c *Client) {
		c = launch(c, always()...)
		waiter := c.Waiter("BLMOVE queue taken LEFT LEFT 0")
		c.Given("RPUSH", "queue", "a", "b")
		Expect(waiter.Receive()).To(BeBulk("a"))
		c = c.Server().Restart(always()...)
		Expect(c.Line("LRANGE queue 0 -1")).To(BeBulks("b"))
		Expect(c.Line("LRANGE taken 0 -1")).To(BeBulks("a"))
	})

	It("holds changes to whole databases", func(c *Client) {
		c = launch(c, always()...)
		c.GivenLines("SET flushed 1", "FLUSHALL", "MSET moved 1 swapped 1", "MOVE moved 1", "SWAPDB 0 2", "SWAPDB 0 1")
		c = c.Server().Restart(always()...)
		Expect(c.Do("KEYS", "*")).To(BeBulks("moved"))
		c.Given("SELECT", "2")
		Expect(c.Do("KEYS", "*")).To(BeBulks("swapped"))
	})

	It("does not grow by reads, messages, errors or writes that change nothing", func(c *Client) {
		c = launch(c, always()...)
		c.Given("SET", "key", "text")
		size := c.Info("persistence", "aof_current_size")
		c.GivenLines("GET key", "PUBLISH channel message", "DEL missing", "SETNX key other", "MULTI", "GET key", "EXEC")
		Expect(c.Do("INCR", "key")).To(BeNotInteger())
		Expect(c.Info("persistence", "aof_current_size")).To(BeInt(size.Int))
	}, Only(Since72))

	It("has timestamps if asked to", func(c *Client) {
		c = launch(c, always("--aof-timestamp-enabled", "yes")...)
		c.Given("SET", "key", "value")
		Expect(logFiles(c, "*.incr.aof")).To(ConsistOf(MatchRegexp(`^#TS:\d{10}\r\n\*`)))
		Expect(c.Server().Restart(always()...).Do("GET", "key")).To(BeBulk("value"))
	}, Only(Since72))

	It("can be turned on, off and on again while the server runs", func(c *Client) {
		c = launch(c)
		fill(c)
		for range 2 {
			c.GivenLines("CONFIG SET appendonly no", "INCR counter")
			Expect(c.Info("persistence", "aof_enabled")).To(BeInt(0))
			c.GivenLines("CONFIG SET appendonly yes", "INCR counter")
			Expect(c.Info("persistence", "aof_enabled")).To(BeInt(1))
			c.AwaitRewrite()
		}
		c.Server().Stop()
		c = c.Server().Restart(logging()...)
		expectFilled(c)
		Expect(c.Do("GET", "counter")).To(BeBulk("4"))
	})

	It("holds each write once if a transaction turns it on", func(c *Client) {
		c = launch(c)
		c.GivenLines("MULTI", "INCR counter", "CONFIG SET appendonly yes", "INCR counter", "EXEC")
		c.AwaitRewrite()
		c.Server().Stop()
		Expect(c.Server().Restart(logging()...).Do("GET", "counter")).To(BeBulk("2"))
	}, Only(Since72))

	It("is read back by DEBUG LOADAOF", func(c *Client) {
		c = launch(c, logging(debugging(c)...)...)
		fill(c)
		Expect(c.Do("DEBUG", "LOADAOF")).To(BeOK())
		expectFilled(c)
	})
}, RESP2Only)
