package lua

import (
	"fmt"

	"github.com/yuin/gopher-lua/ast"
)

type (
	expression func(*frame) Value
	// condition is an expression of which only the truth matters.
	condition func(*frame) bool
	// expressions give any number of values, which last until the next push or call.
	expressions func(*frame) []Value
)

// operand is an expression that takes no call if it is a local.
type operand struct {
	evaluate expression
	slot     int
}

func (o *operand) get(f *frame) Value {
	if o.evaluate != nil {
		return o.evaluate(f)
	}
	return f.slots[o.slot]
}

func (c *compiler) operand(e ast.Expr) operand {
	if name, isName := e.(*ast.IdentExpr); isName {
		if v := c.local(name.Value); v != nil && !v.captured {
			return operand{slot: v.slot}
		}
	}
	return operand{evaluate: c.expression(e)}
}

func constant(v Value) expression {
	return func(*frame) Value { return v }
}

// literal returns the value of an expression that is nil, a boolean, a string or a number.
func (c *compiler) literal(e ast.Expr) (v Value, isLiteral bool) {
	switch e := e.(type) {
	case *ast.NilExpr:
		return Nil(), true
	case *ast.TrueExpr:
		return Bool(true), true
	case *ast.FalseExpr:
		return Bool(false), true
	case *ast.StringExpr:
		return c.name(e.Value).Value, true
	case *ast.NumberExpr:
		n, valid := parseNumber(e.Value)
		if !valid {
			panic(syntaxError{e.Line(), "malformed number near '" + e.Value + "'"})
		}
		return Number(n), true
	}
	return Nil(), false
}

func (c *compiler) expression(e ast.Expr) expression {
	c.descend(e)
	defer c.ascend()
	if v, isLiteral := c.literal(e); isLiteral {
		return constant(v)
	}
	switch e := e.(type) {
	case *ast.IdentExpr:
		return c.variable(e)
	case *ast.AttrGetExpr:
		return c.field(e)
	case *ast.FunctionExpr:
		return c.function(e, e.ParList.Names)
	case *ast.TableExpr:
		return c.table(e)
	case *ast.FuncCallExpr:
		site := c.call(e)
		return func(f *frame) Value {
			callee, base := site.prepare(f)
			return nth(f.invoke(callee, base, site.name), 0)
		}
	case *ast.Comma3Expr:
		all := c.open(e)
		return func(f *frame) Value { return nth(all(f), 0) }
	case *ast.LogicalOpExpr:
		return c.logical(e)
	case *ast.RelationalOpExpr:
		holds := c.comparison(e)
		return func(f *frame) Value { return Bool(holds(f)) }
	case *ast.UnaryNotOpExpr:
		holds := c.condition(e.Expr)
		return func(f *frame) Value { return Bool(!holds(f)) }
	case *ast.StringConcatOpExpr:
		return c.concatenation(e)
	case *ast.ArithmeticOpExpr:
		return c.arithmetic(e)
	case *ast.UnaryMinusOpExpr:
		return c.unary(e.Expr, (*Machine).negate)
	case *ast.UnaryLenOpExpr:
		return c.unary(e.Expr, (*Machine).length)
	}
	panic(fmt.Sprintf("lua: no rule for the expression %T", e))
}

func (c *compiler) condition(e ast.Expr) condition {
	switch e := e.(type) {
	case *ast.RelationalOpExpr:
		c.descend(e)
		defer c.ascend()
		return c.comparison(e)
	case *ast.UnaryNotOpExpr:
		c.descend(e)
		defer c.ascend()
		value := c.operand(e.Expr)
		return func(f *frame) bool { return !Truth(value.get(f)) }
	case *ast.LogicalOpExpr:
		c.descend(e)
		defer c.ascend()
		left, right := c.condition(e.Lhs), c.condition(e.Rhs)
		if e.Operator == "or" {
			return func(f *frame) bool { return left(f) || right(f) }
		}
		return func(f *frame) bool { return left(f) && right(f) }
	}
	value := c.operand(e)
	return func(f *frame) bool { return Truth(value.get(f)) }
}

