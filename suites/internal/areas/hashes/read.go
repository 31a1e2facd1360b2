package hashes

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("HGET", func() {
	TypicalOfType(AHash, "HGET $key b", BeBulk("2"))
	Runs("tells a missing field from an empty one", AHash,
		Given(`HSET $key empty ""`),
		Gets("HGET $key empty", BeBulk("")),
		Gets("HGET $key A", BeNull()),
		Gets("HGET $key 1", BeNull()))
})

var _ = Describe("HMGET", func() {
	TypicalOfType(AHash, "HMGET $key c a", BeBulks("3", "1"))
	Runs("answers each field in the order asked", AHash,
		Gets("HMGET $key b x b a", BeArray(BeBulk("2"), BeNull(), BeBulk("2"), BeBulk("1"))))
})

var _ = Describe("HEXISTS", func() {
	TypicalOfType(AHash, "HEXISTS $key a", BeInt(1))
	Runs("finds fields and not values", AHash,
		Given(`HSET $key empty ""`),
		Gets("HEXISTS $key empty", BeInt(1)),
		Gets("HEXISTS $key 1", BeInt(0)))
})

var _ = Describe("HLEN", func() {
	TypicalOfType(AHash, "HLEN $key", BeInt(3))

	It("counts a large hash", func(c *Client, key string) {
		fields.Fill(c, key, Numbered("f", Many))
		Expect(c.Do("HLEN", key)).To(BeInt(Many))
	}, Label("large"))
})

var _ = Describe("HSTRLEN", func() {
	TypicalOfType(AHash, "HSTRLEN $key a", BeInt(1))
	Runs("counts the bytes of texts and of numbers", AHash,
		Given(`HSET $key text "é\x00" number `+MinInt),
		Gets("HSTRLEN $key text", BeInt(3)),
		Gets("HSTRLEN $key number", BeInt(len(MinInt))),
		Gets("HSTRLEN $key x", BeInt(0)))
})

var _ = Describe("HGETALL", func() {
	TypicalOfType(AHash, "HGETALL $key", BeMap("a", "1", "b", "2", "c", "3"))

	It("returns all of a large hash", func(c *Client, key string) {
		pairs := Numbered("", 2*Many)
		c.Given(Spread(pairs, "HSET", key)...)
		Expect(c.Do("HGETALL", key)).To(BeMap(pairs...))
	}, Label("large"))
})

var _ = Describe("HKEYS", func() {
	TypicalOfType(AHash, "HKEYS $key", BeBulksInAnyOrder("a", "b", "c"))

	It("returns the fields of a large hash", func(c *Client, key string) {
		names := Numbered("f", Many)
		fields.Fill(c, key, names)
		Expect(c.Do("HKEYS", key)).To(BeBulksInAnyOrder(names...))
	}, Label("large"))
})

var _ = Describe("HVALS", func() {
	TypicalOfType(AHash, "HVALS $key", BeBulksInAnyOrder("1", "2", "3"))
	Runs("returns equal values once for each field", AHash,
		Given("HSET $key x 1"),
		Gets("HVALS $key", BeBulksInAnyOrder("1", "1", "2", "3")))
})

var _ = Describe("HRANDFIELD", func() {
	Picks(fields, "HRANDFIELD")
	PicksWithValues(fields, "HRANDFIELD", "WITHVALUES", BeBulk)
})

var _ = Describe("HSCAN", func() {
	Scans(fields, "HSCAN")
	Runs("matches fields and not values", AHash, ScanFinds("HSCAN", "MATCH [a2]", "a", "1"))
	It("matches the empty field with a lone star only", func(c *Client, key string) {
		c.Given("HSET", key, "", "v")
		Expect(c.Do("HSCAN", key, "0", "MATCH", "*")).To(BeArray(BeBulk("0"), BeBulks("", "v")))
		Expect(c.Do("HSCAN", key, "0", "MATCH", "**")).To(BeArray(BeBulk("0"), BeEmptyArray()))
	})
	Runs("returns only fields with NOVALUES", AHash, ScanFinds("HSCAN", "NOVALUES", "a", "b", "c"))
})
