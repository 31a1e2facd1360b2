// Package number reads and prints floating-point numbers exactly as Redis 7.2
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

// ParseLoose reads the end of a score range or a SORT weight. Unlike ParseFloat
// it skips leading space, reads nothing as zero, and rounds to zero or infinity.
func ParseLoose(text []byte) (float64, bool) {
	if end := bytes.IndexByte(text, 0); end >= 0 {
		text = text[:end]
	}
	if len(text) == 0 {
		return 0, true
	}
	f, err := parse(bytes.TrimLeft(text, " \t\n\v\f\r"))
	return f, err == nil || errors.Is(err, strconv.ErrRange)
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
