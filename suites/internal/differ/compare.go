package differ

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// contrast says how two replies to a call differ, in words that leave out the
// data, or returns "" if they differ only where Redis promises nothing. Two
// readings of an expiry may lie as far apart as drift.
func contrast(c call, a, b resp.Value, drift time.Duration) string {
	switch {
	case a.IsError() && b.IsError() && a.Text != b.Text:
		return fmt.Sprintf("error %q against %q", gist(c, a), gist(c, b))
	case a.IsError() && !b.IsError():
		return fmt.Sprintf("error %q against success", gist(c, a))
	case b.IsError() && !a.IsError():
		return fmt.Sprintf("success against error %q", gist(c, b))
	case a.IsError():
		return ""
	default:
		both := reduced(c, a, b)
		return mismatch(both[0], both[1], tolerance(c, drift))
	}
}

// reduced returns what can be compared of two replies, element by element.
func reduced(c call, a, b resp.Value) [2]resp.Value {
	switch {
	case a.IsError() || b.IsError():
		return [2]resp.Value{a, b}
	case c.is("sscan", "hscan", "zscan") && (!isWholeScan(c, a) || !isWholeScan(c, b)):
		return [2]resp.Value{outline(a), outline(b)}
	default:
		return [2]resp.Value{promised(c, a), promised(c, b)}
	}
}

var particulars = regexp.MustCompile(`(?s)'.*'|-?\b\d[\d.,-]*`)

// gist is an error's text without what it quotes from the request.
func gist(c call, reply resp.Value) string {
	text := strings.NewReplacer(" "+c.words[0], " ...", " "+strings.ToLower(c.words[0]), " ...").Replace(reply.Text)
	return particulars.ReplaceAllString(text, "...")
}

// mismatch describes the first place where two values part.
func mismatch(a, b resp.Value, same func(a, b resp.Value) bool) string {
	switch {
	case a.Kind != b.Kind:
		return a.Kind.String() + " against " + b.Kind.String()
	case len(a.Items) != len(b.Items):
		return "another number of elements"
	case !same(a, b):
		return "another " + a.Kind.String()
	}
	for i := range a.Items {
		if inner := mismatch(a.Items[i], b.Items[i], same); inner != "" {
			return strings.TrimSuffix(inner, " in an element") + " in an element"
		}
	}
	return ""
}

func exactly(a, b resp.Value) bool { return a.Int == b.Int && a.Text == b.Text }

// tolerance allows for the clock, and for the last digit of trigonometry.
func tolerance(c call, drift time.Duration) func(a, b resp.Value) bool {
	within := func(span int64) func(a, b resp.Value) bool {
		return func(a, b resp.Value) bool {
			return exactly(a, b) || a.Int > 0 && b.Int > 0 && max(a.Int, b.Int)-min(a.Int, b.Int) <= span
		}
	}
	switch {
	case c.is("ttl", "expiretime", "httl", "hexpiretime"):
		return within(int64(drift.Seconds()))
	case c.is("pttl", "pexpiretime", "hpttl", "hpexpiretime"):
		return within(drift.Milliseconds())
	case c.is("geodist") || c.isGeoSearch():
		return func(a, b resp.Value) bool {
			return exactly(a, b) || isDistance(a) && isDistance(b) && math.Abs(distance(a)-distance(b)) < 0.00015
		}
	default:
		return exactly
	}
}

var fourDecimals = regexp.MustCompile(`^\d+\.\d{4}$`)

func isDistance(v resp.Value) bool { return fourDecimals.MatchString(v.Text) }

func distance(v resp.Value) float64 {
	n, _ := strconv.ParseFloat(v.Text, 64)
	return n
}
