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
	// returnedOne leaves its value in Machine.result, and the next two theirs on the stack.
	returnedOne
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
	if c.steps += len(statements); len(statements) == 1 {
		return statements[0]
	}
	return func(f *frame) ending {
		for _, s := range statements {
			if end := s(f); end != completed {
				return end
			}
		}
		return completed
	}
}

// measured also returns the steps to spend before each run of a loop's or a
// function's body. They include the branches that it may not take.
func (c *compiler) measured(parsed []ast.Stmt) (body statement, steps int) {
	before := c.steps
	body = c.sequence(parsed)
	steps, c.steps = 1+c.steps-before, before
	return body, steps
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
			v.declare(f, Nil())
			*v.place(f) = function(f)
			return completed
		}
	}
	if len(s.Names) == 1 && len(s.Exprs) == 1 {
		value := c.operand(s.Exprs[0])
		v := c.declare(s, s.Names...)[0]
		return func(f *frame) ending {
			v.declare(f, value.get(f))
			return completed
		}
	}
	list := c.list(s.Exprs)
	variables := c.declare(s, s.Names...)
	return func(f *frame) ending {
		declareAll(f, variables, f.pop(list.push(f)))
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
	object, key operand
	store       func(f *frame, object, k, v Value)
}

func (c *compiler) target(e ast.Expr) target {
	nothing := operand{evaluate: constant(Nil())}
	switch e := e.(type) {
	case *ast.AttrGetExpr:
		return c.fieldTarget(c.operand(e.Object), c.nameOf(e.Object), e.Key, e.Line())
	case *ast.IdentExpr:
		if local := c.local(e.Value); local != nil {
			return target{nothing, nothing, func(f *frame, _, _, v Value) { *local.place(f) = v }}
		}
		if at := c.upvalue(e.Value); at >= 0 {
			return target{nothing, nothing, func(f *frame, _, _, v Value) { *f.function.upvalues[at] = v }}
		}
		globals := operand{evaluate: func(f *frame) Value { return f.Globals.Value() }}
		return c.fieldTarget(globals, "", &ast.StringExpr{Value: e.Value}, e.Line())
	}
	panic(syntaxError{e.Line(), "syntax error near '='"})
}

func (c *compiler) fieldTarget(object operand, name string, subscript ast.Expr, line int) target {
	if text, isName := subscript.(*ast.StringExpr); isName {
		k := c.name(text.Value)
		return target{object, c.operand(subscript), func(f *frame, object, _, v Value) {
			f.line = line
			f.assign(object, k, v, name)
		}}
	}
	return target{object, c.operand(subscript), func(f *frame, object, k, v Value) {
		if t := object.Table(); t != nil && t.meta == nil && !t.readOnly {
			if place := t.element(k); place != nil {
				*place = v
				return
			}
		}
		f.line = line
		f.assign(object, f.keyOf(k), v, name)
	}}
}

func (c *compiler) assignment(left, right []ast.Expr) statement {
	var targets []target
	for _, e := range left {
		targets = append(targets, c.target(e))
	}
	if len(left) == 1 && len(right) == 1 {
		return c.singleAssignment(left[0], targets[0], c.expression(right[0]))
	}
	list := c.list(right)
	return func(f *frame) ending {
		base := len(f.stack)
		for i := range targets {
			f.push(targets[i].object.get(f))
			f.push(targets[i].key.get(f))
		}
		first := list.push(f)
		places, values := f.stack[base:first], f.stack[first:]
		for i := len(targets) - 1; i >= 0; i-- {
			targets[i].store(f, places[2*i], places[2*i+1], nth(values, i))
		}
		f.pop(base)
		return completed
	}
}

func (c *compiler) singleAssignment(left ast.Expr, t target, value expression) statement {
	name, isName := left.(*ast.IdentExpr)
	switch {
	case isName && c.local(name.Value) != nil:
		local := c.local(name.Value)
		return func(f *frame) ending {
			v := value(f)
			*local.place(f) = v
			return completed
		}
	case isName && c.upvalue(name.Value) >= 0:
		at := c.upvalue(name.Value)
		return func(f *frame) ending {
			*f.function.upvalues[at] = value(f)
			return completed
		}
	}
	return func(f *frame) ending {
		t.store(f, t.object.get(f), t.key.get(f), value(f))
		return completed
	}
}

func (c *compiler) definition(s *ast.FuncDefStmt) statement {
	name, parameters := s.Name.Func, s.Func.ParList.Names
	if name == nil {
		name = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}}
		name.SetLine(s.Line())
		parameters = slices.Concat([]string{"self"}, parameters)
	}
	c.descend(s.Func)
	defer c.ascend()
	return c.singleAssignment(name, c.target(name), c.function(s.Func, parameters))
}

// branches keeps a chain of elseif flat, so that its length is no depth.
func (c *compiler) branches(s *ast.IfStmt) statement {
	var conditions []condition
	var blocks []statement
	var rest []ast.Stmt
	for s != nil {
		conditions, blocks = append(conditions, c.condition(s.Condition)), append(blocks, c.block(s.Then))
		if rest, s = s.Else, nil; len(rest) == 1 {
			s, _ = rest[0].(*ast.IfStmt)
		}
	}
	if c.steps += len(conditions); len(conditions) == 1 && len(rest) == 0 {
		condition, then := conditions[0], blocks[0]
		return func(f *frame) ending {
			if condition(f) {
				return then(f)
			}
			return completed
		}
	}
	otherwise := c.block(rest)
	return func(f *frame) ending {
		for i, condition := range conditions {
			if condition(f) {
				return blocks[i](f)
			}
		}
		return otherwise(f)
	}
}

func (c *compiler) result(s *ast.ReturnStmt) statement {
	if len(s.Exprs) == 1 {
		if call, isCall := s.Exprs[0].(*ast.FuncCallExpr); isCall && isOpen(call) {
			return c.tailCall(call)
		}
	}
	if len(s.Exprs) == 1 && !isOpen(s.Exprs[0]) {
		value := c.operand(s.Exprs[0])
		return func(f *frame) ending {
			f.result[0] = value.get(f)
			return returnedOne
		}
	}
	list := c.list(s.Exprs)
	return func(f *frame) ending {
		f.passed = list.push(f)
		return returned
	}
}

// tailCall stays in the frame for a builtin, whose errors name the caller's line.
func (c *compiler) tailCall(e *ast.FuncCallExpr) statement {
	site := c.call(e)
	return func(f *frame) ending {
		callee, base := site.prepare(f)
		f.passed = base
		if function := callee.Function(); function != nil && function.builtin == nil {
			f.callee = function
			return tailCalled
		}
		f.pushAll(f.invoke(callee, base, site.name))
		return returned
	}
}
