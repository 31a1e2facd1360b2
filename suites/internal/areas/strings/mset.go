package strings

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beUnpaired(command string) Shape {
	return BeArityError(command).On(Redis62, BeError("ERR wrong number of arguments for MSET"))
}

var _ = Describe("MSET", func() {
	Typical(AString, "MSET $key a $other b", BeOK())
	Refuses("a key without a value", AString, beUnpaired("mset"), "MSET $key a $other")

	It("takes each key before its value, not all keys first", func(c *Client, key, other, third string) {
		Expect(c.Do("MSET", key, other, third, Binary)).To(BeOK())
		Expect(c.Do("MGET", key, other, third)).To(BeArray(BeBulk(other), BeNull(), BeBulk(Binary)))
	}, Label("myth"))

	It("lets the last value of a repeated key count", func(c *Client, key string) {
		Expect(c.Do("MSET", key, "a", key, "b")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("b"))
	})

	It("replaces other types and clears expiries", func(c *Client, key, other string) {
		c.GivenLines("SET $key old EX 100", "RPUSH $other a")
		Expect(c.Do("MSET", key, "a", other, "")).To(BeOK())
		Expect(c.Do("MGET", key, other)).To(BeBulks("a", ""))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})

	It("stores a thousand keys", func(c *Client, key string) {
		keys, values := Numbered(key, 1000), Numbered("v", 1000)
		request := []string{"MSET"}
		for i := range keys {
			request = append(request, keys[i], values[i])
		}
		Expect(c.Do(request...)).To(BeOK())
		Expect(c.Do(Spread(keys, "MGET")...)).To(BeBulks(values...))
	}, Label("large"), RESP2Only)
})

var _ = Describe("MSETNX", func() {
	Typical(Nothing, "MSETNX $key a $other b", BeInt(1))
	Refuses("a key without a value", Nothing, beUnpaired("msetnx"), "MSETNX $key a $other")

	It("stores all if none exists", func(c *Client, key, other string) {
		Expect(c.Do("MSETNX", key, "a", other, Binary)).To(BeInt(1))
		Expect(c.Do("MGET", key, other)).To(BeBulks("a", Binary))
	})

	for _, sample := range []Sample{AString, ASet} {
		It("stores none if one is a "+sample.Type, func(c *Client, key, other string) {
			c.Fill(sample, other)
			Expect(c.Do("MSETNX", key, "a", other, "b")).To(BeInt(0))
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
			Expect(c.Do("TYPE", other)).To(BeStatus(sample.Type))
		})
	}

	It("lets the last value of a repeated key count", func(c *Client, key string) {
		Expect(c.Do("MSETNX", key, "a", key, "b")).To(BeInt(1))
		Expect(c.Do("GET", key)).To(BeBulk("b"))
	})
})

var _ = Describe("MSETEX", func() {
	Typical(AString, "MSETEX 2 $key a $other b EX 100", BeInt(1))
	Refuses("a bad number of keys", AString,
		BeError("ERR invalid numkeys value").On(Valkey91, BeError("ERR invalid numkeys value or out of range")),
		"MSETEX 0 $key a", "MSETEX -1 $key a", "MSETEX one $key a")
	Refuses("fewer pairs than it is told", AString,
		BeError("ERR wrong number of key-value pairs").On(Valkey91, BeSyntaxError()), "MSETEX 2 $key a")
	Refuses("unknown or conflicting options", AString, BeSyntaxError(),
		"MSETEX 1 $key a b", "MSETEX 1 $key a GET", "MSETEX 1 $key a NX XX", "MSETEX 1 $key a EX 100 KEEPTTL", "MSETEX 1 $key a EX")
	Refuses("a time that is no integer", AString, BeNotInteger(), "MSETEX 1 $key a EX soon")
	Refuses("a time that is not positive", AString, BeInvalidExpiry("msetex"), "MSETEX 1 $key a EX 0", "MSETEX 1 $key a PX -1")

	for _, option := range ExpiryOptions {
		It("gives every key the expiry of "+option.Name, func(c *Client, key, other string) {
			Expect(c.Do("MSETEX", "2", key, "a", other, Binary, option.Name, option.In(c, 100))).To(BeInt(1))
			Expect(c.Do("MGET", key, other)).To(BeBulks("a", Binary))
			Expect(c.Do("TTL", key)).To(BeTTL(100))
			Expect(c.Do("TTL", other)).To(BeTTL(100))
		})
	}

	It("clears the expiry unless told KEEPTTL", func(c *Client, key string) {
		c.Given("SET", key, "old", "EX", "100")
		Expect(c.Line("MSETEX 1 $key a KEEPTTL")).To(BeInt(1))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
		Expect(c.Line("MSETEX 1 $key b")).To(BeInt(1))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})

	It("stores all or none with NX and XX", func(c *Client, key, other string) {
		Expect(c.Line("MSETEX 1 $key a NX")).To(BeInt(1))
		Expect(c.Line("MSETEX 2 $other b $key b NX")).To(BeInt(0))
		Expect(c.Line("MSETEX 2 $key c $other c XX")).To(BeInt(0))
		Expect(c.Do("MGET", key, other)).To(BeArray(BeBulk("a"), BeNull()))
		Expect(c.Line("MSETEX 1 $key d XX")).To(BeInt(1))
		Expect(c.Do("GET", key)).To(BeBulk("d"))
	})

	It("removes the keys for a time in the past", func(c *Client, key string) {
		c.Fill(AList, key)
		Expect(c.Line("MSETEX 1 $key a EXAT 1")).To(BeInt(1))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})
