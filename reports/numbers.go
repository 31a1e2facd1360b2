package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
)

// rounded writes a rate as a whole number, and a small one to two digits.
func rounded(n float64) string {
	if n != 0 && math.Abs(n) < 10 {
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	return display.Number(int64(math.Round(n)))
}

// plain writes every digit, and no separator or exponent.
func plain(n float64) string {
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func signedPercent(change float64) string {
	return fmt.Sprintf("%+.1f%%", 100*change)
}

// latencyText writes microseconds to three digits, as far as a histogram is exact.
func latencyText(microseconds float64) string {
	n, unit := microseconds, "µs"
	for _, larger := range []string{"ms", "s"} {
		if n >= 999.5 {
			n, unit = n/1e3, larger
		}
	}
	if n >= 999.5 {
		return rounded(n) + " " + unit
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", n), ".") + " " + unit
}

// compact writes 1500000 as "1.5M".
func compact(n float64) string {
	suffix := ""
	for _, larger := range []string{"k", "M", "G"} {
		if n >= 1000 {
			n, suffix = n/1000, larger
		}
	}
	return strconv.FormatFloat(n, 'g', 4, 64) + suffix
}

// ratio is a quotient that JSON can hold: 0 where there is none.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
