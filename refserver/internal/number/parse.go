// Package number reads and prints floating-point numbers exactly as Redis
// does. Integers are the business of resp.ParseInt.
package number

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// ParseFloat reads a score, a weight or a coordinate. It takes C's decimal and
// hexadecimal spellings and infinity, and refuses NaN, spaces, and numbers too
// large or too small for a float64.
func ParseFloat(text []byte) (float64, bool) {
	if n, isInt := resp.ParseInt(text); isInt {
		return float64(n), true
	}
	f, err := parse(text)
	return f, err == nil && (f != 0 || spellsZero(text))
}

// ParseLoose reads the end of a score range. Unlike ParseFloat
// it skips leading space, reads nothing as zero, and rounds to zero or infinity.
func ParseLoose(text []byte) (float64, bool) {
	f, err := parse(loosen(text))
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// loosen returns the number that C finds in text.
func loosen(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	if len(text) == 0 {
		return []byte("0")
	}
	return bytes.TrimLeft(text, " \t\n\v\f\r")
}

// parse narrows and widens Go's syntax to C's.
func parse(text []byte) (float64, error) {
	spelling := string(text)
	if isHex(text) && !strings.ContainsAny(spelling, "pP") {
		spelling += "p0"
	}
	f, err := strconv.ParseFloat(spelling, 64)
	if math.IsNaN(f) || strings.Contains(spelling, "_") {
		return 0, strconv.ErrSyntax
	}
	return f, err
}

func isHex(text []byte) bool { return bytes.ContainsAny(text, "xX") }

// spellsZero reports whether a well-formed number has only zeros before its exponent.
func spellsZero(text []byte) bool {
	rest := bytes.TrimLeft(text, "+-0.xX")
	return len(rest) == 0 || rest[0]|' ' == 'p' || rest[0]|' ' == 'e' && !isHex(text)
}
