package vectors

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("VADD", func() {
	const south = "VADD $key VALUES 2 0 -1 south"
	TypicalOfType(compass, south+" NOQUANT", BeBool(true))
	Refuses("a malformed vector", Nothing, beBadVector(),
		Each("VADD $key ? a", "VALUES 2 x 0", "VALUES 0 1", "FP32 abc", "FP64 1", "REDUCE 0 VALUES 1 1")...)
	Refuses("another dimension", compass, beMismatch(), "VADD $key VALUES 3 1 0 0 up NOQUANT")
	Refuses("another quantization", compass, BeError("ERR asked quantization mismatch with existing vector set"),
		Each(south+" ?", "Q8", "BIN")...)
	Refuses("another M", compass, BeError("ERR asked M value mismatch with existing vector set"), south+" NOQUANT M 8")
	Refuses("an unknown option", Nothing, BeError("ERR invalid option after element"), south+" NX")
	Refuses("an EF below 1", Nothing, BeError("ERR invalid EF"), south+" EF 0")
	Refuses("an M that is too small", Nothing, BeError("ERR invalid M"), south+" M 1")

	Runs("creates a vector set, in bytes by default", Nothing,
		Gets(south, BeBool(true)),
		Gets("TYPE $key", BeStatus("vectorset")),
		infoHas(Fields{"quant-type": BeStatus("int8"), "size": BeInt(1)}))
	Runs("replaces the vector of an element that exists", compass,
		Gets("VADD $key VALUES 2 0 -1 east NOQUANT", BeBool(false)),
		Gets("VEMB $key east", beVector(0, -1)),
		Gets("VCARD $key", BeInt(4)))
	Runs("reads little-endian floats with FP32", Nothing,
		Gets("VADD $key FP32 "+threeFour+" a NOQUANT", BeBool(true)),
		Gets("VEMB $key a", beVector(3, 4)))
	Runs("keeps a byte per component with Q8", Nothing,
		Gets("VADD $key VALUES 2 3 4 a Q8", BeBool(true)),
		Gets("VEMB $key a", BeArray(BeDoubleNear(3, 0.04), BeDoubleNear(4, 0.04))),
		infoHas(Fields{"quant-type": BeStatus("int8")}))
	Runs("keeps only signs with BIN", Nothing, Gets("VADD $key VALUES 2 3 -4 a BIN", BeBool(true)),
		Gets("VEMB $key a", beVector(1, -1)))
	Runs("projects to fewer dimensions with REDUCE", Nothing,
		Gets("VADD $key REDUCE 2 VALUES 4 1 2 3 4 a", BeBool(true)),
		infoHas(Fields{"vector-dim": BeInt(2), "projection-input-dim": BeInt(4)}),
		Gets("VSIM $key VALUES 4 1 2 3 4", BeWords("a")))
	Runs("sets the number of links with M", Nothing, Gets(south+" M 8", BeBool(true)), infoHas(Fields{"hnsw-m": BeInt(8)}))
	Runs("sets attributes with SETATTR", compass,
		Gets(south+" NOQUANT SETATTR {}", BeBool(true)),
		Gets("VGETATTR $key south", BeBulk("{}")))
	Runs("adds the same with CAS and EF", compass,
		Gets(south+" NOQUANT CAS EF 50", BeBool(true)),
		Gets("VSIM $key VALUES 2 0 -5 COUNT 1", BeWords("south")))
})

var _ = Describe("VREM", func() {
	TypicalOfType(compass, "VREM $key east", BeBool(true))
	Runs("trips a WATCH even if it removes nothing", compass,
		Given("WATCH $key", "VREM $key south", "MULTI"),
		Gets("EXEC", BeNullArray()))
	Runs("removes the key that it empties", compass, Given(Each("VREM $key ?", "east", "northeast", "north", "west")...), Lacks("$key"))
	Runs("removes an element once, also from searches", compass,
		Gets("VREM $key northeast", BeBool(true)),
		Gets("VREM $key northeast", BeBool(false)),
		Gets("VSIM $key ELE east", BeWords("east north west")))
})

var _ = Describe("VSETATTR", func() {
	TypicalOfType(compass, "VSETATTR $key east {}", BeBool(true))
	Runs("replies false for a missing element or key", compass,
		Gets("VSETATTR $key south {}", BeBool(false)),
		Gets("VSETATTR $missing east {}", BeBool(false)))
	Runs("replaces the attributes, and removes them for an empty text", compass,
		Gets(`VSETATTR $key north '{"n": 9}'`, BeBool(true)),
		Gets("VGETATTR $key north", BeBulk(`{"n": 9}`)),
		Gets(`VSETATTR $key north ""`, BeBool(true)),
		Gets("VGETATTR $key north", BeNull()))
})

