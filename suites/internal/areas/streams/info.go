package streams

import (
	"maps"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// haveSince72 expects a map with the fields of Redis 6.2, and from 7.2 on with more.
func haveSince72(always, since72 Fields) Shape {
	maps.Copy(since72, always)
	return HaveFields(since72).On(Redis62, HaveFields(always))
}

// beSummary expects what both forms of XINFO STREAM say of AStream, and the fields of one form.
func beSummary(fields Fields) Shape {
	maps.Copy(fields, Fields{
		"length":            BeInt(3),
		"radix-tree-keys":   BeIntAtLeast(0),
		"radix-tree-nodes":  BeIntAtLeast(0),
		"last-generated-id": BeBulk("3-1"),
	})
	return haveSince72(fields, Fields{
		"max-deleted-entry-id":    BeBulk("0-0"),
		"entries-added":           BeInt(3),
		"recorded-first-entry-id": BeBulk("1-1"),
	})
}

var _ = Container(Describe, "XINFO")

var _ = Describe("XINFO STREAM", func() {
	TypicalOfType(grouped, "XINFO STREAM $key",
		beSummary(Fields{"groups": BeInt(1), "first-entry": beEntry(1), "last-entry": beEntry(3)}))
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XINFO STREAM $key", "XINFO STREAM $key FULL")
	Refuses("unknown and incomplete options", AStream, beMisused(), Each("XINFO STREAM $key ?", "ALL", "COUNT 1", "FULL COUNT")...)
	Refuses("a COUNT that is no integer", AStream, BeNotInteger(), "XINFO STREAM $key FULL COUNT x")

	Runs("has no first and last entry for an empty stream", AStream,
		Given("XTRIM $key MAXLEN 0"),
		streamHas(Fields{"length": BeInt(0), "last-generated-id": BeBulk("3-1"), "first-entry": BeNull(), "last-entry": BeNull()}))
	Runs("follows deletions", AStream, OnlyOn(Since72),
		Given("XDEL $key 3-1", "XDEL $key 1-1"),
		streamHas(Fields{
			"entries-added":           BeInt(3),
			"max-deleted-entry-id":    BeBulk("3-1"),
			"recorded-first-entry-id": BeBulk("2-1"),
			"first-entry":             beEntry(2),
			"last-entry":              beEntry(2),
		}))
	Runs("shows entries, groups and consumers with FULL", delivered, showsFully("FULL", beEntries(1, 2, 3), "1-1", "2-1"))
	Runs("cuts each list of FULL to COUNT", delivered, showsFully("FULL COUNT 1", beEntries(1), "1-1"))

	It("shows 10 entries with FULL, and all with COUNT 0", func(c *Client, key string) {
		fillLong(c, key)
		c.Take(
			Gets("XINFO STREAM $key FULL", HaveFields(Fields{"entries": beLongEntries(1, 10), "groups": BeEmptyArray()})),
			Gets("XINFO STREAM $key FULL COUNT 0", HaveFields(Fields{"entries": beLongEntries(1, Many)})))
	}, Label("large"), RESP2Only)
})

// showsFully expects the full form for delivered, with these of its pending IDs.
func showsFully(options string, entries Shape, ids ...string) Step {
	return func(c *Client) {
		now := c.Now()
		recent := BeIntBetween(now.Add(-time.Minute).UnixMilli(), now.Add(time.Minute).UnixMilli())
		var ofGroup, ofConsumer []Shape
		for _, id := range ids {
			ofGroup = append(ofGroup, BeArray(BeBulk(id), BeBulk("alice"), recent, BeInt(1)))
			ofConsumer = append(ofConsumer, BeArray(BeBulk(id), recent, BeInt(1)))
		}
		consumer := haveSince72(
			Fields{"name": BeBulk("alice"), "seen-time": recent, "pel-count": BeInt(2), "pending": BeArray(ofConsumer...)},
			Fields{"active-time": recent})
		group := haveSince72(Fields{
			"name":              BeBulk("g"),
			"last-delivered-id": BeBulk("2-1"),
			"pel-count":         BeInt(2),
			"pending":           BeArray(ofGroup...),
			"consumers":         BeArray(consumer),
		}, Fields{"entries-read": BeInt(2), "lag": BeInt(1)})
		Expect(c.Line("XINFO STREAM $key " + options)).To(beSummary(Fields{"entries": entries, "groups": BeArray(group)}))
	}
}

var _ = Describe("XINFO GROUPS", func() {
	TypicalOfType(delivered, "XINFO GROUPS $key", BeArray(haveSince72(
		Fields{"name": BeBulk("g"), "consumers": BeInt(1), "pending": BeInt(2), "last-delivered-id": BeBulk("2-1")},
		Fields{"entries-read": BeInt(2), "lag": BeInt(1)})))
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XINFO GROUPS $key")

	Runs("lists every group", grouped,
		Given("XGROUP CREATE $key f $"),
		Gets("XINFO GROUPS $key", BeArrayInAnyOrder(HaveFields(Fields{"name": BeBulk("f")}), HaveFields(Fields{"name": BeBulk("g")}))))
	Runs("follows the lag as entries are added and read", grouped, OnlyOn(Since72),
		groupHas(Fields{"entries-read": BeNull(), "lag": BeInt(3)}),
		Given(asAlice+" STREAMS $key >"),
		groupHas(Fields{"entries-read": BeInt(3), "lag": BeInt(0)}),
		Given("XADD $key 4-1 d 4"),
		groupHas(Fields{"entries-read": BeInt(3), "lag": BeInt(1)}))
	const lagFixed = "redis 7.2.7 7.4.2"
	Runs("knows no lag while a deletion lies ahead", grouped, OnlyOn(Since72),
		Given(asAlice+" COUNT 1 STREAMS $key >", "XDEL $key 2-1"),
		groupHas(Fields{"lag": BeNull()}),
		Given(asAlice+" STREAMS $key >"),
		groupHas(Fields{"entries-read": BeInt(3).Before(lagFixed, BeInt(2)), "lag": BeInt(0).Before(lagFixed, BeInt(1))}))
	Runs("counts as lag only what trimming has left", grouped, OnlyOn(Redis72|Since74),
		Given(asAlice+" COUNT 1 STREAMS $key >", "XTRIM $key MAXLEN 1"),
		groupHas(Fields{"lag": BeInt(1).Before(lagFixed, BeInt(2))}),
		Given("XTRIM $key MAXLEN 0"),
		groupHas(Fields{"lag": BeInt(0).Before(lagFixed, BeInt(2))}))
	Runs("knows no lag for a group that starts in the middle", AStream, OnlyOn(Since72),
		Given("XGROUP CREATE $key g 2-1"),
		groupHas(Fields{"entries-read": BeNull(), "lag": BeNull()}))
})

var _ = Describe("XINFO CONSUMERS", func() {
	alice := haveSince72(Fields{"name": BeBulk("alice"), "pending": BeInt(2), "idle": beIdle(0)},
		Fields{"inactive": BeIntBetween(0, 20_000)})
	TypicalOfType(delivered, "XINFO CONSUMERS $key g", BeArray(alice))
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XINFO CONSUMERS $key g")
	Refuses("a missing group", AStream, beNoGroup(), "XINFO CONSUMERS $key g")

	Runs("lists a consumer that has never been given an entry", delivered,
		Given(asBob+" STREAMS $key 0"),
		Gets("XINFO CONSUMERS $key g", BeArrayInAnyOrder(alice,
			haveSince72(Fields{"name": BeBulk("bob"), "pending": BeInt(0)}, Fields{"inactive": BeInt(-1)}))))
})
