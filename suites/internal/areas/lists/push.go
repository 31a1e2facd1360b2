package lists

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("LPUSH", func() {
	pushes("LPUSH", "y x a b c")
	creates("LPUSH", "c b a")
})

var _ = Describe("RPUSH", func() {
	pushes("RPUSH", "a b c x y")
	creates("RPUSH", "a b c")
})

var _ = Describe("LPUSHX", func() {
	pushes("LPUSHX", "y x a b c")
	Runs("does not create a list", Nothing, Gets("LPUSHX $key a b", BeInt(0)), Lacks("$key"))
})

var _ = Describe("RPUSHX", func() {
	pushes("RPUSHX", "a b c x y")
	Runs("does not create a list", Nothing, Gets("RPUSHX $key a b", BeInt(0)), Lacks("$key"))
})

func pushes(command, result string) {
	TypicalOfType(AList, command+" $key x", BeInt(4))
	Runs("pushes each element in turn", AList, Gets(command+" $key x y", BeInt(5)), holds("$key", result))

	It("keeps every element byte for byte", func(c *Client, key string) {
		elements := []string{"", Binary, "0", "-0", "007", "+1", "1.0", " 1", "127", "128", "-4097", MaxInt, MinInt, MaxInt + "0",
			"", Long}
		c.Given("RPUSH", key, "first")
		Expect(c.Do(Spread(elements, command, key)...)).To(BeInt(len(elements) + 1))
		want := slices.Insert(elements, 0, "first")
		if command[0] == 'L' {
			slices.Reverse(want)
		}
		Expect(c.Do("LRANGE", key, "0", "-1")).To(BeBulks(want...))
	})
}

func creates(command, result string) {
	Runs("creates a list", Nothing,
		Gets(command+" $key a b c", BeInt(3)),
		holds("$key", result),
		Gets("TYPE $key", BeStatus("list")))

	It("starts afresh on a list that has expired", func(c *Client, key string) {
		c.Fill(AList, key)
		c.Expire(key)
		Expect(c.Do(command, key, "x")).To(BeInt(1))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	}, RESP2Only)
}
