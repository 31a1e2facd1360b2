package lists

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("LLEN", func() {
	TypicalOfType(AList, "LLEN $key", BeInt(3))

	It("counts a long list", func(c *Client, key string) {
		fillLong(c, key)
		Expect(c.Do("LLEN", key)).To(BeInt(Many))
	}, Label("large"))
})

var _ = Describe("LINDEX", func() {
	TypicalOfType(AList, "LINDEX $key 1", BeBulk("b"))
	Refuses("an index that is no integer", AList, BeNotInteger(), NotIntegers("LINDEX $key ?")...)

	Runs("counts from the head, or from the tail if negative", AList,
		Gets("LINDEX $key 0", BeBulk("a")),
		Gets("LINDEX $key 2", BeBulk("c")),
		Gets("LINDEX $key -1", BeBulk("c")),
		Gets("LINDEX $key -3", BeBulk("a")))
	Runs("replies null beyond either end", AList,
		Gets("LINDEX $key 3", BeNull()),
		Gets("LINDEX $key -4", BeNull()),
		Gets("LINDEX $key 4294967296", BeNull()),
		Gets("LINDEX $key "+MaxInt, BeNull()))

	It("finds elements all along a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		for i := 0; i < Many; i += 75 {
			Expect(c.Do("LINDEX", key, Itoa(i))).To(BeBulk(elements[i]))
			Expect(c.Do("LINDEX", key, Itoa(-1-i))).To(BeBulk(elements[Many-1-i]))
		}
	}, Label("large"))
})

// ranges are what LRANGE returns and LTRIM keeps of five.
var ranges = []struct{ name, bounds, elements string }{
	{"everything from 0 to -1", "0 -1", "a b c d e"},
	{"both bounds", "1 3", "b c d"},
	{"one element between equal bounds", "2 2", "c"},
	{"a range counted from the tail", "-3 -2", "c d"},
	{"a range with bounds of both signs", "-4 2", "b c"},
	{"up to the tail for a stop beyond it", "3 100", "d e"},
	{"from the head for a start before it", "-100 1", "a b"},
	{"everything between the 64-bit limits", MinInt + " " + MaxInt, "a b c d e"},
	{"nothing for a start after the stop", "3 1", ""},
	{"nothing for a start beyond the tail", "5 10", ""},
	{"nothing for a stop before the head", "0 -6", ""},
}

var _ = Describe("LRANGE", func() {
	TypicalOfType(AList, "LRANGE $key 0 1", BeWords("a b"))
	Refuses("a start that is no integer", AList, BeNotInteger(), NotIntegers("LRANGE $key ? 1")...)
	Refuses("a stop that is no integer", AList, BeNotInteger(), NotIntegers("LRANGE $key 0 ?")...)

	It("returns any part of a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		Expect(c.Do("LRANGE", key, "0", "-1")).To(BeBulks(elements...))
		Expect(c.Do("LRANGE", key, "150", "-151")).To(BeBulks(elements[150 : Many-150]...))
	}, Label("large"))
})

var _ = Describe("LPOS", func() {
	TypicalOfType(AList, "LPOS $key b", BeInt(1))
	Refuses("a RANK of 0", AList, BeErrorStarting("ERR RANK can't be zero"), "LPOS $key a RANK 0")
	Refuses("a RANK that is no integer", AList, BeNotInteger(), NotIntegers("LPOS $key a RANK ?")...)
	Refuses("a negative COUNT", AList, BeError("ERR COUNT can't be negative"), "LPOS $key a COUNT -1")
	Refuses("a negative MAXLEN", AList, BeError("ERR MAXLEN can't be negative"), "LPOS $key a MAXLEN -1")
	Refuses("unknown and incomplete options", AList, BeSyntaxError(), Each("LPOS $key a ?", "RANK", "COUNT", "MAXLEN", "FIRST 1")...)

	Runs("replies null without a match, or nothing with COUNT", AList,
		Gets("LPOS $key z", BeNull()),
		Gets("LPOS $key z COUNT 1", BeEmptyArray()),
		Gets("LPOS $missing a", BeNull()),
		Gets("LPOS $missing a COUNT 0", BeEmptyArray()))
	Runs("skips matches with RANK", repeated,
		Gets("LPOS $key x", BeInt(0)),
		Gets("LPOS $key x RANK 2", BeInt(2)),
		Gets("LPOS $key x RANK 5", BeNull()))
	Runs("searches from the tail with a negative RANK", repeated,
		Gets("LPOS $key x RANK -1", BeInt(6)),
		Gets("LPOS $key x RANK -2 COUNT 2", BeInts(4, 2)))
	Runs("returns up to COUNT matches, and all for 0", repeated,
		Gets("LPOS $key x COUNT 1", BeInts(0)),
		Gets("LPOS $key x COUNT 3", BeInts(0, 2, 4)),
		Gets("LPOS $key x COUNT 0", BeInts(0, 2, 4, 6)),
		Gets("LPOS $key x count 10 rank 3", BeInts(4, 6)))
	Runs("compares up to MAXLEN elements, and all for 0", repeated,
		Gets("LPOS $key b MAXLEN 3", BeNull()),
		Gets("LPOS $key b MAXLEN 4", BeInt(3)),
		Gets("LPOS $key c MAXLEN 0", BeInt(5)),
		Gets("LPOS $key x RANK -1 COUNT 0 MAXLEN 3", BeInts(6, 4)))
	Runs("compares numbers as text", Nothing,
		Given("RPUSH $key 01 1.0 +1 1"),
		Gets("LPOS $key 1 COUNT 0", BeInts(3)))

	It("finds an element deep in a long list", func(c *Client, key string) {
		elements := fillLong(c, key)
		Expect(c.Do("LPOS", key, elements[500])).To(BeInt(500))
		Expect(c.Do("LPOS", key, elements[14], "RANK", "-1")).To(BeInt(14))
	}, Label("large"))
})
