package keys

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// dumped returns the payload of a sample, and leaves no key behind.
func dumped(c *Client, sample Sample) string {
	key := c.Key("dumped")
	c.Fill(sample, key)
	reply := c.Do("DUMP", key)
	Expect(reply).To(BeAnyBulk())
	c.Given("DEL", key)
	return reply.Text
}

func beBusyKey() Shape { return BeError("BUSYKEY Target key name already exists.") }

var _ = Describe("DUMP", func() {
	Typical(AString, "DUMP $key", BeAnyBulk())

	It("writes the value in RDB form, a version and a checksum", func(c *Client, key string) {
		c.Given("SET", key, "hello")
		reply := c.Do("DUMP", key)
		Expect(reply).To(BeBulkMatching(`(?s)^\x00\x05hello.\x00`))
		Expect(reply.Text).To(HaveLen(7 + 2 + 8))
		Expect(c.Do("GET", key)).To(BeBulk("hello"))
	})

	It("leaves the expiry out", func(c *Client, key, other string) {
		c.GivenLines("SET $key v", "SET $other v EX 100")
		Expect(c.Do("DUMP", other)).To(BeBulk(c.Given("DUMP", key).Text))
	})
})

var (
	_ = describeRestore("RESTORE")
	_ = describeRestore("RESTORE-ASKING")
)

func describeRestore(command string) bool {
	return Describe(command, func() {
		It("overwrites a key and its expiry only with REPLACE", func(c *Client, key string) {
			payload := dumped(c, AString)
			c.GivenLines("RPUSH $key a", "EXPIRE $key 100")
			Expect(c.Do(command, key, "0", payload)).To(beBusyKey())
			Expect(c.Do("TYPE", key)).To(BeStatus("list"))
			Expect(c.Do(command, key, "0", payload, "REPLACE")).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk("10"))
			Expect(c.Do("TTL", key)).To(BeInt(-1))
		})

		It("takes a time to live in milliseconds, or a deadline with ABSTTL", func(c *Client, key, other string) {
			payload := dumped(c, AString)
			Expect(c.Do(command, key, "100000", payload)).To(BeOK())
			Expect(c.Do("TTL", key)).To(BeTTL(100))
			Expect(c.Do(command, other, PXAT.In(c, 100), payload, "ABSTTL")).To(BeOK())
			Expect(c.Do("TTL", other)).To(BeTTL(100))
		})

		It("removes the key for a deadline in the past", func(c *Client, key string) {
			c.Fill(AList, key)
			Expect(c.Do(command, key, "1", dumped(c, AString), "ABSTTL", "REPLACE")).To(BeOK())
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
		})

		It("sets the idle time with IDLETIME", func(c *Client, key string) {
			c.Configure("maxmemory-policy", "allkeys-lru")
			Expect(c.Do(command, key, "0", dumped(c, AString), "IDLETIME", "1000")).To(BeOK())
			Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeIntBetween(999, 1020))
		})

		It("sets the frequency with FREQ", func(c *Client, key string) {
			c.Configure("maxmemory-policy", "allkeys-lfu")
			Expect(c.Do(command, key, "0", dumped(c, AString), "FREQ", "100")).To(BeOK())
			Expect(c.Do("OBJECT", "FREQ", key)).To(BeIntBetween(99, 100))
		})
	})
}

var _ = Describe("RESTORE", func() {
	Refuses("a negative time to live", Nothing, BeError("ERR Invalid TTL value, must be >= 0"), "RESTORE $key -1 x")
	Refuses("a number that is no integer", Nothing, BeNotInteger(), "RESTORE $key soon x", "RESTORE $key 0 x FREQ a")
	Refuses("a negative idle time", Nothing, BeError("ERR Invalid IDLETIME value, must be >= 0"), "RESTORE $key 0 x IDLETIME -1")
	Refuses("a frequency out of range", Nothing, BeError("ERR Invalid FREQ value, must be >= 0 and <= 255"),
		"RESTORE $key 0 x FREQ 256", "RESTORE $key 0 x FREQ -1")
	Refuses("unknown or conflicting options", Nothing, BeSyntaxError(),
		"RESTORE $key 0 x NX", "RESTORE $key 0 x FREQ", "RESTORE $key 0 x FREQ 1 IDLETIME 1")

	for _, value := range specimens {
		It("brings back a "+value.name, func(c *Client, key string) {
			Expect(c.Do("RESTORE", key, "0", dumped(c, value.Sample))).To(BeOK())
			value.expectAt(c, "$key")
			Expect(c.Do("TTL", key)).To(BeInt(-1))
		})
	}

	It("reads a payload of RDB version 9", func(c *Client, key string) {
		Expect(c.Do("RESTORE", key, "0", "\x00\xc0\n\t\x00\xbem\x06\x89Z(\x00\n")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("10"))
	})

	It("refuses a damaged payload and keeps the old value", func(c *Client, key string) {
		payload := dumped(c, AList)
		c.Given("SET", key, "old")
		for _, damaged := range []string{"", payload[:len(payload)-1], strings.Replace(payload, "a", "x", 1)} {
			Expect(c.Do("RESTORE", key, "0", damaged, "REPLACE")).To(BeError("ERR DUMP payload version or checksum are wrong"))
		}
		Expect(c.Do("GET", key)).To(BeBulk("old"))
	})

	It("takes a checksum of zero for none", func(c *Client, key string) {
		payload := dumped(c, AList)
		Expect(c.Do("RESTORE", key, "0", payload[:len(payload)-8]+strings.Repeat("\x00", 8))).To(BeOK())
		Expect(c.Do("TYPE", key)).To(BeStatus("list"))
	}, Only(Redis88))

	It("trips a WATCH and serves a blocked client", func(c *Client, key string) {
		payload := dumped(c, AList)
		c.Given("WATCH", key)
		waiter := c.Waiter("BLPOP $key 0")
		Expect(c.Do("RESTORE", key, "0", payload)).To(BeOK())
		Expect(waiter.Receive()).To(BeBulks(key, "a"))
		c.Given("MULTI")
		Expect(c.Do("EXEC")).To(BeNullArray())
	}, Label("blocking"))
})

