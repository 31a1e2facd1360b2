package lua

import (
	"fmt"

	"github.com/yuin/gopher-lua/ast"
)

type (
	expression func(*frame) Value
	// expressions give any number of values. Nobody changes the slice.
	expressions func(*frame) []Value
)

func constant(v Value) expression {
	return func(*frame) Value { return v }
}

func (c *compiler) expression(e ast.Expr) expression {
	c.descend(e)
	defer c.ascend()
	switch e := e.(type) {
	case *ast.NilExpr:
		return constant(nil)
	case *ast.TrueExpr:
		return constant(Bool(true))
	case *ast.FalseExpr:
		return constant(Bool(false))
	case *ast.StringExpr:
		return constant(String(e.Value))
	case *ast.NumberExpr:
		n, valid := parseNumber(e.Value)
		if !valid {
			panic(syntaxError{e.Line(), "malformed number near '" + e.Value + "'"})
		}
		return constant(n)
	case *ast.IdentExpr:
		return c.variable(e)
	case *ast.AttrGetExpr:
		return c.field(e)
	case *ast.FunctionExpr:
		return c.function(e)
	case *ast.TableExpr:
		return c.table(e)
	case *ast.FuncCallExpr, *ast.Comma3Expr:
		all := c.open(e)
		return func(f *frame) Value { return nth(all(f), 0) }
	case *ast.LogicalOpExpr:
		return c.logical(e)
	case *ast.RelationalOpExpr:
		return c.comparison(e)
	case *ast.StringConcatOpExpr:
		return c.concatenation(e)
	case *ast.ArithmeticOpExpr:
		return c.arithmetic(e)
	case *ast.UnaryMinusOpExpr:
		return c.unary(e.Expr, func(m *Machine, v Value, name string) Value { return m.calculate(negation, v, v, name, name) })
	case *ast.UnaryLenOpExpr:
		return c.unary(e.Expr, (*Machine).length)
	case *ast.UnaryNotOpExpr:
		return c.unary(e.Expr, func(_ *Machine, v Value, _ string) Value { return Bool(!Truth(v)) })
	}
	panic(fmt.Sprintf("lua: no rule for the expression %T", e))
}

func (c *compiler) variable(e *ast.IdentExpr) expression {
	if v := c.local(e.Value); v != nil {
		return v.get
	}
	if at := c.upvalue(e.Value); at >= 0 {
		return func(f *frame) Value { return f.function.upvalues[at].value }
	}
	name, line := Value(String(e.Value)), e.Line()
	return func(f *frame) Value {
		f.line = line
		return f.index(f.Globals, name, "")
	}
}

func (c *compiler) field(e *ast.AttrGetExpr) expression {
	object, key, name, line := c.expression(e.Object), c.expression(e.Key), c.nameOf(e.Object), e.Line()
	return func(f *frame) Value {
		o, k := object(f), key(f)
		f.line = line
		return f.index(o, k, name)
	}
}

func (c *compiler) unary(e ast.Expr, apply func(m *Machine, v Value, name string) Value) expression {
	operand, name, line := c.expression(e), c.nameOf(e), e.Line()
	return func(f *frame) Value {
		v := operand(f)
		f.line = line
		return apply(f.Machine, v, name)
	}
}

func (c *compiler) logical(e *ast.LogicalOpExpr) expression {
	left, right, decisive := c.expression(e.Lhs), c.expression(e.Rhs), e.Operator == "or"
	return func(f *frame) Value {
		if v := left(f); Truth(v) == decisive {
			return v
		}
		return right(f)
	}
}

var comparisons = map[string]func(m *Machine, a, b Value) bool{
	"==": (*Machine).equal,
	"<":  (*Machine).less,
	"<=": (*Machine).atMost,
	"~=": func(m *Machine, a, b Value) bool { return !m.equal(a, b) },
	">":  func(m *Machine, a, b Value) bool { return m.less(b, a) },
	">=": func(m *Machine, a, b Value) bool { return m.atMost(b, a) },
}

func (c *compiler) comparison(e *ast.RelationalOpExpr) expression {
	left, right, holds, line := c.expression(e.Lhs), c.expression(e.Rhs), comparisons[e.Operator], e.Line()
	return func(f *frame) Value {
		a, b := left(f), right(f)
		f.line = line
		return Bool(holds(f.Machine, a, b))
	}
}

