package filter

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/respgauge/respgauge/refserver/internal/number"
)

type kind uint8

const (
	numeric kind = iota
	text
	list
	null
)

type operand struct {
	kind   kind
	number float64
	text   string
	items  []operand
}

// asNumber is zero for whatever spells no number.
func (o *operand) asNumber() float64 {
	if o.kind == text {
		if n, isValid := number.ParseLoose([]byte(o.text)); isValid {
			return n
		}
	}
	return o.number
}

func (o *operand) isTrue() bool {
	return o.number != 0 || o.text != "" || o.kind == list
}

func (o *operand) equals(other *operand) bool {
	switch {
	case o.kind == null || other.kind == null:
		return o.kind == other.kind
	case o.kind == text && other.kind == text:
		return o.text == other.text
	}
	return o.asNumber() == other.asNumber()
}

func (o *operand) isIn(whole *operand) bool {
	if o.kind == text && whole.kind == text {
		return strings.Contains(whole.text, o.text)
	}
	return slices.ContainsFunc(whole.items, func(item operand) bool { return o.equals(&item) })
}

// operator binds more tightly the higher its rank. If it takes one operand, it gets that twice.
type operator struct {
	rank, arity int
	apply       func(a, b *operand) float64
}

func arithmetic(rank int, apply func(a, b float64) float64) *operator {
	return &operator{rank, 2, func(a, b *operand) float64 { return apply(a.asNumber(), b.asNumber()) }}
}

func predicate(rank, arity int, holds func(a, b *operand) bool) *operator {
	return &operator{rank, arity, func(a, b *operand) float64 {
		if holds(a, b) {
			return 1
		}
		return 0
	}}
}

var (
	or  = predicate(0, 2, func(a, b *operand) bool { return a.isTrue() || b.isTrue() })
	and = predicate(1, 2, func(a, b *operand) bool { return a.isTrue() && b.isTrue() })
	not = predicate(6, 1, func(a, _ *operand) bool { return !a.isTrue() })
)

var operators = map[string]*operator{
	"or": or, "||": or, "and": and, "&&": and, "not": not, "!": not,

	"in": predicate(2, 2, (*operand).isIn),
	"==": predicate(2, 2, (*operand).equals),
	"!=": predicate(2, 2, func(a, b *operand) bool { return !a.equals(b) }),
	"<":  predicate(2, 2, func(a, b *operand) bool { return a.asNumber() < b.asNumber() }),
	"<=": predicate(2, 2, func(a, b *operand) bool { return a.asNumber() <= b.asNumber() }),
	">":  predicate(2, 2, func(a, b *operand) bool { return a.asNumber() > b.asNumber() }),
	">=": predicate(2, 2, func(a, b *operand) bool { return a.asNumber() >= b.asNumber() }),
	"+":  arithmetic(3, func(a, b float64) float64 { return a + b }),
	"-":  arithmetic(3, func(a, b float64) float64 { return a - b }),
	"*":  arithmetic(4, func(a, b float64) float64 { return a * b }),
	"/":  arithmetic(4, func(a, b float64) float64 { return a / b }),
	"%":  arithmetic(4, math.Mod),
	"**": arithmetic(5, math.Pow),
}

// Admits reports whether the expression is true of a JSON object. It is false if a field that it names is missing, or holds an object.
func (f *Filter) Admits(attributes string) bool {
	f.stack = f.stack[:0]
	for i := range f.steps {
		switch s := &f.steps[i]; {
		case s.operator != nil:
			first := len(f.stack) - s.operator.arity
			f.stack = append(f.stack[:first], operand{number: s.operator.apply(&f.stack[first], &f.stack[len(f.stack)-1])})
		case s.field != "":
			object := gjson.Parse(attributes)
			value, isUsable := operandOf(object.Get(s.field), true)
			if !isUsable || !object.IsObject() {
				return false
			}
			f.stack = append(f.stack, value)
		default:
			f.stack = append(f.stack, s.constant)
		}
	}
	return f.stack[0].isTrue()
}

// operandOf leaves an inner list empty, since no operator looks into one.
func operandOf(field gjson.Result, withItems bool) (value operand, isUsable bool) {
	switch {
	case !field.Exists() || field.IsObject():
		return value, false
	case field.Type == gjson.Null:
		value.kind = null
	case field.Type == gjson.String:
		value.kind, value.text = text, unquote(field)
	case !field.IsArray():
		value.number = field.Float()
	case withItems:
		value.kind = list
		for _, inner := range field.Array() {
			item, isUsable := operandOf(inner, false)
			if !isUsable {
				return value, false
			}
			value.items = append(value.items, item)
		}
	}
	return value, true
}

var escape = regexp.MustCompile(`(?s)\\.`)

// unquote follows Redis, which does not know the escape \u, and only drops its backslash.
func unquote(field gjson.Result) string {
	if !strings.Contains(field.Raw, `\u`) {
		return field.Str
	}
	return gjson.Parse(escape.ReplaceAllStringFunc(field.Raw, func(pair string) string { return strings.Replace(pair, `\u`, "u", 1) })).Str
}
