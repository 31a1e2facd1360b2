package lua

import "github.com/yuin/gopher-lua/ast"

// binary is the operands of an operator. A closure copies all that it captures
// each time that it runs, so those below capture only this.
type binary struct {
	left, right operand
	// literal is the right operand if that is a literal.
	literal             Value
	operator            operator
	relation            relation
	line                int
	leftName, rightName string
}

func (c *compiler) binary(lhs, rhs ast.Expr, line int) *binary {
	literal, _ := c.literal(rhs)
	return &binary{left: c.operand(lhs), right: c.operand(rhs), literal: literal, line: line, leftName: c.nameOf(lhs), rightName: c.nameOf(rhs)}
}

func (c *compiler) comparison(e *ast.RelationalOpExpr) condition {
	n := c.binary(e.Lhs, e.Rhs, e.Line())
	if n.relation = relations[e.Operator]; n.literal.isNumber() {
		return func(f *frame) bool {
			a := n.left.get(f)
			if a.isNumber() {
				return n.relation.holds(a.number(), n.literal.number())
			}
			return n.compare(f, a, n.literal)
		}
	}
	return func(f *frame) bool {
		a, b := n.left.get(f), n.right.get(f)
		if a.isNumber() && b.isNumber() {
			return n.relation.holds(a.number(), b.number())
		}
		return n.compare(f, a, b)
	}
}

func (c *compiler) arithmetic(e *ast.ArithmeticOpExpr) expression {
	n := c.binary(e.Lhs, e.Rhs, e.Line())
	switch n.operator = operators[e.Operator]; {
	case n.operator == power:
		return func(f *frame) Value { return n.calculate(f, n.left.get(f), n.right.get(f)) }
	case n.literal.isNumber():
		return func(f *frame) Value {
			a := n.left.get(f)
			if a.isNumber() {
				return Number(n.operator.apply(a.number(), n.literal.number()))
			}
			return n.calculate(f, a, n.literal)
		}
	}
	return func(f *frame) Value {
		a, b := n.left.get(f), n.right.get(f)
		if a.isNumber() && b.isNumber() {
			return Number(n.operator.apply(a.number(), b.number()))
		}
		return n.calculate(f, a, b)
	}
}

func (n *binary) calculate(f *frame, a, b Value) Value {
	f.line = n.line
	return f.calculate(n.operator, a, b, n.leftName, n.rightName)
}

func (n *binary) compare(f *frame, a, b Value) bool {
	switch f.line = n.line; n.relation {
	case equal:
		return f.equal(a, b)
	case unequal:
		return !f.equal(a, b)
	case less:
		return f.less(a, b)
	case atMost:
		return f.atMost(a, b)
	case greater:
		return f.less(b, a)
	}
	return f.atMost(b, a)
}
