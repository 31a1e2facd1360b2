package streams

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("XLEN", func() {
	TypicalOfType(AStream, "XLEN $key", BeInt(3))
	Answers("replies 0 for a missing key", Nothing, "XLEN $key", BeInt(0))
})

var _ = Describe("XRANGE", func() { ranges("XRANGE", false) })

var _ = Describe("XREVRANGE", func() { ranges("XREVRANGE", true) })

// spans are ranges of AStream.
var spans = []struct {
	name, start, end string
	entries          []int
}{
	{"everything between minus and plus", "-", "+", []int{1, 2, 3}},
	{"the entries at both bounds", "2-1", "3-1", []int{2, 3}},
	{"the entries between bounds that are none", "1-2", "3-0", []int{2}},
	{"every sequence number of a time", "2", "2", []int{2}},
	{"the entries after an open start", "(1-1", "+", []int{2, 3}},
	{"the entries before an open end", "-", "(3-1", []int{1, 2}},
	{"nothing for a start after the end", "3", "1", nil},
	{"nothing beyond the last entry", "4", maxID, nil},
}

func ranges(command string, descending bool) {
	between := func(start, end string) string {
		if descending {
			start, end = end, start
		}
		return command + " $key " + start + " " + end
	}
	inOrder := func(numbers ...int) []int {
		numbers = slices.Clone(numbers)
		if descending {
			slices.Reverse(numbers)
		}
		return numbers
	}
	line, all := between("-", "+"), inOrder(1, 2, 3)

	TypicalOfType(AStream, line, beEntries(all...))
	Answers("returns nothing for a missing key", Nothing, line, BeEmptyArray())
	Refuses("a malformed start", AStream, beInvalidID(), append(notIDs(between("?", "+")), between("(-", "+"))...)
	Refuses("a malformed end", AStream, beInvalidID(), append(notIDs(between("-", "?")), between("-", "(+"))...)
	Refuses("an open start at the greatest ID", AStream, BeError("ERR invalid start ID for the interval"), between("("+maxID, "+"))
	Refuses("an open end at the least ID", AStream, BeError("ERR invalid end ID for the interval"), between("-", "(0-0"))
	Refuses("a COUNT that is no integer", AStream, BeNotInteger(), NotIntegers(line+" COUNT ?")...)
	Refuses("unknown and incomplete options", AStream, BeSyntaxError(), line+" COUNT", line+" LIMIT 1")

	for _, s := range spans {
		Answers("returns "+s.name, AStream, between(s.start, s.end), beEntries(inOrder(s.entries...)...))
	}
	Runs("stops after COUNT entries", AStream, Gets(line+" COUNT 2", beEntries(all[:2]...)), Gets(line+" count 9", beEntries(all...)))
	Runs("replies a null array for a COUNT below 1", AStream, Gets(line+" COUNT 0", BeNullArray()),
		Gets(line+" COUNT -1", BeNullArray()))
	Runs("does not count deleted entries", AStream, Given("XDEL $key 2-1"), Gets(line+" COUNT 2", beEntries(inOrder(1, 3)...)))

	It("returns any part of a long stream", func(c *Client, key string) {
		fillLong(c, key)
		ends := inOrder(150, 450)
		Expect(c.Line(between("150", "450"))).To(beLongEntries(ends[0], ends[1]))
	}, Label("large"), RESP2Only)
}
