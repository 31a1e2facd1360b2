// Package lua runs Lua 5.1 as Redis embeds it: with read-only tables, no way to
// a file or a process, and limits that turn runaway scripts into errors.
//
// gopher-lua parses the source. Its virtual machine is not used, because it
// gives other results than Redis's: it prints numbers with other digits, parts
// closures from their variables after a caught error, and takes 800 MB for
// t[50000000] = true.
package lua

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Value is a Bool, Number, String, Null, *Table, *Function or coroutine. Lua's
// nil is Go's.
type Value interface {
	typeName() string
}

// The types that are compared by value.
type (
	// Bool is true or false.
	Bool bool
	// Number is Lua's one kind of number.
	Number float64
	// String is any bytes.
	String string
	// Null stands for JSON's null, where nil would leave a gap.
	Null struct{}
)

// Function is a Lua closure or a Builtin.
type Function struct {
	name    string
	builtin Builtin

	proto    *prototype
	upvalues []*cell
}

// cell holds a local variable that closures share. Scripts never see one.
type cell struct {
	value Value
}

func (Bool) typeName() string       { return "boolean" }
func (Number) typeName() string     { return "number" }
func (String) typeName() string     { return "string" }
func (Null) typeName() string       { return "userdata" }
func (*Table) typeName() string     { return "table" }
func (*Function) typeName() string  { return "function" }
func (*coroutine) typeName() string { return "thread" }
func (*cell) typeName() string      { return "upvalue" }

// TypeName is Lua's type().
func TypeName(v Value) string {
	if v == nil {
		return "nil"
	}
	return v.typeName()
}

// Truth is false for nil and false alone.
func Truth(v Value) bool {
	b, isBool := v.(Bool)
	return bool(b) || !isBool && v != nil
}

// ToString returns a string, or the text of a number.
func ToString(v Value) (text string, ok bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		return v.Format(14), true
	}
	return "", false
}

// ToNumber returns a number, or the one that a string spells.
func ToNumber(v Value) (n Number, ok bool) {
	switch v := v.(type) {
	case Number:
		return v, true
	case String:
		return parseNumber(string(v))
	}
	return 0, false
}

const whitespace = " \t\n\v\f\r"

func parseNumber(text string) (Number, bool) {
	text = strings.Trim(text, whitespace)
	if strings.EqualFold(text, "-nan") || strings.EqualFold(text, "+nan") {
		text = text[1:] // Go gives NaN no sign.
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0" // Go insists on an exponent in hexadecimal.
	}
	f, err := strconv.ParseFloat(text, 64)
	return Number(f), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

// Format is C's %g with so many digits.
func (n Number) Format(digits int) string {
	f, sign := float64(n), ""
	if math.Signbit(f) {
		sign = "-"
	}
	switch {
	case math.IsNaN(f):
		return sign + "nan"
	case math.IsInf(f, 0):
		return sign + "inf"
	}
	return strconv.FormatFloat(f, 'g', digits, 64)
}

// Int drops the fraction. What is out of range gives the least integer, as on x86-64.
func (n Number) Int() int64 {
	if n >= math.MinInt64 && n < math.MaxInt64 {
		return int64(n)
	}
	return math.MinInt64
}

// Uint is Int for the formats that have no sign, which reach twice as far.
func (n Number) Uint() uint64 {
	if n >= math.MaxInt64 {
		return uint64((n - 1<<63).Int()) ^ 1<<63
	}
	return uint64(n.Int())
}

// Describe is tostring() without metamethods.
func Describe(v Value) string {
	if text, ok := ToString(v); ok {
		return text
	}
	switch v := v.(type) {
	case nil:
		return "nil"
	case Bool:
		return strconv.FormatBool(bool(v))
	case Null:
		return "userdata: (nil)"
	}
	return fmt.Sprintf("%s: %p", v.typeName(), v)
}

// Values is how a Builtin returns.
func Values(values ...Value) []Value {
	return values
}

// nth returns a value of a list that is padded with nil.
func nth(values []Value, i int) Value {
	if i < len(values) {
		return values[i]
	}
	return nil
}
