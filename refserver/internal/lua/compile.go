package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// prototype is a function's code, compiled to Go closures.
type prototype struct {
	source     string
	parameters []*variable
	// arg, if set, is the local that holds the varargs as a table.
	arg      *variable
	usesDots bool
	body     statement
	slots    int
	// levels is how deep its syntax nests.
	levels int
}

func (p *prototype) run(f *frame, args []Value) ending {
	f.slots = make([]Value, p.slots)
	for i, parameter := range p.parameters {
		parameter.declare(f, nth(args, i))
	}
	f.varargs = args[min(len(p.parameters), len(args)):]
	if p.arg != nil {
		p.arg.declare(f, p.argTable(f.varargs))
	}
	return p.body(f)
}

// argTable is nil in a function that uses "...", as in Lua 5.1.
func (p *prototype) argTable(varargs []Value) Value {
	if p.usesDots {
		return nil
	}
	t := NewList(slices.Clone(varargs)...)
	t.SetField("n", Number(len(varargs)))
	return t
}

// variable is a local. Whether a closure captures it is known only once its
// whole function has been compiled.
type variable struct {
	name     string
	slot     int
	captured bool
}

// declare makes a new variable each time, which a loop's closures do not share.
func (v *variable) declare(f *frame, value Value) {
	if v.captured {
		value = &cell{value}
	}
	f.slots[v.slot] = value
}

func (v *variable) get(f *frame) Value {
	if v.captured {
		return v.cell(f).value
	}
	return f.slots[v.slot]
}

func (v *variable) set(f *frame, value Value) {
	if v.captured {
		v.cell(f).value = value
	} else {
		f.slots[v.slot] = value
	}
}

func (v *variable) cell(f *frame) *cell {
	return f.slots[v.slot].(*cell)
}

// compiler compiles one function.
type compiler struct {
	proto    *prototype
	outer    *compiler
	variadic bool
	inLoop   bool
	// level is the depth of syntax in the whole chunk, and firstLevel the function's own.
	level, firstLevel int

	locals []*variable
	// upvalues name what captures take from the frame that makes the closure.
	upvalues []string
	captures []func(*frame) *cell
}

// syntaxError is the panic that ends a compilation.
type syntaxError struct {
	line    int
	message string
}

// Compile returns a chunk as a function. A source of "@name" appears as name in errors.
func Compile(code, source string) (function *Function, err error) {
	defer func() {
		cause := recover()
		if failure, isSyntax := cause.(syntaxError); isSyntax {
			err = fmt.Errorf("%s:%d: %s", shortSource(source), failure.line, failure.message)
		} else if cause != nil {
			panic(cause)
		}
	}()
	if hasTooManyTokens(code) {
		panic(syntaxError{1, fmt.Sprintf("chunk has more than %d tokens", maxTokens)})
	}
	chunk, err := parse.Parse(strings.NewReader(code), source)
	if err != nil {
		panic(describeParseError(err, code))
	}
	c := &compiler{proto: &prototype{source: source}, variadic: true}
	c.proto.body = c.block(chunk)
	return &Function{proto: c.proto}, nil
}

func hasTooManyTokens(code string) bool {
	if len(code) <= maxTokens {
		return false
	}
	scanner, lexer := parse.NewScanner(strings.NewReader(code), ""), &parse.Lexer{}
	for range maxTokens + 1 {
		if token, err := scanner.Scan(lexer); err != nil || token.Type == parse.EOF {
			return false
		}
	}
	return true
}

var inLuasWords = strings.NewReplacer("syntax error", "unexpected symbol", "parse error", "'=' expected", "unterminated", "unfinished")

func describeParseError(err error, code string) syntaxError {
	failure, isPlaced := errors.AsType[*parse.Error](err)
	if !isPlaced {
		return syntaxError{1, err.Error()}
	}
	line, near := failure.Pos.Line, failure.Token
	if line == parse.EOF {
		line, near = 1+strings.Count(code, "\n"), "<eof>"
	}
	problem := inLuasWords.Replace(failure.Message)
	return syntaxError{line, fmt.Sprintf("%s near '%.80s'", problem, near)}
}

func shortSource(source string) string {
	const longest = 43
	if strings.HasPrefix(source, "@") || strings.HasPrefix(source, "=") {
		return source[1:]
	}
	start, _, _ := strings.Cut(source[:min(len(source), longest)], "\n")
	if start != source {
		start += "..."
	}
	return `[string "` + start + `"]`
}

// descend must be paired with ascend.
func (c *compiler) descend(node ast.PositionHolder) {
	if c.level++; c.level > maxSyntaxLevels {
		panic(syntaxError{node.Line(), "chunk has too many syntax levels"})
	}
	c.proto.levels = max(c.proto.levels, c.level-c.firstLevel)
}

func (c *compiler) ascend() {
	c.level--
}

// scope returns the function that ends it.
func (c *compiler) scope() (end func()) {
	visible := len(c.locals)
	return func() { c.locals = c.locals[:visible] }
}

func (c *compiler) declare(at ast.PositionHolder, names ...string) (declared []*variable) {
	if len(c.locals)+len(names) > maxLocals {
		panic(syntaxError{at.Line(), fmt.Sprintf("function has more than %d local variables", maxLocals)})
	}
	for _, name := range names {
		v := &variable{name: name, slot: len(c.locals)}
		c.locals, declared = append(c.locals, v), append(declared, v)
	}
	c.proto.slots = max(c.proto.slots, len(c.locals))
	return declared
}

func (c *compiler) local(name string) *variable {
	for _, v := range slices.Backward(c.locals) {
		if v.name == name {
			return v
		}
	}
	return nil
}

// upvalue returns the place of an enclosing function's variable, or -1 for a global.
func (c *compiler) upvalue(name string) int {
	if at := slices.Index(c.upvalues, name); at >= 0 || c.outer == nil {
		return at
	}
	if v := c.outer.local(name); v != nil {
		v.captured = true
		c.captures = append(c.captures, v.cell)
	} else if at := c.outer.upvalue(name); at >= 0 {
		c.captures = append(c.captures, func(f *frame) *cell { return f.function.upvalues[at] })
	} else {
		return -1
	}
	c.upvalues = append(c.upvalues, name)
	return len(c.upvalues) - 1
}

func (c *compiler) function(e *ast.FunctionExpr) expression {
	inner := &compiler{
		proto:    &prototype{source: c.proto.source},
		outer:    c,
		variadic: e.ParList.HasVargs,
		level:    c.level, firstLevel: c.level,
	}
	proto := inner.proto
	proto.parameters = inner.declare(e, e.ParList.Names...)
	if inner.variadic {
		proto.arg = inner.declare(e, "arg")[0]
	}
	proto.body = inner.block(e.Stmts)
	captures := inner.captures
	return func(f *frame) Value {
		closure := &Function{proto: proto, upvalues: make([]*cell, len(captures))}
		for i, capture := range captures {
			closure.upvalues[i] = capture(f)
		}
		return closure
	}
}

// nameOf says where an expression's value comes from, for errors, or is empty.
func (c *compiler) nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.IdentExpr:
		kind := "global"
		if c.local(e.Value) != nil {
			kind = "local"
		} else if c.upvalue(e.Value) >= 0 {
			kind = "upvalue"
		}
		return kind + " '" + e.Value + "'"
	case *ast.AttrGetExpr:
		if key, isName := e.Key.(*ast.StringExpr); isName {
			return "field '" + key.Value + "'"
		}
		return "field '?'"
	}
	return ""
}
