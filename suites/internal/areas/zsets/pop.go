package zsets

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// end is what popping from one end of five gives: one pop, then two, and the rest.
type end struct{ name, member, score, next, left string }

var (
	lowest  = end{"MIN", "a", "1", "b 2 c 3", "d 4 e 5"}
	highest = end{"MAX", "e", "5", "d 4 c 3", "a 1 b 2"}
)

var _ = Describe("ZPOPMIN", func() { pops(lowest) })

var _ = Describe("ZPOPMAX", func() { pops(highest) })

func pops(from end) {
	line := "ZPOP" + from.name + " $key"
	first := BeArray(BeBulk(from.member), BeDouble(from.score))
	TypicalOfType(five, line, first)
	Runs("removes the key that it empties", AZSet, Given(line, line+" 100"), Lacks("$key"))
	Refuses("a count that is no integer", five, BeError("ERR value is out of range, must be positive").On(Redis62, BeNotInteger()),
		Each(line+" ?", "x", "1.5")...)
	Refuses("a second count", five, BeSyntaxError(), line+" 1 1")

	Runs("returns nothing for a missing key", Nothing, Gets(line, BeEmptyArray()), Gets(line+" 2", BeEmptyArray()))
	Runs("takes nothing for a count of 0", five, Gets(line+" 0", BeEmptyArray()), Gets("ZCARD $key", BeInt(5)))
	Runs("takes one member, or as many as the count", five,
		Gets(line, first),
		Gets(line+" 2", beScored(from.next)),
		holds("$key", from.left))
	Runs("nests the pair for a count of 1 in RESP3", five, Gets(line+" 1", BeScored(from.member, from.score)))
	Runs("breaks a tie by member", level, Gets(line, BeArray(BeBulk(from.member), BeDouble("0"))))
}

var _ = Describe("BZPOPMIN", func() { popsOrWaits(lowest) }, Label("blocking"))

var _ = Describe("BZPOPMAX", func() { popsOrWaits(highest) }, Label("blocking"))

func beFrom(key, member, score string) Shape {
	return BeArray(BeKey(key), BeBulk(member), BeDouble(score))
}

func popsOrWaits(from end) {
	command := "BZPOP" + from.name
	first := beFrom("key", from.member, from.score)
	TypicalOfType(five, command+" $key 0", first)
	Blocks(Popper{
		Line:    command + " $key ?",
		Feed:    "ZADD $key 1.5 ?",
		Reply:   func(member string) Shape { return beFrom("key", member, "1.5") },
		InMulti: BeNullArray(),
	})

	Runs("pops at once from the first key that exists", five,
		Given("ZADD $other -9 x 9 y"),
		Gets(command+" $missing $key $other 0", first),
		Gets("ZCARD $key", BeInt(4)),
		Gets("ZCARD $other", BeInt(2)))

	It("sees the whole of the write that wakes it, on any of its keys", func(c *Client, key string) {
		waiter := c.Waiter(command + " $other $key 0")
		c.Fill(five, key)
		Expect(waiter.Receive()).To(first)
		Expect(c.Do("ZCARD", key)).To(BeInt(4))
	})

	It("is woken by a stored union", func(c *Client, _, other string) {
		waiter := c.Waiter(command + " $key 0")
		c.Fill(five, other)
		c.GivenLines("ZUNIONSTORE $key 1 $other")
		Expect(waiter.Receive()).To(first)
	})
}

var _ = Describe("ZMPOP", func() {
	popsFromMany("ZMPOP")
})

var _ = Describe("BZMPOP", func() {
	popsFromMany("BZMPOP 0")
	Blocks(Popper{
		Line:    "BZMPOP ? 1 $key MIN",
		Feed:    "ZADD $key 1.5 ?",
		Reply:   func(member string) Shape { return bePopped(member + " 1.5") },
		InMulti: BeNullArray(),
	})

	It("keeps its end and COUNT while it waits", func(c *Client, key string) {
		first, second := c.Waiter("BZMPOP 0 2 $other $key MAX COUNT 2"), c.Waiter("BZMPOP 0 1 $key MIN COUNT 10")
		c.Fill(five, key)
		Expect(first.Receive()).To(bePopped("e 5 d 4"))
		Expect(second.Receive()).To(bePopped("a 1 b 2 c 3"))
	})
}, Label("blocking"))

// bePopped expects ZMPOP's reply from $key, whose pairs are nested in both protocols.
func bePopped(scored string) Shape {
	return BeArray(BeKey("key"), BeScoredPairs(strings.Fields(scored)...))
}

// popsFromMany takes the words that come before the number of keys.
func popsFromMany(command string) {
	line := command + " 1 $key"
	TypicalOfType(AZSet, line+" MIN", bePopped("a 1"))
	Refuses("fewer keys than it announces", AZSet, BeSyntaxError(), command+" 2 $key MIN")

	for _, from := range []end{lowest, highest} {
		Runs("pops one member, or as many as COUNT, from "+from.name, five,
			Gets(line+" "+from.name, bePopped(from.member+" "+from.score)),
			Gets(line+" "+from.name+" COUNT 2", bePopped(from.next)),
			holds("$key", from.left))
	}
	Runs("pops only from the first key that exists", AZSet,
		Given("ZADD $other 0 x"),
		Gets(command+" 3 $missing $key $other min count 10", bePopped("a 1 b 2 c 3")),
		Lacks("$key"),
		holds("$other", "x 0"))
}
