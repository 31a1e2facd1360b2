package strings

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var (
	_ = describeLCS("LCS", "LCS $key $other")
	_ = describeLCS("STRALGO", "STRALGO LCS KEYS $key $other")
)

// beMatches expects the reply of IDX.
func beMatches(length int, matches ...Shape) Shape {
	return BeMapOf(BeBulk("matches"), BeArray(matches...), BeBulk("len"), BeInt(length))
}

func describeLCS(command, line string) bool {
	return Describe(command, func() {
		Typical(aGreeting, line, BeBulk("hello"))
		Runs("takes missing keys as empty", Nothing, Gets(line, BeBulk("")))
		Runs("finds no matches in missing keys", Nothing, Gets(line+" IDX", beMatches(0)))
		Runs("reads the digits of numbers", AString, Given("SET $other 10"), Gets(line, BeBulk("10")))
		Refuses("another type", AList, BeError("ERR The specified keys must contain string values"), line)
		Refuses("an unknown option", AString, BeSyntaxError(), line+" LONGEST", line+" IDX MINMATCHLEN")
		Refuses("a length that is no integer", AString, BeNotInteger(), line+" IDX MINMATCHLEN a")
		Refuses("LEN with IDX", AString, BeError("ERR If you want both the length and indexes, please just use IDX."), line+" LEN IDX")

		long, short := []Shape{BeInts(4, 7), BeInts(3, 6)}, []Shape{BeInts(0, 1), BeInts(0, 1)}
		for _, form := range []struct {
			rule, options string
			reply         Shape
		}{
			{"finds a subsequence with gaps", "", BeBulk("abwxyz")},
			{"gives its length with LEN", "LEN", BeInt(6)},
			{"lists the matches from the last with IDX", "IDX", beMatches(6, BeArray(long...), BeArray(short...))},
			{"drops short matches with MINMATCHLEN", "IDX MINMATCHLEN 4", beMatches(6, BeArray(long...))},
			{"drops none for a negative MINMATCHLEN", "IDX MINMATCHLEN -1", beMatches(6, BeArray(long...), BeArray(short...))},
			{"adds each length with WITHMATCHLEN", "IDX WITHMATCHLEN",
				beMatches(6, BeArray(long[0], long[1], BeInt(4)), BeArray(short[0], short[1], BeInt(2)))},
		} {
			It(form.rule, func(c *Client, key, other string) {
				c.Given("MSET", key, "ab--wxyz", other, "ab+wxyz!")
				Expect(c.Line(line + " " + form.options)).To(form.reply)
			})
		}
	})
}

var _ = Describe("STRALGO", func() {
	Runs("compares its arguments with STRINGS", Nothing, Gets("STRALGO LCS STRINGS a-b-c abc+", BeBulk("abc")))
	Refuses("an unknown algorithm", Nothing, BeSyntaxError(), "STRALGO SOUNDEX")
})
