package lua

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

type statement func(*frame) ending

// ending is how a statement has ended.
type ending uint8

const (
	completed ending = iota
	broke
	returned
	tailCalled
)

// afterLoop is the ending of a loop whose body has ended early.
func (e ending) afterLoop() ending {
	if e == broke {
		return completed
	}
	return e
}

func (c *compiler) block(parsed []ast.Stmt) statement {
	defer c.scope()()
	return c.sequence(parsed)
}

func (c *compiler) sequence(parsed []ast.Stmt) statement {
	statements := make([]statement, len(parsed))
	for i, s := range parsed {
		statements[i] = c.statement(s)
	}
	return func(f *frame) ending {
		f.Spend(1 + len(statements))
		for _, s := range statements {
			if end := s(f); end != completed {
				return end
			}
		}
		return completed
	}
}

func (c *compiler) statement(s ast.Stmt) statement {
	c.descend(s)
	defer c.ascend()
	switch s := s.(type) {
	case *ast.LocalAssignStmt:
		return c.declaration(s)
	case *ast.AssignStmt:
		return c.assignment(s.Lhs, s.Rhs)
	case *ast.FuncDefStmt:
		return c.definition(s)
	case *ast.FuncCallStmt:
		call := c.open(s.Expr)
		return func(f *frame) ending {
			call(f)
			return completed
		}
	case *ast.DoBlockStmt:
		return c.block(s.Stmts)
	case *ast.IfStmt:
		return c.branches(s)
	case *ast.WhileStmt:
		return c.while(s)
	case *ast.RepeatStmt:
		return c.repeat(s)
	case *ast.NumberForStmt:
		return c.count(s)
	case *ast.GenericForStmt:
		return c.iterate(s)
	case *ast.ReturnStmt:
		return c.result(s)
	case *ast.BreakStmt:
		if !c.inLoop {
			panic(syntaxError{s.Line(), "no loop to break"})
		}
		return func(*frame) ending { return broke }
	}
	panic(syntaxError{s.Line(), "Lua 5.1 has no goto or labels"})
}

func (c *compiler) declaration(s *ast.LocalAssignStmt) statement {
	// The parser gives a last line only to "local function", which can call itself.
	if s.LastLine() != 0 {
		v := c.declare(s, s.Names...)[0]
		function := c.expression(s.Exprs[0])
		return func(f *frame) ending {
			v.declare(f, nil)
			v.set(f, function(f))
			return completed
		}
	}
	list := c.list(s.Exprs)
	variables := c.declare(s, s.Names...)
	return func(f *frame) ending {
		declareAll(f, variables, list(f))
		return completed
	}
}

func declareAll(f *frame, variables []*variable, values []Value) {
	for i, v := range variables {
		v.declare(f, nth(values, i))
	}
}

// target is what can be assigned to. Its object and key are evaluated before
// the values that are assigned.
type target struct {
	object, key expression
	store       func(f *frame, object, key, v Value)
}

func (c *compiler) target(e ast.Expr) target {
	t, name, line := target{object: constant(nil), key: constant(nil)}, "", e.Line()
	t.store = func(f *frame, object, key, v Value) {
		f.line = line
		f.assign(object, key, v, name)
	}
	switch e := e.(type) {
	case *ast.AttrGetExpr:
		t.object, t.key, name = c.expression(e.Object), c.expression(e.Key), c.nameOf(e.Object)
	case *ast.IdentExpr:
		if local := c.local(e.Value); local != nil {
			t.store = func(f *frame, _, _, v Value) { local.set(f, v) }
		} else if at := c.upvalue(e.Value); at >= 0 {
			t.store = func(f *frame, _, _, v Value) { f.function.upvalues[at].value = v }
		} else {
			t.object, t.key = func(f *frame) Value { return f.Globals }, constant(String(e.Value))
		}
	}
	return t
}

