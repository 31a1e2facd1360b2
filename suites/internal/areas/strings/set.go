package strings

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SET", func() {
	Typical(AString, "SET $key new", BeOK())
	Refuses("conflicting options", AString, BeSyntaxError(),
		"SET $key v NX XX", "SET $key v XX NX", "SET $key v EX 100 PX 100000", "SET $key v EX 100 KEEPTTL",
		"SET $key v KEEPTTL PXAT 99999999999999", "SET $key v EXAT 99999999999 EX 100")
	Refuses("an unknown option", AString, BeSyntaxError(), "SET $key v w", "SET $key v PERSIST", `SET $key v ""`)
	Refuses("an option without its time", AString, BeSyntaxError(),
		"SET $key v EX", "SET $key v PX", "SET $key v EXAT", "SET $key v XX PXAT")
	Refuses("a time that is no integer", AString, BeNotInteger(),
		"SET $key v EX 1.5", "SET $key v PX soon", `SET $key v EXAT ""`, "SET $key v PXAT 9223372036854775808")
	Refuses("a time that is not positive", AString, BeInvalidExpiry("set"),
		"SET $key v EX 0", "SET $key v EX -1", "SET $key v PX 0", "SET $key v EXAT 0", "SET $key v PXAT -1")
	Refuses("a time that overflows", AString, BeInvalidExpiry("set"), "SET $key v EX "+MaxInt, "SET $key v PX "+MaxInt)
	Refuses("a bad time before it looks at NX", AString, BeInvalidExpiry("set"), "SET $key v NX EX 0")

	It("stores any bytes as they are", func(c *Client, key string) {
		for _, value := range []string{"", Binary, " v ", "héllo", strings.Repeat("x", 44), strings.Repeat("x", 45)} {
			Expect(c.Do("SET", key, value)).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk(value))
		}
	})

	It("keeps the spelling of a number", func(c *Client, key string) {
		for _, value := range []string{"0", "-0", "007", "+1", "1.0", "1e3", MaxInt, MinInt, "9223372036854775808"} {
			Expect(c.Do("SET", key, value)).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk(value))
		}
	})

	It("stores a value of a megabyte", func(c *Client, key string) {
		value := strings.Repeat("0123456789abcde\n", 1<<16)
		Expect(c.Do("SET", key, value)).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk(value))
	}, Label("large"), RESP2Only)

	It("takes a long key", func(c *Client, key string) {
		key += strings.Repeat("k", 10_000)
		Expect(c.Do("SET", key, "v")).To(BeOK())
		Expect(c.Do("MGET", key, key+"k")).To(BeArray(BeBulk("v"), BeNull()))
	}, Label("large"))

	It("takes the empty key", func(c *Client) {
		c.Cleanup("DEL", "")
		Expect(c.Do("SET", "", "v")).To(BeOK())
		Expect(c.Do("GET", "")).To(BeBulk("v"))
	})

	for _, sample := range Samples {
		It("replaces a "+sample.Type+" and clears its expiry", func(c *Client, key string) {
			c.Fill(sample, key)
			c.Given("EXPIRE", key, "100")
			Expect(c.Do("SET", key, "v")).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk("v"))
			Expect(c.Do("TTL", key)).To(BeInt(-1))
		})
	}

	for _, option := range ExpiryOptions {
		It("sets the expiry with "+option.Name, func(c *Client, key string) {
			c.Given("SET", key, "old", "EX", "5000")
			Expect(c.Do("SET", key, "v", option.Name, option.In(c, 100))).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk("v"))
			Expect(c.Do("TTL", key)).To(BeTTL(100))
		})
	}

	It("removes the key for a time in the past", func(c *Client, key string) {
		for _, option := range []string{"EXAT", "PXAT"} {
			c.Given("SET", key, "old")
			Expect(c.Do("SET", key, "v", option, "1")).To(BeOK())
			Expect(c.Do("GET", key)).To(BeNull())
		}
	})

	It("lets the last of a repeated option count", func(c *Client, key string) {
		Expect(c.Line("SET $key v NX NX EX 5000 EX 100")).To(BeOK())
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})

	It("takes options in any order and letter case", func(c *Client, key string) {
		c.Given("SET", key, "old")
		Expect(c.Line("SET $key v get Ex 100 xX")).To(BeBulk("old"))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})

	It("keeps the expiry with KEEPTTL", func(c *Client, key, other string) {
		c.Given("SET", key, "old", "EX", "100")
		Expect(c.Do("SET", key, "v", "KEEPTTL")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("v"))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
		Expect(c.Do("SET", other, "v", "KEEPTTL")).To(BeOK())
		Expect(c.Do("TTL", other)).To(BeInt(-1))
	})

	It("keeps nothing of an expired key with KEEPTTL", func(c *Client, key string) {
		c.Given("SET", key, "old")
		c.Expire(key)
		Expect(c.Do("SET", key, "v", "KEEPTTL")).To(BeOK())
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	}, Only(Since72))

	It("only creates with NX", func(c *Client, key string) {
		Expect(c.Do("SET", key, "first", "NX")).To(BeOK())
		Expect(c.Do("SET", key, "second", "NX", "EX", "100")).To(BeNull())
		Expect(c.Do("GET", key)).To(BeBulk("first"))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})

	It("only replaces with XX", func(c *Client, key string) {
		Expect(c.Do("SET", key, "first", "XX")).To(BeNull())
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
		c.Given("SET", key, "old")
		Expect(c.Do("SET", key, "second", "XX")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("second"))
	})

	It("counts a key of another type as existing", func(c *Client, key string) {
		c.Fill(AList, key)
		Expect(c.Do("SET", key, "v", "NX")).To(BeNull())
		Expect(c.Do("TYPE", key)).To(BeStatus("list"))
		Expect(c.Do("SET", key, "v", "XX")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("v"))
	})

	RefusesOtherTypes(AString, "SET $key v GET", "SET $key v XX GET")

	It("replies the old value with GET", func(c *Client, key string) {
		Expect(c.Do("SET", key, "first", "GET")).To(BeNull())
		Expect(c.Do("SET", key, "second", "GET")).To(BeBulk("first"))
		Expect(c.Do("GET", key)).To(BeBulk("second"))
	})

	It("creates nothing with XX and GET", func(c *Client, key string) {
		Expect(c.Do("SET", key, "v", "XX", "GET")).To(BeNull())
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})

	It("replies the value that stops it with NX and GET", func(c *Client, key string) {
		Expect(c.Line("SET $key first NX GET")).To(BeNull().On(Redis62, BeSyntaxError()))
		Expect(c.Line("SET $key second NX GET")).To(BeBulk("first").On(Redis62, BeSyntaxError()))
		Expect(c.Do("GET", key)).To(BeBulk("first").On(Redis62, BeNull()))
	})
})

