package lua

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

const (
	whitespace = " \t\n\v\f\r"
	// usualDigits is the precision with which Lua prints a number.
	usualDigits   = 14
	longestNumber = len("-1.2345678901234e-308")
)

func parseNumber(text string) (float64, bool) {
	if n, isWhole := parseDigits(text); isWhole {
		return n, true
	}
	text = strings.Trim(text, whitespace)
	if strings.EqualFold(text, "-nan") || strings.EqualFold(text, "+nan") {
		text = text[1:] // Go gives NaN no sign.
	}
	if hasLetter(text, 'x') && !hasLetter(text, 'p') {
		text += "p0" // Go insists on an exponent in hexadecimal.
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

func hasLetter(text string, lower byte) bool {
	return strings.IndexByte(text, lower) >= 0 || strings.IndexByte(text, lower-'a'+'A') >= 0
}

// parseDigits reads the commonest numbers: digits alone, too few to overflow.
func parseDigits(text string) (float64, bool) {
	const mostDigits = 18
	var n int64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 || i == mostDigits {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return float64(n), text != ""
}

// appendNumber is C's %g with so many digits.
func appendNumber(dst []byte, n float64, digits int) []byte {
	if whole := int64(n); float64(whole) == n && n != 0 && math.Abs(n) < math.Pow10(digits) {
		return strconv.AppendInt(dst, whole, 10)
	}
	if math.Signbit(n) {
		dst = append(dst, '-')
	}
	switch {
	case math.IsNaN(n):
		return append(dst, "nan"...)
	case math.IsInf(n, 0):
		return append(dst, "inf"...)
	}
	return strconv.AppendFloat(dst, math.Abs(n), 'g', digits, 64)
}

// Int drops the fraction. What is out of range gives the least integer, as on x86-64.
func Int(n float64) int64 {
	if n >= math.MinInt64 && n < math.MaxInt64 {
		return int64(n)
	}
	return math.MinInt64
}

// Uint is Int for the formats that have no sign, which reach twice as far.
func Uint(n float64) uint64 {
	if n >= math.MaxInt64 {
		return uint64(Int(n-1<<63)) ^ 1<<63
	}
	return uint64(Int(n))
}
