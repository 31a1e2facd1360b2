package streams

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beTooSmall() Shape {
	return BeError("ERR The ID specified in XADD is equal or smaller than the target stream top item")
}

var _ = Describe("XADD", func() {
	TypicalOfType(AStream, "XADD $key 4-1 d 4", BeBulk("4-1"))
	Refuses("a malformed ID", AStream, beInvalidID(),
		append(notIDs("XADD $key ? f v"), Each("XADD $key ? f v", "+", "-", "$", "*-1")...)...)
	Refuses("an ID that is not above the last", AStream, beTooSmall(), Each("XADD $key ? f v", "3-1", "3-0", "2-9", "3")...)
	Refuses("the ID 0-0", Nothing, BeError("ERR The ID specified in XADD must be greater than 0-0"), "XADD $key 0-0 f v",
		"XADD $key 0 f v")
	Refuses("a field without a value", AStream, BeErrorStarting("ERR wrong number of arguments for "),
		"XADD $key * f v g", "XADD $key MAXLEN 1 *")

	Runs("creates a stream", Nothing, Gets("XADD $key 1-1 a 1", BeBulk("1-1")), holds(1), Gets("TYPE $key", BeStatus("stream")))
	Runs("takes a missing sequence number for 0", AStream, Gets("XADD $key 4 f v", BeBulk("4-0")))
	Runs("compares IDs as pairs of unsigned numbers", AStream,
		Gets("XADD $key 3-10 f v", BeBulk("3-10")),
		Gets("XADD $key 10-0 f v", BeBulk("10-0")),
		Gets("XADD $key 9-11 f v", beTooSmall()),
		Gets("XADD $key 9223372036854775808-0 f v", BeBulk("9223372036854775808-0")))
	Runs("remembers the last ID after its entry is gone", AStream, Given("XDEL $key 3-1"), Gets("XADD $key 3-1 f v", beTooSmall()))
	Runs("counts on from a last ID that is ahead of the clock", Nothing,
		Given("XADD $key 99999999999999-18446744073709551614 f v"),
		Gets("XADD $key * f v", BeBulk("99999999999999-18446744073709551615")),
		Gets("XADD $key * f v", BeBulk("100000000000000-0")))
	Runs("refuses to go beyond the greatest ID", Nothing,
		Gets("XADD $key "+maxID+" f v", BeBulk(maxID)),
		Gets("XADD $key * f v", BeError("ERR The stream has exhausted the last possible ID, unable to add more items")))
	Runs("chooses the sequence number for a given time", Nothing, OnlyOn(Since72),
		Gets("XADD $key 0-* f v", BeBulk("0-1")),
		Gets("XADD $key 5-* f v", BeBulk("5-0")),
		Gets("XADD $key 5-* f v", BeBulk("5-1")),
		Gets("XADD $key 4-* f v", beTooSmall()))
	Runs("adds only to a stream that exists with NOMKSTREAM", AStream,
		Gets("XADD $missing NOMKSTREAM * f v", BeNull()),
		Lacks("$missing"),
		Gets("XADD $key NOMKSTREAM 4-1 d 4", BeBulk("4-1")))

	It("makes an ID from the clock", func(c *Client, key string) {
		id := c.Do("XADD", key, "*", "f", "v")
		Expect(id).To(BeBulkMatching(`^\d+-0$`))
		milliseconds, _ := resp.ParseInt(strings.TrimSuffix(id.Text, "-0"))
		Expect(time.UnixMilli(milliseconds)).To(BeTemporally("~", c.Now(), time.Minute))
		Expect(c.Do("XRANGE", key, "-", "+")).To(BeArray(BeArray(BeBulk(id.Text), BeBulks("f", "v"))))
	})

	It("keeps fields byte for byte and in order, repeats included", func(c *Client, key string) {
		pairs := []string{"z", "007", "", "", Binary, Binary, "z", MinInt, "a", strings.Repeat(Long, 20)}
		c.Fill(AStream, key)
		Expect(c.Do(Spread(pairs, "XADD", key, "4-1")...)).To(BeBulk("4-1"))
		Expect(c.Do("XRANGE", key, "3", "+")).To(BeArray(beEntry(3), BeArray(BeBulk("4-1"), BeBulks(pairs...))))
	})

	refusesBadTrims("XADD $key ? 9-1 f v")
	Runs("trims to MAXLEN after adding", AStream,
		Gets("XADD $key MAXLEN 3 4-1 d 4", BeBulk("4-1")),
		holds(2, 3, 4),
		Gets("XADD $key MAXLEN = 1 5-1 e 5", BeBulk("5-1")),
		holds(5))
	Runs("trims below MINID after adding", AStream,
		Gets("XADD $key MINID 3-1 4-1 d 4", BeBulk("4-1")),
		holds(3, 4),
		Gets("XADD $key MINID = 9 5-1 e 5", BeBulk("5-1")),
		holds())
	Runs("leaves an empty stream with MAXLEN 0", Nothing,
		Gets("XADD $key MAXLEN 0 1-1 a 1", BeBulk("1-1")),
		Gets("XLEN $key", BeInt(0)),
		Gets("EXISTS $key", BeInt(1)))

	It("trims roughly with a tilde, and no more than LIMIT", func(c *Client, key string) {
		fillLong(c, key)
		c.Take(
			Given("XADD $key MAXLEN ~ 10 LIMIT 150 * f v"),
			Gets("XLEN $key", BeIntBetween(Many+1-150, Many+1)),
			Given("XADD $key MAXLEN ~ 150 * f v"),
			Gets("XLEN $key", BeIntBetween(150, 350)))
	}, Label("large"), RESP2Only)
})

