package spec

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

func exactly(want resp.Value) Shape {
	return leaf(want.Kind, want.String(), func(v resp.Value) bool {
		return v.Text == want.Text && v.Int == want.Int
	})
}

func matching(kind resp.Kind, expression string) Shape {
	compiled := regexp.MustCompile(expression)
	return leaf(kind, fmt.Sprintf("%s matching /%s/", kind, expression), func(v resp.Value) bool {
		return compiled.MatchString(v.Text)
	})
}

func near(kind resp.Kind, want, tolerance float64) Shape {
	return leaf(kind, fmt.Sprintf("%s within %g of %g", kind, tolerance, want), func(v resp.Value) bool {
		got, err := strconv.ParseFloat(v.Text, 64)
		return err == nil && (got == want || math.Abs(got-want) <= tolerance)
	})
}

// BeStatus expects a simple string.
func BeStatus(text string) Shape { return exactly(resp.Value{Kind: resp.Status, Text: text}) }

// BeStatusMatching expects a simple string in which a regular expression is found.
func BeStatusMatching(expression string) Shape { return matching(resp.Status, expression) }

// BeOK expects the simple string OK.
func BeOK() Shape { return BeStatus("OK") }

// BeQueued expects what a command gets inside MULTI.
func BeQueued() Shape { return BeStatus("QUEUED") }

// BeInt expects an integer.
func BeInt[N int | int64](n N) Shape { return exactly(resp.Value{Kind: resp.Int, Int: int64(n)}) }

// BeIntBetween expects an integer from low to high, both included.
func BeIntBetween[N int | int64](low, high N) Shape {
	return leaf(resp.Int, fmt.Sprintf("integer from %d to %d", low, high), func(v resp.Value) bool {
		return int64(low) <= v.Int && v.Int <= int64(high)
	})
}

// BeIntAtLeast expects an integer of low or more.
func BeIntAtLeast[N int | int64](low N) Shape {
	return leaf(resp.Int, fmt.Sprintf("integer of at least %d", low), func(v resp.Value) bool {
		return v.Int >= int64(low)
	})
}

// slackSeconds is how much of a time to live a slow link may use up.
const slackSeconds = 20

// BeTTL expects what is left of a time to live that the spec set, in seconds.
// Set 100 or more, and keep two times that must be told apart as far apart.
func BeTTL(seconds int) Shape { return BeIntBetween(seconds-slackSeconds, seconds) }

// BePTTL is BeTTL in milliseconds.
func BePTTL(milliseconds int) Shape {
	return BeIntBetween(milliseconds-slackSeconds*1000, milliseconds)
}

// BeBulk expects a bulk string.
func BeBulk(text string) Shape { return exactly(resp.Value{Kind: resp.Bulk, Text: text}) }

// BeKey expects the name of the spec's own key that a line spells as $name.
func BeKey(name string) Shape {
	return Shape{func(d dialect) pattern { return BeBulk(d.prefix + name).in(d) }}
}

// BeBulkMatching expects a bulk string in which a regular expression is found.
func BeBulkMatching(expression string) Shape { return matching(resp.Bulk, expression) }

// BeBulkNear expects a bulk string that spells a number close to want.
func BeBulkNear(want, tolerance float64) Shape { return near(resp.Bulk, want, tolerance) }

// BeDouble expects these digits: a bulk string in RESP2, a double in RESP3.
func BeDouble(digits string) Shape {
	return BeBulk(digits).InRESP3(exactly(resp.Value{Kind: resp.Double, Text: digits}))
}

// BeDoubleNear is BeDouble for a number whose last digits are not promised.
func BeDoubleNear(want, tolerance float64) Shape {
	return BeBulkNear(want, tolerance).InRESP3(near(resp.Double, want, tolerance))
}

// BeBool expects 1 or 0 in RESP2, and a boolean in RESP3.
func BeBool(truth bool) Shape {
	var n int64
	if truth {
		n = 1
	}
	return BeInt(n).InRESP3(exactly(resp.Value{Kind: resp.Bool, Int: n}))
}

// BeBigNumber expects a bulk string in RESP2, and a big number in RESP3.
func BeBigNumber(digits string) Shape {
	return BeBulk(digits).InRESP3(exactly(resp.Value{Kind: resp.BigNumber, Text: digits}))
}

// BeText expects prose in which a regular expression is found: a bulk string
// in RESP2, a verbatim string of format txt in RESP3.
func BeText(expression string) Shape {
	compiled := regexp.MustCompile(expression)
	verbatim := leaf(resp.Verbatim, "verbatim txt matching /"+expression+"/", func(v resp.Value) bool {
		text, isPlain := strings.CutPrefix(v.Text, "txt:")
		return isPlain && compiled.MatchString(text)
	})
	return BeBulkMatching(expression).InRESP3(verbatim)
}

// BeNull expects a null bulk string in RESP2, and the null in RESP3.
func BeNull() Shape {
	return exactly(resp.Value{Kind: resp.NullBulk}).InRESP3(exactly(resp.Value{Kind: resp.Null}))
}

// BeNullArray expects a null array in RESP2, and the null in RESP3.
func BeNullArray() Shape {
	return exactly(resp.Value{Kind: resp.NullArray}).InRESP3(exactly(resp.Value{Kind: resp.Null}))
}

// BeSilent expects that Client.Poll found nothing.
func BeSilent() Shape { return exactly(resp.Value{}) }

// BeKind expects any reply of one wire type.
func BeKind(kind resp.Kind) Shape {
	return leaf(kind, "any "+kind.String(), func(resp.Value) bool { return true })
}

// BeAnyInt expects an integer whose value is not promised.
func BeAnyInt() Shape { return BeKind(resp.Int) }

// BeAnyBulk expects a bulk string whose text is not promised.
func BeAnyBulk() Shape { return BeKind(resp.Bulk) }

// BeAnything expects any reply but an error.
func BeAnything() Shape {
	expected := pattern{text: "any reply but an error", fit: func(v resp.Value) fit {
		return fitIf(v.Kind != 0 && !v.IsError())
	}}
	return Shape{func(dialect) pattern { return expected }}
}

func beSame(earlier Reply) Shape {
	text := earlier.String()
	return leaf(earlier.Kind, text+", as before", func(v resp.Value) bool { return v.String() == text })
}
