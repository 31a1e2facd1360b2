package streams

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// aged is delivered with 2-1 idle for 100 seconds.
var aged = with(delivered, "XCLAIM $key g alice 0 2-1 IDLE 100000 JUSTID")

var _ = Describe("XACK", func() {
	TypicalUnwatched(delivered, "XACK $key g 1-1", BeInt(1))
	RefusesOtherTypes(delivered, "XACK $key g 1-1")
	Runs("replies 0 for a missing key or group", delivered, Gets("XACK $missing g 1-1", BeInt(0)), Gets("XACK $key h 1-1", BeInt(0)))
	Runs("counts each pending entry once, and leaves it in the stream", delivered,
		Gets("XACK $key g 1-1 1-1 3-1 9-9", BeInt(1)),
		pending(bePending("2-1", "alice", 1)),
		Gets(asAlice+" STREAMS $key 0", beRead(beEntries(2))),
		holds(1, 2, 3))
	Runs("acknowledges an entry that was deleted", delivered, Given("XDEL $key 1-1"), Gets("XACK $key g 2-1 1-1", BeInt(2)), pending())
	Runs("refuses a malformed ID, and acknowledges no other", delivered,
		Gets("XACK $key g 1-1 x", beInvalidID()),
		groupHas(Fields{"pending": BeInt(2)}))
})

var _ = Describe("XPENDING", func() {
	shared := with(delivered, asBob+" STREAMS $key >")
	first, second, third := bePending("1-1", "alice", 1), bePending("2-1", "alice", 1), bePending("3-1", "bob", 1)

	TypicalOfType(shared, "XPENDING $key g",
		BeArray(BeInt(3), BeBulk("1-1"), BeBulk("3-1"), BeArray(BeBulks("alice", "2"), BeBulks("bob", "1"))))
	Refuses("a missing key or group", grouped, beNoGroup(), "XPENDING $missing g", "XPENDING $key h", "XPENDING $key h - + 1")
	It("quotes a missing group's name up to a NUL", func(c *Client, key string) {
		Expect(c.Do("XPENDING", key, "g\x00h")).To(BeError("NOGROUP No such key '" + key + "' or consumer group 'g'"))
	})
	Refuses("an incomplete range", grouped, BeSyntaxError(), Each("XPENDING $key g ?", "-", "- +", "IDLE 1", "IDLE 1 - +")...)
	Refuses("a malformed ID", grouped, beInvalidID(),
		slices.Concat(notIDs("XPENDING $key g ? + 1"), notIDs("XPENDING $key g - ? 1"))...)
	Refuses("a count or IDLE that is no integer", grouped, BeNotInteger(), "XPENDING $key g - + x", "XPENDING $key g IDLE x - + 1")

	Runs("leaves consumers with nothing pending out of the sum", shared,
		Given("XACK $key g 1-1 2-1"),
		Gets("XPENDING $key g", BeArray(BeInt(1), BeBulk("3-1"), BeBulk("3-1"), BeArray(BeBulks("bob", "1")))))
	Runs("lists a range, up to the count", shared,
		Gets("XPENDING $key g - + 2", BeArray(first, second)),
		Gets("XPENDING $key g 2 3 10", BeArray(second, third)),
		Gets("XPENDING $key g (1-1 (3-1 10", BeArray(second)),
		Gets("XPENDING $key g - + 0", BeEmptyArray()),
		Gets("XPENDING $key g - + -1", BeEmptyArray()))
	Runs("lists one consumer's entries", shared,
		Gets("XPENDING $key g - + 10 bob", BeArray(third)),
		Gets("XPENDING $key g - + 10 nobody", BeEmptyArray()))
	Runs("lists only what has been IDLE long enough", aged,
		Gets("XPENDING $key g IDLE 50000 - + 1", BeArray(BeArray(BeBulk("2-1"), BeBulk("alice"), beIdle(100_000), BeInt(1)))),
		Gets("XPENDING $key g IDLE 500000 - + 10 alice", BeEmptyArray()))
})

// idles expects the entry 2-1 to be bob's, after one claim.
func idles(milliseconds int) Step {
	return Gets("XPENDING $key g 2-1 2-1 1", BeArray(BeArray(BeBulk("2-1"), BeBulk("bob"), beIdle(milliseconds), BeInt(2))))
}

