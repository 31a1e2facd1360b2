package zsets

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var notScores = []string{"x", "nan", `""`, `" 1"`, "1,5", "(1"}

func beNaNError() Shape { return BeError("ERR resulting score is not a number (NaN)") }

var _ = Describe("ZADD", func() {
	TypicalOfType(AZSet, "ZADD $key 9 x", BeInt(1))
	Refuses("a score that is no number, and adds no other", AZSet, BeNotFloat(), Each("ZADD $key 9 x ? y", notScores...)...)
	Refuses("a score without a member", AZSet, BeSyntaxError(), "ZADD $key 9 x 8", "ZADD $key NX 9", "ZADD $key NX CH")

	Runs("creates a sorted set", Nothing,
		Gets("ZADD $key 2 b 1 a", BeInt(2)),
		holds("$key", "a 1 b 2"),
		Gets("TYPE $key", BeStatus("zset")))
	Runs("counts new members and moves old ones", AZSet, Gets("ZADD $key 9 a 0 x 2 b", BeInt(1)), holds("$key", "x 0 b 2 c 3 a 9"))
	Runs("keeps the last score of a repeated member", AZSet, Gets("ZADD $key 9 x 0 x", BeInt(1)), holds("$key", "x 0 a 1 b 2 c 3"))
	Runs("orders equal scores by the bytes of their members", AZSet,
		Gets(`ZADD $key 1 "\xff" 1 9 1 10 1 "" 1 B 1 "a\x00"`, BeInt(6)),
		Gets("ZRANGE $key 0 -1", BeBulks("", "10", "9", "B", "a", "a\x00", "\xff", "b", "c")))
	Runs("reads every spelling of a score", AZSet,
		Gets("ZADD $key -inf a +INF b 1.5e3 c -.25 d +2. e 007 f infinity g", BeInt(4)),
		holds("$key", "a -inf d -0.25 e 2 f 7 c 1500 b inf g inf"))
	Runs("tells neighbouring scores apart", AZSet,
		Gets("ZADD $key 1.0000000000000002 A 9007199254740992 b 9007199254740991 c", BeInt(1)),
		holds("$key", "a 1 A 1.0000000000000002 c 9007199254740991 b 9007199254740992"))

	It("keeps members byte for byte", func(c *Client, key string) {
		names := []string{"", Binary, "1", "01", "-0", MinInt, Long}
		members.Fill(c, key, names)
		Expect(c.Do("ZRANGE", key, "0", "-1")).To(BeBulks(names...))
	})

	It("moves members across a large sorted set", func(c *Client, key string) {
		names := fillLarge(c, key)
		last := names[Many-1]
		Expect(c.Do("ZADD", key, "inf", names[0], "-1", last)).To(BeInt(0))
		names[0], names[Many-1] = last, names[0]
		Expect(c.Do("ZRANGE", key, "0", "-1")).To(BeBulks(names...))
	}, Label("large"))

	It("starts afresh on a sorted set that has expired", func(c *Client, key string) {
		c.Fill(AZSet, key)
		c.Expire(key)
		c.Take(Gets("ZADD $key 9 a", BeInt(1)), holds("$key", "a 9"), Gets("TTL $key", BeInt(-1)))
	}, RESP2Only)
})

