package server

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("DBSIZE", func() {
	It("counts a key that was written", func(c *Client, key string) {
		c.Fill(AString, key)
		Expect(c.Do("DBSIZE")).To(BeIntAtLeast(1))
	})

	It("counts the keys of every type in this database", func(c *Client, key string) {
		c.Given("FLUSHALL")
		Expect(c.Do("DBSIZE")).To(BeInt(0))
		for _, sample := range Samples {
			c.Fill(sample, key+sample.Type)
		}
		Expect(c.Do("DBSIZE")).To(BeInt(len(Samples)))
		there, _ := c.OtherDB()
		Expect(there.Do("DBSIZE")).To(BeInt(0))
	})
})

var (
	_ = describeFlush("FLUSHDB", 1)
	_ = describeFlush("FLUSHALL", 0)
)

// describeFlush takes how many keys remain of one in another database.
func describeFlush(command string, remainElsewhere int) bool {
	return Describe(command, func() {
		Typical(AString, command, BeOK())
		Refuses("unknown or conflicting options", AString, BeSyntaxError(), command+" NOW", command+" SYNC ASYNC")

		for _, option := range []string{"", " SYNC", " ASYNC"} {
			It("removes keys and their expiries at once"+option, func(c *Client, key, other string) {
				c.GivenLines("SET $key v EX 100", "RPUSH $other a")
				Expect(c.Line(command + option)).To(BeOK())
				Expect(c.Do("EXISTS", key, other)).To(BeInt(0))
				c.Given("INCR", key)
				Expect(c.Do("TTL", key)).To(BeInt(-1))
			})
		}

		It("knows which databases to empty", func(c *Client, key string) {
			there, _ := c.OtherDB()
			there.Fill(AString, key)
			Expect(c.Do(command)).To(BeOK())
			Expect(there.Do("EXISTS", key)).To(BeInt(remainElsewhere))
		})

		It("leaves a blocked client waiting", func(c *Client, key string) {
			waiter := c.Waiter("BLPOP $key 0")
			c.GivenLines(command, "RPUSH $key a")
			Expect(waiter.Receive()).To(BeBulks(key, "a"))
		}, Label("blocking"))
	})
}

// swap exchanges the spec's database with another, until the spec ends.
func swap(c *Client, db string) {
	Expect(c.Do("SWAPDB", c.Server().DB(), db)).To(BeOK())
	c.Cleanup("SWAPDB", c.Server().DB(), db)
}

var _ = Describe("SWAPDB", func() {
	Refuses("a first database that is no integer", AString, BeError("ERR invalid first DB index"), "SWAPDB a 1")
	Refuses("a second database that is no integer", AString, BeError("ERR invalid second DB index"), "SWAPDB 0 a")
	Refuses("a database out of range", AString, BeError("ERR DB index is out of range"), "SWAPDB 0 1000000", "SWAPDB -1 0")

	It("exchanges keys and expiries under the connections", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.Given("SET", key, "here", "EX", "100")
		there.Given("SET", key, "there")
		swap(c, db)
		Expect(c.Do("GET", key)).To(BeBulk("there"))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
		Expect(there.Do("GET", key)).To(BeBulk("here"))
		Expect(there.Do("TTL", key)).To(BeTTL(100))
	})

	It("changes nothing for the same database twice", func(c *Client, key string) {
		c.Fill(AString, key)
		swap(c, c.Server().DB())
		Expect(c.Do("GET", key)).To(BeBulk("10"))
	})

	It("serves a blocked client and trips a WATCH", func(c *Client, key string) {
		there, db := c.OtherDB()
		there.Fill(AList, key)
		c.Given("WATCH", key)
		waiter := c.Waiter("BLPOP $key 0")
		swap(c, db)
		Expect(waiter.Receive()).To(BeBulks(key, "a"))
		c.Given("MULTI")
		Expect(c.Do("EXEC")).To(BeNullArray())
	}, Label("blocking"))
})