func (c *compiler) variable(e *ast.IdentExpr) expression {
	if v := c.local(e.Value); v != nil {
		return func(f *frame) Value { return *v.place(f) }
	}
	if at := c.upvalue(e.Value); at >= 0 {
		return func(f *frame) Value { return *f.function.upvalues[at] }
	}
	name, line := &fieldName{key: c.name(e.Value)}, e.Line()
	return func(f *frame) Value {
		if v := name.get(f.Globals); !v.IsNil() {
			return v
		}
		f.line = line
		return f.index(f.Globals.Value(), name.key, "")
	}
}

func (c *compiler) field(e *ast.AttrGetExpr) expression {
	n := c.binary(e.Object, e.Key, e.Line())
	if n.literal.isString() {
		name := &fieldName{key: keyOf(n.literal)}
		return func(f *frame) Value {
			object := n.left.get(f)
			if t := object.Table(); t != nil {
				if v := name.get(t); !v.IsNil() || t.meta == nil {
					return v
				}
			}
			f.line = n.line
			return f.index(object, name.key, n.leftName)
		}
	}
	return func(f *frame) Value {
		object, k := n.left.get(f), n.right.get(f)
		if t := object.Table(); t != nil {
			if place := t.element(k); place != nil && !place.IsNil() {
				return *place
			}
		}
		f.line = n.line
		return f.index(object, f.keyOf(k), n.leftName)
	}
}

func (c *compiler) unary(e ast.Expr, apply func(m *Machine, v Value, name string) Value) expression {
	operand, name, line := c.operand(e), c.nameOf(e), e.Line()
	return func(f *frame) Value {
		v := operand.get(f)
		f.line = line
		return apply(f.Machine, v, name)
	}
}

func (c *compiler) logical(e *ast.LogicalOpExpr) expression {
	left, right, decisive := c.operand(e.Lhs), c.operand(e.Rhs), e.Operator == "or"
	return func(f *frame) Value {
		if v := left.get(f); Truth(v) == decisive {
			return v
		}
		return right.get(f)
	}
}

func (c *compiler) concatenation(e *ast.StringConcatOpExpr) expression {
	var operands list
	var names []string
	add := func(operand ast.Expr) {
		operands.single, names = append(operands.single, c.operand(operand)), append(names, c.nameOf(operand))
	}
	line, rest := e.Line(), ast.Expr(e)
	for pair, more := e, true; more; pair, more = rest.(*ast.StringConcatOpExpr) {
		add(pair.Lhs)
		rest = pair.Rhs
	}
	add(rest)
	return func(f *frame) Value {
		base := operands.push(f)
		f.line = line
		joined := f.concatenate(f.stack[base:], names)
		f.pop(base)
		return joined
	}
}

func (c *compiler) table(e *ast.TableExpr) expression {
	type field struct {
		// A field has a name, a key or, if it has a position, neither.
		name  key
		key   expression
		value operand
	}
	var fields []field
	var rest expressions
	keyed := 0
	for i, parsed := range e.Fields {
		switch name, isName := parsed.Key.(*ast.StringExpr); {
		case isName:
			fields, keyed = append(fields, field{name: c.name(name.Value), value: c.operand(parsed.Value)}), keyed+1
		case parsed.Key != nil:
			fields, keyed = append(fields, field{key: c.expression(parsed.Key), value: c.operand(parsed.Value)}), keyed+1
		case i == len(e.Fields)-1 && isOpen(parsed.Value):
			rest = c.open(parsed.Value)
		default:
			fields = append(fields, field{value: c.operand(parsed.Value)})
		}
	}
	size, line := constructorSize(len(fields)-keyed), e.Line()
	return func(f *frame) Value {
		f.Spend(len(fields))
		t, base := newTable(size, keyed), len(f.stack)
		for i := range fields {
			switch field := &fields[i]; {
			case !field.name.IsNil():
				t.setHashed(field.name, field.value.get(f))
			case field.key != nil:
				k, v := field.key(f), field.value.get(f)
				f.line = line
				f.Store(t, k, v)
			default:
				f.push(field.value.get(f))
			}
		}
		if rest != nil {
			f.pushAll(rest(f))
		}
		values := f.pop(base)
		if len(values) > len(t.array) {
			t.resize(len(values), len(t.nodes))
		}
		copy(t.array, values)
		return t.Value()
	}
}
