package sets

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// operands go with ASet, which is a b c, at $key.
var operands = Given("SADD $other b c d", "SADD $third c e", "SADD $numbers 1 2 3", "SADD $mixed 2 3 a")

// combinations give each operation's result for some operands.
var combinations = []struct{ name, keys, union, inter, diff string }{
	{"one set", "$key", "a b c", "a b c", "a b c"},
	{"two sets", "$key $other", "a b c d", "b c", "a"},
	{"two sets the other way round", "$other $key", "a b c d", "b c", "d"},
	{"three sets", "$other $third $key", "a b c d e", "c", "d"},
	{"a set and itself", "$key $key", "a b c", "a b c", ""},
	{"sets with nothing in common", "$key $numbers", "a b c 1 2 3", "", "a b c"},
	{"integers and texts", "$numbers $mixed", "1 2 3 a", "2 3", "1"},
	{"a set and a missing key", "$key $missing", "a b c", "", "a b c"},
	{"a missing key and a set", "$missing $key", "a b c", "", ""},
}

var _ = Describe("SUNION", func() { returnsCombined("SUNION") })
var _ = Describe("SINTER", func() { returnsCombined("SINTER") })
var _ = Describe("SDIFF", func() { returnsCombined("SDIFF") })
var _ = Describe("SUNIONSTORE", func() { storesCombined("SUNION") })
var _ = Describe("SINTERSTORE", func() { storesCombined("SINTER") })
var _ = Describe("SDIFFSTORE", func() { storesCombined("SDIFF") })

func resultOf[T any](operation string, union, inter, diff T) T {
	return map[string]T{"SUNION": union, "SINTER": inter, "SDIFF": diff}[operation]
}

// fillOverlapping stores two large sets and returns an operation's result.
func fillOverlapping(c *Client, operation string) []string {
	names := Numbered("", Many+200)
	members.Fill(c, c.Key("key"), names[:Many])
	members.Fill(c, c.Key("other"), names[200:])
	return resultOf(operation, names, names[200:Many], names[:200])
}

func returnsCombined(command string) {
	Typical(ASet, command+" $key", beSet("a b c"))
	RefusesOtherTypes(ASet, Each(command+" ?", "$key $other", "$other $key", "$missing $key")...)

	for _, with := range combinations {
		result := resultOf(command, with.union, with.inter, with.diff)
		Runs("combines "+with.name, ASet, operands, Gets(command+" "+with.keys, beSet(result)), holds("$key", "a b c"))
	}

	It("combines large sets", func(c *Client, key, other string) {
		result := fillOverlapping(c, command)
		Expect(c.Do(command, key, other)).To(BeSet(result...))
	}, Label("large"))
}

func storesCombined(operation string) {
	command := operation + "STORE"
	Typical(ASet, command+" $dest $key", BeInt(3))
	RefusesOtherTypes(ASet, Each(command+" $dest ?", "$key $other", "$other $key", "$missing $key")...)
	ReplacesDestination(ASet, command+" $dest $key", BeInt(3), "set")
	stores := func(destination, keys, result string) Step {
		return func(c *Client) {
			c.Take(Gets(command+" "+destination+" "+keys, BeInt(len(strings.Fields(result)))), holds(destination, result))
		}
	}

	for _, with := range combinations {
		result := resultOf(operation, with.union, with.inter, with.diff)
		Runs("combines "+with.name, ASet, operands, Given("SADD $dest old"), stores("$dest", with.keys, result))
	}
	Runs("may store over one of its sources", ASet, operands,
		stores("$other", "$key $other", resultOf(operation, "a b c d", "b c", "a")))
	Runs("stores a copy that is independent of its source", ASet,
		Given(command+" $dest $key", "SADD $dest x"),
		holds("$key", "a b c"))
	Runs("keeps the destination if a source is no set", AString,
		Given("SADD $dest old"),
		Gets(command+" $dest $key", BeWrongType()),
		holds("$dest", "old"))

	It("combines large sets", func(c *Client, key, other, destination string) {
		result := fillOverlapping(c, operation)
		Expect(c.Do(command, destination, key, other)).To(BeInt(len(result)))
		Expect(c.Do("SMEMBERS", destination)).To(BeSet(result...))
	}, Label("large"))
}

var _ = Describe("SINTERCARD", func() {
	Typical(ASet, "SINTERCARD 2 $key $other", BeInt(3))
	RefusesOtherTypes(ASet, Each("SINTERCARD 2 ?", "$key $other", "$other $key", "$missing $key")...)
	Refuses("a number of keys below 1", ASet, BeError("ERR numkeys should be greater than 0"),
		Each("SINTERCARD ? $key", "0", "-1", "x")...)
	Refuses("fewer keys than it announces", ASet, BeError("ERR Number of keys can't be greater than number of args"),
		"SINTERCARD 2 $key")
	Refuses("a negative LIMIT", ASet, BeError("ERR LIMIT can't be negative"), Each("SINTERCARD 1 $key LIMIT ?", "-1", "x")...)
	Refuses("unknown and incomplete options", ASet, BeSyntaxError(), Each("SINTERCARD 1 $key ?", "$other", "LIMIT", "MAX 1")...)

	for _, with := range combinations {
		line := "SINTERCARD " + Itoa(len(strings.Fields(with.keys))) + " " + with.keys
		Runs("counts what is common to "+with.name, ASet, operands, Gets(line, BeInt(len(strings.Fields(with.inter)))))
	}
	Runs("stops at LIMIT, unless that is 0", ASet, operands,
		Gets("SINTERCARD 2 $key $other LIMIT 1", BeInt(1)),
		Gets("SINTERCARD 2 $key $other LIMIT 3", BeInt(2)),
		Gets("SINTERCARD 2 $key $other LIMIT 0", BeInt(2)))
})