var _ = Describe("SETNX", func() {
	Typical(Nothing, "SETNX $key v", BeInt(1))

	It("only creates", func(c *Client, key string) {
		Expect(c.Do("SETNX", key, Binary)).To(BeInt(1))
		Expect(c.Do("SETNX", key, "second")).To(BeInt(0))
		Expect(c.Do("GET", key)).To(BeBulk(Binary))
	})

	It("leaves a key of another type alone", func(c *Client, key string) {
		c.Given("RPUSH", key, "a")
		Expect(c.Do("SETNX", key, "v")).To(BeInt(0))
		Expect(c.Do("TYPE", key)).To(BeStatus("list"))
	})

	It("leaves the expiry alone", func(c *Client, key string) {
		c.Given("SET", key, "old", "EX", "100")
		Expect(c.Do("SETNX", key, "v")).To(BeInt(0))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})
})

var (
	_ = describeSetWithExpiry("SETEX", "100")
	_ = describeSetWithExpiry("PSETEX", "100000")
)

func describeSetWithExpiry(command, hundredSeconds string) bool {
	return Describe(command, func() {
		Typical(AString, command+" $key "+hundredSeconds+" v", BeOK())
		Refuses("a time that is no integer", AString, BeNotInteger(), command+" $key v 100", command+" $key 1.5 v")
		Refuses("a time out of range", AString, BeInvalidExpiry(strings.ToLower(command)),
			command+" $key 0 v", command+" $key -1 v", command+" $key "+MaxInt+" v")

		for _, sample := range []Sample{Nothing, AString, AHash} {
			It("stores a value and its expiry over type "+sample.Type, func(c *Client, key string) {
				c.Fill(sample, key)
				Expect(c.Do(command, key, hundredSeconds, Binary)).To(BeOK())
				Expect(c.Do("GET", key)).To(BeBulk(Binary))
				Expect(c.Do("TTL", key)).To(BeTTL(100))
			})
		}
	})
}
