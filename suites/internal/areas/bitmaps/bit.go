package bitmaps

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var notOffsets = []string{"-1", "x", "1.5", "#1", "4294967296"}

var _ = Describe("SETBIT", func() {
	TypicalOfType(AString, "SETBIT $key 0 1", BeInt(0))
	Refuses("an offset that is no integer", AString, beBadOffset(), Each("SETBIT $key ? 1", "-1", "x", "1.5", "#1")...)
	Refuses("an offset beyond 512 MB", Nothing, beBadOffset(), "SETBIT $key 4294967296 1")
	Refuses("a bit other than 0 and 1", Nothing, BeError("ERR bit is not an integer or out of range"),
		Each("SETBIT $key 0 ?", "2", "-1", "x")...)

	Runs("counts bits from the high end of the first byte", Nothing,
		Gets("SETBIT $key 0 1", BeInt(0)),
		Gets("SETBIT $key 14 1", BeInt(0)),
		holds("\x80\x02"))
	Runs("replies with the old bit", bytesOf(`\xff`),
		Gets("SETBIT $key 3 1", BeInt(1)),
		Gets("SETBIT $key 3 0", BeInt(1)),
		Gets("SETBIT $key 3 0", BeInt(0)),
		holds("\xef"))
	Runs("pads with zero bytes, also to clear a bit", bytesOf("a"), Gets("SETBIT $key 24 0", BeInt(0)), holds("a\x00\x00\x00"))
	Runs("works on the digits of a number, and of that key alone", AString,
		Given("SET $other 10"),
		Gets("SETBIT $key 15 1", BeInt(0)),
		Gets("INCR $key", BeInt(12)),
		Gets("GET $other", BeBulk("10")))
	Runs("sets a bit far out", Nothing,
		Gets("SETBIT $key 999999 1", BeInt(0)),
		Gets("STRLEN $key", BeInt(125_000)),
		Gets("GETRANGE $key -2 -1", BeBulk("\x00\x01")))
})

var _ = Describe("GETBIT", func() {
	TypicalOfType(AString, "GETBIT $key 2", BeInt(1))
	Refuses("an offset that is no integer or out of range", AString, beBadOffset(), Each("GETBIT $key ?", notOffsets...)...)
	Runs("counts bits from the high end of the first byte", bytesOf(`\x80\x02`),
		Gets("GETBIT $key 0", BeInt(1)),
		Gets("GETBIT $key 7", BeInt(0)),
		Gets("GETBIT $key 14", BeInt(1)))
	Runs("reads 0 beyond the end and from a missing key", bytesOf(`\xff`),
		Gets("GETBIT $key 8", BeInt(0)),
		Gets("GETBIT $key 4294967295", BeInt(0)),
		Gets("GETBIT $missing 0", BeInt(0)),
		holds("\xff"))
})

var _ = Describe("BITCOUNT", func() {
	// Its bytes have 8, 4, 2 and 1 bits set.
	halving := bytesOf(`\xff\xf0\x03\x10`)
	TypicalOfType(AString, "BITCOUNT $key", BeInt(5))
	Refuses("a bound that is no integer", halving, BeNotInteger(),
		slices.Concat(NotIntegers("BITCOUNT $key ? 1"), NotIntegers("BITCOUNT $key 0 ?"))...)
	Refuses("an unknown unit or a surplus", halving, BeSyntaxError(), "BITCOUNT $key 0 1 WORD", "BITCOUNT $key 0 1 bit bit")

	Runs("replies 0 for a missing key and an empty value", bytesOf(""),
		Gets("BITCOUNT $missing", BeInt(0)),
		Gets("BITCOUNT $missing 0 -1", BeInt(0)),
		Gets("BITCOUNT $key 0 -1", BeInt(0)))
	Runs("counts in a range of bytes", halving,
		Gets("BITCOUNT $key", BeInt(15)),
		Gets("BITCOUNT $key 1 2", BeInt(6)),
		Gets("BITCOUNT $key -2 -1", BeInt(3)),
		Gets("BITCOUNT $key -100 100", BeInt(15)))
	Runs("replies 0 for an empty range", halving,
		Gets("BITCOUNT $key 2 1", BeInt(0)),
		Gets("BITCOUNT $key -1 -2", BeInt(0)),
		Gets("BITCOUNT $key 4 9", BeInt(0)))
	Runs("counts in bytes with BYTE", halving, Gets("BITCOUNT $key 1 2 BYTE", BeInt(6)))
	Runs("counts in bits with BIT", halving,
		Gets("BITCOUNT $key 1 2 BIT", BeInt(2)),
		Gets("BITCOUNT $key 5 22 BIT", BeInt(8)),
		Gets("BITCOUNT $key -9 -5 bit", BeInt(2)),
		Gets("BITCOUNT $key 27 1000 BIT", BeInt(1)))

	It("counts in a long value from any alignment", func(c *Client, key string) {
		c.Given("SET", key, strings.Repeat("\x07", 1001))
		for start := range 9 {
			Expect(c.Do("BITCOUNT", key, Itoa(start), "-1")).To(BeInt(3 * (1001 - start)))
		}
	}, Label("large"))
})

