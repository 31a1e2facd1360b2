package zsets

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// reading is the Step that sends a request for a range and expects its members.
type reading func(arguments string, names ...string) Step

func returning(command string) reading {
	return func(arguments string, names ...string) Step {
		return Gets(command+" $key"+arguments, BeBulks(names...))
	}
}

func storing(arguments string, names ...string) Step {
	return func(c *Client) {
		c.Take(
			Gets("ZRANGESTORE $dest $key"+arguments, BeInt(len(names))),
			Gets("ZRANGE $dest 0 -1", BeBulks(slices.Sorted(slices.Values(names))...)))
	}
}

var _ = Describe("ZRANGE", func() {
	TypicalOfType(AZSet, "ZRANGE $key 0 1", BeWords("a b"))
	readsOnEveryScale("ZRANGE $key", returning("ZRANGE"))
	Refuses("WITHSCORES with BYLEX", level, BeError("ERR syntax error, WITHSCORES not supported in combination with BYLEX"),
		"ZRANGE $key - + BYLEX WITHSCORES")

	Runs("returns nothing for a missing key", Nothing,
		Gets("ZRANGE $key 0 -1", BeEmptyArray()),
		Gets("ZRANGE $key 0 1 BYSCORE WITHSCORES", BeEmptyArray()),
		Gets("ZRANGE $key - + BYLEX", BeEmptyArray()))
	Runs("adds scores with WITHSCORES", five,
		Gets("ZRANGE $key 1 2 WITHSCORES", beScored("b 2 c 3")),
		Gets("ZRANGE $key 5 0 withscores limit 1 2 rev byscore", beScored("d 4 c 3")))

	It("returns any part of a large sorted set", func(c *Client, key string) {
		names := fillLarge(c, key)
		Expect(c.Do("ZRANGE", key, "150", "-151")).To(BeBulks(names[150 : Many-150]...))
		Expect(c.Do("ZRANGE", key, "(99", "500", "BYSCORE", "LIMIT", "200", "150")).To(BeBulks(names[300:450]...))
		Expect(c.Do("ZRANGE", key, "499", "0", "BYSCORE", "REV", "LIMIT", "200", "150")).To(BeBulks(reversed(names[150:300])...))
	}, Label("large"))
})

var _ = Describe("ZRANGESTORE", func() {
	const line = "ZRANGESTORE $dest $key"
	TypicalOfType(AZSet, line+" 0 1", BeInt(2))
	ReplacesDestination(AZSet, line+" 0 1", BeInt(2), "zset")
	readsOnEveryScale(line, storing)
	Refuses("WITHSCORES", AZSet, BeSyntaxError(), line+" 0 1 WITHSCORES")

	Runs("copies the scores", five, Gets(line+" 0 1 REV", BeInt(2)), holds("$dest", "d 4 e 5"), Gets("ZCARD $key", BeInt(5)))
	Runs("may store over its source", five, Gets("ZRANGESTORE $key $key 1 2", BeInt(2)), holds("$key", "b 2 c 3"))

	It("copies part of a large sorted set", func(c *Client, key string) {
		names := fillLarge(c, key)
		Expect(c.Line(line + " 100 -101")).To(BeInt(Many - 200))
		Expect(c.Line("ZRANGE $dest 0 -1")).To(BeBulks(names[100 : Many-100]...))
	}, Label("large"))
})

func readsOnEveryScale(line string, read reading) {
	byRank.refusesBounds("a rank that is no integer", line+" ?")
	byScore.refusesBounds("a bound that is no score", line+" ? BYSCORE")
	byLex.refusesBounds("a bound that is no range item", line+" ? BYLEX")
	Refuses("LIMIT on ranks", AZSet,
		BeError("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"), line+" 0 -1 LIMIT 0 1")
	Refuses("unknown and conflicting options", AZSet, BeSyntaxError(),
		Each(line+" 0 1 ?", "BYRANK", "BYSCORE BYLEX", "BYSCORE LIMIT 0")...)

	for _, s := range byRank.spans() {
		Runs("takes "+s.name, five, read(s.ascending(), s.names()...), read(s.ascending()+" REV", mirrored(s)...))
	}
	for _, on := range []scale{byScore, byLex} {
		option := " " + on.option
		for _, s := range on.spans() {
			Runs("takes "+s.name, on.sample,
				read(s.ascending()+option, s.names()...),
				read(s.descending()+option+" REV", reversed(s.names())...))
		}
		Runs("pages with LIMIT"+option, on.sample, pages(read, on.all.ascending()+option, on.all.names())...)
		Runs("pages with LIMIT"+option+" REV", on.sample, pages(read, on.all.descending()+option+" REV", reversed(on.all.names()))...)
	}
}

func pages(read reading, everything string, names []string) []Step {
	return []Step{
		read(everything+" LIMIT 1 2", names[1:3]...),
		read(everything+" LIMIT 3 10", names[3:]...),
		read(everything+" LIMIT 2 -1", names[2:]...),
		read(everything + " LIMIT 0 0"),
		read(everything + " LIMIT 5 1"),
	}
}

var _ = Describe("ZREVRANGE", func() {
	TypicalOfType(AZSet, "ZREVRANGE $key 0 1", BeWords("c b"))
	byRank.refusesBounds("a rank that is no integer", "ZREVRANGE $key ?")
	Refuses("the options of ZRANGE", AZSet, BeSyntaxError(), Each("ZREVRANGE $key 0 1 ?", "REV", "BYSCORE", "BYLEX")...)

	for _, s := range byRank.spans() {
		Runs("takes "+s.name, five, returning("ZREVRANGE")(s.ascending(), mirrored(s)...))
	}
	Runs("reverses the order of equal scores too", level, Gets("ZREVRANGE $key 0 -1", BeWords("e d c b a")))
	Runs("adds scores with WITHSCORES", five, Gets("ZREVRANGE $key 0 1 WITHSCORES", beScored("e 5 d 4")))
})