var _ = Describe("XCLAIM", func() {
	const claim = "XCLAIM $key g bob 0 "
	TypicalUnwatched(delivered, claim+"1-1", beEntries(1))
	RefusesOtherTypes(delivered, claim+"1-1")
	Refuses("a missing key or group", delivered, beNoGroup(), "XCLAIM $missing g bob 0 1-1", "XCLAIM $key h bob 0 1-1")
	Refuses("an idle time that is no integer", delivered, BeError("ERR Invalid min-idle-time argument for XCLAIM"),
		NotIntegers("XCLAIM $key g bob ? 1-1")...)
	Refuses("an unknown option", delivered, BeError("ERR Unrecognized XCLAIM option 'NOW'"), claim+"1-1 NOW")
	for _, option := range []string{"IDLE", "TIME", "RETRYCOUNT"} {
		Refuses("a value of "+option+" that is no integer", delivered,
			BeError("ERR Invalid "+option+" option argument for XCLAIM"), claim+"1-1 "+option+" x")
	}

	Runs("moves pending entries in the order asked, and counts the delivery", delivered,
		Gets(claim+"2-1 3-1 9-9 1-1", beEntries(2, 1)),
		pending(bePending("1-1", "bob", 2), bePending("2-1", "bob", 2)),
		Gets(asAlice+" STREAMS $key 0", beRead(BeEmptyArray())),
		Gets(asBob+" STREAMS $key 0", beRead(beEntries(1, 2))))
	Runs("takes only what has been idle long enough, and resets its idle time", aged,
		Gets("XCLAIM $key g bob 50000 1-1 2-1", beEntries(2)),
		idles(0),
		Gets("XCLAIM $key g carol 50000 2-1", BeEmptyArray()))
	Runs("returns IDs and counts no delivery with JUSTID", delivered,
		Gets(claim+"1-1 JUSTID", BeBulks("1-1")),
		pending(bePending("1-1", "bob", 1), bePending("2-1", "alice", 1)))
	Runs("sets the idle time with IDLE", delivered, Gets(claim+"2-1 IDLE 200000", beEntries(2)), idles(200_000))
	Runs("sets the time of delivery with TIME", delivered, func(c *Client) {
		c.Take(Gets(claim+"2-1 TIME "+PXAT.In(c, -200), beEntries(2)))
		Expect(c.Line("XPENDING $key g 2-1 2-1 1").Item(0).Item(2)).To(BeIntBetween(180_000, 220_000))
	})
	Runs("sets the count of deliveries with RETRYCOUNT", delivered,
		Gets(claim+"1-1 RETRYCOUNT 7", beEntries(1)),
		pending(bePending("1-1", "bob", 7), bePending("2-1", "alice", 1)))
	Runs("makes an entry of the stream pending with FORCE", grouped,
		Gets(claim+"3-1 9-9 FORCE RETRYCOUNT 1", beEntries(3)),
		pending(bePending("3-1", "bob", 1)))
	Runs("moves the group's last ID only forwards with LASTID", delivered,
		Gets(claim+"1-1 LASTID 3-1", beEntries(1)),
		Gets(claim+"1-1 LASTID 1-1", beEntries(1)),
		groupHas(Fields{"last-delivered-id": BeBulk("3-1")}))
	Runs("drops a pending entry that was deleted", delivered,
		Given("XDEL $key 1-1"),
		Gets(claim+"1-1 2-1", beEntries(2).On(Redis62, BeArray(BeNull(), beEntry(2)))),
		groupHas(Fields{"pending": BeInt(1).On(Redis62, BeInt(2))}))
})

// beSwept expects XAUTOCLAIM's reply when it met no deleted entry.
func beSwept(cursor string, claimed Shape) Shape {
	return BeArray(BeBulk(cursor), claimed, BeEmptyArray()).On(Redis62, BeArray(BeBulk(cursor), claimed))
}

var _ = Describe("XAUTOCLAIM", func() {
	const claim = "XAUTOCLAIM $key g bob 0 "
	TypicalUnwatched(delivered, claim+"0", beSwept("0-0", beEntries(1, 2)))
	RefusesOtherTypes(delivered, claim+"0")
	Refuses("a missing key or group", delivered, beNoGroup(), "XAUTOCLAIM $missing g bob 0 0", "XAUTOCLAIM $key h bob 0 0")
	Refuses("an idle time that is no integer", delivered, BeError("ERR Invalid min-idle-time argument for XAUTOCLAIM"),
		NotIntegers("XAUTOCLAIM $key g bob ? 0")...)
	Refuses("a malformed start", delivered, beInvalidID(), notIDs(claim+"?")...)
	Refuses("a COUNT below 1", delivered, BeError("ERR COUNT must be > 0"), Each(claim+"0 COUNT ?", "0", "-1", "x")...)
	Refuses("unknown and incomplete options", delivered, BeSyntaxError(), claim+"0 FORCE", claim+"0 COUNT")

	Runs("moves the entries from its start on, and counts the delivery", delivered,
		Gets(claim+"2-1", beSwept("0-0", beEntries(2))),
		pending(bePending("1-1", "alice", 1), bePending("2-1", "bob", 2)))
	Runs("takes only what has been idle long enough, and resets its idle time", aged,
		Gets("XAUTOCLAIM $key g bob 50000 0", beSwept("0-0", beEntries(2))),
		idles(0))
	Runs("returns IDs and counts no delivery with JUSTID", delivered,
		Gets(claim+"0 JUSTID", beSwept("0-0", BeBulks("1-1", "2-1"))),
		pending(bePending("1-1", "bob", 1), bePending("2-1", "bob", 1)))
	Runs("drops and reports pending entries that were deleted", delivered, OnlyOn(Since72),
		Given("XDEL $key 1-1"),
		Gets(claim+"0", BeArray(BeBulk("0-0"), beEntries(2), BeBulks("1-1"))),
		pending(bePending("2-1", "bob", 2)))

	It("takes 100 entries unless COUNT says otherwise", func(c *Client, key string) {
		fillLong(c, key)
		c.Take(
			Given("XGROUP CREATE $key g 0", asAlice+" COUNT 150 STREAMS $key >"),
			Gets(claim+"0", beSwept("101-0", beLongEntries(1, 100))))
	}, Label("large"), RESP2Only)
})
