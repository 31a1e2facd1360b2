package lua

import "github.com/yuin/gopher-lua/ast"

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
		site := c.call(call)
		return func(f *frame) []Value {
			callee, base := site.prepare(f)
			return f.invoke(callee, base, site.name)
		}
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
	method fieldName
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
		site.method.key, site.name = c.name(e.Method), "method '"+e.Method+"'"
	}
	return site
}

// prepare pushes the arguments, from base on.
func (s *callSite) prepare(f *frame) (callee Value, base int) {
	callee, base = s.target.get(f), len(f.stack)
	if !s.method.IsNil() {
		f.push(callee)
		callee = s.methodOf(f, callee)
	}
	s.args.push(f)
	f.line = s.line
	return callee, base
}

func (s *callSite) methodOf(f *frame, receiver Value) Value {
	if receiver.isString() {
		if method := s.method.get(f.stringLibrary); !method.IsNil() {
			return method
		}
	}
	f.line = s.line
	return f.index(receiver, s.method.key, s.targetName)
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
	for i := range l.single {
		f.push(l.single[i].get(f))
	}
	if l.rest != nil {
		f.pushAll(l.rest(f))
	}
	return base
}
