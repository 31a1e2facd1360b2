package bitmaps

import (
	"fmt"
	"math"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beBadType() Shape {
	return BeError("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
}

func gets(line string) {
	Refuses("an unknown type", AString, beBadType(), Each(line+" GET ? 0", "u64", "i65", "u0", "i0", "f8", "8", "u")...)
	Refuses("an offset that is no integer or out of range", AString, beBadOffset(),
		Each(line+" GET u8 ?", "-1", "x", "#-1", "#", "4294967296")...)
	Refuses("unknown and incomplete operations", AString, BeSyntaxError(), Each(line+" ?", "GET u8", "READ u8 0", "OVERFLOW")...)

	Runs("reads zeros beyond the end, and creates nothing", Nothing, Gets(line+" GET u8 0 GET i64 1000", BeInts(0, 0)), Lacks("$key"))
}

var _ = Describe("BITFIELD_RO", func() {
	TypicalOfType(AString, "BITFIELD_RO $key GET u8 0", BeInts('1'))
	gets("BITFIELD_RO $key")
	Refuses("writes", AString, BeError("ERR BITFIELD_RO only supports the GET subcommand"),
		"BITFIELD_RO $key SET u8 0 1", "BITFIELD_RO $key GET u8 0 INCRBY u8 0 1")
})

var _ = Describe("BITFIELD", func() {
	TypicalOfType(AString, "BITFIELD $key SET u8 0 7", BeInts('1'))
	gets("BITFIELD $key")
	Refuses("a value that is no integer", AString, BeNotInteger(),
		append(NotIntegers("BITFIELD $key SET u8 0 ?"), "BITFIELD $key INCRBY u8 0 x")...)
	Refuses("an unknown OVERFLOW", AString, BeError("ERR Invalid OVERFLOW type specified"), "BITFIELD $key OVERFLOW CLAMP")
	Refuses("every operation if a later one is malformed", AString, beBadType(), "BITFIELD $key SET u8 0 7 GET u64 0")

	Runs("replies to SET with the old value, and keeps the bits around", bytesOf(`\xff\xff`),
		Gets("BITFIELD $key SET u8 4 66", BeInts(255)),
		holds("\xf4\x2f"))
	Runs("replies to INCRBY with the new value", Nothing,
		Gets("BITFIELD $key INCRBY i16 #1 -2 INCRBY u8 0 200 INCRBY u8 0 -100", BeInts(-2, 200, 100)),
		holds("\x64\x00\xff\xfe"))
	Runs("runs its operations in order", Nothing,
		Gets("BITFIELD $key GET u8 0 SET i8 0 -1 GET u8 0 INCRBY u4 0 -15 GET u8 0", BeInts(0, 0, 255, 0, 15)))
	Runs("wraps around unless told otherwise", Nothing, Gets("BITFIELD $key INCRBY u8 0 257 INCRBY i8 8 128", BeInts(1, -128)))
	Runs("applies each OVERFLOW to the operations after it, in that call alone", Nothing,
		Gets("BITFIELD $key INCRBY u2 0 5 OVERFLOW SAT INCRBY u2 0 5 OVERFLOW WRAP INCRBY u2 0 1 overflow fail INCRBY u2 0 4",
			BeArray(BeInt(1), BeInt(3), BeInt(0), BeNull())),
		Gets("BITFIELD $key INCRBY u2 0 6", BeInts(2)))

	for _, o := range overflows {
		set := fmt.Sprintf("BITFIELD $key SET %s 3 %d", o.field, o.start)
		add := fmt.Sprintf(" INCRBY %s 3 %d GET %[1]s 3", o.field, o.increment)
		Runs(fmt.Sprintf("wraps, saturates or fails for %d plus %d in %s", o.start, o.increment, o.field), Nothing,
			Given(set), Gets("BITFIELD $key OVERFLOW WRAP"+add, BeArrayOf(2, BeInt(o.wrapped))),
			Given(set), Gets("BITFIELD $key OVERFLOW SAT"+add, BeArrayOf(2, BeInt(o.saturated))),
			Given(set), Gets("BITFIELD $key OVERFLOW FAIL"+add, BeArray(BeNull(), BeInt(o.start))))
	}
	Runs("applies OVERFLOW to SET too", Nothing,
		Gets("BITFIELD $key SET u8 0 300 OVERFLOW SAT SET u8 8 300 SET i8 16 -300 OVERFLOW FAIL SET u8 0 256",
			BeArray(BeInt(0), BeInt(0), BeInt(0), BeNull())),
		holds("\x2c\xff\x80"))
})

var overflows = []struct {
	field                                string
	start, increment, wrapped, saturated int64
}{
	{"u1", 1, 1, 0, 1},
	{"u8", 250, 10, 4, 255},
	{"u8", 5, -10, 251, 0},
	{"i5", 15, 1, -16, 15},
	{"i8", -120, -10, 126, -128},
	{"u63", math.MaxInt64, 2, 1, math.MaxInt64},
	{"i64", math.MaxInt64, 1, math.MinInt64, math.MaxInt64},
	{"i64", math.MinInt64, -1, math.MaxInt64, math.MinInt64},
}