// migrationTo returns a function that sends MIGRATE from c to a launched server.
// Its argument is the rest of the line, from the key on.
func migrationTo(destination *Server, c *Client) func(string) Reply {
	return func(rest string) Reply { return c.Line("MIGRATE 127.0.0.1 " + destination.Port() + " " + rest) }
}

var _ = Describe("MIGRATE", func() {
	It("moves each type with its expiry", func(c *Client, key string) {
		c.NeedsNoPassword()
		destination := c.Launch()
		migrate, there := migrationTo(destination, c), destination.Connect()
		for _, value := range specimens {
			c.Fill(value.Sample, key)
			c.Given("EXPIRE", key, "100")
			Expect(migrate("$key 0 5000")).To(BeOK())
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
			value.expectAt(there, "$key")
			Expect(there.Do("TTL", key)).To(BeTTL(100))
			there.Given("DEL", key)
		}
	})

	It("follows COPY, REPLACE, KEYS and the database number", func(c *Client, key, other string) {
		c.NeedsNoPassword()
		destination := c.Launch()
		migrate, there := migrationTo(destination, c), destination.Connect()
		there.Given("SELECT", "3")
		c.Given("MSET", key, "a", other, "b")
		Expect(migrate("$key 3 5000 COPY")).To(BeOK())
		Expect(c.Do("APPEND", key, "2")).To(BeInt(2))
		Expect(migrate("$key 3 5000")).To(BeErrorStarting("ERR Target instance replied with error: BUSYKEY"))
		Expect(there.Do("GET", key)).To(BeBulk("a"))
		Expect(migrate(`"" 3 5000 REPLACE KEYS $key $missing $other`)).To(BeOK())
		Expect(there.Do("MGET", key, other)).To(BeBulks("a2", "b"))
		Expect(c.Do("EXISTS", key, other)).To(BeInt(0))
		Expect(migrate("$key 3 5000")).To(BeStatus("NOKEY"))
	})

	// Each has a destination of its own, because the source keeps its connection logged in.
	for _, way := range []struct{ option, wrong, right string }{
		{"AUTH", "wrong", "sesame"},
		{"AUTH2", "nobody sesame", "default sesame"},
	} {
		It("logs in with "+way.option, func(c *Client, key string) {
			migrate := migrationTo(c.Launch("--requirepass", "sesame"), c)
			c.Fill(AString, key)
			line := "$key 0 5000 " + way.option + " "
			Expect(migrate(line + way.wrong)).To(BeErrorStarting("ERR Target instance replied with error: WRONGPASS"))
			Expect(migrate(line + way.right)).To(BeOK())
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
		})
	}

	It("keeps the key after bad arguments, or if the destination is down", func(c *Client, key string) {
		destination := c.Launch()
		migrate := migrationTo(destination, c)
		c.Fill(AString, key)
		Expect(migrate("$key zero 5000")).To(BeNotInteger())
		Expect(migrate("$key 0 soon")).To(BeNotInteger())
		Expect(migrate("$key 0 5000 AUTH")).To(BeSyntaxError())
		Expect(migrate("$key 0 5000 MOVE")).To(BeSyntaxError())
		Expect(migrate("$key 0 5000 KEYS $key")).To(
			BeError("ERR When using MIGRATE KEYS option, the key argument must be set to the empty string"))
		destination.Kill()
		Expect(migrate("$key 0 1000")).To(BeErrorStarting("IOERR "))
		Expect(c.Do("GET", key)).To(BeBulk("10"))
	})
}, RESP2Only, Launches)
