package spec

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

// kind tells valid use from errors and limits by what the spec has sent and expected. A spec
// that ends early has not got to all of that, so a rule that announces a refusal counts too.
func (t *trial) kind() reports.Kind {
	isAtLimit := func(s step) bool { return slices.ContainsFunc(s.request, isExtremeNumber) }
	switch {
	case t.outcome.gap == reports.Inapplicable:
		return ""
	case slices.Contains(t.spec.Labels, matrix.Limits), slices.Contains(t.spec.Labels, matrix.Reversed):
		return reports.ErrorsAndLimits
	case t.expectsError, strings.HasPrefix(t.spec.Rule, "refuses "), slices.ContainsFunc(t.steps, isAtLimit):
		return reports.ErrorsAndLimits
	default:
		return reports.ValidUse
	}
}

// isExtremeNumber reports whether a word is a number at the edge of 32 bits, or too large
// for a double to count in. Infinity is not: it is how a range of scores is left open.
func isExtremeNumber(word string) bool {
	// A longer word is a value or a digest, though it may be all digits.
	const longestNumber = len("-18446744073709551616")
	if len(word) > longestNumber {
		return false
	}
	n, err := strconv.ParseFloat(word, 64)
	if err != nil || math.IsInf(n, 0) {
		return false
	}
	n = math.Abs(n)
	return n >= 1<<53-1 || math.Abs(n-1<<31) <= 1 || math.Abs(n-1<<32) <= 1
}
