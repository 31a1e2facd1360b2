package streams

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("XLEN", func() {
	TypicalOfType(AStream, "XLEN $key", BeInt(3))
})

var _ = Describe("XRANGE", func() { ranges("XRANGE", false) })

var _ = Describe("XREVRANGE", func() { ranges("XREVRANGE", true) })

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
	Refuses("a malformed start", AStream, beInvalidID(), append(notIDs(between("?", "+")), between("(-", "+"))...)
	Refuses("a malformed end", AStream, beInvalidID(), append(notIDs(between("-", "?")), between("-", "(+"))...)
	Refuses("an open start at the greatest ID", AStream, BeError("ERR invalid start ID for the interval"), between("("+maxID, "+"))
	Refuses("an open end at the least ID", AStream, BeError("ERR invalid end ID for the interval"), between("-", "(0-0"))
	Refuses("a COUNT that is no integer", AStream, BeNotInteger(), NotIntegers(line+" COUNT ?")...)
	Refuses("unknown and incomplete options", AStream, BeSyntaxError(), line+" COUNT", line+" LIMIT 1")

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
