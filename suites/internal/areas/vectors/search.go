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
	Answers("returns nothing for a missing key", Nothing, fromEast, BeEmptyArray())
	Refuses("a missing element", compass, BeError("ERR element not found in set"), "VSIM $key ELE south")
	Refuses("a malformed vector", compass, beBadVector(), Each("VSIM $key ?", "VALUES 2 x 0", "FP32 abc", "NAME east")...)
	Refuses("another dimension", compass, beMismatch(), "VSIM $key VALUES 3 1 0 0")
	Refuses("an unknown option", compass, BeError("ERR syntax error in VSIM command"), fromEast+"DESC")
	Refuses("a malformed FILTER", compass, BeErrorStarting("ERR syntax error in FILTER expression"), fromEast+"FILTER ((")
	for _, option := range []string{"COUNT", "EF", "EPSILON", "FILTER-EF"} {
		Refuses("a value of "+option+" that is negative or no number", compass, BeError("ERR invalid "+option),
			Each(fromEast+option+" ?", "-1", "x")...)
	}

	Answers("orders by angle from VALUES, whatever their length", compass, "VSIM $key VALUES 2 -50 10",
		BeWords("west north northeast east"))
	Answers("reads little-endian floats with FP32", compass, "VSIM $key FP32 "+threeFour, BeWords("northeast north east west"))
	Answers("keeps the nearest COUNT", compass, fromEast+"COUNT 2", BeWords("east northeast"))
	Answers("keeps what lies within EPSILON", compass, fromEast+"EPSILON 0.3", BeWords("east northeast"))
	Runs("finds the same with any effort and on any thread", compass,
		Gets(fromEast+"EF 500", BeWords(nearest)),
		Gets(fromEast+"TRUTH", BeWords(nearest)),
		Gets(fromEast+"NOTHREAD", BeWords(nearest)),
		Gets(fromEast+"FILTER .n FILTER-EF 500", BeWords("northeast north")))

	east, northeast, attributes := BeBulk("east"), BeBulk("northeast"), BeBulk(`{"n":2,"tags":["cold"]}`)
	scored := []Shape{east, beSingle(1), northeast, beSingle(0.8), BeBulk("north"), beSingle(0.5), BeBulk("west"), beSingle(0)}
	Answers("adds similarities from 1 to 0 with WITHSCORES", compass, fromEast+"WITHSCORES",
		BeArray(scored...).InRESP3(BeMapOf(scored...)))
	Answers("adds attributes with WITHATTRIBS", compass, fromEast+"COUNT 2 WITHATTRIBS",
		BeArray(east, BeNull(), northeast, attributes).InRESP3(BeMapOf(east, BeNull(), northeast, attributes)))
	Answers("adds the similarity before the attributes", compass, "VSIM $key ELE northeast COUNT 1 WITHATTRIBS WITHSCORES",
		BeArray(northeast, beSingle(1), attributes).InRESP3(BeMapOf(northeast, BeArray(beSingle(1), attributes))))

	for _, filter := range []struct{ what, expression, names string }{
		{"a comparison", ".n > 1", "northeast"},
		{"a text", `.name == "up"`, "north"},
		{"arithmetic", ".n * 2 + 1 == 3", "north"},
		{"logic", ".n == 1 or not (.n < 2)", "northeast north"},
		{"membership", `"cold" in .tags`, "northeast"},
		{"a field that no element has", ".missing == 0", ""},
	} {
		Answers("selects by "+filter.what+" with FILTER", compass, fromEast+"FILTER '"+filter.expression+"'", BeWords(filter.names))
	}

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
