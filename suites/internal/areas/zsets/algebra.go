package zsets

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// operands go with AZSet, which is a 1 b 2 c 3, at $key.
var operands = Given("ZADD $other 10 b 0.5 c 4 d", "SADD $set a c", "ZADD $top inf a", "ZADD $bottom -inf a")

// combination gives each operation's result for some operands and options.
type combination struct{ rule, arguments, union, inter, diff string }

var combinations = []combination{
	{"takes one key as it is", "1 $key", "a 1 b 2 c 3", "a 1 b 2 c 3", "a 1 b 2 c 3"},
	{"combines two keys", "2 $key $other", "a 1 c 3.5 d 4 b 12", "c 3.5 b 12", "a 1"},
	{"combines three keys", "3 $other $key $set", "a 2 d 4 c 4.5 b 12", "c 4.5", "d 4"},
	{"combines a key with itself", "2 $key $key", "a 2 b 4 c 6", "a 2 b 4 c 6", ""},
	{"gives the members of a set the score 1", "2 $set $other", "a 1 c 1.5 d 4 b 10", "c 1.5", "a 1"},
	{"takes a missing key for an empty one", "2 $key $missing", "a 1 b 2 c 3", "", "a 1 b 2 c 3"},
	{"takes a missing first key for an empty one", "2 $missing $key", "a 1 b 2 c 3", "", ""},
	{"combines opposite infinities", "2 $top $bottom", "a 0", "a 0", ""},
}

// weightings use the options that a difference lacks.
var weightings = []combination{
	{"multiplies by WEIGHTS", "2 $key $other WEIGHTS 2 -1", "b -6 d -4 a 2 c 5.5", "b -6 c 5.5", ""},
	{"keeps WEIGHTS with their keys, whichever is smaller", "2 $key $set WEIGHTS 1 10", "b 2 a 11 c 13", "a 11 c 13", ""},
	{"takes infinity times 0 for 0", "1 $top WEIGHTS 0", "a 0", "a 0", ""},
	{"adds with AGGREGATE SUM", "2 $key $other AGGREGATE SUM", "a 1 c 3.5 d 4 b 12", "c 3.5 b 12", ""},
	{"keeps the least with AGGREGATE MIN", "2 $key $other AGGREGATE MIN", "c 0.5 a 1 b 2 d 4", "c 0.5 b 2", ""},
	{"keeps the greatest with AGGREGATE MAX", "2 $key $other AGGREGATE MAX", "a 1 c 3 d 4 b 10", "c 3 b 10", ""},
	{"weighs before it aggregates", "2 $key $other aggregate max weights 10 1", "d 4 a 10 b 20 c 30", "b 20 c 30", ""},
	{"counts keys with AGGREGATE COUNT", "2 $key $other AGGREGATE COUNT", "a 1 d 1 b 2 c 2", "b 2 c 2", ""},
	{"adds the weights with AGGREGATE COUNT", "2 $key $other WEIGHTS 2 5 AGGREGATE COUNT", "a 2 d 5 b 7 c 7", "b 7 c 7", ""},
}

// operation is a union, an intersection or a difference.
type operation struct {
	command string
	result  func(combination) string
	weighs  bool
}

var (
	union = operation{"ZUNION", func(c combination) string { return c.union }, true}
	inter = operation{"ZINTER", func(c combination) string { return c.inter }, true}
	diff  = operation{"ZDIFF", func(c combination) string { return c.diff }, false}
)

var _ = Describe("ZUNION", union.returns)
var _ = Describe("ZINTER", inter.returns)
var _ = Describe("ZDIFF", diff.returns)
var _ = Describe("ZUNIONSTORE", union.stores)
var _ = Describe("ZINTERSTORE", inter.stores)
var _ = Describe("ZDIFFSTORE", diff.stores)

func (o operation) combinations() []combination {
	if o.weighs {
		return slices.Concat(combinations, weightings)
	}
	return combinations
}

func (o operation) returns() {
	Typical(AZSet, o.command+" 1 $key", BeWords("a b c"))
	refusesBadOperands(o.command)
	o.refusesBadOptions(o.command)
	for _, with := range o.combinations() {
		Runs(with.rule, AZSet, operands, Gets(o.command+" "+with.arguments+" WITHSCORES", beScored(o.result(with))))
	}
	Runs("orders by score without WITHSCORES too", AZSet, operands, Gets(o.command+" 1 $other", BeWords("c d b")))
}

