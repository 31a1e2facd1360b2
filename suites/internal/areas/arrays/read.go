package arrays

import (
	"maps"
	"math"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("ARGET", func() {
	TypicalOfType(gapped, "ARGET $key 3", BeBulk("d"))
	refusesBadIndexes("ARGET $key ?")
	Runs("replies null for an empty slot and a missing key", gapped,
		Gets("ARGET $key 2", BeNull()),
		Gets("ARGET $key "+lastIndex, BeNull()),
		Gets("ARGET $missing 0", BeNull()))
})

var _ = Describe("ARMGET", func() {
	TypicalOfType(gapped, "ARMGET $key 5 2 0 5 99", beSlots("f _ a f _"))
	refusesBadIndexes("ARMGET $key 0 ?")
})

var _ = Describe("ARGETRANGE", func() {
	TypicalOfType(gapped, "ARGETRANGE $key 1 3", beSlots("b _ d"))
	refusesBadIndexes("ARGETRANGE $key ? 1", "ARGETRANGE $key 0 ?")
	Refuses("a range of more than a million slots", gapped, BeError("ERR range exceeds maximum of 1000000 items"),
		"ARGETRANGE $key 0 1000000")
})

var _ = Describe("ARLEN", func() {
	TypicalOfType(gapped, "ARLEN $key", BeInt(6))
	Runs("replies with a big number beyond the signed integers", Nothing,
		Given("ARSET $key "+lastIndex+" z"),
		Gets("ARLEN $key", BeBigNumber("18446744073709551615")))
})

var _ = Describe("ARCOUNT", func() {
	TypicalOfType(gapped, "ARCOUNT $key", BeInt(4))
})

func beAt(index int, value string) Shape { return BeArray(BeInt(index), BeBulk(value)) }

var _ = Describe("ARSCAN", func() {
	TypicalOfType(gapped, "ARSCAN $key 1 3", BeArray(beAt(1, "b"), beAt(3, "d")))
	refusesBadIndexes("ARSCAN $key ? 1", "ARSCAN $key 0 ?")
	Refuses("a LIMIT below 1", gapped, BeError("ERR LIMIT must be positive"), Each("ARSCAN $key 0 9 LIMIT ?", "0", "-1")...)
	Refuses("an unknown option", gapped, BeSyntaxError(), "ARSCAN $key 0 9 COUNT 1")
})

var _ = Describe("ARINFO", func() {
	summary := Fields{
		"count":             BeInt(4),
		"len":               BeInt(6),
		"next-insert-index": BeInt(0),
		"slices":            BeInt(1),
		"directory-size":    BeIntAtLeast(1),
		"super-dir-entries": BeIntAtLeast(0),
		"slice-size":        BeIntAtLeast(1),
	}
	TypicalOfType(gapped, "ARINFO $key", HaveFields(summary))
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "ARINFO $key")
	Refuses("an unknown option", gapped, BeSyntaxError(), "ARINFO $key ALL")

	average := BeDoubleNear(0, math.MaxFloat64)
	full := Fields{
		"dense-slices":    BeIntBetween(0, 1),
		"sparse-slices":   BeIntBetween(0, 1),
		"avg-dense-size":  average,
		"avg-dense-fill":  average,
		"avg-sparse-size": average,
	}
	maps.Copy(full, summary)
	Runs("describes the slices with FULL", gapped, Gets("ARINFO $key FULL", HaveFields(full)))
})

var _ = Describe("AROP", func() {
	numbers := Sample{Type: "array", Lines: []string{"ARMSET $key 0 6 1 3 2 text 4 1.5 5 3"}}
	TypicalOfType(numbers, "AROP $key 0 9 SUM", BeBulk("13.5"))
	refusesBadIndexes("AROP $key ? 1 SUM", "AROP $key 0 ? SUM")
	Refuses("an unknown operation", numbers, BeError("ERR unknown operation"), "AROP $key 0 9 AVG")
	Refuses("MATCH without a value", numbers, BeError("ERR MATCH requires a value argument"), "AROP $key 0 9 MATCH")

	for _, operation := range []struct {
		name          string
		result, empty Shape
	}{
		{"SUM", BeBulk("9"), BeNull()},
		{"MIN", BeBulk("3"), BeNull()},
		{"MAX", BeBulk("6"), BeNull()},
		{"AND", BeInt(2), BeNull()},
		{"OR", BeInt(7), BeNull()},
		{"XOR", BeInt(5), BeNull()},
		{"MATCH 3", BeInt(1), BeInt(0)},
		{"USED", BeInt(3), BeInt(0)},
	} {
		Runs("computes "+operation.name+" over a range in either direction", numbers,
			Gets("AROP $key 0 3 "+operation.name, operation.result),
			Gets("AROP $key 3 0 "+operation.name, operation.result),
			Gets("AROP $key 6 9 "+operation.name, operation.empty),
			Gets("AROP $missing 0 9 "+operation.name, operation.empty))
	}
})

var _ = Describe("ARGREP", func() {
	const all = "ARGREP $key - + "
	fruit := Sample{Type: "array", Lines: []string{"ARMSET $key 0 apple 1 Apple 3 pineapple 7 pear"}}
	TypicalOfType(fruit, all+"MATCH apple", BeInts(0, 3))
	refusesBadIndexes("ARGREP $key ? 1 EXACT a", "ARGREP $key 0 ? EXACT a")
	Refuses("an unknown predicate, or none", fruit, BeSyntaxError(), all+"LIKE a", all+"NOCASE WITHVALUES")
	Refuses("a malformed regular expression", fruit, BeErrorStarting("ERR invalid regular expression"), all+"RE (")
	Refuses("a LIMIT below 1", fruit, BeError("ERR LIMIT must be positive"), all+"EXACT a LIMIT 0")

	Runs("searches a range in either direction", fruit,
		Gets("ARGREP $key 1 3 MATCH p", BeInts(1, 3)),
		Gets("ARGREP $key + 1 MATCH p", BeInts(7, 3, 1)))
	Runs("ignores letter case in every predicate with NOCASE", fruit,
		Gets(all+"EXACT APPLE NOCASE", BeInts(0, 1)),
		Gets(all+"MATCH APP NOCASE", BeInts(0, 1, 3)),
		Gets(all+"GLOB A* NOCASE", BeInts(0, 1)),
		Gets(all+"RE ^A NOCASE", BeInts(0, 1)))
})
