package textspec

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// deepestReply is far beyond any command's, and bounds the reader's recursion.
const deepestReply = 200

// plainWords are the replies that are one word. Any other word is a status.
var plainWords = map[string]spec.Shape{
	"nil": spec.BeNull(), "nil-array": spec.BeNullArray(), "true": spec.BeBool(true), "false": spec.BeBool(false),
}

// anyOf has what may follow "any". Each is the type of RESP3, and what stands for it in RESP2.
var anyOf = map[string][2]resp.Kind{
	"integer": {resp.Int, resp.Int}, "bulk": {resp.Bulk, resp.Bulk}, "status": {resp.Status, resp.Status},
	"array": {resp.Array, resp.Array}, "set": {resp.Set, resp.Array}, "map": {resp.Map, resp.Array},
	"double": {resp.Double, resp.Bulk}, "verbatim": {resp.Verbatim, resp.Bulk}, "error": {resp.Error, resp.Error},
}

var (
	isWord   = regexp.MustCompile(`^[A-Za-z][\w-]*$`).MatchString
	nextWord = regexp.MustCompile(`^[\w.+-]*`)
	// The two allow an escaped delimiter.
	nextString = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"`)
	nextRegexp = regexp.MustCompile(`^/(?:[^/\\]|\\.)*/`)
)

// parseReply reads an expected reply, and returns its text without the comment after it.
func parseReply(text string) (spec.Shape, string, error) {
	if message, isError := strings.CutPrefix(text, "(error) "); isError {
		return spec.BeError(message), text, nil
	}
	r := replyReader{rest: text}
	shape := r.choice()
	text = strings.TrimRightFunc(text[:len(text)-len(r.rest)], isSpace)
	if r.rest != "" && r.rest[0] != '#' {
		r.expected("the end of the reply (a text needs double quotes)")
	}
	return shape, text, r.err
}

// replyReader keeps its first error, and reads nothing after it.
type replyReader struct {
	rest  string
	depth int
	err   error
}

func (r *replyReader) fail(err error) {
	if r.err == nil {
		r.err, r.rest = err, ""
	}
}

func (r *replyReader) expected(what string) {
	if r.rest == "" {
		r.fail(fmt.Errorf("expected %s at the end of the line", what))
	}
	r.fail(fmt.Errorf("expected %s at %.30q", what, r.rest))
}

func (r *replyReader) sees(start string) bool { return strings.HasPrefix(r.rest, start) }

func (r *replyReader) take(token string) string {
	r.rest = strings.TrimLeftFunc(r.rest[len(token):], isSpace)
	return token
}

func (r *replyReader) skip(token string) bool {
	found := r.sees(token)
	if found {
		r.take(token)
	}
	return found
}

func (r *replyReader) need(token string) {
	if !r.skip(token) {
		r.expected(token)
	}
}

func (r *replyReader) word() string { return r.take(nextWord.FindString(r.rest)) }

func (r *replyReader) text() string {
	words, err := resp.Split(r.take(nextString.FindString(r.rest)))
	if err != nil || len(words) != 1 {
		r.expected("a text between two double quotes")
		return ""
	}
	return words[0]
}

func (r *replyReader) expression() string {
	expression := r.take(nextRegexp.FindString(r.rest))
	if expression == "" {
		r.expected("a regular expression between two slashes")
		return ""
	}
	return r.checked(expression[1 : len(expression)-1])
}

func (r *replyReader) checked(expression string) string {
	if _, err := regexp.Compile(expression); err != nil {
		r.fail(err)
		return ""
	}
	return expression
}

func (r *replyReader) decimal(digits string) float64 {
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		r.fail(fmt.Errorf("%.30q is no number", digits))
	}
	return n
}

