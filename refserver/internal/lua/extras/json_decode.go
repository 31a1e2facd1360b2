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

// token has cjson's name for its kind, or else what is wrong with it.
type token struct {
	kind   string
	offset int
	value  lua.Value
}

const (
	objectBegin = "T_OBJ_BEGIN"
	objectEnd   = "T_OBJ_END"
	arrayBegin  = "T_ARR_BEGIN"
	arrayEnd    = "T_ARR_END"
	comma       = "T_COMMA"
	colon       = "T_COLON"
	quoted      = "T_STRING"
	end         = "T_END"
)

var (
	punctuation = map[byte]string{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ',': comma, ':': colon}
	literals    = map[string]token{
		"true":  {kind: "T_BOOLEAN", value: lua.Bool(true)},
		"false": {kind: "T_BOOLEAN", value: lua.Bool(false)},
		"null":  {kind: "T_NULL", value: lua.Null{}},
	}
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
	return lua.Values(v)
}

func (d *jsonDecoder) expect(t token, kind, wanted string) {
	if t.kind != kind {
		d.Errorf("Expected %s but found %s at character %d", wanted, t.kind, t.offset+1)
	}
}

func (d *jsonDecoder) value(first token, depth int) lua.Value {
	if first.value != nil {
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
		d.members(arrayEnd, "comma or array end", func(element token) {
			t.Set(lua.Number(t.Len()+1), d.value(element, depth))
		})
		return t
	}
	d.members(objectEnd, "comma or object end", func(key token) {
		d.expect(key, quoted, "object key string")
		d.expect(d.next(), colon, "colon")
		t.Set(key.value, d.value(d.next(), depth))
	})
	return t
}

func (d *jsonDecoder) members(closer, wanted string, read func(first token)) {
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
	rest := strings.TrimLeft(d.text[d.at:], " \t\r\n")
	d.at = len(d.text) - len(rest)
	start := d.at
	switch {
	case rest == "" || rest[0] == 0:
		return token{kind: end, offset: start}
	case rest[0] == '"':
		return d.quoted()
	case punctuation[rest[0]] != "":
		d.at++
		return token{kind: punctuation[rest[0]], offset: start}
	}
	for word, literal := range literals {
		if strings.HasPrefix(rest, word) {
			d.at += len(word)
			return token{literal.kind, start, literal.value}
		}
	}
	digits := cNumber.FindString(rest)
	n, valid := lua.ToNumber(lua.String(digits))
	switch {
	case valid && rest[0] != '.' && (d.decodeInvalid == "on" || strictNumber.MatchString(digits)):
		d.at += len(digits)
		return token{"T_NUMBER", start, n}
	case rest[0] == '-' || rest[0] == '0' || rest[0] == '+' && d.decodeInvalid == "on":
		return token{kind: "invalid number", offset: start}
	}
	return token{kind: "invalid token", offset: start}
}

func (d *jsonDecoder) quoted() token {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	start := d.at
	var text []byte
	for d.at++; d.at < len(d.text) && d.text[d.at] != 0; {
		switch rest := d.text[d.at:]; {
		case rest[0] == '"':
			d.at++
			return token{quoted, start, lua.String(text)}
		case rest[0] != '\\':
			text, d.at = append(text, rest[0]), d.at+1
		case strings.HasPrefix(rest, `\u`):
			r, length := unicodeEscape(rest)
			if length == 0 {
				return token{kind: "invalid unicode escape code", offset: d.at}
			}
			text, d.at = utf8.AppendRune(text, r), d.at+length
		case len(rest) > 1 && strings.Contains(letters, rest[1:2]):
			text, d.at = append(text, meanings[strings.Index(letters, rest[1:2])]), d.at+2
		default:
			return token{kind: "invalid escape code", offset: d.at}
		}
	}
	return token{kind: "unexpected end of string", offset: d.at}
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
