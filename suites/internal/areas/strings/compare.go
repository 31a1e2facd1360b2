package strings

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// The XXH3 digests of the sample string and of "v".
const (
	sampleDigest = "d0698444ed39c832"
	otherDigest  = "f7042be43fb80714"
)

// conditions are the comparisons of SET and DELEX, each with an argument that
// the sample string meets and one that it does not.
var conditions = []struct {
	name, met, unmet string
}{
	{"IFEQ", "10", "010"},
	{"IFNE", "010", "10"},
	{"IFDEQ", sampleDigest, otherDigest},
	{"IFDNE", otherDigest, sampleDigest},
}

func beBadDigest() Shape { return BeError("ERR must be exactly 16 hexadecimal characters") }

var _ = Describe("SET", func() {
	Refuses("a condition without its value", AString, BeSyntaxError(), "SET $key v IFEQ")
	Refuses("a digest of the wrong length", AString, beBadDigest(), "SET $key v IFDEQ abc", "SET $key v IFDNE abc")

	Runs("creates a missing key with IFNE but not with IFEQ", Nothing,
		Gets("SET $key a IFEQ a", BeNull()),
		Gets("SET $key b IFNE a", BeOK()),
		Gets("GET $key", BeBulk("b")))
	Runs("takes a digest in upper case", AString, Gets("SET $key v IFDEQ D0698444ED39C832", BeOK()))

	for _, condition := range conditions {
		It("writes only if "+condition.name+" holds", func(c *Client, key string) {
			c.Fill(AString, key)
			Expect(c.Do("SET", key, "a", condition.name, condition.unmet)).To(BeNull())
			Expect(c.Do("SET", key, "b", condition.name, condition.unmet, "GET")).To(BeBulk("10"))
			Expect(c.Do("SET", key, "c", condition.name, condition.met, "EX", "100")).To(BeOK())
			Expect(c.Do("GET", key)).To(BeBulk("c"))
			Expect(c.Do("TTL", key)).To(BeTTL(100))
		})

		Refuses(condition.name+" on another type", AList, BeWrongType(), "SET $key v "+condition.name+" "+condition.met)
	}
})

var _ = Describe("DELEX", func() {
	Typical(AString, "DELEX $key IFEQ 10", BeInt(1))
	Refuses("anything but one whole condition", AString, BeArityError("delex"), "DELEX $key IFEQ", "DELEX $key IFEQ 10 IFNE 1")
	Refuses("an unknown condition", AString, BeError("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"), "DELEX $key IF 10")
	Refuses("a digest of the wrong length", AString, beBadDigest(), "DELEX $key IFDEQ abc", "DELEX $key IFDNE abc")
	Refuses("a condition on another type", AList,
		BeError("ERR Key should be of string type if conditions are specified"), "DELEX $key IFNE a")

	It("removes any type without a condition", func(c *Client, key string) {
		c.Fill(AList, key)
		Expect(c.Do("DELEX", key)).To(BeInt(1))
		Expect(c.Do("DELEX", key)).To(BeInt(0))
	})

	for _, condition := range conditions {
		It("removes only if "+condition.name+" holds", func(c *Client, key string) {
			c.Fill(AString, key)
			Expect(c.Do("DELEX", key, condition.name, condition.unmet)).To(BeInt(0))
			Expect(c.Do("DELEX", key, condition.name, condition.met)).To(BeInt(1))
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
			Expect(c.Do("DELEX", key, condition.name, condition.met)).To(BeInt(0))
		})
	}
})

var _ = Describe("DELIFEQ", func() {
	TypicalOfType(AString, "DELIFEQ $key 10", BeInt(1))

	It("removes only a value with the same bytes", func(c *Client, key string) {
		c.Fill(AString, key)
		Expect(c.Do("DELIFEQ", key, "010")).To(BeInt(0))
		Expect(c.Do("DELIFEQ", key, "10")).To(BeInt(1))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})

var _ = Describe("DIGEST", func() {
	TypicalOfType(AString, "DIGEST $key", BeBulk(sampleDigest))

	It("is the XXH3 hash of the value", func(c *Client, key, other string) {
		c.Given("MSET", key, "v", other, "")
		Expect(c.Do("DIGEST", key)).To(BeBulk(otherDigest))
		Expect(c.Do("DIGEST", other)).To(BeBulk("2d06800538d394c2"))
	})
})
