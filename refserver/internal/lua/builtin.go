package lua

import (
	"maps"
	"slices"
)

// Builtin is a function written in Go. It fails by raising an error, and must
// not change its arguments' slice.
type Builtin func(Call) []Value

// Call is one call of a Builtin. Its methods count arguments from 1, and raise
// Lua's error for one of the wrong type.
type Call struct {
	*Machine
	Args []Value
}

// NewFunction makes a Builtin a value.
func NewFunction(name string, builtin Builtin) Value {
	return (&Function{prototype: &prototype{name: name, builtin: builtin}}).Value()
}

// NewLibrary returns a table of functions.
func NewLibrary(functions map[string]Builtin) *Table {
	t := &Table{}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		t.SetField(name, NewFunction(name, functions[name]))
	}
	return t
}

// Require raises an error about an argument unless a condition holds.
func (c Call) Require(holds bool, n int, problem string) {
	if !holds {
		c.badArgument(n, problem)
	}
}

func (c Call) badArgument(n int, problem string) {
	c.Errorf("bad argument #%d to '%s' (%s)", n, c.frame.callee.name, problem)
}

func (c Call) wrongType(n int, wanted string) {
	got := "no value"
	if n <= len(c.Args) {
		got = TypeName(c.Arg(n))
	}
	c.badArgument(n, wanted+" expected, got "+got)
}

// Arg returns an argument, or nil if it is missing.
func (c Call) Arg(n int) Value {
	return nth(c.Args, n-1)
}

// Any returns an argument that may be nil but not missing.
func (c Call) Any(n int) Value {
	c.Require(n <= len(c.Args), n, "value expected")
	return c.Arg(n)
}

// String also takes a number.
func (c Call) String(n int) string {
	if v := c.Arg(n); v.isString() {
		return v.text()
	}
	text, ok := ToString(c.Arg(n))
	if !ok {
		c.wrongType(n, "string")
	}
	return text
}

// Number also takes a string that spells one.
func (c Call) Number(n int) float64 {
	if v := c.Arg(n); v.isNumber() {
		return v.number()
	}
	number, ok := ToNumber(c.Arg(n))
	if !ok {
		c.wrongType(n, "number")
	}
	return number
}

// Int drops any fraction, and keeps to a range in which sums cannot overflow.
func (c Call) Int(n int) int {
	const limit = 1 << 53
	return int(min(max(Int(c.Number(n)), -limit), limit))
}

// IntOr is Int for an optional argument.
func (c Call) IntOr(n, otherwise int) int {
	if c.Arg(n).IsNil() {
		return otherwise
	}
	return c.Int(n)
}

// StringOr is String for an optional argument.
func (c Call) StringOr(n int, otherwise string) string {
	if c.Arg(n).IsNil() {
		return otherwise
	}
	return c.String(n)
}

func (c Call) table(n int) *Table {
	t := c.Arg(n).Table()
	if t == nil {
		c.wrongType(n, "table")
	}
	return t
}

func (c Call) writableTable(n int) *Table {
	t := c.table(n)
	if t.readOnly {
		c.Raise(String(readOnlyMessage))
	}
	return t
}

func (c Call) function(n int) Value {
	function := c.Arg(n)
	if function.Kind() != FunctionKind {
		c.wrongType(n, "function")
	}
	return function
}
