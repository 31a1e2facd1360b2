package streams

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// readsMany declares what XREAD and XREADGROUP share. start is the ID that reads all of grouped.
func readsMany(command, start string) {
	line := command + " STREAMS $key " + start
	RefusesOtherTypes(grouped, line)
	Refuses("a malformed ID", grouped, beInvalidID(), notIDs(command+" STREAMS $key ?")...)
	Refuses("more keys than IDs", grouped, BeErrorStarting("ERR Unbalanced "), command+" STREAMS $key $other "+start)
	Refuses("a COUNT that is no integer", grouped, BeNotInteger(), NotIntegers(command+" COUNT ? STREAMS $key "+start)...)
	Refuses("an unknown option, or no STREAMS", grouped, BeSyntaxError(), command+" LIMIT 1 STREAMS $key "+start,
		command+" COUNT 1 BLOCK 1")
	Refuses("a negative timeout", grouped, BeError("ERR timeout is negative"), command+" BLOCK -1 STREAMS $key "+start)
	Refuses("a timeout that is no integer", grouped, BeError("ERR timeout is not an integer or out of range"),
		NotIntegers(command+" BLOCK ? STREAMS $key "+start)...)

	It("applies COUNT to each stream, and leaves out those with nothing", func(c *Client, key, other string) {
		c.Fill(grouped, key, other)
		c.GivenLines("XGROUP CREATE $empty g 0 MKSTREAM", "XDEL $other 1-1")
		Expect(c.Line(command + " COUNT 1 STREAMS $other $empty $key" + strings.Repeat(" "+start, 3))).To(
			BeArray(BeArray(BeKey("other"), beEntries(2)), BeArray(BeKey("key"), beEntries(1))).
				InRESP3(BeMapOf(BeKey("other"), beEntries(2), BeKey("key"), beEntries(1))))
	})
}

var _ = Describe("XREAD", func() {
	Typical(AStream, "XREAD STREAMS $key 0", beRead(beEntries(1, 2, 3)))
	readsMany("XREAD", "0")
	Refuses("the options of XREADGROUP", grouped, BeErrorMatching("ERR", "option is only supported by XREADGROUP"),
		"XREAD NOACK STREAMS $key 0", "XREAD GROUP g alice STREAMS $key 0")
	Refuses("the ID of XREADGROUP", grouped, BeErrorStarting("ERR The > ID can be specified only when calling XREADGROUP"),
		"XREAD STREAMS $key >")

	Runs("returns the entries after an ID", AStream,
		Gets("XREAD STREAMS $key 2-1", beRead(beEntries(3))),
		Gets("XREAD STREAMS $key 2", beRead(beEntries(2, 3))))
	Runs("replies a null array if there is nothing", AStream,
		Gets("XREAD STREAMS $key 3-1", BeNullArray()),
		Gets("XREAD STREAMS $key $", BeNullArray()),
		Gets("XREAD STREAMS $key "+maxID, BeNullArray()),
		Gets("XREAD STREAMS $missing 0", BeNullArray()))
	Runs("gives each stream its own ID", AStream,
		Given("XADD $other 1-1 a 1"),
		Gets("XREAD STREAMS $other $key 1-1 2-1", beRead(beEntries(3))))
	Runs("returns the last entry for a plus", AStream, OnlyOn(Since74|Valkey91),
		Gets("XREAD COUNT 5 STREAMS $key +", beRead(beEntries(3))),
		Gets("XREAD STREAMS $missing +", BeNullArray()))
})

var _ = Describe("XREAD", func() {
	Runs("replies a null array at its timeout", AStream, TimesOut("XREAD BLOCK 10 STREAMS $key $"))
	Runs("does not wait inside MULTI", AStream, Given("MULTI", "XREAD BLOCK 0 STREAMS $key $"), Gets("EXEC", BeArray(BeNullArray())))

	It("hands a new entry to every client that waits", func(c *Client, key string) {
		c.Fill(AStream, key)
		first, second := c.Waiter("XREAD BLOCK 0 STREAMS $key $"), c.Waiter("XREAD BLOCK 100000 STREAMS $key 3-1")
		c.GivenLines("XADD $key 4-1 d 4")
		Expect(first.Receive()).To(beRead(beEntries(4)))
		Expect(second.Receive()).To(beRead(beEntries(4)))
	})

	It("waits for any of its streams to be created", func(c *Client) {
		waiter := c.Waiter("XREAD BLOCK 0 STREAMS $other $key $ $")
		c.GivenLines("XADD $key 1-1 a 1")
		Expect(waiter.Receive()).To(beRead(beEntries(1)))
	})

	It("keeps waiting until its ID is passed", func(c *Client) {
		waiter := c.Waiter("XREAD BLOCK 0 STREAMS $key 2-1")
		c.GivenLines(AStream.Lines...)
		Expect(waiter.Receive()).To(beRead(beEntries(3)))
	})

	It("sees all that a transaction added, up to COUNT", func(c *Client) {
		waiter := c.Waiter("XREAD COUNT 2 BLOCK 0 STREAMS $key $")
		c.GivenLines(slices.Concat([]string{"MULTI"}, AStream.Lines, []string{"EXEC"})...)
		Expect(waiter.Receive()).To(beRead(beEntries(1, 2)))
	})

	It("keeps waiting when its stream is deleted", func(c *Client, key string) {
		c.Fill(AStream, key)
		waiter := c.Waiter("XREAD BLOCK 0 STREAMS $key $")
		c.GivenLines("DEL $key", "XADD $key 4-1 d 4")
		Expect(waiter.Receive()).To(beRead(beEntries(4)))
	})
}, Label("blocking"))

