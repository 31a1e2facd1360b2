package bitmaps

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// operators give a byte of the result from that byte of each of three sources.
var operators = []struct {
	name  string
	apply func(x, y, z byte) byte
}{
	{"AND", func(x, y, z byte) byte { return x & y & z }},
	{"OR", func(x, y, z byte) byte { return x | y | z }},
	{"XOR", func(x, y, z byte) byte { return x ^ y ^ z }},
	{"DIFF", func(x, y, z byte) byte { return x &^ (y | z) }},
	{"DIFF1", func(x, y, z byte) byte { return (y | z) &^ x }},
	{"ANDOR", func(x, y, z byte) byte { return x & (y | z) }},
	{"ONE", func(x, y, z byte) byte { return (x ^ y ^ z) &^ (x & y & z) }},
}

var _ = Describe("BITOP", func() {
	Typical(AString, "BITOP OR $dest $key", BeInt(2))
	RefusesOtherTypes(AString, "BITOP AND $dest $other $key", "BITOP NOT $dest $key")
	Refuses("an unknown operator", AString, BeSyntaxError(), "BITOP NAND $key $key $other")
	Refuses("NOT of two keys", AString, BeError("ERR BITOP NOT must be called with a single source key."),
		"BITOP NOT $key $key $other")
	for _, name := range []string{"DIFF", "DIFF1", "ANDOR"} {
		Refuses(name+" of one key", AString, BeError("ERR BITOP "+name+" must be called with at least two source keys."),
			"BITOP "+name+" $key $key")
	}
	ReplacesDestination(AString, "BITOP OR $dest $key", BeInt(2), "string")

	for _, operator := range operators {
		// Long sources take a path that works on whole words.
		for _, size := range []int{1, 301} {
			rule := fmt.Sprintf("computes %s of %d bytes and more, padding with zeros", operator.name, size)
			It(rule, func(c *Client, key, other, third string) {
				c.Given("SET", key, strings.Repeat("\xf0", size+1))
				c.Given("SET", other, strings.Repeat("\xcc", size+2))
				c.Given("SET", third, strings.Repeat("\xaa", size))
				want := slices.Repeat([]byte{operator.apply(0xf0, 0xcc, 0xaa)}, size)
				want = append(want, operator.apply(0xf0, 0xcc, 0), operator.apply(0, 0xcc, 0))
				c.Take(
					Gets("BITOP "+operator.name+" $dest $key $other $third", BeInt(size+2)),
					Gets("GET $dest", BeBulk(string(want))))
			})
		}
	}
	Runs("inverts with NOT, also in place", bytesOf(`\x0f\x00`), Gets("BITOP NOT $key $key", BeInt(2)), holds("\xf0\xff"))
	Runs("takes a missing key for zeros", AString, Gets("BITOP and $key $key $missing", BeInt(2)), holds("\x00\x00"))
	Runs("reads a key that it is given twice both times", AString, Gets("BITOP XOR $key $key $key $key", BeInt(2)), holds("10"))
})
