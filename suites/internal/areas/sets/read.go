package sets

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SCARD", func() {
	TypicalOfType(ASet, "SCARD $key", BeInt(3))

	It("counts a large set", func(c *Client, key string) {
		members.Fill(c, key, Numbered("m", Many))
		Expect(c.Do("SCARD", key)).To(BeInt(Many))
	}, Label("large"))
})

var _ = Describe("SMEMBERS", func() {
	TypicalOfType(ASet, "SMEMBERS $key", beSet("a b c"))
	Runs("returns integers as bulk strings", numbers, holds("$key", "1 2 3"))
})

var _ = Describe("SISMEMBER", func() {
	TypicalOfType(ASet, "SISMEMBER $key a", BeInt(1))
	Runs("finds an integer only by its own spelling", numbers,
		Gets("SISMEMBER $key 2", BeInt(1)),
		Gets("SISMEMBER $key 02", BeInt(0)),
		Gets("SISMEMBER $key 65538", BeInt(0)),
		Gets("SISMEMBER $key x", BeInt(0)))
})

var _ = Describe("SMISMEMBER", func() {
	TypicalOfType(ASet, "SMISMEMBER $key a x", BeInts(1, 0))
	Runs("answers each member in the order asked", numbers, Gets("SMISMEMBER $key x 3 3 4 1", BeInts(0, 1, 1, 0, 1)))
})

var _ = Describe("SRANDMEMBER", func() {
	Picks(members, "SRANDMEMBER")
	Refuses("a second count", ASet, BeSyntaxError(), "SRANDMEMBER $key 1 1")
	Runs("returns integers as bulk strings", numbers, Gets("SRANDMEMBER $key -4", BeArrayOf(4, BeBulkMatching("^[123]$"))))
})

var _ = Describe("SSCAN", func() {
	Scans(members, "SSCAN")
	Runs("matches integers as text", numbers, ScanFinds("SSCAN", "MATCH [^2]", "1", "3"))
})
