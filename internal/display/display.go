// Package display spells numbers and untrusted text for people to read, and reads the sizes that they type.
package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// Number writes 1234567 as "1,234,567".
func Number[N int | int64](n N) string {
	return english.Sprint(n)
}

// Count returns a number with its noun, such as "1 key" or "4,096 zero bytes".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Bytes writes a size to about three digits, such as "640 KiB" or "1.5 GiB".
func Bytes(n int64) string {
	size, unit := scaled(float64(n), 1024, 1024, "B", "KiB", "MiB", "GiB", "TiB")
	if size >= 100 {
		return Number(int64(size)) + " " + unit
	}
	return strconv.FormatFloat(size, 'g', 3, 64) + " " + unit
}

// Latency writes microseconds to three digits, as far as a histogram is exact.
func Latency(microseconds float64) string {
	const roundsUp = 999.5
	n, unit := scaled(microseconds, 1000, roundsUp, "µs", "ms", "s")
	if n >= roundsUp {
		return Rounded(n) + " " + unit
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", n), ".") + " " + unit
}

// Compact writes 1500000 as "1.5M".
func Compact(n float64) string {
	n, suffix := scaled(n, 1000, 1000, "", "k", "M", "G")
	return strconv.FormatFloat(n, 'g', 4, 64) + suffix
}

// scaled divides n by step, and takes the next unit, until n is below limit.
func scaled(n, step, limit float64, units ...string) (float64, string) {
	for n >= limit && len(units) > 1 {
		n, units = n/step, units[1:]
	}
	return n, units[0]
}

// Rounded writes a rate as a whole number, and a small one to two digits.
func Rounded(n float64) string {
	if n != 0 && math.Abs(n) < 10 {
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	return Number(int64(math.Round(n)))
}

// Plain writes every digit, and no separator or exponent.
func Plain(n float64) string {
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// Change writes 0.1 as "+10.0%".
func Change(relative float64) string {
	return fmt.Sprintf("%+.1f%%", 100*relative)
}

// Ratio is a quotient that a report or JSON can hold: 0 where there is none.
func Ratio[A, B ~int64 | float64](a A, b B) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

// Escaped is text as %q shows it between the quotes.
func Escaped(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Printable returns text as one line that a terminal shows as it is: control
// characters, direction overrides and invalid UTF-8 become escapes.
func Printable(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(text[:size])
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// PrintableJSON returns JSON of the same value that is safe to print. An encoder leaves DEL,
// the C1 controls and the direction overrides as they are, and these become escapes.
func PrintableJSON(encoded string) string {
	var b strings.Builder
	b.Grow(len(encoded))
	for _, r := range encoded {
		if r <= '~' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// PrintableLines is Printable for each line of text.
func PrintableLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}
