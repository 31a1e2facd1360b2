package arrays

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("ARINSERT", func() {
	TypicalOfType(inserted, "ARINSERT $key d", BeInt(3))
	Runs("writes at the cursor and replies with the last index", Nothing,
		Gets("ARINSERT $key a", BeInt(0)),
		Gets("ARINSERT $key b c", BeInt(2)),
		holds("a b c"))
	Runs("starts at 0 whatever other commands have written", gapped, Gets("ARINSERT $key A", BeInt(0)), holds("A b _ d _ f"))
	Runs("does not reuse a deleted slot", inserted, Given("ARDEL $key 2"), Gets("ARINSERT $key d", BeInt(3)), holds("a b _ d"))
	Runs("refuses to go beyond the last index", inserted,
		Given("ARSEEK $key "+lastIndex),
		Gets("ARINSERT $key y z", BeError("ERR insert index overflow")),
		Gets("ARCOUNT $key", BeInt(3)))
})

var _ = Describe("ARNEXT", func() {
	TypicalOfType(inserted, "ARNEXT $key", BeInt(3))
	Runs("replies 0 before any insertion", gapped, Gets("ARNEXT $key", BeInt(0)), Gets("ARNEXT $missing", BeInt(0)))
	Runs("replies null once the indexes are used up", inserted,
		Given("ARSEEK $key "+lastIndex, "ARINSERT $key z"),
		Gets("ARNEXT $key", BeNull()))
})

var _ = Describe("ARSEEK", func() {
	TypicalOfType(inserted, "ARSEEK $key 1", BeInt(1))
	refusesBadIndexes("ARSEEK $key ?")
	Runs("replies 0 for a missing key", Nothing, Gets("ARSEEK $key 1", BeInt(0)), Lacks("$key"))
	Runs("moves the cursor either way", inserted,
		Gets("ARSEEK $key 4", BeInt(1)),
		Gets("ARINSERT $key e", BeInt(4)),
		Gets("ARSEEK $key 0", BeInt(1)),
		Gets("ARINSERT $key A", BeInt(0)),
		holds("A b c _ e"))
})

var _ = Describe("ARRING", func() {
	wrapped := Sample{Type: "array", Lines: []string{"ARRING $key 3 a b c d"}}
	TypicalOfType(wrapped, "ARRING $key 3 e", BeInt(1))
	Refuses("a size below 1", wrapped, BeError("ERR size must be positive"), Each("ARRING $key ? x", "0", "-1")...)
	Refuses("a size that is no integer", wrapped, BeError("ERR invalid size"), NotIntegers("ARRING $key ? x")...)

	Runs("overwrites the oldest values once it is full", Nothing,
		Gets("ARRING $key 3 a b c", BeInt(2)),
		Gets("ARRING $key 3 d e", BeInt(1)),
		holds("d e c"))
	Runs("puts the values in order when it grows", wrapped, Gets("ARRING $key 5 e", BeInt(3)), holds("b c d e"))
	Runs("keeps the newest values when it shrinks", wrapped, Gets("ARRING $key 2 e", BeInt(0)), holds("e d"))
})

var _ = Describe("ARLASTITEMS", func() {
	TypicalOfType(inserted, "ARLASTITEMS $key 2", beSlots("b c"))
	Refuses("a count that is no integer", inserted, BeError("ERR invalid COUNT"), NotIntegers("ARLASTITEMS $key ?")...)
	Refuses("an unknown option", inserted, BeSyntaxError(), "ARLASTITEMS $key 1 DESC")
	Runs("returns nothing for a missing key or a count below 1", inserted,
		Gets("ARLASTITEMS $missing 1", BeEmptyArray()),
		Gets("ARLASTITEMS $key 0", BeEmptyArray()),
		Gets("ARLASTITEMS $key -1", BeEmptyArray()))
	Runs("follows a ring around its end", Nothing, Given("ARRING $key 3 a b c d"), Gets("ARLASTITEMS $key 3", beSlots("b c d")))
})
