package lua

import "github.com/yuin/gopher-lua/ast"

// loop is the body of any loop.
type loop struct {
	body        statement
	line, steps int
}

// loop leaves the body's locals in scope.
func (c *compiler) loop(s ast.Stmt, parsed []ast.Stmt) *loop {
	was := c.inLoop
	c.inLoop = true
	body, steps := c.measured(parsed)
	c.inLoop = was
	return &loop{body, s.Line(), steps}
}

// round runs the body once.
func (l *loop) round(f *frame) ending {
	f.line = l.line
	f.Spend(l.steps)
	return l.body(f)
}

func (c *compiler) while(s *ast.WhileStmt) statement {
	defer c.scope()()
	condition := c.condition(s.Condition)
	loop := c.loop(s, s.Stmts)
	return func(f *frame) ending {
		for condition(f) {
			if end := loop.round(f); end != completed {
				return end.afterLoop()
			}
		}
		return completed
	}
}

func (c *compiler) repeat(s *ast.RepeatStmt) statement {
	defer c.scope()()
	loop := c.loop(s, s.Stmts)
	condition := c.condition(s.Condition)
	return func(f *frame) ending {
		for {
			if end := loop.round(f); end != completed || condition(f) {
				return end.afterLoop()
			}
		}
	}
}

func (c *compiler) count(s *ast.NumberForStmt) statement {
	defer c.scope()()
	start, limit, step, line := c.expression(s.Init), c.expression(s.Limit), constant(Number(1)), s.Line()
	if s.Step != nil {
		step = c.expression(s.Step)
	}
	counter := c.declare(s, s.Name)[0]
	loop := c.loop(s, s.Stmts)
	number := func(f *frame, e expression, role string) float64 {
		n, valid := ToNumber(e(f))
		if !valid {
			f.line = line
			f.Errorf("'for' %s must be a number", role)
		}
		return n
	}
	return func(f *frame) ending {
		i, last, by := number(f, start, "initial value"), number(f, limit, "limit"), number(f, step, "step")
		// Lua steps back and forth before the first round, which can change a fraction.
		for i = i - by + by; by > 0 && i <= last || by <= 0 && i >= last; i += by {
			counter.declare(f, Number(i))
			// This is loop.round, which Go does not inline.
			f.line = line
			f.Spend(loop.steps)
			if end := loop.body(f); end != completed {
				return end.afterLoop()
			}
		}
		return completed
	}
}

func (c *compiler) iterate(s *ast.GenericForStmt) statement {
	defer c.scope()()
	list, line := c.list(s.Exprs), s.Line()
	variables := c.declare(s, s.Names...)
	loop := c.loop(s, s.Stmts)
	return func(f *frame) ending {
		values := f.pop(list.push(f))
		next, state, control := nth(values, 0), nth(values, 1), nth(values, 2)
		// pairs and ipairs take no calls, and no search for the last key unless it has moved.
		t, place := state.Table(), 0
		isPairs := t != nil && next.isIdentical(nextFunction)
		isIPairs := t != nil && next.isIdentical(nextInListFunction) && control.isIdentical(Number(0))
		var pair [2]Value
		for {
			switch values = pair[:]; {
			case isPairs && t.keyAt(place-1).isIdentical(control):
				pair[0], pair[1], place = t.from(place)
			case isIPairs:
				place++
				if pair[0], pair[1] = Number(place), t.At(place); pair[1].IsNil() {
					return completed
				}
			default:
				f.line = line
				values = f.call(next, state, control)
			}
			if control = nth(values, 0); control.IsNil() {
				return completed
			}
			declareAll(f, variables, values)
			if end := loop.round(f); end != completed {
				return end.afterLoop()
			}
		}
	}
}