var _ = Describe("BITPOS", func() {
	mixed, full := bytesOf(`\xff\xf0\x00\x10`), bytesOf(`\xff\xff`)
	TypicalOfType(AString, "BITPOS $key 1", BeInt(2))
	Refuses("a bit other than 0 and 1", mixed, BeError("ERR The bit argument must be 1 or 0."), Each("BITPOS $key ?", "2", "-1")...)
	Refuses("what is no integer", mixed, BeNotInteger(), Each("BITPOS $key ?", "x", "1 x", "1 0 1.5")...)
	Refuses("an unknown unit or a surplus", mixed, BeSyntaxError(), "BITPOS $key 1 0 1 WORD", "BITPOS $key 1 0 1 bit bit")

	Runs("takes a missing key for zeros", Nothing, Gets("BITPOS $key 0", BeInt(0)), Gets("BITPOS $key 1", BeInt(-1)))
	Runs("finds nothing in an empty value", bytesOf(""), Gets("BITPOS $key 0", BeInt(-1)), Gets("BITPOS $key 1", BeInt(-1)))
	Runs("finds the first bit in a range of bytes, counted from the start of the value", mixed,
		Gets("BITPOS $key 0", BeInt(12)),
		Gets("BITPOS $key 1 2", BeInt(27)),
		Gets("BITPOS $key 0 -2 -1", BeInt(16)),
		Gets("BITPOS $key 1 -100 100", BeInt(0)))
	Runs("replies -1 if the range lacks the bit", mixed,
		Gets("BITPOS $key 1 2 2", BeInt(-1)),
		Gets("BITPOS $key 0 2 1", BeInt(-1)),
		Gets("BITPOS $key 0 4", BeInt(-1)))
	Runs("finds a 0 just beyond the value unless it is given an end", full,
		Gets("BITPOS $key 0", BeInt(16)),
		Gets("BITPOS $key 0 1", BeInt(16)),
		Gets("BITPOS $key 0 0 -1", BeInt(-1)))
	Runs("searches bytes with BYTE", mixed, Gets("BITPOS $key 1 2 3 BYTE", BeInt(27)))
	Runs("searches bits with BIT", mixed,
		Gets("BITPOS $key 1 2 3 BIT", BeInt(2)),
		Gets("BITPOS $key 0 3 11 BIT", BeInt(-1)),
		Gets("BITPOS $key 1 12 26 BIT", BeInt(-1)),
		Gets("BITPOS $key 0 -5 -1 bit", BeInt(28)))

	It("finds a bit deep in a long value", func(c *Client, key, other string) {
		c.Given("SET", key, strings.Repeat("\x00", 1001)+"\x04")
		c.Given("SET", other, strings.Repeat("\xff", 1001)+"\xfb")
		Expect(c.Do("BITPOS", key, "1", "3")).To(BeInt(8013))
		Expect(c.Do("BITPOS", other, "0", "3")).To(BeInt(8013))
	}, Label("large"))
})
