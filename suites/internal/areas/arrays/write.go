package arrays

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("ARSET", func() {
	TypicalOfType(gapped, "ARSET $key 2 c", BeInt(1))
	refusesBadIndexes("ARSET $key ? x")
	Refuses("values that run beyond the last index", gapped, BeError("ERR array index overflow"), "ARSET $key "+lastIndex+" x y")

	Runs("creates an array that no list command takes", Nothing,
		Gets("ARSET $key 1 b c", BeInt(2)),
		holds("_ b c"),
		Gets("TYPE $key", BeStatus("array")),
		Gets("LLEN $key", BeWrongType()))
	Runs("writes consecutive slots and counts those that were empty", gapped, Gets("ARSET $key 1 B C D E", BeInt(2)),
		holds("a B C D E f"))
	Runs("writes far beyond the end", gapped,
		Gets("ARSET $key "+lastIndex+" z", BeInt(1)),
		Gets("ARGET $key "+lastIndex, BeBulk("z")),
		Gets("ARCOUNT $key", BeInt(5)))

	It("keeps every value byte for byte", func(c *Client, key string) {
		values := []string{"", Binary, "0", "-0", "007", "1.5", "1.50", "1e3", MaxInt, MinInt, "seven b", "eight by", Long}
		Expect(c.Do(Spread(values, "ARSET", key, "0")...)).To(BeInt(len(values)))
		Expect(c.Do("ARGETRANGE", key, "0", Itoa(len(values)-1))).To(BeBulks(values...))
	})

	It("writes across the edge of a slice", func(c *Client, key string) {
		values := Numbered("v", Many)
		Expect(c.Do(Spread(values, "ARSET", key, "4000")...)).To(BeInt(Many))
		Expect(c.Do("ARGETRANGE", key, "4000", Itoa(4000+Many-1))).To(BeBulks(values...))
	}, Label("large"))
})

var _ = Describe("ARMSET", func() {
	TypicalOfType(gapped, "ARMSET $key 2 c", BeInt(1))
	refusesBadIndexes("ARMSET $key 0 x ? y")
	Refuses("an index without a value", gapped, BeArityError("armset"), "ARMSET $key 0 x 1")
	Runs("writes each pair in turn and counts the slots that were empty", gapped,
		Gets("ARMSET $key 7 x 0 A 7 H 2 C", BeInt(2)),
		holds("A b C d _ f _ H"))
})

var _ = Describe("ARDEL", func() {
	TypicalOfType(gapped, "ARDEL $key 1", BeInt(1))
	Runs("removes the key that it empties", gapped, Given("ARDEL $key 0 1 3 5"), Lacks("$key"))
	refusesBadIndexes("ARDEL $key 0 ?")
	Runs("empties slots without moving others, and counts each once", gapped, Gets("ARDEL $key 1 1 2 5 99", BeInt(2)),
		holds("a _ _ d"))
})

var _ = Describe("ARDELRANGE", func() {
	TypicalOfType(gapped, "ARDELRANGE $key 1 3", BeInt(2))
	Runs("removes the key that it empties", gapped, Given("ARDELRANGE $key 0 "+lastIndex), Lacks("$key"))
	refusesBadIndexes("ARDELRANGE $key ? 1", "ARDELRANGE $key 0 1 2 ?")
	Refuses("a start without an end", gapped, BeArityError("ardelrange"), "ARDELRANGE $key 0 1 2")
	Runs("takes the bounds in either order", gapped, Gets("ARDELRANGE $key 3 1", BeInt(2)), holds("a _ _ _ _ f"))
	Runs("counts a slot in overlapping ranges once", gapped, Gets("ARDELRANGE $key 0 1 1 2 4 9", BeInt(3)), holds("_ _ _ d"))
})
