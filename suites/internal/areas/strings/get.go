package strings

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("GET", func() {
	TypicalOfType(AString, "GET $key", BeBulk("10"))

	It("tells an empty value from a missing one", func(c *Client, key string) {
		c.Given("SET", key, "")
		Expect(c.Do("GET", key)).To(BeBulk(""))
	})

	It("tells keys apart by case and by any byte", func(c *Client, key string) {
		names := []string{key + "a", key + "A", key + "a ", key + Binary, key + "a\x00c"}
		for i, name := range names {
			c.Given("SET", name, Itoa(i))
		}
		for i, name := range names {
			Expect(c.Do("GET", name)).To(BeBulk(Itoa(i)))
		}
	})

	It("leaves the value and its expiry alone", func(c *Client, key string) {
		c.Given("SET", key, "v", "EX", "100")
		Expect(c.Do("GET", key)).To(BeBulk("v"))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})
})

var _ = Describe("GETDEL", func() {
	TypicalOfType(AString, "GETDEL $key", BeBulk("10"))

	It("removes the key that it reads", func(c *Client, key string) {
		c.Given("SET", key, Binary)
		Expect(c.Do("GETDEL", key)).To(BeBulk(Binary))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})

var _ = Describe("GETSET", func() {
	TypicalOfType(AString, "GETSET $key new", BeBulk("10"))

	It("creates a missing key and replies null", func(c *Client, key string) {
		Expect(c.Do("GETSET", key, "v")).To(BeNull())
		Expect(c.Do("GET", key)).To(BeBulk("v"))
	})

	It("replaces the value and clears the expiry", func(c *Client, key string) {
		c.Given("SET", key, "old", "EX", "100")
		Expect(c.Do("GETSET", key, "new")).To(BeBulk("old"))
		Expect(c.Do("GET", key)).To(BeBulk("new"))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})
})

var _ = Describe("GETEX", func() {
	TypicalOfType(AString, "GETEX $key EX 100", BeBulk("10"))
	Refuses("conflicting options", AString, BeSyntaxError(),
		"GETEX $key EX 100 PX 100000", "GETEX $key EX 100 PERSIST", "GETEX $key PERSIST PXAT 99999999999999")
	Refuses("an option of SET", AString, BeSyntaxError(), "GETEX $key KEEPTTL", "GETEX $key NX", "GETEX $key GET")
	Refuses("an option without its time", AString, BeSyntaxError(), "GETEX $key EX", "GETEX $key PXAT")
	Refuses("a time that is no integer", AString, BeNotInteger(), "GETEX $key EX 1.5", "GETEX $key PX soon")
	Refuses("a time that is not positive", AString, BeInvalidExpiry("getex"),
		"GETEX $key EX 0", "GETEX $key PX -1", "GETEX $key EXAT 0", "GETEX $key PXAT -1")

	for _, option := range ExpiryOptions {
		It("sets the expiry with "+option.Name, func(c *Client, key string) {
			c.Given("SET", key, "v", "EX", "5000")
			Expect(c.Do("GETEX", key, option.Name, option.In(c, 100))).To(BeBulk("v"))
			Expect(c.Do("TTL", key)).To(BeTTL(100))
		})
	}

	It("keeps the expiry without an option", func(c *Client, key string) {
		c.Given("SET", key, "v", "EX", "100")
		Expect(c.Do("GETEX", key)).To(BeBulk("v"))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})

	It("clears the expiry with PERSIST", func(c *Client, key string) {
		c.Given("SET", key, "v", "EX", "100")
		Expect(c.Do("GETEX", key, "PERSIST")).To(BeBulk("v"))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})

	It("returns and removes the value for a time in the past", func(c *Client, key string) {
		c.Given("SET", key, "v")
		Expect(c.Do("GETEX", key, "EXAT", "1")).To(BeBulk("v"))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})

	It("does not create a missing key", func(c *Client, key string) {
		Expect(c.Do("GETEX", key, "EX", "100")).To(BeNull())
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})

var _ = Describe("MGET", func() {
	Typical(AString, "MGET $key $missing $other", BeArray(BeBulk("10"), BeNull(), BeBulk("10")))

	It("replies in the order of its arguments", func(c *Client, key, other, third string) {
		c.Given("SET", key, "a")
		c.Given("SET", other, "b")
		Expect(c.Do("MGET", other, third, key)).To(BeArray(BeBulk("b"), BeNull(), BeBulk("a")))
	})

	It("replies in the order of its arguments, with repeats", func(c *Client, key, other string) {
		c.Given("SET", key, Binary)
		c.Given("SET", other, "")
		Expect(c.Do("MGET", other, key, key)).To(BeBulks("", Binary, Binary))
	})
})

var _ = Describe("STRLEN", func() {
	TypicalOfType(AString, "STRLEN $key", BeInt(2))

	It("counts bytes, not characters", func(c *Client, key string) {
		for _, value := range []string{"", "héllo", Binary, "-100", MinInt} {
			c.Given("SET", key, value)
			Expect(c.Do("STRLEN", key)).To(BeInt(len(value)))
		}
	})
})
