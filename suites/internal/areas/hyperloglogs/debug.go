package hyperloglogs

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("PFDEBUG", func() {
	refusesOtherValues("PFDEBUG ENCODING $key")
	Refuses("a missing key", Nothing, BeError("ERR The specified key does not exist"), "PFDEBUG ENCODING $key")
	Refuses("an unknown subcommand", counter, BeError("ERR Unknown PFDEBUG subcommand 'NOSUCH'"), "PFDEBUG NOSUCH $key")

	Runs("makes a counter dense once, with the same estimate", counter,
		Gets("PFDEBUG ENCODING $key", BeStatus("sparse")),
		Gets("PFDEBUG TODENSE $key", BeInt(1)),
		Gets("PFDEBUG TODENSE $key", BeInt(0)),
		Gets("PFDEBUG ENCODING $key", BeStatus("dense")),
		Gets("PFDEBUG DECODE $key", BeError("ERR HLL encoding is not sparse")),
		Gets("PFCOUNT $key", BeInt(3)))

	It("lists the registers", func(c *Client, key string) {
		c.Fill(counter, key)
		registers := slices.Repeat([]Shape{BeInt(0)}, 1<<14)
		registers[8436], registers[12711], registers[15780] = BeInt(1), BeInt(2), BeInt(1)
		Expect(c.Do("PFDEBUG", "GETREG", key)).To(BeArray(registers...))
	}, RESP2Only)
})

var _ = Describe("PFSELFTEST", func() {
	It("finds nothing wrong", func(c *Client) {
		Expect(c.Do("PFSELFTEST")).To(BeOK())
	}, Label("slow"), RESP2Only)
})
