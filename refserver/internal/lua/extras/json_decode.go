package extras

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// jsonDecoder differs from encoding/json where scripts can tell: it keeps any
// bytes in strings, takes C's numbers, and has cjson's errors.
type jsonDecoder struct {
	*lua.Machine
	*jsonOptions
	text string
	at   int
}

// token is small enough to travel in registers.
type token struct {
	kind   tokenKind
	offset int
	value  lua.Value
}

type tokenKind uint8

const (
	invalidToken tokenKind = iota
	invalidNumber
	invalidEscape
	invalidUnicode
	unfinished
	objectBegin
	objectEnd
	arrayBegin
	arrayEnd
	comma
	colon
	quoted
	number
	boolean
	null
	end
)

var (
	// tokenNames has cjson's name for each kind, or else what is wrong with it.
	tokenNames = [...]string{
		invalidToken: "invalid token", invalidNumber: "invalid number", invalidEscape: "invalid escape code",
		invalidUnicode: "invalid unicode escape code", unfinished: "unexpected end of string",
		objectBegin: "T_OBJ_BEGIN", objectEnd: "T_OBJ_END", arrayBegin: "T_ARR_BEGIN", arrayEnd: "T_ARR_END",
		comma: "T_COMMA", colon: "T_COLON", quoted: "T_STRING", number: "T_NUMBER", boolean: "T_BOOLEAN", null: "T_NULL", end: "T_END",
	}
	punctuation  = [256]tokenKind{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ',': comma, ':': colon}
	cNumber      = regexp.MustCompile(`^(?i)[-+]?(?:0x[0-9a-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)`)
	strictNumber = regexp.MustCompile(`^-?(?:[.1-9]|0(?:[^0-9xX]|$))`)
)

func (o *jsonOptions) decode(c lua.Call) []lua.Value {
	c.Require(len(c.Args) == 1, 1, "expected 1 argument")
	d := &jsonDecoder{Machine: c.Machine, jsonOptions: o, text: c.String(1)}
	if len(d.text) >= 2 && strings.Contains(d.text[:2], "\x00") {
		c.Errorf("JSON parser does not support UTF-16 or UTF-32")
	}
	c.Reserve(len(d.text))
	v := d.value(d.next(), 0)
	d.expect(d.next(), end, "the end")
	return c.Return(v)
}

func (d *jsonDecoder) expect(t token, kind tokenKind, wanted string) {
	if t.kind != kind {
		d.Errorf("Expected %s but found %s at character %d", wanted, tokenNames[t.kind], t.offset+1)
	}
}

func (d *jsonDecoder) value(first token, depth int) lua.Value {
	if !first.value.IsNil() {
		return first.value
	}
	if first.kind != objectBegin {
		d.expect(first, arrayBegin, "value")
	}
	if depth++; depth > min(d.decodeDepth, maxNesting) {
		d.Errorf("Found too many nested data structures (%d) at character %d", depth, d.at)
	}
	t := &lua.Table{}
	if first.kind == arrayBegin {
		if d.markArrays == "on" {
			meta := lua.NewRecord(arrayMark, lua.Bool(true)).Table()
			meta.Freeze()
			t.SetMetatable(meta)
		}
		length := 0
		d.members(arrayEnd, "comma or array end", func(element token) {
			length++
			t.Set(lua.Number(length), d.value(element, depth))
		})
		return t.Value()
	}
	d.members(objectEnd, "comma or object end", func(key token) {
		d.expect(key, quoted, "object key string")
		d.expect(d.next(), colon, "colon")
		t.Set(key.value, d.value(d.next(), depth))
	})
	return t.Value()
}

func (d *jsonDecoder) members(closer tokenKind, wanted string, read func(first token)) {
	t := d.next()
	for more := t.kind != closer; more; {
		read(t)
		if t = d.next(); t.kind == closer {
			return
		}
		d.expect(t, comma, wanted)
		t = d.next()
	}
}