var _ = Describe("VGETATTR", func() {
	TypicalOfType(compass, "VGETATTR $key north", BeBulk(`{"n":1,"name":"up"}`))
	Runs("replies null without attributes, element or key", compass,
		Gets("VGETATTR $key east", BeNull()),
		Gets("VGETATTR $key south", BeNull()),
		Gets("VGETATTR $missing east", BeNull()))
})

var _ = Describe("VEMB", func() {
	TypicalOfType(compass, "VEMB $key northeast", beVector(3, 4))
	Refuses("an unknown option", compass, BeError("ERR invalid option"), "VEMB $key east FP32")
	Runs("replies null for a missing element or key", compass, Gets("VEMB $key south", BeNull()), Gets("VEMB $missing east", BeNull()))
	Runs("adds the range of a vector in bytes with RAW", Nothing,
		Given("VADD $key VALUES 2 3 4 a Q8"),
		Gets("VEMB $key a RAW", BeArray(BeStatus("int8"), BeBulk("\x5f\x7f"), beSingle(5), beSingle(0.8))))
})

var _ = Describe("VISMEMBER", func() {
	TypicalOfType(compass, "VISMEMBER $key east", BeBool(true))
	Runs("replies false for a missing element or key", compass,
		Gets("VISMEMBER $key East", BeBool(false)),
		Gets("VISMEMBER $missing east", BeBool(false)))
})

var _ = Describe("VCARD", func() {
	TypicalOfType(compass, "VCARD $key", BeInt(4))
})

var _ = Describe("VDIM", func() {
	TypicalOfType(compass, "VDIM $key", BeInt(2))
	Refuses("a missing key", Nothing, BeError("ERR key does not exist"), "VDIM $key")
})

var _ = Describe("VINFO", func() {
	TypicalOfType(compass, "VINFO $key", HaveFields(Fields{
		"quant-type":           BeStatus("f32"),
		"hnsw-m":               BeInt(16),
		"vector-dim":           BeInt(2),
		"size":                 BeInt(4),
		"max-level":            BeIntAtLeast(0),
		"attributes-count":     BeInt(2),
		"projection-input-dim": BeInt(0),
		"vset-uid":             BeIntAtLeast(0),
		"hnsw-max-node-uid":    BeIntAtLeast(4),
	}))
})

var _ = Describe("VRANDMEMBER", func() {
	element := BeBulkMatching("^(east|northeast|north|west)$")
	TypicalOfType(compass, "VRANDMEMBER $key", element)
	Refuses("a count that is no integer", compass, BeError("ERR COUNT value is not an integer"), NotIntegers("VRANDMEMBER $key ?")...)
	Runs("replies null for a missing key, or nothing with a count", Nothing,
		Gets("VRANDMEMBER $key", BeNull()),
		Gets("VRANDMEMBER $key 2", BeEmptyArray()))
	Runs("returns up to a positive count of different elements", compass,
		Gets("VRANDMEMBER $key 0", BeEmptyArray()),
		Gets("VRANDMEMBER $key 2", BeArrayOf(2, element)),
		Gets("VRANDMEMBER $key 9", BeBulksInAnyOrder("east", "northeast", "north", "west")))
})

var _ = Describe("VRANGE", func() {
	TypicalOfType(compass, "VRANGE $key - +", BeWords("east north northeast west"))
	Refuses("a malformed bound", compass, BeErrorMatching("ERR", "^ERR invalid (start|end) range format$"),
		"VRANGE $key east +", "VRANGE $key - west")
	Refuses("a count that is no integer", compass, BeError("ERR invalid COUNT value"), NotIntegers("VRANGE $key - + ?")...)
	Runs("takes closed and open bounds", compass,
		Gets("VRANGE $key [north [west", BeWords("north northeast west")),
		Gets("VRANGE $key (north (west", BeWords("northeast")))
	Runs("stops after the count, unless that is negative", compass,
		Gets("VRANGE $key - + 2", BeWords("east north")),
		Gets("VRANGE $key - + 0", BeEmptyArray()),
		Gets("VRANGE $key [n + -1", BeWords("north northeast west")))
})
