package main

import "strings"

// kind is a sort of number, with the texts at which servers go wrong.
type kind struct {
	limits []string
	// ranges are pairs of ends that are reversed, meet, or lie outside the value.
	ranges [][2]string
}

const (
	minInt  = "-9223372036854775808"
	maxInt  = "9223372036854775807"
	maxUint = "18446744073709551615"
	maxID   = maxUint + "-" + maxUint

	// beyond are just outside 64 bits, with a sign and without.
	beyond = " -9223372036854775809 9223372036854775808 18446744073709551616 "
	// wrapping are -1 and 1 to a server that keeps 32 bits.
	wrapping = " -4294967297 4294967297 "
	// misspelled are integers to the libraries of most languages, but not to Redis.
	misspelled = " +1 01 -0 "
	extremes   = " " + minInt + " " + maxInt + beyond
	// overflowing seconds fit 64 bits as milliseconds until the clock is added, and then not at all.
	overflowing = " 9223372036854775 9223372036854776 "
	// notFinite are spelled in both letter cases.
	notFinite = " inf -inf +Inf -INF nan 1e309 -1e309 "
)

func limits(texts string, ranges ...string) kind {
	k := kind{limits: strings.Fields(texts)}
	for _, ends := range ranges {
		first, second, _ := strings.Cut(ends, " ")
		k.ranges = append(k.ranges, [2]string{first, second})
	}
	return k
}

// kinds are named in a call before a colon, as in "LINDEX $key index:1".
var kinds = map[string]kind{
	"int": limits("-1 0 1 2147483648 9007199254740993 -9223372036854775807" + wrapping + extremes + misspelled),
	// The samples have three elements.
	"index": limits("-4 -3 -1 0 2 3 2147483648 -9223372036854775807"+wrapping+extremes+misspelled,
		"2 1", "1 0", "1 1", "-1 -2", "-1 0", "2 -3", "-100 -200", "-200 -100", "200 100", "100 200", "-100 100",
		minInt+" "+maxInt, maxInt+" "+minInt, minInt+" "+minInt, maxInt+" "+maxInt),
	"slot": limits("-1 0 2 3 4294967297 18446744073709551614 "+maxUint+extremes, "2 0", "1 1", "9 1", "200 100"),
	// An offset has the server allocate what lies before it, so it is small or far too large.
	"offset": limits("-1 0 1 -4294967297 1099511627777" + extremes + misspelled),
	// Redis makes room for as many results or dimensions as it is told, before it has any.
	"room": limits("-1 0 1 -4294967295 " + minInt + beyond),
	// A negative number of draws is as many elements in the reply.
	"draws": limits("-2 -1 0 1 2 4294967297 4611686018427387904" + extremes),
	// VRANDMEMBER hangs on the smallest integer in every release.
	"vectors": limits("-2 -1 0 1 2 4294967297 " + maxInt + beyond),
	// A time of 1 would pass while the spec looks.
	"duration": limits("-1 0 2147483648" + wrapping + overflowing + extremes + "+1000"),
	// RESTORE adds the clock unchecked, so that its answer to the largest integer depends on the compiler.
	"lifetime": limits("-1 0 2147483648 " + minInt + wrapping + overflowing + beyond),
	// A moment is long past or centuries away, as seconds and as milliseconds.
	"moment":  limits("-1 0 1 -4294967297 68719476737000 9007199254740993" + overflowing + extremes),
	"timeout": limits("-1 -0 0 0.001 1e3 4294967297 1e300" + notFinite + extremes),
	// The sign of a score of -0 depends on the encoding.
	"float": limits("0 -1 0.1 1e3 .5 5. 16777217 9007199254740993 1.7976931348623157e308 -1.7976931348623157e308 5e-324 1e-400" + notFinite),
	// A server may store an element as an integer of 8 to 64 bits, but must give back the same text.
	"element": limits("-129 128 -32769 32768 -8388609 8388608 -2147483649 2147483648 1.0 1e3" + extremes + misspelled),
	// These sums are exact in the long double of every processor.
	"addend": limits("0 -0 -10 0.25 1e3 .5 5. 16777217 9007199254740993 " + minInt + " inf -inf +Inf nan 1e5000"),
	"score": limits("-0 1 (1 3 (3 2.0000000000000004 1.9999999999999998 (inf (-inf ( 1.7976931348623157e308"+notFinite,
		"3 1", "1 3", "2 2", "(2 2", "2 (2", "(2 (2", "(1 (2", "+inf -inf", "-inf +inf", "inf inf", "-inf -inf"),
	"lex": limits(`- + [ ( [a (a [c (c b "" -a +a`, "[c [a", "[a [c", "[b [b", "(b [b", "[b (b", "(b (b", "+ -", "- +", "- -", "+ +"),
	"id": limits("0 0-0 0-1 2 2-1 2-"+maxUint+" 4294967297-1 9223372036854775808-0 "+maxUint+" "+maxID+
		" 18446744073709551616-0 1-18446744073709551616 -1 - + (0-0 (2-1 ("+maxID,
		"3 1", "1 3", "2-1 2-1", "2-2 2-0", "(2-1 2-1", "2-1 (2-1", "(1-1 (2-1", "+ -", "- +", "- -", "+ +"),
	"longitude": limits("-180 180 -180.000001 180.000001 -0 1e-300" + notFinite),
	"latitude":  limits("-85.05112878 85.05112878 -85.05112879 85.05112879 90 -0" + notFinite),
	"distance":  limits("-1 -0 0 1e-300 20000 40000 4294967297 1e300" + notFinite),
	"cursor":    limits("-1 0 1 17 4294967297 " + maxUint + extremes + `x "" 1.5`),
	// The size of a page is only a hint, so none is smaller than the samples.
	"page": limits("-1 0 2147483648" + wrapping + extremes),
	// These are for a command that must never be carried out, or not with another number.
	"outside": limits("-1" + wrapping + extremes),
	// A server that took a large positive number for this would stall.
	"below":  limits("-1 -4294967295 -9223372036854775809 " + minInt),
	"beyond": limits(beyond),
}
