package hashes

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("HGETDEL", func() {
	TypicalOfType(AHash, "HGETDEL $key FIELDS 1 a", BeBulks("1"))
	Runs("removes the key that it empties", AHash, Given("HGETDEL $key FIELDS 3 a b c"), Lacks("$key"))
	refusesBadFieldCounts("HGETDEL $key", "a")
	Runs("returns each field once and removes it", AHash,
		Gets("HGETDEL $key FIELDS 4 c x c a", BeArray(BeBulk("3"), BeNull(), BeNull(), BeBulk("1"))),
		holds("b 2"))
})

// refusesBadExpiries takes a line with "?" for the expiry options.
func refusesBadExpiries(line string, conflicts ...string) {
	Refuses("a time that is no integer", AHash, BeNotInteger(), Each(line, "EX x", "PX 1.5", "EXAT x", "PXAT x")...)
	Refuses("a time that is negative or overflows", AHash, beInvalidExpiry(), Each(line, "EX -1", "PXAT -1", "EX "+MaxInt)...)
	Refuses("unknown and conflicting options", AHash, beRefused(), Each(line, append(conflicts, "EX 100 PX 100000", "SOON")...)...)
}

var _ = Describe("HGETEX", func() {
	TypicalOfType(AHash, "HGETEX $key EX 100 FIELDS 1 a", BeBulks("1"))
	refusesBadFieldCounts("HGETEX $key", "a")
	refusesBadExpiries("HGETEX $key ? FIELDS 1 a", "EX 100 PERSIST", "KEEPTTL")

	for _, option := range ExpiryOptions {
		Runs("sets the expiry with "+option.Name, mortal, func(c *Client) {
			c.Take(
				Gets("HGETEX $key "+option.Name+" "+option.In(c, 100)+" FIELDS 3 b x a", BeArray(BeBulk("2"), BeNull(), BeBulk("1"))),
				lives(BeTTL(100), BeTTL(100), forever))
		})
	}
	Runs("does not create a missing key", Nothing, Gets("HGETEX $key EX 100 FIELDS 2 a b", BeArrayOf(2, BeNull())), Lacks("$key"))
	Runs("keeps the expiry without an option", mortal, Gets("HGETEX $key FIELDS 1 a", BeBulks("1")),
		lives(BeTTL(1000), forever, forever))
	Runs("clears the expiry with PERSIST", mortal, Gets("HGETEX $key PERSIST FIELDS 1 a", BeBulks("1")),
		lives(forever, forever, forever))
	Runs("returns and removes fields for a time in the past", AHash,
		Gets("HGETEX $key EXAT 1 FIELDS 3 a b c", BeBulks("1", "2", "3")),
		Lacks("$key"))
})

var _ = Describe("HSETEX", func() {
	TypicalOfType(AHash, "HSETEX $key EX 100 FIELDS 1 a 9", BeInt(1))
	refusesBadFieldCounts("HSETEX $key", "a 9")
	refusesBadExpiries("HSETEX $key ? FIELDS 1 a 9", "EX 100 KEEPTTL", "FNX FXX", "PERSIST")

	for _, option := range ExpiryOptions {
		Runs("sets values and their expiry with "+option.Name, mortal, func(c *Client) {
			c.Take(
				Gets("HSETEX $key "+option.Name+" "+option.In(c, 100)+" FIELDS 2 a 8 b 9", BeInt(1)),
				holds("a 8 b 9 c 3"),
				lives(BeTTL(100), BeTTL(100), forever))
		})
	}
	Runs("creates a hash", Nothing, Gets("HSETEX $key FIELDS 2 a 1 b 2", BeInt(1)), holds("a 1 b 2"))
	Runs("clears the expiry without an option", mortal, Gets("HSETEX $key FIELDS 1 a 9", BeInt(1)), lives(forever, forever, forever))
	Runs("keeps the expiry with KEEPTTL", mortal,
		Gets("HSETEX $key KEEPTTL FIELDS 2 a 8 b 9", BeInt(1)),
		holds("a 8 b 9 c 3"),
		lives(BeTTL(1000), forever, forever))
	Runs("removes fields for a time in the past", AHash, Gets("HSETEX $key PXAT 1 FIELDS 2 a 8 x 9", BeInt(1)), holds("b 2 c 3"))
	Runs("writes only if no field exists with FNX", AHash,
		Gets("HSETEX $key FNX FIELDS 2 x 8 a 8", BeInt(0)),
		Gets("HSETEX $key FNX FIELDS 1 y 9", BeInt(1)),
		holds("a 1 b 2 c 3 y 9"))
	Runs("writes only if every field exists with FXX", AHash,
		Gets("HSETEX $key FXX FIELDS 2 a 8 x 8", BeInt(0)),
		Gets("HSETEX $key FXX FIELDS 1 b 9", BeInt(1)),
		holds("a 1 b 9 c 3"),
		Gets("HSETEX $missing FXX FIELDS 1 a 1", BeInt(0)),
		Lacks("$missing"))
	Runs("writes only to a missing key with NX", AHash, AddedIn("valkey 9.1.0"),
		Gets("HSETEX $key NX FIELDS 1 x 9", BeInt(0)),
		holds("a 1 b 2 c 3"),
		Gets("HSETEX $other NX FIELDS 1 x 9", BeInt(1)))
	Runs("writes only to a key that exists with XX", AHash, AddedIn("valkey 9.1.0"),
		Gets("HSETEX $missing XX FIELDS 1 x 9", BeInt(0)),
		Lacks("$missing"),
		Gets("HSETEX $key XX FIELDS 1 x 9", BeInt(1)))
})