func (c *compiler) arithmetic(e *ast.ArithmeticOpExpr) expression {
	left, right, op, line := c.expression(e.Lhs), c.expression(e.Rhs), arithmetics[e.Operator], e.Line()
	leftName, rightName := c.nameOf(e.Lhs), c.nameOf(e.Rhs)
	return func(f *frame) Value {
		a, b := left(f), right(f)
		f.line = line
		return f.calculate(op, a, b, leftName, rightName)
	}
}

func (c *compiler) concatenation(e *ast.StringConcatOpExpr) expression {
	var operands []expression
	var names []string
	add := func(operand ast.Expr) {
		operands, names = append(operands, c.expression(operand)), append(names, c.nameOf(operand))
	}
	line, rest := e.Line(), ast.Expr(e)
	for pair, more := e, true; more; pair, more = rest.(*ast.StringConcatOpExpr) {
		add(pair.Lhs)
		rest = pair.Rhs
	}
	add(rest)
	return func(f *frame) Value {
		values := make([]Value, len(operands))
		for i, operand := range operands {
			values[i] = operand(f)
		}
		f.line = line
		return f.concatenate(values, names)
	}
}

func (c *compiler) table(e *ast.TableExpr) expression {
	type field struct{ key, value expression }
	var fields []field
	var rest expressions
	for i, parsed := range e.Fields {
		switch {
		case parsed.Key != nil:
			fields = append(fields, field{c.expression(parsed.Key), c.expression(parsed.Value)})
		case i == len(e.Fields)-1 && isOpen(parsed.Value):
			rest = c.open(parsed.Value)
		default:
			fields = append(fields, field{value: c.expression(parsed.Value)})
		}
	}
	line := e.Line()
	return func(f *frame) Value {
		f.Spend(len(fields))
		var list []Value
		var keyed []entry
		for _, field := range fields {
			if field.key == nil {
				list = append(list, field.value(f))
			} else {
				keyed = append(keyed, entry{field.key(f), field.value(f)})
			}
		}
		if rest != nil {
			list = append(list, rest(f)...)
		}
		t := NewList(list...)
		f.line = line
		for _, pair := range keyed {
			if i := position(pair.key); i < 1 || i > len(list) {
				f.Store(t, pair.key, pair.value)
			}
		}
		return t
	}
}

// isOpen reports whether an expression gives all its values at the end of a list.
func isOpen(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// open compiles a call or "...".
func (c *compiler) open(e ast.Expr) expressions {
	c.descend(e)
	defer c.ascend()
	if call, isCall := e.(*ast.FuncCallExpr); isCall {
		prepare, name := c.call(call)
		return func(f *frame) []Value {
			callee, args := prepare(f)
			return f.call(callee, args, name)
		}
	}
	if !c.variadic {
		panic(syntaxError{e.Line(), "cannot use '...' outside a vararg function near '...'"})
	}
	c.proto.usesDots = true
	return func(f *frame) []Value {
		f.Spend(len(f.varargs))
		return f.varargs
	}
}

// call compiles all of a call but the jump.
func (c *compiler) call(e *ast.FuncCallExpr) (prepare func(*frame) (Value, []Value), name string) {
	args, line := c.list(e.Args), e.Line()
	if e.Receiver == nil {
		function := c.expression(e.Func)
		return func(f *frame) (Value, []Value) {
			callee, values := function(f), args(f)
			f.line = line
			return callee, values
		}, c.nameOf(e.Func)
	}
	receiver, receiverName, method := c.expression(e.Receiver), c.nameOf(e.Receiver), Value(String(e.Method))
	return func(f *frame) (Value, []Value) {
		self := receiver(f)
		f.line = line
		callee, values := f.index(self, method, receiverName), args(f)
		f.line = line
		return callee, append([]Value{self}, values...)
	}, "method '" + e.Method + "'"
}

func (c *compiler) list(parsed []ast.Expr) expressions {
	var single []expression
	var rest expressions
	for i, e := range parsed {
		if i == len(parsed)-1 && isOpen(e) {
			rest = c.open(e)
		} else {
			single = append(single, c.expression(e))
		}
	}
	if len(single) == 0 && rest != nil {
		return rest
	}
	return func(f *frame) []Value {
		values := make([]Value, len(single))
		for i, e := range single {
			values[i] = e(f)
		}
		if rest != nil {
			values = append(values, rest(f)...)
		}
		return values
	}
}
