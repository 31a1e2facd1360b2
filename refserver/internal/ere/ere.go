// Package ere matches bytes against POSIX extended regular expressions, in the dialect of the TRE library
// that ARGREP uses. It translates them for package regexp, so matching takes linear time.
package ere

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Error says what is wrong with an expression, in the words of Redis.
type Error string

func (e Error) Error() string { return string(e) }

const (
	invalid = "invalid regular expression: "

	errEmpty         = Error("regular expression is empty")
	errBackReference = Error("regular expression backreferences are not supported")
	errNoSuchGroup   = Error(invalid + "Invalid back reference")
	errSyntax        = Error(invalid + "Invalid regexp")
	errParenthesis   = Error(invalid + "Missing ')'")
	errBracket       = Error(invalid + "Missing ']'")
	errBrace         = Error(invalid + "Missing '}'")
	errBound         = Error(invalid + "Invalid contents of {}")
	errBoundTooLarge = Error(invalid + "Maximum repetition in {} larger than 255")
	errRepetition    = Error(invalid + "Invalid use of repetition operators")
	errRange         = Error(invalid + "Invalid character range")
	errClass         = Error(invalid + "Unknown character class name")
	errCollation     = Error(invalid + "Unknown collating element")
	errBackslash     = Error(invalid + "Trailing backslash")
	errTooLarge      = Error(invalid + "Out of memory")
)

const maxBound = 255

// Expression is a compiled expression, for one goroutine.
type Expression struct {
	regexp *regexp.Regexp
	runes  []byte
}

// Compile ignores the case of ASCII letters if told to.
func Compile(pattern string, ignoresCase bool) (*Expression, error) {
	if pattern == "" {
		return nil, errEmpty
	}
	t := translator{rest: pattern, highestReference: -1}
	flags := "(?s)"
	if ignoresCase {
		flags = "(?si)"
	}
	translation := flags + t.alternatives(0)
	switch {
	case t.err != nil:
		return nil, t.err
	case t.highestReference > t.groups:
		return nil, errNoSuchGroup
	case t.highestReference >= 0:
		return nil, errBackReference
	}
	compiled, err := regexp.Compile(translation)
	if err != nil {
		return nil, errTooLarge
	}
	return &Expression{regexp: compiled}, nil
}

// Match reports whether text contains a match.
func (e *Expression) Match(text []byte) bool {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return e.regexp.Match(text)
	}
	e.runes = e.runes[:0]
	for _, b := range text {
		e.runes = utf8.AppendRune(e.runes, runeOf(b))
	}
	return e.regexp.Match(e.runes)
}

// runeOf moves the bytes beyond ASCII to private characters, which have no case and are in no class.
func runeOf(b byte) rune {
	const privateUse = 0xE000
	if b < utf8.RuneSelf {
		return rune(b)
	}
	return privateUse + rune(b)
}

func literal(b byte) string { return fmt.Sprintf(`\x{%x}`, runeOf(b)) }

// translator consumes a pattern. After its first error, nothing of the pattern remains.
type translator struct {
	rest                     string
	err                      error
	groups, highestReference int
}

func (t *translator) fail(err Error) string {
	if t.err == nil {
		t.err = err
	}
	t.rest = ""
	return ""
}

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) sees(anyOf string) bool {
	return t.rest != "" && strings.IndexByte(anyOf, t.rest[0]) >= 0
}

func (t *translator) next() byte {
	b := t.rest[0]
	t.rest = t.rest[1:]
	return b
}

// span takes up to so many of the characters in a set.
func (t *translator) span(anyOf string, most int) string {
	length := min(len(t.rest)-len(strings.TrimLeft(t.rest, anyOf)), most)
	taken := t.rest[:length]
	t.rest = t.rest[length:]
	return taken
}

// alternatives stops before the parenthesis that ends a group. Outside a group, that is a plain character.
func (t *translator) alternatives(depth int) string {
	var out strings.Builder
	for t.rest != "" && (depth == 0 || !t.sees(")")) {
		if t.take("|") {
			out.WriteByte('|')
		} else {
			out.WriteString(t.repetitions(t.atom(depth)))
		}
	}
	return out.String()
}

func (t *translator) atom(depth int) string {
	if t.sees("*+?{") {
		return "" // It is the empty text that is repeated.
	}
	switch b := t.next(); b {
	case '(':
		return t.group(depth)
	case '[':
		return t.bracket()
	case '\\':
		return t.escape()
	case '.', '^', '$':
		return string(b)
	default:
		return literal(b)
	}
}

