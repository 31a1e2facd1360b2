package zsets

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("ZCARD", func() {
	TypicalOfType(AZSet, "ZCARD $key", BeInt(3))

	It("counts a large sorted set", func(c *Client, key string) {
		fillLarge(c, key)
		Expect(c.Do("ZCARD", key)).To(BeInt(Many))
	}, Label("large"))
})

var _ = Describe("ZSCORE", func() {
	TypicalOfType(AZSet, "ZSCORE $key b", BeDouble("2"))
	Runs("replies null for a missing member or key", AZSet, Gets("ZSCORE $key x", BeNull()), Gets("ZSCORE $missing a", BeNull()))
	Runs("writes the fewest digits that read back as the score", AZSet,
		Given("ZADD $key 0.1 a 3.14159 b 1234567.125 c"),
		Gets("ZSCORE $key a", BeDouble("0.1").On(Redis62, BeDouble("0.10000000000000001"))),
		Gets("ZSCORE $key b", BeDouble("3.14159").On(Redis62, BeDouble("3.1415899999999999"))),
		Gets("ZSCORE $key c", BeDouble("1234567.125")))
	Runs("writes whole numbers plainly and extremes with an exponent", AZSet,
		Given("ZADD $key 1e15 a 1.7976931348623157e308 b -inf c"),
		Gets("ZSCORE $key a", BeDouble("1000000000000000")),
		Gets("ZSCORE $key b", BeDouble("1.7976931348623157e+308")),
		Gets("ZSCORE $key c", BeDouble("-inf")))
})

var _ = Describe("ZMSCORE", func() {
	TypicalOfType(AZSet, "ZMSCORE $key a", BeArray(BeDouble("1")))
	Runs("answers each member in the order asked", AZSet,
		Gets("ZMSCORE $key c x c a", BeArray(BeDouble("3"), BeNull(), BeDouble("3"), BeDouble("1"))))
})

var _ = Describe("ZRANK", func() { ranks("ZRANK", func(i, _ int) int { return i }) })

var _ = Describe("ZREVRANK", func() { ranks("ZREVRANK", func(i, size int) int { return size - 1 - i }) })

func ranks(command string, rank func(ascending, size int) int) {
	line := command + " $key"
	TypicalOfType(AZSet, line+" a", BeInt(rank(0, 3)))
	Runs("replies null for a missing member or key", AZSet, Gets(line+" x", BeNull()), Gets(command+" $missing a", BeNull()))
	Runs("ranks equal scores by member", level, Gets(line+" b", BeInt(rank(1, 5))), Gets(line+" e", BeInt(rank(4, 5))))
	Runs("adds the score with WITHSCORE", five, OnlyOn(Since72),
		Gets(line+" d WITHSCORE", BeArray(BeInt(rank(3, 5)), BeDouble("4"))))
	Runs("replies a null array for what is missing with WITHSCORE", AZSet, OnlyOn(Since72),
		Gets(line+" x WITHSCORE", BeNullArray()),
		Gets(command+" $missing a WITHSCORE", BeNullArray()))

	It("ranks members all along a large sorted set", func(c *Client, key string) {
		names := fillLarge(c, key)
		for i := 0; i < Many; i += 85 {
			Expect(c.Do(command, key, names[i])).To(BeInt(rank(i, Many)))
		}
	}, Label("large"))
}

var _ = Describe("ZRANDMEMBER", func() {
	Picks(members, "ZRANDMEMBER")
	PicksWithValues(members, "ZRANDMEMBER", "WITHSCORES", BeDouble)
})

var _ = Describe("ZSCAN", func() {
	Scans(members, "ZSCAN")
	Runs("matches members and not scores", AZSet, ScanFinds("ZSCAN", "MATCH [a2]", "a", "1"))
	Runs("spells a large set's scores with 17 digits", Nothing, OnlyOn(Redis62|Redis72),
		Given("ZADD $key 0.1 "+Long),
		func(c *Client) {
			if c.Line("OBJECT ENCODING $key").Is(BeBulkMatching("^(listpack|ziplist)$")) {
				c.Skip("needs encoding limits that a member of 256 bytes exceeds")
			}
		},
		ScanFinds("ZSCAN", "COUNT 9", Long, "0.10000000000000001"))
	Runs("returns only members with NOSCORES", AZSet, ScanFinds("ZSCAN", "NOSCORES", "a", "b", "c"))
})