var _ = Describe("XTRIM", func() {
	TypicalOfType(AStream, "XTRIM $key MAXLEN 1", BeInt(2))
	refusesBadTrims("XTRIM $key ?")
	Refuses("an unknown strategy or option", AStream, BeSyntaxError(), "XTRIM $key MAXID 1", "XTRIM $key MAXLEN 1 NOMKSTREAM")

	Runs("replies 0 for a missing key", Nothing, Gets("XTRIM $key MAXLEN 0", BeInt(0)), Lacks("$key"))
	Runs("keeps the newest MAXLEN entries", AStream,
		Gets("XTRIM $key MAXLEN 3", BeInt(0)),
		Gets("XTRIM $key maxlen = 2", BeInt(1)),
		holds(2, 3))
	Runs("keeps the entries from MINID on", AStream,
		Gets("XTRIM $key MINID 2-1", BeInt(1)),
		holds(2, 3),
		Gets("XTRIM $key MINID = 3", BeInt(1)),
		holds(3))
	Runs("does not count entries that were deleted", AStream, Given("XDEL $key 2-1"), Gets("XTRIM $key MINID 3", BeInt(1)), holds(3))
	Runs("keeps the stream that it empties", AStream, Gets("XTRIM $key MAXLEN 0", BeInt(3)), Gets("TYPE $key", BeStatus("stream")))
	Runs("leaves trimmed entries pending", delivered,
		Gets("XTRIM $key MAXLEN 0", BeInt(3)),
		pending(bePending("1-1", "alice", 1), bePending("2-1", "alice", 1)))

	It("trims a long stream exactly", func(c *Client, key string) {
		fillLong(c, key)
		c.Take(
			Gets("XTRIM $key MAXLEN 450", BeInt(150)),
			Gets("XTRIM $key MINID 421", BeInt(270)),
			Gets("XRANGE $key - +", beLongEntries(421, Many)))
	}, Label("large"), RESP2Only)

	for _, threshold := range []string{"MAXLEN ~ 150", "MINID ~ 451"} {
		It("keeps at least what is asked for with "+threshold+", and trims no more than LIMIT", func(c *Client, key string) {
			fillLong(c, key)
			limited := c.Line("XTRIM $key " + threshold + " LIMIT 150")
			Expect(limited).To(BeIntBetween(0, 150))
			rest := c.Line("XTRIM $key " + threshold + " LIMIT 0")
			Expect(rest).To(BeIntBetween(100, 450-limited.Int))
			Expect(c.Do("XLEN", key)).To(BeInt(Many - limited.Int - rest.Int))
		}, Label("large"), RESP2Only)
	}
})