const (
	asAlice = "XREADGROUP GROUP g alice"
	asBob   = "XREADGROUP GROUP g bob"
)

var _ = Describe("XREADGROUP", func() {
	TypicalUnwatched(grouped, asAlice+" STREAMS $key >", beRead(beEntries(1, 2, 3)))
	readsMany(asAlice, ">")
	Refuses("a missing key or group", grouped, beNoGroup(), asAlice+" STREAMS $missing >", "XREADGROUP GROUP G alice STREAMS $key >")
	Refuses("a dollar sign for the ID", grouped, BeErrorStarting("ERR The $ ID is meaningless in the context of XREADGROUP"),
		asAlice+" STREAMS $key $")
	Refuses("a request without GROUP", grouped, BeError("ERR Missing GROUP option for XREADGROUP"),
		"XREADGROUP COUNT 1 NOACK STREAMS $key >")

	Runs("gives each entry to one consumer and keeps it pending", delivered,
		Gets(asBob+" STREAMS $key >", beRead(beEntries(3))),
		Gets(asAlice+" STREAMS $key >", BeNullArray()),
		pending(bePending("1-1", "alice", 1), bePending("2-1", "alice", 1), bePending("3-1", "bob", 1)),
		holds(1, 2, 3))
	Runs("keeps groups apart", delivered,
		Given("XGROUP CREATE $key h 0"),
		Gets("XREADGROUP GROUP h alice STREAMS $key >", beRead(beEntries(1, 2, 3))),
		Gets(asAlice+" STREAMS $key >", beRead(beEntries(3))))
	Runs("keeps nothing pending with NOACK", grouped,
		Gets(asAlice+" NOACK COUNT 2 STREAMS $key >", beRead(beEntries(1, 2))),
		pending(),
		Gets(asAlice+" STREAMS $key >", beRead(beEntries(3))))
	Runs("rereads a consumer's pending entries after an ID, and counts the delivery", delivered,
		Gets(asAlice+" STREAMS $key 0", beRead(beEntries(1, 2))),
		Gets(asAlice+" STREAMS $key 1-1", beRead(beEntries(2))),
		Gets(asAlice+" COUNT 1 STREAMS $key 0", beRead(beEntries(1))),
		pending(bePending("1-1", "alice", 3), bePending("2-1", "alice", 3)))
	Runs("returns an empty history at once", delivered, Gets(asBob+" BLOCK 0 STREAMS $key 0", beRead(BeEmptyArray())))
	Runs("rereads a deleted entry without its fields", delivered,
		Given("XDEL $key 1-1"),
		Gets(asAlice+" STREAMS $key 0", beRead(BeArray(BeArray(BeBulk("1-1"), BeNullArray()), beEntry(2)))))
	Runs("takes over a pending entry that it delivers anew", delivered,
		Given("XGROUP SETID $key g 0"),
		Gets(asBob+" COUNT 1 STREAMS $key >", beRead(beEntries(1))),
		pending(bePending("1-1", "bob", 1), bePending("2-1", "alice", 1)))
	Runs("delivers nothing if one stream lacks the group", grouped,
		Gets(asAlice+" STREAMS $key $missing > >", beNoGroup()),
		pending())
})

var _ = Describe("XREADGROUP", func() {
	caughtUp := with(AStream, "XGROUP CREATE $key g $")
	const waiting = " BLOCK 0 STREAMS $key >"

	Runs("replies a null array at its timeout", caughtUp, TimesOut(asAlice+" BLOCK 10 STREAMS $key >"))
	Runs("does not wait inside MULTI", caughtUp, Given("MULTI", asAlice+waiting), Gets("EXEC", BeArray(BeNullArray())))

	Runs("serves consumers in the order in which they blocked", caughtUp, func(c *Client) {
		bob, alice := c.Waiter(asBob+waiting), c.Waiter(asAlice+waiting)
		c.GivenLines("XADD $key 4-1 d 4", "XADD $key 5-1 e 5")
		Expect(bob.Receive()).To(beRead(beEntries(4)))
		Expect(alice.Receive()).To(beRead(beEntries(5)))
		c.Take(pending(bePending("4-1", "bob", 1), bePending("5-1", "alice", 1)))
	})
	Runs("keeps COUNT and NOACK while it waits", caughtUp, func(c *Client) {
		bob, alice := c.Waiter(asBob+" COUNT 1 NOACK"+waiting), c.Waiter(asAlice+waiting)
		c.GivenLines("MULTI", "XADD $key 4-1 d 4", "XADD $key 5-1 e 5", "EXEC")
		Expect(bob.Receive()).To(beRead(beEntries(4)))
		Expect(alice.Receive()).To(beRead(beEntries(5)))
		c.Take(pending(bePending("5-1", "alice", 1)))
	})

	for _, loss := range []struct {
		what, line string
		profiles   Profiles
		failure    Shape
	}{
		{"its group is destroyed", "XGROUP DESTROY $key g", AllProfiles, BeErrorStarting("NOGROUP ")},
		{"its stream is deleted", "DEL $key", Since72, beNoGroup()},
		{"its stream is overwritten", "SET $key text", Since72, BeWrongType()},
	} {
		Runs("stops waiting when "+loss.what, caughtUp, OnlyOn(loss.profiles), func(c *Client) {
			waiter := c.Waiter(asAlice + waiting)
			c.GivenLines(loss.line)
			Expect(waiter.Receive()).To(loss.failure)
		})
	}
}, Label("blocking"))
