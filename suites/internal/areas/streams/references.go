package streams

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// What XDELEX and XACKDEL reply for each ID.
const (
	notFound   = -1
	deleted    = 1
	referenced = 2
)

// twoGroups is delivered with a second group h, which has read and acknowledged 1-1 and has 2-1 pending.
var twoGroups = with(delivered, "XGROUP CREATE $key h 1-1", "XREADGROUP GROUP h bob COUNT 1 STREAMS $key >")

// pendingIn expects a group to have this many entries pending.
func pendingIn(group string, count int) Step {
	return func(c *Client) { Expect(c.Line("XPENDING $key " + group).Item(0)).To(BeInt(count)) }
}

// deletesByID takes the words before the policy.
func deletesByID(line string) {
	TypicalOfType(delivered, line+" IDS 1 1-1", BeInts(deleted))
	Refuses("a number of IDs below 1", delivered, BeError("ERR Number of IDs must be a positive integer"),
		Each(line+" IDS ? 1-1", "0", "-1", "x")...)
	Refuses("fewer IDs than it announces", delivered, BeError("ERR The `numids` parameter must match the number of arguments"),
		line+" IDS 2 1-1")
	Refuses("two policies, and surplus IDs", delivered, BeSyntaxError(), line+" KEEPREF DELREF IDS 1 1-1", line+" IDS 1 1-1 2-1")
	Refuses("a malformed ID, and deletes no other", delivered, beInvalidID(), notIDs(line+" IDS 2 1-1 ?")...)
}

var _ = Describe("XDELEX", func() {
	deletesByID("XDELEX $key")
	Runs("answers for each ID, and leaves deleted entries pending", twoGroups,
		Gets("XDELEX $key IDS 3 2-1 2-1 9-9", BeInts(deleted, notFound, notFound)),
		Gets("XDELEX $key KEEPREF IDS 1 1-1", BeInts(deleted)),
		holds(3),
		pendingIn("g", 2))
	Runs("drops the entry from every group with DELREF", twoGroups,
		Gets("XDELEX $key DELREF IDS 1 2-1", BeInts(deleted)),
		holds(1, 3),
		pendingIn("g", 1),
		pendingIn("h", 0))
	Runs("deletes only what every group has acknowledged with ACKED", twoGroups,
		Given("XACK $key g 1-1 2-1"),
		Gets("XDELEX $key ACKED IDS 3 1-1 2-1 3-1", BeInts(deleted, referenced, referenced)),
		holds(2, 3))
})

var _ = Describe("XACKDEL", func() {
	deletesByID("XACKDEL $key g")
	Runs("acknowledges and deletes what is pending, and leaves other groups alone", twoGroups,
		Gets("XACKDEL $key g IDS 2 1-1 3-1", BeInts(deleted, notFound)),
		Gets("XACKDEL $key g KEEPREF IDS 1 2-1", BeInts(deleted)),
		holds(3),
		pendingIn("g", 0),
		pendingIn("h", 1))
	Runs("drops the entry from every group with DELREF", twoGroups,
		Gets("XACKDEL $key g DELREF IDS 1 2-1", BeInts(deleted)),
		holds(1, 3),
		pendingIn("h", 0))
	Runs("acknowledges a pending entry that is already deleted", delivered,
		Given("XDEL $key 1-1"),
		Gets("XACKDEL $key g IDS 1 1-1", BeInts(deleted)),
		pendingIn("g", 1))
	Runs("leaves the deleting to the last group with ACKED", twoGroups,
		Gets("XACKDEL $key g ACKED IDS 2 1-1 2-1", BeInts(deleted, referenced)),
		holds(2, 3),
		pendingIn("g", 0),
		Gets("XACKDEL $key h ACKED IDS 1 2-1", BeInts(deleted)),
		holds(3))
})

var _ = Describe("XTRIM", func() {
	trimsByPolicy(func(policy string, trimmed int) Step { return Gets("XTRIM $key MINID 3 "+policy, BeInt(trimmed)) }, 3)
	Runs("trims past an entry that is still pending with ACKED", delivered,
		Given("XACK $key g 2-1"),
		Gets("XTRIM $key MAXLEN 0 ACKED", BeInt(1)),
		holds(1, 3),
		streamHas(Fields{"max-deleted-entry-id": BeBulk("0-0")}))
	Refuses("two policies", AStream, BeSyntaxError(), "XTRIM $key MAXLEN 0 KEEPREF ACKED")
})

var _ = Describe("XADD", func() {
	trimsByPolicy(func(policy string, _ int) Step { return Gets("XADD $key "+policy+" MINID 3 4-1 d 4", BeBulk("4-1")) }, 3, 4)
})

// trimsByPolicy takes a trim below 3-1, and the entries that are left from there on.
func trimsByPolicy(trim func(policy string, trimmed int) Step, left ...int) {
	Runs("leaves trimmed entries pending with KEEPREF", twoGroups, trim("KEEPREF", 2), holds(left...), pendingIn("g", 2))
	Runs("drops trimmed entries from every group with DELREF", twoGroups,
		trim("DELREF", 2), holds(left...), pendingIn("g", 0), pendingIn("h", 0))
	Runs("trims only what every group has acknowledged with ACKED", twoGroups,
		Given("XACK $key g 1-1 2-1"),
		trim("ACKED", 1),
		holds(append([]int{2}, left...)...))
}
