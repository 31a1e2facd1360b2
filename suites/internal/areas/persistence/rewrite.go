package persistence

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("BGREWRITEAOF", func() {
	for _, form := range []struct{ name, preamble, start string }{
		{"an RDB", "yes", "^(REDIS|VALKEY)"},
		{"commands", "no", `^\*`},
	} {
		It("keeps all data as "+form.name, func(c *Client) {
			c = launch(c, logging("--aof-use-rdb-preamble", form.preamble)...)
			fill(c)
			Expect(c.Do("BGREWRITEAOF")).To(BeStatus("Background append only file rewriting started"))
			c.AwaitRewrite()
			if c.Is(Since72) {
				Expect(logFiles(c, "*.base.*")).To(ConsistOf(MatchRegexp(form.start)))
			}
			expectFilled(c.Server().Restart(logging()...))
		})
	}

	It("keeps each write that is made meanwhile, once", func(c *Client) {
		c = launch(c, always("--rdb-key-save-delay", "1000")...)
		c.GivenLines("MSET a 1 b 1 c 1", "SELECT 2", "RPUSH list before", "BGREWRITEAOF", "RPUSH list during")
		c.AwaitRewrite()
		c.Given("RPUSH", "list", "after")
		c = c.Server().Restart(always()...)
		c.Given("SELECT", "2")
		Expect(c.Line("LRANGE list 0 -1")).To(BeBulks("before", "during", "after"))
	})

	It("shrinks the log", func(c *Client) {
		c = launch(c, always()...)
		c.Given("SET", "key", strings.Repeat("x", 10_000))
		c.Given("SET", "key", "short")
		Expect(c.Info("persistence", "aof_current_size")).To(BeIntAtLeast(10_000))
		rewrite(c)
		Expect(c.Info("persistence", "aof_current_size")).To(BeIntBetween(1, 1000))
	})

	It("refuses while a rewrite runs, which a kill then leaves harmless", func(c *Client) {
		c = launch(c, always("--rdb-key-save-delay", "10000000")...)
		c.GivenLines("INCR counter", "BGREWRITEAOF", "INCR counter")
		Expect(c.Do("BGREWRITEAOF")).To(BeError("ERR Background append only file rewriting already in progress"))
		Expect(c.Info("persistence", "aof_rewrite_in_progress")).To(BeInt(1))
		Expect(c.Server().Restart(always()...).Do("GET", "counter")).To(BeBulk("2"))
	})

	It("waits for the end of a save", func(c *Client) {
		c = launch(c, "--rdb-key-save-delay", "300000")
		c.GivenLines("SET key v", "BGSAVE", "CONFIG SET rdb-key-save-delay 0")
		Expect(c.Do("BGREWRITEAOF")).To(BeStatus("Background append only file rewriting scheduled"))
		Expect(c.Info("persistence", "aof_rewrite_scheduled")).To(BeInt(1))
		c.AwaitRewrite()
		Expect(c.Info("persistence", "aof_rewrites")).To(BeInt(1))
	}, Only(Since72))

	It("waits for the end of a transaction", func(c *Client) {
		c = launch(c, always()...)
		c.GivenLines("MULTI", "INCR counter", "BGREWRITEAOF", "INCR counter")
		Expect(c.Do("EXEC")).To(BeArray(BeInt(1), BeStatus("Background append only file rewriting scheduled"), BeInt(2)))
		c.AwaitRewrite()
		Expect(c.Server().Restart(always()...).Do("GET", "counter")).To(BeBulk("2"))
	}, Only(Since72))

	It("writes a log even if appendonly is no", func(c *Client) {
		c = launch(c)
		c.Given("SET", "key", "rewritten")
		rewrite(c)
		c.Given("SET", "key", "not logged")
		c.Server().Stop()
		Expect(c.Server().Restart(logging()...).Do("GET", "key")).To(BeBulk("rewritten"))
	})

	It("runs by itself once the log has grown", func(c *Client) {
		c = launch(c, always("--auto-aof-rewrite-min-size", "5000")...)
		c.GivenLines("MULTI", "SET key "+strings.Repeat("x", 10_000), "SET key short", "EXEC")
		c.AwaitInfo("persistence", "aof_current_size", BeIntBetween(1, 1000))
		Expect(c.Server().Restart(always()...).Do("GET", "key")).To(BeBulk("short"))
	})
}, RESP2Only)
