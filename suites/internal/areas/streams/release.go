package streams

import (
	"math"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// beReleased expects the row of XPENDING for an entry that no consumer owns.
func beReleased(id string, deliveries int64) Shape {
	return BeArray(BeBulk(id), BeBulk(""), BeInt(-1), BeInt(deliveries))
}

// beClaimed expects the entry n-1 as XREADGROUP has it with CLAIM.
func beClaimed(n, deliveries int) Shape {
	return BeArray(BeBulk(Itoa(n)+"-1"), BeBulks(string(rune('a'+n-1)), Itoa(n)), BeIntAtLeast(0), BeInt(deliveries))
}

var _ = Describe("XNACK", func() {
	const fail = "XNACK $key g FAIL IDS "
	TypicalUnwatched(delivered, fail+"1 1-1", BeInt(1))
	RefusesOtherTypes(delivered, fail+"1 1-1")
	Refuses("a missing key or group", delivered, beNoGroup(), "XNACK $missing g FAIL IDS 1 1-1", "XNACK $key h FAIL IDS 1 1-1")
	Refuses("an unknown mode", delivered, BeError("ERR mode must be SILENT, FAIL, or FATAL"), "XNACK $key g LOUD IDS 1 1-1")
	Refuses("a number of IDs below 1", delivered, BeError("ERR numids must be a positive integer"), fail+"0 1-1")
	Refuses("fewer IDs than it announces", delivered, BeError("ERR number of IDs doesn't match numids"), fail+"2 1-1")
	Refuses("a malformed ID", delivered, beInvalidID(), notIDs(fail+"1 ?")...)
	Refuses("an unknown option", delivered, BeError("ERR Unrecognized XNACK option 'NOW'"), fail+"1 1-1 NOW")
	Refuses("a negative RETRYCOUNT", delivered, BeError("ERR Invalid RETRYCOUNT value, must be >= 0"), fail+"1 1-1 RETRYCOUNT -1")

	for _, mode := range []struct {
		rule, arguments string
		deliveries      int64
	}{
		{"takes the delivery back with SILENT", "SILENT IDS 2 1-1 3-1", 0},
		{"keeps the count of deliveries with FAIL", "FAIL IDS 2 1-1 3-1", 1},
		{"sets the count of deliveries to its limit with FATAL", "FATAL IDS 2 1-1 3-1", math.MaxInt64},
		{"sets the count of deliveries with RETRYCOUNT", "FATAL IDS 2 1-1 3-1 RETRYCOUNT 7", 7},
	} {
		Runs(mode.rule, delivered,
			Gets("XNACK $key g "+mode.arguments, BeInt(1)),
			pending(beReleased("1-1", mode.deliveries), bePending("2-1", "alice", 1)))
	}
	Runs("makes an entry of the stream pending with FORCE", grouped, Gets(fail+"2 3-1 9-9 FORCE", BeInt(1)),
		pending(beReleased("3-1", 0)))
	Runs("takes its options before IDS too", grouped,
		Gets("XNACK $key g FAIL FORCE RETRYCOUNT 4 IDS 1 3-1", BeInt(1)),
		pending(beReleased("3-1", 4)))
	Runs("keeps the count of deliveries at its limit after FATAL", delivered,
		Given("XNACK $key g FATAL IDS 1 1-1", "XACK $key g 2-1", "XCLAIM $key g bob 0 1-1", asBob+" STREAMS $key 0"),
		pending(BeArray(BeBulk("1-1"), BeBulk("bob"), BeIntAtLeast(0), BeInt(int64(math.MaxInt64)))))
	It("has entries delivered in the order of their release, also after RESTORE", func(c *Client, key string) {
		c.Fill(delivered, key)
		c.GivenLines(fail + "2 2-1 1-1")
		c.Given("RESTORE", key, "0", c.Do("DUMP", key).Text, "REPLACE")
		Expect(c.Line(asBob + " COUNT 2 CLAIM 100000 STREAMS $key >")).To(beRead(BeArray(beClaimed(2, 1), beClaimed(1, 1))))
	})
	Runs("wakes a client that waits with CLAIM", delivered, func(c *Client) {
		c.GivenLines("XGROUP SETID $key g $")
		waiter := c.Waiter(asBob + " BLOCK 0 CLAIM 100000 STREAMS $key >")
		c.GivenLines(fail + "1 2-1")
		Expect(waiter.Receive()).To(beRead(BeArray(beClaimed(2, 1))))
	})
	Runs("lets the entry be claimed at once", delivered,
		Gets(fail+"1 2-1", BeInt(1)),
		Gets(asAlice+" STREAMS $key 0", beRead(beEntries(1))),
		Gets("XAUTOCLAIM $key g bob 100000 0", beSwept("0-0", beEntries(2))))
})

var _ = Describe("XREADGROUP", func() {
	Refuses("a negative CLAIM", grouped, BeError("ERR min-idle-time must be a positive integer"), asBob+" CLAIM -1 STREAMS $key >")
	Refuses("a CLAIM that is no integer", grouped, BeError("ERR min-idle-time is not an integer or out of range"),
		asBob+" CLAIM x STREAMS $key >")

	claimed := BeArray(BeBulk("2-1"), BeBulks("b", "2"), beIdle(100_000), BeInt(1))
	fresh := BeArray(BeBulk("3-1"), BeBulks("c", "3"), BeInt(0), BeInt(0))
	Runs("takes the longest idle entry first with CLAIM", aged,
		Gets(asBob+" COUNT 2 CLAIM 0 STREAMS $key >", beRead(BeArray(beClaimed(2, 1), beClaimed(1, 1)))))
	Runs("passes over a deleted entry with CLAIM", aged,
		Given("XDEL $key 2-1"),
		Gets(asBob+" COUNT 1 CLAIM 0 STREAMS $key >", beRead(BeArray(beClaimed(1, 1)))),
		pending(bePending("1-1", "bob", 2), bePending("2-1", "alice", 1)))
	Runs("waits until an entry has been idle for long enough with CLAIM", delivered,
		Given("XGROUP SETID $key g $", "XCLAIM $key g alice 0 2-1 IDLE 99950 JUSTID"),
		Gets(asBob+" BLOCK 4000 CLAIM 100000 STREAMS $key >", beRead(BeArray(beClaimed(2, 1)))))
	Runs("takes idle entries before new ones with CLAIM", aged,
		Gets(asBob+" CLAIM 50000 STREAMS $key >", beRead(BeArray(claimed, fresh))),
		pending(bePending("1-1", "alice", 1), bePending("2-1", "bob", 2), bePending("3-1", "bob", 1)))
})