func (r *replyReader) choice() spec.Shape {
	if r.depth++; r.depth > deepestReply {
		r.fail(fmt.Errorf("the reply is nested more than %d deep", deepestReply))
	}
	defer func() { r.depth-- }()
	choices := []spec.Shape{r.single()}
	for r.skip("|") {
		choices = append(choices, r.single())
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return spec.BeAnyOf(choices...)
}

func (r *replyReader) single() spec.Shape {
	switch {
	case r.sees(`"`):
		text := r.text()
		if r.skip("~") {
			return spec.BeBulkNear(r.decimal(text), r.decimal(r.word()))
		}
		return spec.BeBulk(text)
	case r.sees("/"):
		return spec.BeBulkMatching(r.expression())
	case r.sees("["):
		return r.array()
	case r.sees("{"):
		return r.pairs()
	// These three are as redis-cli prints them, which does not tell the nulls apart.
	case r.skip("(nil)"):
		return spec.BeAnyOf(spec.BeNull(), spec.BeNullArray())
	case r.skip("(empty array)"):
		return spec.BeEmptyArray()
	case r.skip("(integer)"):
		return r.integer(r.word())
	}
	word := r.word()
	if word == "" {
		r.expected("a reply")
	}
	if !isWord(word) {
		return r.integer(word)
	}
	return r.named(word)
}

// named reads what starts with a word. TYPE replies set, so a keyword is known by what follows it.
func (r *replyReader) named(word string) spec.Shape {
	hasValue := r.sees(`"`) || r.sees("/") || nextWord.FindString(r.rest) != ""
	switch plain, isPlain := plainWords[word]; {
	case isPlain:
		return plain
	case word == "any":
		return r.anything()
	case word == "error":
		return r.failure()
	case word == "set" && r.sees("["):
		return spec.BeSetOf(r.elements()...)
	case word == "unordered" && r.sees("["):
		return spec.BeArrayInAnyOrder(r.elements()...)
	case word == "push" && r.sees("["):
		return spec.BePush(r.elements()...)
	case word == "status" && r.sees("/"):
		return spec.BeStatusMatching(r.expression())
	case word == "status" && hasValue:
		return spec.BeStatus(r.text())
	case word == "verbatim" && r.sees("/"):
		return spec.BeText(r.expression())
	case word == "verbatim" && hasValue:
		return spec.BeText(r.checked("^" + regexp.QuoteMeta(r.text()) + "$"))
	case word == "big" && hasValue:
		return spec.BeBigNumber(r.word())
	case word == "double" && hasValue:
		digits := r.word()
		if r.skip("~") {
			return spec.BeDoubleNear(r.decimal(digits), r.decimal(r.word()))
		}
		return spec.BeDouble(digits)
	default:
		return spec.BeStatus(word)
	}
}

func (r *replyReader) integer(word string) spec.Shape {
	bound := func(digits string, otherwise int64) int64 {
		if digits == "" {
			return otherwise
		}
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			r.fail(fmt.Errorf("%.30q is no integer; write a text in double quotes, and a score as double 1.5", word))
		}
		return n
	}
	from, to, isRange := strings.Cut(word, "..")
	low, high := bound(from, math.MinInt64), bound(to, math.MaxInt64)
	switch {
	case from+to == "":
		r.expected("an integer")
	case low > high:
		r.fail(fmt.Errorf("the range %s is empty", word))
	}
	switch {
	case !isRange:
		return spec.BeInt(low)
	case to == "":
		return spec.BeIntAtLeast(low)
	default:
		return spec.BeIntBetween(low, high)
	}
}

func (r *replyReader) anything() spec.Shape {
	name := r.word()
	if name == "" {
		return spec.BeAnything()
	}
	kinds, found := anyOf[name]
	if !found {
		r.fail(fmt.Errorf("%.30q: any takes integer, bulk, status, array, set, map, double, verbatim or error", name))
	}
	return spec.BeKind(kinds[1]).InRESP3(spec.BeKind(kinds[0]))
}

func (r *replyReader) failure() spec.Shape {
	if r.sees(`"`) {
		text := r.text()
		if r.skip("...") {
			return spec.BeErrorStarting(text)
		}
		return spec.BeError(text)
	}
	code := r.word()
	if code == "" {
		r.expected("an error's code, or its text in double quotes")
	}
	if r.sees("/") {
		return spec.BeErrorMatching(code, r.expression())
	}
	return spec.BeErrorStarting(code)
}

// list reads items between commas up to the end, and reports whether the last was "...".
func (r *replyReader) list(start, end string, item func()) (goesOn bool) {
	r.need(start)
	for r.err == nil && !r.skip(end) {
		if r.skip("...") {
			r.need(end)
			return true
		}
		if item(); !r.sees(end) && !r.skip(",") {
			r.expected("a comma or " + end)
		}
	}
	return false
}

func (r *replyReader) elements() (elements []spec.Shape) {
	if r.list("[", "]", func() { elements = append(elements, r.choice()) }) {
		r.expected("no ... in this kind of list")
	}
	return elements
}

func (r *replyReader) array() spec.Shape {
	var elements []spec.Shape
	if !r.list("[", "]", func() { elements = append(elements, r.choice()) }) {
		return spec.BeArray(elements...)
	}
	if len(elements) != 1 {
		r.expected("just one element before ...")
		return spec.Shape{}
	}
	return spec.BeArrayOfAtLeast(1, elements[0])
}

func (r *replyReader) pairs() spec.Shape {
	var all []spec.Shape
	named := spec.Fields{}
	isPart := r.list("{", "}", func() {
		name, _ := resp.Split(nextString.FindString(r.rest))
		all = append(all, r.choice())
		r.need(":")
		all = append(all, r.choice())
		if len(name) == 1 {
			named[name[0]] = all[len(all)-1]
		}
	})
	if !isPart {
		return spec.BeMapOf(all...)
	}
	if 2*len(named) != len(all) {
		r.expected("different names in double quotes before ...")
	}
	return spec.HaveFields(named)
}
