package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// prototype is a function's code: a named builtin, or Lua compiled to Go closures.
type prototype struct {
	name    string
	builtin Builtin

	source     string
	parameters []*variable
	// arg, if set, is the local that holds the varargs as a table.
	arg                  *variable
	isVariadic, usesDots bool
	// isPlain says that its arguments can serve as its parameters where they lie.
	isPlain bool
	body    statement
	slots   int
	// levels is how deep its syntax nests, and steps what one call spends.
	levels, steps int
}

// variable is a local. If a closure captures it, its slot holds a cell.
type variable struct {
	name     string
	slot     int
	captured bool
}

// declare makes a new variable each time, which a loop's closures do not share.
func (v *variable) declare(f *frame, value Value) {
	if v.captured {
		value = reference(cellKind, new(value))
	}
	f.slots[v.slot] = value
}

func (v *variable) place(f *frame) *Value {
	if v.captured {
		return f.slots[v.slot].cell()
	}
	return &f.slots[v.slot]
}

// chunk is what the functions of one source share.
type chunk struct {
	// names makes equal strings identical, which is quicker to see.
	names map[string]key
	// variables are all locals in the order of their declarations, of which
	// this pass has seen so many.
	variables []*variable
	declared  int
	// steps counts the statements and listed expressions so far.
	steps int
}

// name returns a string of the source as a key.
func (c *chunk) name(text string) key {
	k, known := c.names[text]
	if !known {
		k = keyOf(String(text))
		c.names[text] = k
	}
	return k
}

// compiler compiles one function.
type compiler struct {
	*chunk
	proto  *prototype
	outer  *compiler
	inLoop bool
	// level is the depth of syntax in the whole chunk, and firstLevel the function's own.
	level, firstLevel int

	locals []*variable
	// upvalues name what captures take from the frame that makes the closure.
	upvalues []string
	captures []func(*frame) *Value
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
	parsed, err := parse.Parse(strings.NewReader(code), source)
	if err != nil {
		panic(describeParseError(err, code))
	}
	shared := &chunk{names: map[string]key{}}
	proto := shared.compile(parsed, source)
	// A local is used before a closure is seen to capture it. A second pass knows.
	if slices.ContainsFunc(shared.variables, isCaptured) {
		proto = shared.compile(parsed, source)
	}
	return &Function{prototype: proto}, nil
}

func isCaptured(v *variable) bool {
	return v.captured
}

func (c *chunk) compile(parsed []ast.Stmt, source string) *prototype {
	c.declared = 0
	main := &compiler{chunk: c, proto: &prototype{source: source, isVariadic: true}}
	main.proto.body, main.proto.steps = main.measured(parsed)
	return main.proto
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
		if c.declared == len(c.variables) {
			c.variables = append(c.variables, &variable{name: name, slot: len(c.locals)})
		}
		v := c.variables[c.declared]
		c.declared++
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
		c.captures = append(c.captures, v.place)
	} else if at := c.outer.upvalue(name); at >= 0 {
		c.captures = append(c.captures, func(f *frame) *Value { return f.function.upvalues[at] })
	} else {
		return -1
	}
	c.upvalues = append(c.upvalues, name)
	return len(c.upvalues) - 1
}

func (c *compiler) function(e *ast.FunctionExpr, parameters []string) expression {
	inner := &compiler{
		chunk: c.chunk,
		proto: &prototype{source: c.proto.source, isVariadic: e.ParList.HasVargs},
		outer: c,
		level: c.level, firstLevel: c.level,
	}
	proto := inner.proto
	proto.parameters = inner.declare(e, parameters...)
	if proto.isVariadic {
		proto.arg = inner.declare(e, "arg")[0]
	}
	proto.body, proto.steps = inner.measured(e.Stmts)
	proto.isPlain = !proto.isVariadic && !slices.ContainsFunc(proto.parameters, isCaptured)
	captures := inner.captures
	return func(f *frame) Value {
		closure := &Function{prototype: proto}
		closure.upvalues = slices.Grow(closure.few[:0], len(captures))
		for _, capture := range captures {
			closure.upvalues = append(closure.upvalues, capture(f))
		}
		return closure.Value()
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
