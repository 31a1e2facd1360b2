package pubsub

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("PUBLISH", func() {
	Typical(Nothing, "PUBLISH $key m", BeInt(0))

	It("counts a copy for each channel and pattern of each client", func(c *Client, key string) {
		one, both := plain.listen(c, key), plain.listen(c, key)
		both.Given("PSUBSCRIBE", key+"*")
		Expect(c.Do("PUBLISH", key, "m")).To(BeInt(3))
		Expect(one.Receive()).To(plain.beMessage(key, "m"))
		Expect(both.Receive()).To(plain.beMessage(key, "m"))
		Expect(both.Receive()).To(beMatch(key+"*", key, "m"))
	})

	It("has nothing to do with a key of the same name", func(c *Client, key string) {
		c.Fill(AList, key)
		Expect(c.Do("PUBLISH", key, "m")).To(BeInt(0))
		Expect(c.Do("LLEN", key)).To(BeInt(3))
	})

	It("reaches subscribers in any database", func(c *Client, key string) {
		listener := plain.listen(c, key+Binary)
		there, _ := c.OtherDB()
		Expect(there.Do("PUBLISH", key+Binary, "m")).To(BeInt(1))
		Expect(listener.Receive()).To(plain.beMessage(key+Binary, "m"))
	})

	It("carries a large message", func(c *Client, key string) {
		listener, large := plain.listen(c, key), strings.Repeat("m", 1<<20)
		Expect(c.Do("PUBLISH", key, large)).To(BeInt(1))
		Expect(listener.Receive()).To(plain.beMessage(key, large))
	}, RESP2Only)

	It("reaches the publisher itself after the whole reply", func(c *Client, key string) {
		c.GivenLines("SUBSCRIBE $key", "MULTI", "PUBLISH $key m", "PING")
		Expect(c.Do("EXEC")).To(BeArray(BeInt(1), BeStatus("PONG")))
		Expect(c.Receive()).To(plain.beMessage(key, "m"))
	}, RESP3Only, Only(Since72))
})

var _ = Describe("SPUBLISH", func() {
	Typical(Nothing, "SPUBLISH $key m", BeInt(0))

	It("shares nothing with channels and patterns", func(c *Client, key, other string) {
		plain.listen(c, key).Given("PSUBSCRIBE", key)
		sharded.listen(c, other)
		Expect(c.Do("SPUBLISH", key, "m")).To(BeInt(0))
		Expect(c.Do("PUBLISH", other, "m")).To(BeInt(0))
	})
})

func init() {
	for _, kind := range []struct {
		flavour, other flavour
		list, count    string
	}{{plain, patterned, "CHANNELS", "NUMSUB"}, {sharded, plain, "SHARDCHANNELS", "SHARDNUMSUB"}} {
		Describe("PUBSUB "+kind.list, func() {
			It("lists those that match and have a subscriber, each once", func(c *Client, key, other string) {
				kind.flavour.listen(c, key+"a", key+"b", other)
				kind.flavour.listen(c, key+"a", key+"left").Given(kind.flavour.unsubscribe, key+"left")
				kind.other.listen(c, key+"c")
				Expect(c.Do("PUBSUB", kind.list, key+"*")).To(BeBulksInAnyOrder(key+"a", key+"b"))
				Expect(c.Do("PUBSUB", kind.list, key)).To(BeEmptyArray())
			})

			It("lists all without a pattern", func(c *Client, key string) {
				kind.flavour.listen(c, key)
				Expect(c.Given("PUBSUB", kind.list).Texts()).To(ContainElement(key))
			})
		})

		Describe("PUBSUB "+kind.count, func() {
			It("counts each channel's own subscribers, in a flat array", func(c *Client, key, other string) {
				kind.flavour.listen(c, key)
				kind.flavour.listen(c, key)
				kind.other.listen(c, key, other)
				Expect(c.Do("PUBSUB", kind.count, other, key)).To(BeArray(BeBulk(other), BeInt(0), BeBulk(key), BeInt(2)))
			})
		})
	}
}

var _ = Describe("PUBSUB NUMPAT", func() {
	It("counts distinct patterns", func(c *Client, key, other string) {
		// Other clients come and go on a shared server, so only a launched one gives a sure count.
		c = c.Launch().Connect()
		patterned.listen(c, key, other)
		patterned.listen(c, key).Given("SUBSCRIBE", key+"channel")
		Expect(c.Do("PUBSUB", "NUMPAT")).To(BeInt(2))
	}, RESP2Only, Launches)

	It("counts a new pattern", func(c *Client, key string) {
		patterned.listen(c, key)
		Expect(c.Do("PUBSUB", "NUMPAT")).To(BeIntAtLeast(1))
	})
})

var _ = Container(Describe, "PUBSUB")
