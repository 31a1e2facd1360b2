package lists

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("LPOP", func() { pops("LPOP", "a", "b c", "d e") })

var _ = Describe("RPOP", func() { pops("RPOP", "e", "d c", "a b") })

// pops takes what one pop and then a pop of two take from five, and what is left.
func pops(command, first, next, left string) {
	line := command + " $key"
	TypicalOfType(five, line, BeBulk(first))
	Runs("removes the key that it empties", AList, Given(line+" 2", line), Lacks("$key"))
	Refuses("a count that is negative or no integer", five, BeError("ERR value is out of range, must be positive"),
		Each(line+" ?", "-1", "x", "1.5")...)
	Refuses("a second count", five, BeArityError(strings.ToLower(command)), line+" 1 1")

	Runs("takes one element, or as many as the count", five,
		Gets(line, BeBulk(first)),
		Gets(line+" 2", BeWords(next)),
		holds("$key", left))
	Runs("takes nothing for a count of 0", five,
		Gets(line+" 0", BeEmptyArray().On(Redis62, BeNullArray())),
		holds("$key", "a b c d e"))

	It("takes all of a long list for a count beyond its length", func(c *Client, key string) {
		elements := fillLong(c, key)
		if command == "RPOP" {
			slices.Reverse(elements)
		}
		Expect(c.Do(command, key, "400")).To(BeBulks(elements[:400]...))
		Expect(c.Do(command, key, MaxInt)).To(BeBulks(elements[400:]...))
		c.Take(Lacks("$key"))
	}, Label("large"))
}

var _ = Describe("LMPOP", func() {
	popsFromMany("LMPOP")
})

// bePopped expects LMPOP's reply.
func bePopped(key, elements string) Shape { return BeArray(BeKey(key), BeWords(elements)) }

// popsFromMany takes the words that come before the number of keys.
func popsFromMany(command string) {
	line := command + " 1 $key"
	TypicalOfType(AList, line+" LEFT", bePopped("key", "a"))
	Refuses("fewer keys than it announces", AList, BeSyntaxError(), command+" 2 $key LEFT")

	Runs("pops from the end that it is given", five,
		Gets(line+" LEFT", bePopped("key", "a")),
		Gets(line+" right", bePopped("key", "e")),
		holds("$key", "b c d"))
	Runs("pops as many as COUNT", five,
		Gets(line+" RIGHT COUNT 2", bePopped("key", "e d")),
		Gets(line+" LEFT COUNT 2", bePopped("key", "a b")),
		holds("$key", "c"))
	Runs("pops only from the first key that exists", AList,
		Given("RPUSH $other x"),
		Gets(command+" 3 $missing $key $other LEFT COUNT 10", bePopped("key", "a b c")),
		Lacks("$key"),
		holds("$other", "x"))
	Runs("looks at the types of keys only until it finds a list", AList,
		Given("SET $text v"),
		Gets(command+" 2 $text $key LEFT", BeWrongType()),
		Gets(command+" 2 $key $text LEFT", bePopped("key", "a")))
}