func (d *jsonDecoder) next() token {
	d.Spend(1)
	for d.at < len(d.text) && isSpace(d.text[d.at]) {
		d.at++
	}
	switch rest := d.text[d.at:]; {
	case rest == "" || rest[0] == 0:
		return d.take(end, 0, lua.Nil())
	case punctuation[rest[0]] != invalidToken:
		return d.take(punctuation[rest[0]], 1, lua.Nil())
	case rest[0] == '"':
		return d.quoted()
	case strings.HasPrefix(rest, "true"):
		return d.take(boolean, len("true"), lua.Bool(true))
	case strings.HasPrefix(rest, "false"):
		return d.take(boolean, len("false"), lua.Bool(false))
	case strings.HasPrefix(rest, "null"):
		return d.take(null, len("null"), lua.Null())
	default:
		return d.number(rest)
	}
}

func isSpace(b byte) bool {
	return b == ' ' || b == '\n' || b == '\t' || b == '\r'
}

// take returns the token of so many bytes that comes next.
func (d *jsonDecoder) take(kind tokenKind, length int, value lua.Value) token {
	d.at += length
	return token{kind, d.at - length, value}
}

func (d *jsonDecoder) number(rest string) token {
	digits := plainNumber(rest)
	n, valid := lua.ToNumber(lua.String(digits))
	if !valid {
		digits = cNumber.FindString(rest)
		n, valid = lua.ToNumber(lua.String(digits))
	}
	switch {
	case valid && rest[0] != '.' && (d.decodeInvalid == "on" || strictNumber.MatchString(digits)):
		return d.take(number, len(digits), lua.Number(n))
	case rest[0] == '-' || rest[0] == '0' || rest[0] == '+' && d.decodeInvalid == "on":
		return d.take(invalidNumber, 0, lua.Nil())
	}
	return d.take(invalidToken, 0, lua.Nil())
}

// plainNumber saves most numbers the search for cNumber. It returns the bytes at
// the start of a text that a decimal number may have, or none before an x.
func plainNumber(text string) string {
	for i := range len(text) {
		switch b := text[i]; {
		case b == 'x' || b == 'X':
			return ""
		case b-'0' > 9 && b != '.' && b != '-' && b != '+' && b != 'e' && b != 'E':
			return text[:i]
		}
	}
	return text
}

func (d *jsonDecoder) quoted() token {
	rest := d.text[d.at+1:]
	for i := 0; i < len(rest) && rest[i] != '\\' && rest[i] != 0; i++ {
		if rest[i] == '"' {
			return d.take(quoted, i+len(`""`), lua.Copy(d.Machine, rest[:i]))
		}
	}
	return d.unescaped()
}

func (d *jsonDecoder) unescaped() token {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	start, text := d.at, make([]byte, 0, 128) // Most strings then need only the stack.
	for d.at++; d.at < len(d.text) && d.text[d.at] != 0; {
		switch rest := d.text[d.at:]; {
		case rest[0] == '"':
			d.at++
			return token{quoted, start, lua.Copy(d.Machine, text)}
		case rest[0] != '\\':
			text, d.at = append(text, rest[0]), d.at+1
		case strings.HasPrefix(rest, `\u`):
			r, length := unicodeEscape(rest)
			if length == 0 {
				return token{kind: invalidUnicode, offset: d.at}
			}
			text, d.at = utf8.AppendRune(text, r), d.at+length
		case len(rest) > 1 && strings.Contains(letters, rest[1:2]):
			text, d.at = append(text, meanings[strings.Index(letters, rest[1:2])]), d.at+2
		default:
			return token{kind: invalidEscape, offset: d.at}
		}
	}
	return token{kind: unfinished, offset: d.at}
}

// unicodeEscape reads \uXXXX, or two for a surrogate pair. The length is 0 if it is invalid.
func unicodeEscape(text string) (r rune, length int) {
	const size = len(`\u0000`)
	unit := func(text string) (rune, bool) {
		if len(text) < size || !strings.HasPrefix(text, `\u`) {
			return 0, false
		}
		n, err := strconv.ParseUint(text[2:size], 16, 16)
		return rune(n), err == nil
	}
	first, valid := unit(text)
	if !valid {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, size
	}
	second, _ := unit(text[size:])
	if r = utf16.DecodeRune(first, second); r == utf8.RuneError {
		return 0, 0
	}
	return r, 2 * size
}