var _ = Describe("ZADD", func() {
	Refuses("NX with XX", AZSet, BeError("ERR XX and NX options at the same time are not compatible"), "ZADD $key NX XX 9 a")
	Refuses("two of GT, LT and NX", AZSet, BeError("ERR GT, LT, and/or NX options at the same time are not compatible"),
		Each("ZADD $key ? 9 a", "GT LT", "NX GT", "LT NX")...)
	Refuses("INCR with several members", AZSet, BeError("ERR INCR option supports a single increment-element pair"),
		"ZADD $key INCR 1 a 1 b")

	// The request raises a, lowers b, leaves c as it is and names a new x.
	for _, with := range []struct {
		options        string
		added, changed int
		result         string
	}{
		{"NX", 1, 1, "a 1 b 2 c 3 x 4"},
		{"XX", 0, 2, "b 0 c 3 a 5"},
		{"GT", 1, 2, "b 2 c 3 x 4 a 5"},
		{"LT", 1, 2, "b 0 a 1 c 3 x 4"},
		{"XX GT", 0, 1, "b 2 c 3 a 5"},
		{"LT XX", 0, 1, "b 0 a 1 c 3"},
	} {
		const pairs = " 5 a 0 b 3 c 4 x"
		Runs("writes only what "+with.options+" allows", AZSet,
			Gets("ZADD $key "+with.options+pairs, BeInt(with.added)),
			holds("$key", with.result))
		Runs("counts with CH what "+with.options+" changes", AZSet,
			Gets("ZADD $key ch "+strings.ToLower(with.options)+pairs, BeInt(with.changed)))
	}
	Runs("counts changed scores with CH", AZSet, Gets("ZADD $key CH 5 a 2 b 4 x", BeInt(2)))
	Runs("does not create a key with XX", Nothing,
		Gets("ZADD $key XX 1 a", BeInt(0)),
		Gets("ZADD $key XX INCR 1 a", BeNull()),
		Lacks("$key"))
	Runs("adds to the score with INCR", AZSet,
		Gets("ZADD $key INCR 1.5 a", BeDouble("2.5")),
		Gets("ZADD $key INCR -1 x", BeDouble("-1")),
		Gets("ZADD $key INCR 0 b", BeDouble("2")),
		holds("$key", "x -1 b 2 a 2.5 c 3"))
	Runs("replies null if a condition stops INCR", AZSet,
		Gets("ZADD $key NX INCR 1 a", BeNull()),
		Gets("ZADD $key XX INCR 1 x", BeNull()),
		Gets("ZADD $key GT INCR 0 a", BeNull()),
		Gets("ZADD $key LT INCR 0.5 a", BeNull()),
		holds("$key", "a 1 b 2 c 3"))
	Runs("compares the sum, not the increment, for GT with INCR", AZSet, Gets("ZADD $key GT INCR 1 c", BeDouble("4")))
	Runs("refuses an INCR that gives no number", AZSet,
		Given("ZADD $key inf c"),
		Gets("ZADD $key INCR -inf c", beNaNError()),
		holds("$key", "a 1 b 2 c inf"))
})

var _ = Describe("ZINCRBY", func() {
	TypicalOfType(AZSet, "ZINCRBY $key 0.5 b", BeDouble("2.5"))
	Refuses("an increment that is no number", AZSet, BeNotFloat(), Each("ZINCRBY $key ? a", notScores...)...)

	Runs("creates a sorted set", Nothing, Gets("ZINCRBY $key -2 a", BeDouble("-2")), holds("$key", "a -2"))
	Runs("moves the member to its new rank", AZSet,
		Gets("ZINCRBY $key 10 a", BeDouble("11")),
		Gets("ZINCRBY $key -1 c", BeDouble("2")),
		Gets("ZINCRBY $key 0 x", BeDouble("0")),
		holds("$key", "x 0 b 2 c 2 a 11"))
	Runs("adds in double precision", AZSet,
		Given("ZADD $key 0.1 a"),
		Gets("ZINCRBY $key 0.2 a", BeDouble("0.30000000000000004")))
	Runs("overflows to infinity, and refuses to go on to no number", AZSet,
		Given("ZADD $key 1e308 c"),
		Gets("ZINCRBY $key 1e308 c", BeDouble("inf")),
		Gets("ZINCRBY $key -inf c", beNaNError()),
		holds("$key", "a 1 b 2 c inf"))
})

var _ = Describe("ZREM", func() {
	TypicalOfType(AZSet, "ZREM $key a", BeInt(1))
	Runs("removes the key that it empties", AZSet, Given("ZREM $key a b c x"), Lacks("$key"))
	Runs("counts each member that it removes once", AZSet, Gets("ZREM $key a x a c", BeInt(2)), holds("$key", "b 2"))
	Runs("does not take a score for a member", AZSet, Gets("ZREM $key 1", BeInt(0)), holds("$key", "a 1 b 2 c 3"))
})