var _ = Describe("ZRANGEBYSCORE", func() {
	readsOn(byScore, "ZRANGEBYSCORE", span.ascending, span.names)
	Runs("adds scores with WITHSCORES", five, Gets("ZRANGEBYSCORE $key 2 5 WITHSCORES LIMIT 0 2", beScored("b 2 c 3")))
	Runs("leaves infinite scores out of an open range", AZSet,
		Given("ZADD $key -inf a inf c"),
		Gets("ZRANGEBYSCORE $key -inf inf", BeWords("a b c")),
		Gets("ZRANGEBYSCORE $key (-inf (inf", BeWords("b")))
})

var _ = Describe("ZREVRANGEBYSCORE", func() {
	readsOn(byScore, "ZREVRANGEBYSCORE", span.descending, fromTheTop)
	Runs("adds scores with WITHSCORES", five, Gets("ZREVRANGEBYSCORE $key 4 1 LIMIT 0 2 WITHSCORES", beScored("d 4 c 3")))
})

var _ = Describe("ZRANGEBYLEX", func() {
	readsOn(byLex, "ZRANGEBYLEX", span.ascending, span.names)
	Runs("compares bytes, also those of numbers", level,
		Given(`ZADD $key 0 9 0 10 0 Z 0 "e\x00" 0 "\xff"`),
		Gets("ZRANGEBYLEX $key [1 (a", BeWords("10 9 Z")),
		Gets("ZRANGEBYLEX $key (e +", BeBulks("e\x00", "\xff")))
})

var _ = Describe("ZREVRANGEBYLEX", func() { readsOn(byLex, "ZREVRANGEBYLEX", span.descending, fromTheTop) })

func fromTheTop(s span) []string { return reversed(s.names()) }

func readsOn(on scale, command string, bounds func(span) string, names func(span) []string) {
	line := command + " $key" + bounds(on.all)
	TypicalOfType(on.sample, line, BeBulks(names(on.all)...))
	on.refusesBounds("a malformed bound", command+" $key ?")
	Refuses("a LIMIT that is no integer", on.sample, BeNotInteger(), Each(line+" LIMIT ?", "x 1", "0 1.5")...)
	Refuses("unknown and incomplete options", on.sample, BeSyntaxError(), Each(line+" ?", "REV", "BYSCORE", "LIMIT", "LIMIT 0")...)

	for _, s := range on.spans() {
		Runs("takes "+s.name, on.sample, returning(command)(bounds(s), names(s)...))
	}
	Runs("pages with LIMIT", on.sample, pages(returning(command), bounds(on.all), names(on.all))...)
	// Valkey's answer depends on the encoding, and so did that of Redis from 7.4 on.
	beNothing := BeEmptyArray().On(Since74, BeEmptyArray().Before("redis 7.4.7 8.2.0", BeArray(BeAnyBulk())))
	Runs("returns nothing for a negative offset", on.sample, OnlyOn(AllProfiles&^Valkey91), Gets(line+" LIMIT -1 2", beNothing))
}

var _ = Describe("ZCOUNT", func() {
	counts(byScore, "ZCOUNT")

	It("counts within a large sorted set", func(c *Client, key string) {
		fillLarge(c, key)
		Expect(c.Do("ZCOUNT", key, "(99", "499")).To(BeInt(400))
	}, Label("large"))
})

var _ = Describe("ZLEXCOUNT", func() { counts(byLex, "ZLEXCOUNT") })

// countsMiddle declares what is regular about a command that replies with the size of a range.
func countsMiddle(on scale, command string) {
	line := command + " $key" + on.middle.ascending()
	TypicalOfType(on.sample, line, BeInt(3))
	on.refusesBounds("a malformed bound", command+" $key ?")
}

func counts(on scale, command string) {
	countsMiddle(on, command)
	for _, s := range on.spans() {
		Runs("counts "+s.name, on.sample, Gets(command+" $key"+s.ascending(), BeInt(len(s.names()))))
	}
}

var _ = Describe("ZREMRANGEBYRANK", func() {
	removes(byRank, "ZREMRANGEBYRANK")

	It("keeps the ranks of a large sorted set right", func(c *Client, key string) {
		names := fillLarge(c, key)
		Expect(c.Do("ZREMRANGEBYRANK", key, "100", "399")).To(BeInt(300))
		Expect(c.Do("ZRANK", key, names[500])).To(BeInt(200))
		Expect(c.Do("ZRANGE", key, "0", "-1")).To(BeBulks(slices.Delete(names, 100, 400)...))
	}, Label("large"))
})

var _ = Describe("ZREMRANGEBYSCORE", func() { removes(byScore, "ZREMRANGEBYSCORE") })

var _ = Describe("ZREMRANGEBYLEX", func() { removes(byLex, "ZREMRANGEBYLEX") })

func removes(on scale, command string) {
	countsMiddle(on, command)
	Runs("removes the key that it empties", on.sample, Given(command+" $key"+on.all.ascending()), Lacks("$key"))

	for _, s := range on.spans() {
		left := strings.Replace(on.all.members, s.members, "", 1)
		Runs("removes "+s.name, on.sample,
			Gets(command+" $key"+s.ascending(), BeInt(len(s.names()))),
			Gets("ZRANGE $key 0 -1", BeWords(left)))
	}
}
