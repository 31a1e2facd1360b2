package lists

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("LSET", func() {
	TypicalOfType(AList, "LSET $key 0 x", BeOK())
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "LSET $key 0 x")
	Refuses("an index beyond either end", AList, BeError("ERR index out of range"), Each("LSET $key ? x", "3", "-4", "1000000")...)
	Refuses("an index that is no integer", AList, BeNotInteger(), NotIntegers("LSET $key ? x")...)

	Runs("replaces the element at an index from either end", five,
		Gets("LSET $key 1 x", BeOK()),
		Gets("LSET $key -1 y", BeOK()),
		Gets("LSET $key -5 z", BeOK()),
		holds("$key", "z x c d y"))

	It("swaps small and large elements in a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		elements[100], elements[Many/2] = elements[Many/2], Binary
		Expect(c.Do("LSET", key, "100", elements[100])).To(BeOK())
		Expect(c.Do("LSET", key, Itoa(Many/2), Binary)).To(BeOK())
		Expect(c.Do("LRANGE", key, "0", "-1")).To(BeBulks(elements...))
	}, Label("large"))
})

var _ = Describe("LINSERT", func() {
	TypicalOfType(AList, "LINSERT $key BEFORE b x", BeInt(4))
	Refuses("an unknown position", AList, BeSyntaxError(), "LINSERT $key BESIDE a x")

	Runs("replies 0 for a missing key", Nothing, Gets("LINSERT $key BEFORE a x", BeInt(0)), Lacks("$key"))
	Runs("replies -1 without the pivot", AList, Gets("LINSERT $key AFTER z x", BeInt(-1)), holds("$key", "a b c"))
	Runs("inserts BEFORE the first match", repeated,
		Gets("LINSERT $key BEFORE x new", BeInt(8)),
		holds("$key", "new x a x b x c x"))
	Runs("inserts AFTER the first match", repeated,
		Gets("LINSERT $key AFTER x new", BeInt(8)),
		holds("$key", "x new a x b x c x"))
	Runs("inserts after the tail", AList, Gets("LINSERT $key after c x", BeInt(4)), holds("$key", "a b c x"))

	It("inserts all along a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		for i := Many - 100; i > 0; i -= 100 {
			inserted := strings.Repeat(Itoa(i), 1000)
			Expect(c.Do("LINSERT", key, "AFTER", elements[i], inserted)).To(BeInt(len(elements) + 1))
			elements = slices.Insert(elements, i+1, inserted)
		}
		Expect(c.Do("LRANGE", key, "0", "-1")).To(BeBulks(elements...))
	}, Label("large"))
})

var _ = Describe("LREM", func() {
	TypicalOfType(AList, "LREM $key 0 b", BeInt(1))
	Runs("removes the key that it empties", AList, Given("LREM $key 0 a", "LREM $key 1 b", "LREM $key -1 c"), Lacks("$key"))
	Refuses("a count that is no integer", AList, BeNotInteger(), NotIntegers("LREM $key ? a")...)

	for _, removal := range []struct {
		rule, arguments string
		removed         int
		left            string
	}{
		{"removes every match for a count of 0", "0 x", 4, "a b c"},
		{"removes from the head for a positive count", "2 x", 2, "a b x c x"},
		{"removes from the tail for a negative count", "-2 x", 2, "x a x b c"},
		{"removes what there is for a greater count", "100 x", 4, "a b c"},
		{"removes nothing without a match", "0 X", 0, "x a x b x c x"},
	} {
		Runs(removal.rule, repeated, Gets("LREM $key "+removal.arguments, BeInt(removal.removed)), holds("$key", removal.left))
	}
	Runs("compares numbers as text", Nothing,
		Given("RPUSH $key 01 1 1.0"),
		Gets("LREM $key 0 1", BeInt(1)),
		holds("$key", "01 1.0"))

	It("removes a run that spans chunks of a long list", func(c *Client, key string) {
		c.Given(Spread(slices.Repeat([]string{Long}, 100), "RPUSH", key, "first")...)
		c.Given("RPUSH", key, "last")
		Expect(c.Do("LREM", key, "-99", Long)).To(BeInt(99))
		c.Take(holds("$key", "first "+Long+" last"))
	}, Label("large"))
})

var _ = Describe("LTRIM", func() {
	TypicalOfType(AList, "LTRIM $key 0 1", BeOK())
	Runs("removes the key that it empties", AList, Given("LTRIM $key 1 0"), Lacks("$key"))
	Runs("accepts a missing key", Nothing, Gets("LTRIM $key 0 1", BeOK()), Lacks("$key"))
	Refuses("a start that is no integer", AList, BeNotInteger(), NotIntegers("LTRIM $key ? 1")...)
	Refuses("a stop that is no integer", AList, BeNotInteger(), NotIntegers("LTRIM $key 1 ?")...)

	for _, r := range ranges {
		Runs("keeps "+r.name, five, Gets("LTRIM $key "+r.bounds, BeOK()), holds("$key", r.elements))
	}

	It("cuts both ends of a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		Expect(c.Do("LTRIM", key, "250", "-251")).To(BeOK())
		Expect(c.Do("LRANGE", key, "0", "-1")).To(BeBulks(elements[250 : Many-250]...))
	}, Label("large"))
})