// refusesBadTrims takes a line with "?" for the trimming options.
func refusesBadTrims(line string) {
	Refuses("a negative MAXLEN", AStream, BeError("ERR The MAXLEN argument must be >= 0."), Each(line, "MAXLEN -1", "MAXLEN ~ -1")...)
	Refuses("a MAXLEN that is no integer", AStream, BeNotInteger(), Each(line, "MAXLEN x", "MAXLEN ~1", "MAXLEN = 1.5")...)
	Refuses("a MINID that is no ID", AStream, beInvalidID(), Each(line, "MINID x", "MINID +")...)
	Refuses("MAXLEN with MINID", AStream, BeError("ERR syntax error, MAXLEN and MINID options at the same time are not compatible"),
		Each(line, "MAXLEN 1 MINID 1")...)
	Refuses("LIMIT on an exact trim", AStream, BeError("ERR syntax error, LIMIT cannot be used without the special ~ option"),
		Each(line, "MAXLEN 1 LIMIT 1", "MINID = 2 LIMIT 1")...)
	Refuses("LIMIT without a strategy", AStream, BeError("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy"),
		Each(line, "LIMIT 1")...)
	Refuses("a negative LIMIT", AStream, BeError("ERR The LIMIT argument must be >= 0."), Each(line, "MAXLEN ~ 1 LIMIT -1")...)
}

var _ = Describe("XDEL", func() {
	TypicalOfType(AStream, "XDEL $key 2-1", BeInt(1))
	Refuses("a malformed ID, and deletes no other", AStream, beInvalidID(), append(notIDs("XDEL $key 1-1 ?"), "XDEL $key +")...)

	Runs("counts each entry that it deletes once", AStream, Gets("XDEL $key 3-1 1-1 1-1 2 9-9", BeInt(2)), holds(2),
		Gets("XLEN $key", BeInt(1)))
	Runs("keeps the stream that it empties", AStream, Gets("XDEL $key 1-1 2-1 3-1", BeInt(3)), holds(), Gets("EXISTS $key", BeInt(1)))
	Runs("leaves a deleted entry pending", delivered,
		Gets("XDEL $key 1-1", BeInt(1)),
		pending(bePending("1-1", "alice", 1), bePending("2-1", "alice", 1)))

	It("deletes whole nodes of a long stream", func(c *Client, key string) {
		fillLong(c, key)
		Expect(c.Do(Spread(Numbered("", 351), "XDEL", key)...)).To(BeInt(350))
		Expect(c.Do("XREVRANGE", key, "+", "-")).To(beLongEntries(Many, 351))
	}, Label("large"), RESP2Only)
})

var _ = Describe("XSETID", func() {
	TypicalUnwatched(AStream, "XSETID $key 9-9", BeOK())
	RefusesOtherTypes(AStream, "XSETID $key 9-9")
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XSETID $key 1-1")
	Refuses("a malformed ID", AStream, beInvalidID(), notIDs("XSETID $key ?")...)
	Refuses("an ID below the last entry's", AStream,
		BeError("ERR The ID specified in XSETID is smaller than the target stream top item"), "XSETID $key 3-0")
	Refuses("an ENTRIESADDED below the length", AStream,
		BeError("ERR The entries_added specified in XSETID is smaller than the target stream length"), "XSETID $key 9-9 ENTRIESADDED 2")
	Refuses("a negative ENTRIESADDED", AStream, BeError("ERR entries_added must be positive"), "XSETID $key 9-9 ENTRIESADDED -1")
	Refuses("a MAXDELETEDID above the ID", AStream,
		BeError("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id"), "XSETID $key 9-9 MAXDELETEDID 10-0")
	Refuses("an incomplete option", AStream, BeSyntaxError(), "XSETID $key 9-9 ENTRIESADDED")

	Runs("sets the ID that new entries must pass", AStream,
		Gets("XSETID $key 9-9", BeOK()),
		Gets("XADD $key 9-9 f v", beTooSmall()),
		holds(1, 2, 3),
		Gets("XSETID $key 3-1", BeOK()),
		Gets("XADD $key 3-2 f v", BeBulk("3-2")))
	Runs("sets the counters with ENTRIESADDED and MAXDELETEDID", AStream,
		Gets("XSETID $key 9-9 ENTRIESADDED 7 MAXDELETEDID 8-8", BeOK()),
		streamHas(Fields{"last-generated-id": BeBulk("9-9"), "entries-added": BeInt(7), "max-deleted-entry-id": BeBulk("8-8")}))
	Runs("refuses an ID below a deleted entry's", AStream, OnlyOn(Since72),
		Given("XDEL $key 3-1"),
		Gets("XSETID $key 2-5", BeError("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id")))
})
