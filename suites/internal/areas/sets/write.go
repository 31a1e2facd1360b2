package sets

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SADD", func() {
	TypicalOfType(ASet, "SADD $key x", BeInt(1))

	Runs("creates a set", Nothing, Gets("SADD $key a b", BeInt(2)), holds("$key", "a b"), Gets("TYPE $key", BeStatus("set")))
	Runs("counts each new member once", ASet,
		Gets("SADD $key a x x A", BeInt(2)),
		Gets("SADD $key a", BeInt(0)),
		holds("$key", "a b c x A"))
	Runs("adds integers of every width", numbers,
		Gets("SADD $key -32769 2 2147483648 "+MinInt+" "+MaxInt, BeInt(4)),
		holds("$key", "1 2 3 -32769 2147483648 "+MinInt+" "+MaxInt))
	Runs("tells other spellings of an integer from it", numbers,
		Gets("SADD $key 01 +1 1.0 0 -0 9223372036854775808 1", BeInt(6)),
		holds("$key", "1 2 3 01 +1 1.0 0 -0 9223372036854775808"))

	It("keeps members byte for byte", func(c *Client, key string) {
		names := []string{"", Binary, "a", "a\x00", " ", Long}
		Expect(c.Do(Spread(names, "SADD", key)...)).To(BeInt(len(names)))
		Expect(c.Do("SMEMBERS", key)).To(BeSet(names...))
	})

	It("grows a set of integers beyond its compact size", func(c *Client, key string) {
		names := Numbered("", Many)
		Expect(c.Do(Spread(names[:500], "SADD", key)...)).To(BeInt(500))
		Expect(c.Do(Spread(names, "SADD", key)...)).To(BeInt(Many - 500))
		Expect(c.Do("SMEMBERS", key)).To(BeSet(names...))
	}, Label("large"))

	It("starts afresh on a set that has expired", func(c *Client, key string) {
		c.Fill(ASet, key)
		c.Expire(key)
		c.Take(Gets("SADD $key a", BeInt(1)), holds("$key", "a"), Gets("TTL $key", BeInt(-1)))
	}, RESP2Only)
})

var _ = Describe("SREM", func() {
	TypicalOfType(ASet, "SREM $key a", BeInt(1))
	Runs("removes the key that it empties", ASet, Given("SREM $key a b c x"), Lacks("$key"))
	Runs("counts each member that it removes once", ASet, Gets("SREM $key a x a c", BeInt(2)), holds("$key", "b"))
	Runs("removes an integer only by its own spelling", numbers, Gets("SREM $key 01 2.0 x 3", BeInt(1)), holds("$key", "1 2"))
})

var _ = Describe("SMOVE", func() {
	Typical(ASet, "SMOVE $key $dest a", BeInt(1))
	RefusesOtherTypes(ASet, "SMOVE $key $other a", "SMOVE $other $key a")
	Runs("removes the key that it empties", ASet, Given(Each("SMOVE $key $dest ?", "a", "b", "c")...), Lacks("$key"))

	Runs("moves a member to a new set", ASet, Gets("SMOVE $key $dest a", BeInt(1)), holds("$key", "b c"), holds("$dest", "a"))
	Runs("moves a text to a set of integers", ASet,
		Given("SADD $dest 1"),
		Gets("SMOVE $key $dest a", BeInt(1)),
		holds("$dest", "1 a"))
	Runs("removes a member that the destination already has", ASet,
		Given("SADD $dest a"),
		Gets("SMOVE $key $dest a", BeInt(1)),
		holds("$key", "b c"),
		holds("$dest", "a"))
	Runs("does nothing for what is no member", ASet, Gets("SMOVE $key $dest x", BeInt(0)), Lacks("$dest"))
	Runs("only tests membership if the source is the destination", ASet,
		Gets("SMOVE $key $key a", BeInt(1)),
		Gets("SMOVE $key $key x", BeInt(0)),
		holds("$key", "a b c"))
	Runs("replies 0 for a missing source, whatever the destination holds", AString, Gets("SMOVE $missing $key a", BeInt(0)))
	Runs("keeps the member if the destination is no set", ASet,
		Given("SET $dest text"),
		Gets("SMOVE $key $dest a", BeWrongType()),
		holds("$key", "a b c"))
})

var _ = Describe("SPOP", func() {
	TypicalOfType(ASet, "SPOP $key", BeBulkMatching("^[abc]$"))
	Runs("removes the key that it empties", ASet, Given("SPOP $key 2", "SPOP $key"), Lacks("$key"))
	Refuses("a count that is negative or no integer", ASet, BeError("ERR value is out of range, must be positive"),
		Each("SPOP $key ?", "-1", "x", "1.5")...)
	Refuses("a second count", ASet, BeSyntaxError(), "SPOP $key 1 1")

	Runs("replies null for a missing key, or nothing with a count", Nothing, Gets("SPOP $key", BeNull()), Gets("SPOP $key 2", BeSet()))
	Runs("takes nothing for a count of 0", ASet, Gets("SPOP $key 0", BeSet()), holds("$key", "a b c"))
	Runs("takes all for a count beyond the size", numbers, Gets("SPOP $key 4", beSet("1 2 3")), Lacks("$key"))
	Runs("removes the member that it returns", ASet, func(c *Client) {
		popped := c.Line("SPOP $key")
		c.Take(holds("$key", strings.Replace("a b c", popped.Text, "", 1)), Gets("SCARD $key", BeInt(2)))
	})

	for _, set := range []struct {
		kind  string
		names []string
	}{
		{"a small set", Numbered("m", 100)},
		{"a set of integers", Numbered("", 100)},
		{"a large set", Numbered("m", Many)},
	} {
		It("removes the members that it returns from "+set.kind, func(c *Client, key string) {
			members.Fill(c, key, set.names)
			left := slices.Clone(set.names)
			// Redis pops a few one by one, and most by keeping the rest.
			for _, count := range []int{1, 5, len(left) - 10} {
				popped := c.Do("SPOP", key, Itoa(count))
				Expect(popped).To(BeSetOf(slices.Repeat([]Shape{BeAnyBulk()}, count)...))
				taken := popped.Texts()
				left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(taken, name) })
			}
			Expect(c.Do("SMEMBERS", key)).To(BeSet(left...))
			Expect(c.Do("SCARD", key)).To(BeInt(4))
		})
	}
})
