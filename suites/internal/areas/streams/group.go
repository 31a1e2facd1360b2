package streams

import . "github.com/respgauge/respgauge/suites/internal/spec"

func beKeyRequired() Shape {
	return BeErrorStarting("ERR The XGROUP subcommand requires the key to exist.")
}

func beMisused() Shape {
	return BeErrorMatching("ERR", `^ERR [Uu]nknown subcommand or wrong number of arguments`)
}

// changesGroup declares what is regular about a subcommand that changes the group g of delivered.
func changesGroup(line string, reply Shape) {
	TypicalUnwatched(delivered, line, reply)
	RefusesOtherTypes(delivered, line)
	Refuses("a missing key", Nothing, beKeyRequired(), line)
}

var _ = Container(Describe, "XGROUP")

var _ = Describe("XGROUP CREATE", func() {
	changesGroup("XGROUP CREATE $key h 0", BeOK())
	Refuses("a name that is taken", grouped, BeError("BUSYGROUP Consumer Group name already exists"),
		"XGROUP CREATE $key g 0", "XGROUP CREATE $key g $ MKSTREAM")
	Refuses("a malformed ID, and makes no stream", Nothing, beInvalidID(), notIDs("XGROUP CREATE $key g ? MKSTREAM")...)
	Refuses("an unknown option", AStream, beMisused(), "XGROUP CREATE $key g 0 NOMKSTREAM")

	Runs("starts after the ID", AStream,
		Gets("XGROUP CREATE $key g 1-1", BeOK()),
		Gets(asAlice+" STREAMS $key >", beRead(beEntries(2, 3))))
	Runs("starts after the last entry for a dollar sign", AStream,
		Gets("XGROUP CREATE $key g $", BeOK()),
		Given("XADD $key 4-1 d 4"),
		Gets(asAlice+" STREAMS $key >", beRead(beEntries(4))))
	Runs("makes an empty stream with MKSTREAM", Nothing,
		Gets("XGROUP CREATE $key g $ MKSTREAM", BeOK()),
		Gets("TYPE $key", BeStatus("stream")),
		groupHas(Fields{"last-delivered-id": BeBulk("0-0")}))
	Runs("keeps a stream that exists with MKSTREAM", AStream, Gets("XGROUP CREATE $key g 0 MKSTREAM", BeOK()), holds(1, 2, 3))
	setsEntriesRead(AStream, "XGROUP CREATE $key g 2-1")
})

func setsEntriesRead(sample Sample, line string) {
	Runs("lowers ENTRIESREAD to the number of entries ever added", sample, OnlyOn(Redis88), AddedIn("redis 8.6.0"),
		Gets(line+" ENTRIESREAD 99", BeOK()),
		groupHas(Fields{"entries-read": BeInt(3)}))
	Runs("sets the read counter with ENTRIESREAD", sample, OnlyOn(Since72),
		Gets(line+" ENTRIESREAD 2", BeOK()),
		groupHas(Fields{"entries-read": BeInt(2), "lag": BeInt(1)}))
}

var _ = Describe("XGROUP SETID", func() {
	changesGroup("XGROUP SETID $key g 0", BeOK())
	Refuses("a missing group", AStream, beNoGroup(), "XGROUP SETID $key g 0")
	Refuses("a malformed ID", grouped, beInvalidID(), notIDs("XGROUP SETID $key g ?")...)
	Refuses("an unknown option", grouped, beMisused(), "XGROUP SETID $key g 0 MKSTREAM")

	Runs("delivers entries again after going back", delivered,
		Gets("XGROUP SETID $key g 1-1", BeOK()),
		Gets(asAlice+" STREAMS $key >", beRead(beEntries(2, 3))))
	Runs("skips to the end for a dollar sign, and keeps what is pending", delivered,
		Gets("XGROUP SETID $key g $", BeOK()),
		groupHas(Fields{"last-delivered-id": BeBulk("3-1"), "pending": BeInt(2)}))
	setsEntriesRead(grouped, "XGROUP SETID $key g 2-1")
})

var _ = Describe("XGROUP DESTROY", func() {
	changesGroup("XGROUP DESTROY $key g", BeInt(1))
	Runs("removes the group with all that is pending, and no entry", delivered,
		Gets("XGROUP DESTROY $key g", BeInt(1)),
		Gets("XINFO GROUPS $key", BeEmptyArray()),
		holds(1, 2, 3),
		Given("XGROUP CREATE $key g 0"),
		pending())
})

var _ = Describe("XGROUP CREATECONSUMER", func() {
	changesGroup("XGROUP CREATECONSUMER $key g bob", BeInt(1))
	Refuses("a missing group", AStream, beNoGroup(), "XGROUP CREATECONSUMER $key g bob")
	Runs("creates a consumer once", delivered,
		Gets("XGROUP CREATECONSUMER $key g bob", BeInt(1)),
		Gets("XGROUP CREATECONSUMER $key g bob", BeInt(0)),
		Gets("XGROUP CREATECONSUMER $key g alice", BeInt(0)),
		groupHas(Fields{"consumers": BeInt(2), "pending": BeInt(2)}))
})

var _ = Describe("XGROUP DELCONSUMER", func() {
	changesGroup("XGROUP DELCONSUMER $key g alice", BeInt(2))
	Refuses("a missing group", AStream, beNoGroup(), "XGROUP DELCONSUMER $key g alice")
	Runs("drops the consumer and its pending entries", delivered,
		Given(asBob+" STREAMS $key >"),
		Gets("XGROUP DELCONSUMER $key g alice", BeInt(2)),
		pending(bePending("3-1", "bob", 1)),
		groupHas(Fields{"consumers": BeInt(1)}))
})