func (c *compiler) assignment(left, right []ast.Expr) statement {
	var targets []target
	for _, e := range left {
		targets = append(targets, c.target(e))
	}
	if len(left) == 1 && len(right) == 1 {
		t, value := targets[0], c.expression(right[0])
		return func(f *frame) ending {
			t.store(f, t.object(f), t.key(f), value(f))
			return completed
		}
	}
	list := c.list(right)
	return func(f *frame) ending {
		places := make([]struct{ object, key Value }, len(targets))
		for i, t := range targets {
			places[i].object, places[i].key = t.object(f), t.key(f)
		}
		values := list(f)
		for i, t := range slices.Backward(targets) {
			t.store(f, places[i].object, places[i].key, nth(values, i))
		}
		return completed
	}
}

func (c *compiler) definition(s *ast.FuncDefStmt) statement {
	name := s.Name.Func
	if name == nil {
		name = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}}
		name.SetLine(s.Line())
		s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
	}
	return c.assignment([]ast.Expr{name}, []ast.Expr{s.Func})
}

// branches keeps a chain of elseif flat, so that its length is no depth.
func (c *compiler) branches(s *ast.IfStmt) statement {
	var conditions []expression
	var blocks []statement
	var rest []ast.Stmt
	for s != nil {
		conditions, blocks = append(conditions, c.expression(s.Condition)), append(blocks, c.block(s.Then))
		if rest, s = s.Else, nil; len(rest) == 1 {
			s, _ = rest[0].(*ast.IfStmt)
		}
	}
	otherwise := c.block(rest)
	return func(f *frame) ending {
		for i, condition := range conditions {
			if Truth(condition(f)) {
				return blocks[i](f)
			}
		}
		return otherwise(f)
	}
}

// loopBody leaves its locals in scope.
func (c *compiler) loopBody(loop ast.Stmt, parsed []ast.Stmt) statement {
	was := c.inLoop
	c.inLoop = true
	body, line := c.sequence(parsed), loop.Line()
	c.inLoop = was
	return func(f *frame) ending {
		f.line = line
		return body(f)
	}
}

func (c *compiler) while(s *ast.WhileStmt) statement {
	defer c.scope()()
	condition := c.expression(s.Condition)
	body := c.loopBody(s, s.Stmts)
	return func(f *frame) ending {
		for Truth(condition(f)) {
			if end := body(f); end != completed {
				return end.afterLoop()
			}
		}
		return completed
	}
}

func (c *compiler) repeat(s *ast.RepeatStmt) statement {
	defer c.scope()()
	body := c.loopBody(s, s.Stmts)
	condition := c.expression(s.Condition)
	return func(f *frame) ending {
		for {
			if end := body(f); end != completed || Truth(condition(f)) {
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
	body := c.loopBody(s, s.Stmts)
	number := func(f *frame, e expression, role string) Number {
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
			counter.declare(f, i)
			if end := body(f); end != completed {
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
	body := c.loopBody(s, s.Stmts)
	return func(f *frame) ending {
		values := list(f)
		next, state, control := nth(values, 0), nth(values, 1), nth(values, 2)
		for {
			f.line = line
			values = f.call(next, Values(state, control), "")
			if control = nth(values, 0); control == nil {
				return completed
			}
			declareAll(f, variables, values)
			if end := body(f); end != completed {
				return end.afterLoop()
			}
		}
	}
}

func (c *compiler) result(s *ast.ReturnStmt) statement {
	if len(s.Exprs) == 1 {
		if call, isCall := s.Exprs[0].(*ast.FuncCallExpr); isCall && isOpen(call) {
			return c.tailCall(call)
		}
	}
	list := c.list(s.Exprs)
	return func(f *frame) ending {
		f.results = list(f)
		return returned
	}
}

// tailCall stays in the frame for a builtin, whose errors name the caller's line.
func (c *compiler) tailCall(e *ast.FuncCallExpr) statement {
	prepare, name := c.call(e)
	return func(f *frame) ending {
		callee, args := prepare(f)
		if function, isFunction := callee.(*Function); isFunction && function.builtin == nil {
			f.callee, f.results = function, args
			return tailCalled
		}
		f.results = f.call(callee, args, name)
		return returned
	}
}
