package lua

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// directiveSyntax has the flags, width, precision and verb of what follows a %.
var directiveSyntax = regexp.MustCompile(`(?s)^([-+ #0]*)(\d*)(\.\d*)?(.?)`)

var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

// unsigned turns C's layout for an unsigned number into Go's, which would show a sign.
var unsigned = strings.NewReplacer("u", "d", "+", "", " ", "")

// directive is one conversion of C's printf.
type directive struct {
	flags, width, precision, verb string
}

func format(c Call) []Value {
	template, out := c.String(1), c.NewBuffer()
	for n := 2; ; {
		plain, rest, found := strings.Cut(template, "%")
		if out.Add(plain); !found {
			return Values(out.Value())
		}
		parts := directiveSyntax.FindStringSubmatch(rest)
		template = rest[len(parts[0]):]
		if parts[0] == "%" {
			out.Add("%")
			continue
		}
		c.Require(n <= len(c.Args), n, "no value")
		out.Add(directive{parts[1], parts[2], parts[3], parts[4]}.apply(c, n))
		n++
	}
}

func (d directive) apply(c Call, n int) string {
	const mostFlags, mostDigits = 5, 2
	if len(d.flags) > mostFlags {
		c.Errorf("invalid format (repeated flags)")
	}
	if len(d.width) > mostDigits || len(d.precision) > 1+mostDigits {
		c.Errorf("invalid format (width or precision too long)")
	}
	layout := "%" + d.flags + d.width + d.precision
	switch d.verb {
	case "d", "i":
		return fmt.Sprintf(layout+"d", c.Number(n).Int())
	case "u", "o", "x", "X":
		u := c.Number(n).Uint()
		if u == 0 {
			layout = strings.ReplaceAll(layout, "#", "")
		}
		return fmt.Sprintf(unsigned.Replace(layout+d.verb), u)
	case "e", "E", "f", "g", "G":
		f := float64(c.Number(n))
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return d.pad(d.spellNonFinite(Number(f)))
		}
		if d.precision == "" {
			layout += ".6"
		}
		return fmt.Sprintf(layout+d.verb, f)
	case "c":
		return d.pad(string([]byte{byte(c.Int(n))}))
	case "q":
		return `"` + quoter.Replace(c.String(n)) + `"`
	case "s":
		text := c.String(n)
		if d.precision != "" {
			text = text[:min(len(text), digitsValue(d.precision[1:]))]
		}
		return d.pad(text)
	}
	c.Errorf("invalid option '%%%s' to 'format'", d.verb)
	return ""
}

func (d directive) spellNonFinite(n Number) string {
	if d.verb == "E" || d.verb == "G" {
		return strings.ToUpper(Describe(n))
	}
	return Describe(n)
}

// pad counts bytes, where Go's own padding counts characters.
func (d directive) pad(text string) string {
	padding := strings.Repeat(" ", max(digitsValue(d.width)-len(text), 0))
	if strings.Contains(d.flags, "-") {
		return text + padding
	}
	return padding + text
}

func digitsValue(digits string) int {
	n, _ := parseNumber(digits)
	return int(n)
}