func (o operation) stores() {
	line := o.command + "STORE $dest"
	Typical(AZSet, line+" 1 $key", BeInt(3))
	ReplacesDestination(AZSet, line+" 1 $key", BeInt(3), "zset")
	refusesBadOperands(line)
	o.refusesBadOptions(line)
	Refuses("WITHSCORES", AZSet, BeSyntaxError(), line+" 1 $key WITHSCORES")
	stores := func(destination string, with combination) Step {
		return func(c *Client) {
			c.Take(
				Gets(o.command+"STORE "+destination+" "+with.arguments, BeInt(len(strings.Fields(o.result(with)))/2)),
				holds(destination, o.result(with)))
		}
	}

	for _, with := range o.combinations() {
		Runs(with.rule, AZSet, operands, Given("ZADD $dest 0 old"), stores("$dest", with))
	}
	Runs("may store over one of its sources", AZSet, operands, stores("$other", combinations[1]))

	It("combines large sorted sets", func(c *Client, key, other string) {
		names := fillLarge(c, key)
		members.Fill(c, other, names[:200])
		want := map[string][]string{"ZUNION": names, "ZINTER": names[:200], "ZDIFF": names[200:]}[o.command]
		Expect(c.Line(line + " 2 $key $other")).To(BeInt(len(want)))
		Expect(c.Line("ZRANGE $dest 0 -1")).To(BeBulksInAnyOrder(want...))
	}, Label("large"))
}

// refusesBadOperands takes the words that come before the number of keys.
func refusesBadOperands(line string) {
	name := strings.ToLower(strings.Fields(line)[0])
	Refuses("a number of keys below 1", AZSet,
		BeError("ERR at least 1 input key is needed for '"+name+"' command").On(Redis62,
			BeErrorStarting("ERR at least 1 input key is needed")),
		Each(line+" ? $key", "0", "-1")...)
	Refuses("a number of keys that is no integer", AZSet, BeNotInteger(), line+" x $key")
	Refuses("more or fewer keys than it announces", AZSet, BeSyntaxError(), line+" 2 $key", line+" 1 $key $other")
	for _, sample := range []Sample{AString, AList, AHash, AStream} {
		Refuses("a "+sample.Type, sample, BeWrongType(), line+" 1 $key", line+" 2 $missing $key")
	}
}

func (o operation) refusesBadOptions(command string) {
	line := command + " 2 $key $other "
	if !o.weighs {
		Refuses("the options of a union", AZSet, BeSyntaxError(), line+"WEIGHTS 1 1", line+"AGGREGATE MIN")
		return
	}
	Refuses("a weight that is no number", AZSet, BeError("ERR weight value is not a float"), Each(line+"WEIGHTS 1 ?", "x", "nan")...)
	Refuses("more or fewer weights than keys", AZSet, BeSyntaxError(), line+"WEIGHTS 1", line+"WEIGHTS 1 2 3")
	Refuses("an unknown aggregate", AZSet, BeSyntaxError(), line+"AGGREGATE AVG", line+"AGGREGATE")
}

var _ = Describe("ZINTERCARD", func() {
	Typical(AZSet, "ZINTERCARD 2 $key $other", BeInt(3))
	refusesBadOperands("ZINTERCARD")
	Refuses("a negative LIMIT", AZSet, BeError("ERR LIMIT can't be negative"), Each("ZINTERCARD 1 $key LIMIT ?", "-1", "x")...)
	Refuses("the options of ZINTER", AZSet, BeSyntaxError(),
		Each("ZINTERCARD 1 $key ?", "WITHSCORES", "WEIGHTS 1", "AGGREGATE MIN", "LIMIT")...)

	for _, with := range combinations {
		Runs(with.rule, AZSet, operands, Gets("ZINTERCARD "+with.arguments, BeInt(len(strings.Fields(with.inter))/2)))
	}
	Runs("stops at LIMIT, unless that is 0", AZSet, operands,
		Gets("ZINTERCARD 2 $key $other LIMIT 1", BeInt(1)),
		Gets("ZINTERCARD 2 $key $other LIMIT 3", BeInt(2)),
		Gets("ZINTERCARD 2 $key $other LIMIT 0", BeInt(2)))
})
