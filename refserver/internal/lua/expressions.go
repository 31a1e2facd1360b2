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

func (o operand) get(f *frame) Value {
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
		return c.call(e).first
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
		return c.arithmetic(operators[e.Operator], e.Lhs, e.Rhs, e.Line())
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
	name, line := c.name(e.Value), e.Line()
	return func(f *frame) Value {
		if v := f.Globals.hashed(name); !v.IsNil() {
			return v
		}
		f.line = line
		return f.index(f.Globals.Value(), name, "")
	}
}

func (c *compiler) field(e *ast.AttrGetExpr) expression {
	object, name, line := c.operand(e.Object), c.nameOf(e.Object), e.Line()
	if text, isName := e.Key.(*ast.StringExpr); isName {
		k := c.name(text.Value)
		return func(f *frame) Value {
			o := object.get(f)
			if t := o.Table(); t != nil {
				if v := t.hashed(k); !v.IsNil() || t.meta == nil {
					return v
				}
			}
			f.line = line
			return f.index(o, k, name)
		}
	}
	subscript := c.operand(e.Key)
	return func(f *frame) Value {
		o, k := object.get(f), subscript.get(f)
		if t := o.Table(); t != nil {
			if place := t.element(k); place != nil && !place.IsNil() {
				return *place
			}
		}
		f.line = line
		return f.index(o, keyOf(k), name)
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

func (c *compiler) comparison(e *ast.RelationalOpExpr) condition {
	left, right, op, line := c.operand(e.Lhs), c.operand(e.Rhs), relations[e.Operator], e.Line()
	if b, _ := c.literal(e.Rhs); b.isNumber() {
		return func(f *frame) bool {
			a := left.get(f)
			if a.isNumber() {
				return op.holds(a.number(), b.number())
			}
			f.line = line
			return f.compare(op, a, b)
		}
	}
	return func(f *frame) bool {
		a, b := left.get(f), right.get(f)
		if a.isNumber() && b.isNumber() {
			return op.holds(a.number(), b.number())
		}
		f.line = line
		return f.compare(op, a, b)
	}
}

func (c *compiler) arithmetic(op operator, lhs, rhs ast.Expr, line int) expression {
	left, right := c.operand(lhs), c.operand(rhs)
	leftName, rightName := c.nameOf(lhs), c.nameOf(rhs)
	general := func(f *frame, a, b Value) Value {
		f.line = line
		return f.calculate(op, a, b, leftName, rightName)
	}
	if op == power {
		return func(f *frame) Value { return general(f, left.get(f), right.get(f)) }
	}
	if b, _ := c.literal(rhs); b.isNumber() {
		return func(f *frame) Value {
			a := left.get(f)
			if a.isNumber() {
				return Number(op.apply(a.number(), b.number()))
			}
			return general(f, a, b)
		}
	}
	return func(f *frame) Value {
		a, b := left.get(f), right.get(f)
		if a.isNumber() && b.isNumber() {
			return Number(op.apply(a.number(), b.number()))
		}
		return general(f, a, b)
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
		t, base := &Table{array: make([]Value, size)}, len(f.stack)
		t.makeNodes(keyed)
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
		return c.call(call).all
	}
	if !c.proto.isVariadic {
		panic(syntaxError{e.Line(), "cannot use '...' outside a vararg function near '...'"})
	}
	c.proto.usesDots = true
	return func(f *frame) []Value {
		f.Spend(len(f.varargs))
		return f.varargs
	}
}

// callSite is a compiled call.
type callSite struct {
	// target is the function or, if there is a method, its receiver.
	target operand
	method key
	args   list
	line   int
	// targetName and name are those of the target and of the function, for errors.
	targetName, name string
}

func (c *compiler) call(e *ast.FuncCallExpr) *callSite {
	site := &callSite{args: c.list(e.Args), line: e.Line()}
	if e.Receiver == nil {
		site.target, site.name = c.operand(e.Func), c.nameOf(e.Func)
	} else {
		site.target, site.targetName = c.operand(e.Receiver), c.nameOf(e.Receiver)
		site.method, site.name = c.name(e.Method), "method '"+e.Method+"'"
	}
	return site
}

// prepare pushes the arguments, from base on.
func (s *callSite) prepare(f *frame) (callee Value, base int) {
	callee, base = s.target.get(f), len(f.stack)
	if !s.method.IsNil() {
		f.push(callee)
		f.line = s.line
		callee = f.index(callee, s.method, s.targetName)
	}
	s.args.push(f)
	f.line = s.line
	return callee, base
}

func (s *callSite) all(f *frame) []Value {
	callee, base := s.prepare(f)
	return f.invoke(callee, base, s.name)
}

func (s *callSite) first(f *frame) Value {
	callee, base := s.prepare(f)
	return nth(f.invoke(callee, base, s.name), 0)
}

// list is expressions of which the last may give any number of values.
type list struct {
	single []operand
	rest   expressions
}

func (c *compiler) list(parsed []ast.Expr) (l list) {
	for i, e := range parsed {
		if i == len(parsed)-1 && isOpen(e) {
			l.rest = c.open(e)
		} else {
			l.single = append(l.single, c.operand(e))
		}
	}
	c.steps += len(parsed)
	return l
}

// push puts the values on the stack, and returns where they start.
func (l *list) push(f *frame) (base int) {
	base = len(f.stack)
	for _, e := range l.single {
		f.push(e.get(f))
	}
	if l.rest != nil {
		f.pushAll(l.rest(f))
	}
	return base
}
