package server

import (
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var (
	_ = Container(Describe, "SLOWLOG")
	_ = Container(Describe, "COMMANDLOG")
)

// logEverything empties the slow log, whose first entry is then that SLOWLOG RESET.
func logEverything(c *Client) {
	c.Configure("slowlog-max-len", "128")
	c.Configure("slowlog-log-slower-than", "0")
	c.Given("SLOWLOG", "RESET")
}

// beLogged expects an entry: its id, time, cost, request, and the client's address and name.
func beLogged(c *Client, name string, request ...string) Shape {
	now := c.Now().Unix()
	return BeArray(BeIntAtLeast(0), BeIntBetween(now-30, now+30), BeIntAtLeast(0), BeBulks(request...), BeBulkMatching(`:\d+$`), BeBulk(name))
}

func beBadLogCount() Shape { return BeError("ERR count should be greater than or equal to -1") }

var _ = Describe("SLOWLOG GET", func() {
	Refuses("a count that is no integer", Nothing, beBadLogCount().On(Redis62, BeNotInteger()), "SLOWLOG GET all")

	It("lists the newest first", func(c *Client) {
		logEverything(c)
		c.GivenLines("CLIENT SETNAME worker", "ECHO a", "echo b")
		entries := c.Do("SLOWLOG", "GET", "2")
		Expect(entries).To(BeArray(beLogged(c, "worker", "echo", "b"), beLogged(c, "worker", "ECHO", "a")))
		Expect(entries.Item(0).Item(0)).To(BeInt(entries.Item(1).Item(0).Int + 1))
	})

	It("lists ten entries unless told, and all for -1", func(c *Client) {
		logEverything(c)
		c.GivenLines(slices.Repeat([]string{"PING"}, 11)...)
		Expect(c.Do("SLOWLOG", "GET")).To(BeArrayOf(10, BeKind(resp.Array)))
		Expect(c.Do("SLOWLOG", "GET", "-1")).To(BeArrayOf(13, BeKind(resp.Array)))
	}, Only(Since72))

	It("cuts where slowlog-entry-max-argc and slowlog-entry-max-string-len say", func(c *Client) {
		c.Configure("slowlog-entry-max-argc", "3")
		c.Configure("slowlog-entry-max-string-len", "6")
		logEverything(c)
		c.Given("PUBSUB", "SHARDNUMSUB", "a", "b")
		Expect(c.Given("SLOWLOG", "GET", "1").Item(0).Item(3)).To(BeBulks("PUBSUB", "SHARDN... (5 more bytes)", "... (2 more arguments)"))
	}, Only(Redis88))

	It("cuts long arguments and long requests", func(c *Client, key string) {
		logEverything(c)
		c.Given("ECHO", strings.Repeat("a", 130))
		c.Given(Spread(Numbered("", 40), "RPUSH", key)...)
		entries := c.Given("SLOWLOG", "GET", "2")
		Expect(entries.Item(0).Item(3)).To(BeBulks(append(Spread(Numbered("", 29), "RPUSH", key), "... (11 more arguments)")...))
		Expect(entries.Item(1).Item(3)).To(BeBulks("ECHO", strings.Repeat("a", 128)+"... (2 more bytes)"))
	})

	It("shows no password", func(c *Client) {
		logEverything(c)
		Expect(c.Do("AUTH", "nobody", "sesame")).To(BeErrorStarting("WRONGPASS"))
		Expect(c.Given("SLOWLOG", "GET").String()).NotTo(ContainSubstring("sesame"))
	})
})

var _ = Describe("SLOWLOG LEN", func() {
	It("counts entries, up to slowlog-max-len", func(c *Client) {
		logEverything(c)
		c.Given("PING")
		Expect(c.Do("SLOWLOG", "LEN")).To(BeInt(2))
		c.Configure("slowlog-max-len", "3")
		c.Given("PING")
		Expect(c.Do("SLOWLOG", "LEN")).To(BeInt(3))
	})
})

var _ = Describe("SLOWLOG RESET", func() {
	It("empties the log, to which fast commands add nothing", func(c *Client) {
		logEverything(c)
		c.Configure("slowlog-log-slower-than", "60000000")
		Expect(c.Do("SLOWLOG", "RESET")).To(BeOK())
		c.Given("PING")
		Expect(c.Do("SLOWLOG", "GET")).To(BeEmptyArray())
	})
})

var (
	_ = describeCommandLog("SLOW", "commandlog-execution-slower-than")
	_ = describeCommandLog("LARGE-REQUEST", "commandlog-request-larger-than")
	_ = describeCommandLog("LARGE-REPLY", "commandlog-reply-larger-than")
)

func describeCommandLog(log, threshold string) bool {
	// logOne leaves an ECHO as the newest entry, and then logs nothing more.
	logOne := func(c *Client) {
		c.Given("COMMANDLOG", "RESET", log)
		c.Configure(threshold, "0")
		c.GivenLines("ECHO a", "CONFIG SET "+threshold+" -1")
	}
	Describe("COMMANDLOG GET", func() {
		It("lists the log "+log, func(c *Client) {
			logOne(c)
			Expect(c.Do("COMMANDLOG", "GET", "1", log)).To(BeArray(beLogged(c, "", "ECHO", "a")))
			Expect(c.Do("COMMANDLOG", "GET", "-2", log)).To(beBadLogCount())
		})
	})
	Describe("COMMANDLOG LEN", func() {
		It("counts the log "+log, func(c *Client) {
			logOne(c)
			entries := c.Do("COMMANDLOG", "GET", "-1", log)
			Expect(entries).To(BeArrayOfAtLeast(1, BeKind(resp.Array)))
			Expect(c.Do("COMMANDLOG", "LEN", log)).To(BeInt(len(entries.Items)))
		})
	})
	return Describe("COMMANDLOG RESET", func() {
		It("empties the log "+log, func(c *Client) {
			logOne(c)
			Expect(c.Do("COMMANDLOG", "RESET", log)).To(BeOK())
			Expect(c.Do("COMMANDLOG", "LEN", log)).To(BeInt(0))
		})
	})
}

var _ = Describe("COMMANDLOG GET", func() {
	Refuses("an unknown log", Nothing, BeError("ERR type should be one of the following: slow, large-request, large-reply"), "COMMANDLOG GET 1 FAST")
})

// monitoring returns a connection in MONITOR mode.
func monitoring(c *Client) *Client {
	monitor := c.Another()
	Expect(monitor.Do("MONITOR")).To(BeOK())
	return monitor
}

func beMonitored(db string, request ...string) Shape {
	var words string
	for _, word := range request {
		words += " " + resp.Quote(word)
	}
	return BeStatusMatching(`^\d+\.\d{6} \[` + db + ` \S+\]` + regexp.QuoteMeta(words) + `$`)
}

var _ = Describe("MONITOR", func() {
	It("shows each command with its time, database and client", func(c *Client, key string) {
		there, db := c.OtherDB()
		monitor := monitoring(c)
		c.Given("set", key, Binary)
		there.Given("GET", key)
		Expect(monitor.Receive()).To(beMonitored(c.Server().DB(), "set", key, Binary))
		Expect(monitor.Receive()).To(beMonitored(db, "GET", key))
	})

	It("shows a transaction as it runs", func(c *Client, key string) {
		monitor := monitoring(c)
		c.GivenLines("MULTI", "INCR $key", "EXEC")
		for _, request := range [][]string{{"MULTI"}, {"INCR", key}, {"EXEC"}} {
			Expect(monitor.Receive()).To(beMonitored(`\d+`, request...))
		}
	})

	It("shows neither administration nor passwords", func(c *Client) {
		monitor := monitoring(c)
		c.Given("CONFIG", "GET", "timeout")
		Expect(c.Do("AUTH", "nobody", "sesame")).To(BeErrorStarting("WRONGPASS"))
		Expect(monitor.Receive()).To(beMonitored(`\d+`, "AUTH", "(redacted)", "(redacted)"))
	})

	It("ends with RESET", func(c *Client) {
		monitor := monitoring(c)
		Expect(monitor.Do("RESET")).To(BeStatus("RESET"))
		c.Given("PING")
		Expect(monitor.Poll()).To(BeSilent())
	}, RESP2Only)

	It("is refused within a transaction", func(c *Client) {
		c.GivenLines("MULTI", "MONITOR")
		Expect(c.Do("EXEC")).To(BeArray(BeError("ERR MONITOR isn't allowed for DENY BLOCKING client")))
	})
})
