package hyperloglogs

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// sparseABC is what Redis stores for a, b and c, with no estimate cached.
const sparseABC = "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x60\xf3\x80\x50\xb1\x84\x4b\xfb\x80\x42\x5a"

var _ = Describe("PFADD", func() {
	Typical(counter, "PFADD $key x", BeInt(1))
	refusesOtherValues("PFADD $key x")

	Runs("creates an empty counter without an element", Nothing,
		Gets("PFADD $key", BeInt(1)),
		Gets("PFADD $key", BeInt(0)),
		Gets("PFCOUNT $key", BeInt(0)),
		Gets("TYPE $key", BeStatus("string")))
	Runs("replies 1 only if the counter changed", counter,
		Gets("PFADD $key a b", BeInt(0)),
		Gets("PFADD $key a x y x", BeInt(1)),
		Gets("PFCOUNT $key", BeInt(5)))
	Runs("tells elements apart by any byte", counter, Gets(`PFADD $key "" A "a\x00" 1 01`, BeInt(1)), Gets("PFCOUNT $key", BeInt(8)))
	Runs("stores the bytes that Redis stores", counter, Gets("GET $key", BeBulk(sparseABC)))

	It("takes 12 KB for many elements", func(c *Client, key string) {
		elements := Numbered("e", dense)
		Expect(c.Do(Spread(elements, "PFADD", key)...)).To(BeInt(1))
		Expect(c.Do(Spread(elements[:100], "PFADD", key)...)).To(BeInt(0))
		Expect(c.Do("STRLEN", key)).To(BeInt(12304))
		Expect(c.Do("GETRANGE", key, "0", "4")).To(BeBulk("HYLL\x00"))
	}, Label("large"), RESP2Only)
})

var _ = Describe("PFCOUNT", func() {
	TypicalUnwatched(counter, "PFCOUNT $key", BeInt(3))
	refusesOtherValues("PFCOUNT $key", "PFCOUNT $other $key")

	Runs("does not create a missing key", Nothing, Gets("PFCOUNT $key", BeInt(0)), Lacks("$key"))
	Runs("does not repeat an estimate that is out of date", counter,
		Gets("PFCOUNT $key", BeInt(3)),
		Given("PFADD $key x"),
		Gets("PFCOUNT $key", BeInt(4)))
	Runs("counts the union of its keys and changes none", counter,
		Given("PFADD $other c d"),
		Gets("PFCOUNT $key $missing $other $key", BeInt(4)),
		Gets("PFCOUNT $key", BeInt(3)),
		Gets("PFCOUNT $other", BeInt(2)))
	Runs("refuses registers that do not add up", counter,
		Given("APPEND $key surplus"),
		Gets("PFCOUNT $key", BeError("INVALIDOBJ Corrupted HLL object detected")))

	It("reads the bytes that Redis stores", func(c *Client, key string) {
		c.Given("SET", key, sparseABC)
		c.Take(Gets("PFCOUNT $key", BeInt(3)), Gets("PFADD $key a b c", BeInt(0)))
	})

	It("stays within the standard error as a counter grows", func(c *Client, key string) {
		elements := Numbered("e", 60_000)
		added := 0
		for _, n := range []int{100, 1000, dense, len(elements)} {
			c.Given(Spread(elements[added:n], "PFADD", key)...)
			Expect(c.Do("PFCOUNT", key)).To(beAbout(n))
			added = n
		}
	}, Label("large"), RESP2Only)

	It("gives the same estimate for a dense counter that GET and SET have copied", func(c *Client, key, other string) {
		c.Given(Spread(Numbered("e", dense), "PFADD", key)...)
		c.Given("SET", other, c.Given("GET", key).Text)
		Expect(c.Do("PFCOUNT", other)).To(BeInt(c.Given("PFCOUNT", key).Int))
	}, Label("large"), RESP2Only)
})

var _ = Describe("PFMERGE", func() {
	Typical(counter, "PFMERGE $dest $key", BeOK())
	refusesOtherValues("PFMERGE $key $other", "PFMERGE $other $key")

	Runs("stores the union and leaves the sources alone", counter,
		Given("PFADD $other c d"),
		Gets("PFMERGE $dest $key $missing $other", BeOK()),
		Gets("PFCOUNT $dest", BeInt(4)),
		Gets("PFCOUNT $key", BeInt(3)))
	Runs("counts the destination among the sources", counter,
		Given("PFCOUNT $key", "PFADD $other c d"),
		Gets("PFMERGE $key $other", BeOK()),
		Gets("PFCOUNT $key", BeInt(4)))
	Runs("creates an empty counter from no source", Nothing,
		Gets("PFMERGE $key", BeOK()),
		Gets("EXISTS $key", BeInt(1)),
		Gets("PFCOUNT $key", BeInt(0)))

	It("merges a sparse and a dense counter without loss", func(c *Client, key, other, whole string) {
		elements := Numbered("e", dense+500)
		c.Given(Spread(elements[:1000], "PFADD", key)...)
		c.Given(Spread(elements[500:], "PFADD", other)...)
		c.Given(Spread(elements, "PFADD", whole)...)
		estimate := BeInt(c.Given("PFCOUNT", whole).Int)
		c.Take(Gets("PFCOUNT $key $other", estimate), Gets("PFMERGE $key $other", BeOK()), Gets("PFCOUNT $key", estimate))
	}, Label("large"), RESP2Only)
})
