package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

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
			return c.Return(out.Value())
		}
		c.Spend(1)
		var d directive
		if d, template = parseDirective(rest); rest != "" && rest[0] == '%' {
			out.AddByte('%')
			continue
		}
		c.Require(n <= len(c.Args), n, "no value")
		d.write(out, c, n)
		n++
	}
}

// parseDirective reads what follows a %.
func parseDirective(text string) (d directive, rest string) {
	take := func(length int) (taken string) {
		taken, text = text[:length], text[length:]
		return taken
	}
	digitsEnd := func(i int) int {
		for i < len(text) && text[i]-'0' <= 9 {
			i++
		}
		return i
	}
	d.flags = take(len(text) - len(strings.TrimLeft(text, "-+ #0")))
	d.width = take(digitsEnd(0))
	if strings.HasPrefix(text, ".") {
		d.precision = take(digitsEnd(1))
	}
	d.verb = take(min(1, len(text)))
	return d, text
}

// write has short cuts for the commonest directives.
func (d directive) write(out *Buffer, c Call, n int) {
	switch isBare := d.flags == "" && d.width == "" && d.precision == ""; {
	case isBare && d.verb == "s":
		out.Add(c.String(n))
	case isBare && d.verb == "d":
		out.reserve(longestNumber)
		out.bytes = strconv.AppendInt(out.bytes, Int(c.Number(n)), 10)
	case d.flags == "" && d.width == "" && len(d.precision) == len(".2") && d.verb == "f" && isFinite(c.Number(n)):
		out.Add(strconv.FormatFloat(c.Number(n), 'f', digitsValue(d.precision[1:]), 64))
	default:
		out.Add(d.apply(c, n))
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
		return fmt.Sprintf(layout+"d", Int(c.Number(n)))
	case "u", "o", "x", "X":
		u := Uint(c.Number(n))
		if u == 0 {
			layout = strings.ReplaceAll(layout, "#", "")
		}
		return fmt.Sprintf(unsigned.Replace(layout+d.verb), u)
	case "e", "E", "f", "g", "G":
		f := c.Number(n)
		if !isFinite(f) {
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

func (d directive) spellNonFinite(n Value) string {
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
	n, _ := parseDigits(digits)
	return int(n)
}

func isFinite(n float64) bool {
	return !math.IsInf(n, 0) && !math.IsNaN(n)
}