func (t *translator) group(depth int) string {
	flags := ""
	if t.take("?") {
		on := t.span("inrU", len(t.rest))
		if off := t.span("-inrU", len(t.rest)); strings.Contains(off, "i") {
			flags = "-i"
		} else if strings.Contains(on, "i") {
			flags = "i"
		}
		switch {
		case t.take("#"):
			var isClosed bool
			if _, t.rest, isClosed = strings.Cut(t.rest, ")"); !isClosed {
				return t.fail(errSyntax)
			}
			return ""
		case t.take(")"):
			return "(?" + flags + ":" + t.alternatives(depth) + ")"
		case !t.take(":"):
			return t.fail(errSyntax)
		}
	} else {
		t.groups++
	}
	inner := t.alternatives(depth + 1)
	if !t.take(")") {
		return t.fail(errParenthesis)
	}
	return "(?" + flags + ":" + inner + ")"
}

func (t *translator) repetitions(atom string) string {
	for t.sees("*+?{") {
		operator := string(t.next())
		if operator == "{" {
			operator = t.bound()
		}
		// Whether a repetition is greedy does not decide whether there is a match.
		if !t.take("?") && t.sees("*+") {
			return t.fail(errRepetition)
		}
		atom = "(?:" + atom + ")" + operator
	}
	return atom
}

const digits = "0123456789"

// bound follows an opening brace.
func (t *translator) bound() string {
	low := t.span(digits, len(t.rest))
	high, hasComma := low, t.take(",")
	if hasComma {
		high = t.span(digits, len(t.rest))
	}
	// A missing number reads as zero, and one that is too long as the largest.
	least, _ := strconv.Atoi(low)
	most, _ := strconv.Atoi(high)
	switch {
	case high != "" && least > most:
		return t.fail(errBound)
	case max(least, most) > maxBound:
		return t.fail(errBoundTooLarge)
	case t.rest == "":
		return t.fail(errBrace)
	case low == "" && !hasComma || !t.take("}"):
		return t.fail(errBound)
	case high == "":
		return fmt.Sprintf("{%d,}", least)
	}
	return fmt.Sprintf("{%d,%d}", least, most)
}

var escapes = map[byte]string{
	'd': `\d`, 'D': `\D`, 'w': `\w`, 'W': `\W`, 's': `[[:space:]]`, 'S': `[^[:space:]]`,
	'b': `\b`, 'B': `\B`, '<': `\b`, '>': `\b`,
	'a': `\a`, 'e': `\x1b`, 'f': `\f`, 'n': `\n`, 'r': `\r`, 't': `\t`,
}

// escape follows a backslash.
func (t *translator) escape() string {
	if t.rest == "" {
		return t.fail(errBackslash)
	}
	switch b := t.next(); {
	case escapes[b] != "":
		return escapes[b]
	case b == 'x':
		return t.hexadecimal()
	case b == 'Q':
		var quoted string
		var out strings.Builder
		quoted, t.rest, _ = strings.Cut(t.rest, `\E`)
		for _, b := range []byte(quoted) {
			out.WriteString(literal(b))
		}
		return out.String()
	case '0' <= b && b <= '9':
		t.highestReference = max(t.highestReference, int(b-'0'))
		return ""
	default:
		return literal(b)
	}
}

func (t *translator) hexadecimal() string {
	const nothing = `[^\x00-\x{10ffff}]`
	most, isBraced := 2, t.take("{")
	if isBraced {
		most = len(t.rest)
	}
	code, _ := strconv.ParseUint(t.span(digits+"abcdefABCDEF", most), 16, 16)
	switch {
	case isBraced && !t.take("}"):
		return t.fail(errBrace)
	case code > 0xFF:
		return nothing
	}
	return literal(byte(code))
}

// bracket follows an opening bracket. A backslash is a plain character in there.
func (t *translator) bracket() string {
	out := "["
	if t.take("^") {
		out = "[^"
	}
	for isFirst := true; isFirst || !t.take("]"); isFirst = false {
		switch {
		case t.rest == "":
			return t.fail(errBracket)
		case len(t.rest) > 2 && t.rest[1] == '-' && t.rest[2] != ']':
			low, _, high := t.next(), t.next(), t.next()
			if low > high {
				return t.fail(errRange)
			}
			if low < utf8.RuneSelf && high >= utf8.RuneSelf {
				out, low = out+literal(low)+`-\x7f`, utf8.RuneSelf
			}
			out += literal(low) + "-" + literal(high)
		case t.take("[."), t.take("[="):
			return t.fail(errCollation)
		case t.take("[:"):
			out += t.class()
		case !isFirst && len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']':
			return t.fail(errRange)
		default:
			out += literal(t.next())
		}
	}
	return out + "]"
}

var classes = strings.Fields("alnum alpha blank cntrl digit graph lower print punct space upper xdigit")

func (t *translator) class() string {
	name, rest, isClosed := strings.Cut(t.rest, ":]")
	if !isClosed || !slices.Contains(classes, name) {
		return t.fail(errClass)
	}
	t.rest = rest
	return "[:" + name + ":]"
}
