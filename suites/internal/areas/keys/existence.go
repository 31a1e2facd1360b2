package keys

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var (
	_ = describeDelete("DEL")
	_ = describeDelete("UNLINK")
)

func describeDelete(command string) bool {
	return Describe(command, func() {
		Typical(AString, command+" $key", BeInt(1))

		It("removes each of several keys", func(c *Client, key, other, third string) {
			c.Fill(AString, key, other, third)
			Expect(c.Line(command + " $key $missing $other")).To(BeInt(2))
			Expect(c.Do("MGET", key, other, third)).To(BeArray(BeNull(), BeNull(), BeBulk("10")))
		})

		It("counts each key that it removes once", func(c *Client, key, other, third string) {
			c.Fill(AString, key, other, third)
			Expect(c.Line(command + " $key $missing $other $key")).To(BeInt(2))
			Expect(c.Do("MGET", key, other, third)).To(BeArray(BeNull(), BeNull(), BeBulk("10")))
		})

		for _, sample := range Samples {
			It("removes a "+sample.Type+" and its expiry", func(c *Client, key string) {
				c.Fill(sample, key)
				c.Given("EXPIRE", key, "100")
				Expect(c.Do(command, key)).To(BeInt(1))
				Expect(c.Do("EXISTS", key)).To(BeInt(0))
				c.Fill(sample, key)
				Expect(c.Do("TTL", key)).To(BeInt(-1))
			})
		}

		It("removes a large value at once", func(c *Client, key string) {
			c.Given(Spread(Numbered("m", 2000), "SADD", key)...)
			Expect(c.Do(command, key)).To(BeInt(1))
			Expect(c.Do("SADD", key, "m0")).To(BeInt(1))
			Expect(c.Do("SCARD", key)).To(BeInt(1))
		}, Label("large"), RESP2Only)
	})
}

var (
	_ = describeKeyCount("EXISTS")
	_ = describeKeyCount("TOUCH")
)

func describeKeyCount(command string) bool {
	return Describe(command, func() {
		Typical(AString, command+" $key", BeInt(1))
	})
}

var _ = Describe("TYPE", func() {
	Typical(AString, "TYPE $key", BeStatus("string"))
})

var _ = Describe("RANDOMKEY", func() {
	It("replies null for an empty database", func(c *Client) {
		c.Given("FLUSHDB")
		Expect(c.Do("RANDOMKEY")).To(BeNull())
	})

	It("can reply each key", func(c *Client, key, other string) {
		c.Given("FLUSHDB")
		c.Fill(AString, key)
		Expect(c.Do("RANDOMKEY")).To(BeBulk(key))
		c.Fill(AList, other)
		c.Await(BeBulk(other), "RANDOMKEY")
		c.Await(BeBulk(key), "RANDOMKEY")
	})

	It("passes over an expired key", func(c *Client, key string) {
		c.GivenLines("FLUSHDB", "SET $key v")
		c.Expire(key)
		Expect(c.Do("RANDOMKEY")).To(BeNull())
	})
})
