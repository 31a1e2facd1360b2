package vectors

import (
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("VSIM", func() {
	const (
		fromEast = "VSIM $key ELE east "
		nearest  = "east northeast north west"
	)
	TypicalOfType(compass, fromEast, BeWords(nearest))
	Refuses("a missing element", compass, BeError("ERR element not found in set"), "VSIM $key ELE south")
	Refuses("a malformed vector", compass, beBadVector(), Each("VSIM $key ?", "VALUES 2 x 0", "FP32 abc", "NAME east")...)
	Refuses("another dimension", compass, beMismatch(), "VSIM $key VALUES 3 1 0 0")
	Refuses("an unknown option", compass, BeError("ERR syntax error in VSIM command"), fromEast+"DESC")
	Refuses("a malformed FILTER", compass, BeErrorStarting("ERR syntax error in FILTER expression"), fromEast+"FILTER ((")
	for _, option := range []string{"COUNT", "EF", "EPSILON", "FILTER-EF"} {
		Refuses("a value of "+option+" that is negative or no number", compass, BeError("ERR invalid "+option),
			Each(fromEast+option+" ?", "-1", "x")...)
	}

	Runs("finds the same with any effort and on any thread", compass,
		Gets(fromEast+"EF 500", BeWords(nearest)),
		Gets(fromEast+"TRUTH", BeWords(nearest)),
		Gets(fromEast+"NOTHREAD", BeWords(nearest)),
		Gets(fromEast+"FILTER .n FILTER-EF 500", BeWords("northeast north")))

	It("returns the 10 nearest of many by default", func(c *Client, key string) {
		names := Numbered("v", 50)
		for i, name := range names {
			c.Given("VADD", key, "VALUES", "2", "20", Itoa(i), name, "NOQUANT")
		}
		Expect(c.Line("VSIM $key VALUES 2 1 0 TRUTH")).To(BeBulks(names[:10]...))
	}, RESP2Only)
})

var _ = Describe("VLINKS", func() {
	RefusesOtherTypes(compass, "VLINKS $key east")
	Runs("replies null for a missing element or key", compass, Gets("VLINKS $key south", BeNull()),
		Gets("VLINKS $missing east", BeNull()))

	// How many layers an element reaches is left to chance. The last one holds every element.
	linked := func(options string, neighbours Shape) Step {
		return func(c *Client) {
			layers := c.Line("VLINKS $key east " + options)
			Expect(layers).To(BeKind(resp.Array))
			Expect(layers.Item(len(layers.Items) - 1)).To(neighbours)
		}
	}
	Runs("lists the neighbours in each layer", compass, linked("", BeBulksInAnyOrder("northeast", "north", "west")))
	It("puts the lowest layer last, however many there are", func(c *Client, key string) {
		for range 30 {
			c.Fill(compass, key)
			c.Take(linked("", BeBulksInAnyOrder("northeast", "north", "west")), Given("DEL $key"))
		}
	}, RESP2Only)
	Runs("adds similarities with WITHSCORES", compass,
		linked("WITHSCORES", BeMapOf(BeBulk("northeast"), beSingle(0.8), BeBulk("north"), beSingle(0.5), BeBulk("west"), beSingle(0))))
})
