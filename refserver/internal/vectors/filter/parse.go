// Package filter compiles and runs the expressions of VSIM's FILTER, such as
// `.year >= 1980 and "drama" in .genres`, over the JSON attributes of an element.
package filter

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/number"
)

// step is an operator, a field of the attributes, or else a constant.
type step struct {
	operator *operator
	field    string
	constant operand
}

// Filter is an expression in postfix order, so that no nesting can exhaust the stack. It is not safe for concurrent use.
type Filter struct {
	steps []step
	stack []operand
}

const (
	space         = " \t\n\v\f\r"
	stringPattern = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
	numberPattern = `-?\d[\d.eE]*`
)

var (
	constantToken = regexp.MustCompile(`(?s)^(?:` + stringPattern + `|` + numberPattern + `)`)
	fieldToken    = regexp.MustCompile(`^\.[\w-]+`)
	operatorToken = regexp.MustCompile(`^(?:\*\*|[<>=!]=|&&|\|\||and|or|not|in|[-+*/%<>!()])`)
	// Redis takes null for a longer word if a letter or an operator touches it.
	nullToken = regexp.MustCompile(`^null(?:$|[^-+*/%<>=!()|&a-zA-Z])`)
	// An error shows what follows this.
	badToken = regexp.MustCompile(`(?s)^(?:["'].*|` + numberPattern + `|[-+*/%<>=!()|&a-zA-Z]+)`)
)

// parser orders operators with a shunting yard.
type parser struct {
	rest  string
	steps []step
	// waiting has nil for an open parenthesis.
	waiting []*operator
	// depth is the number of operands that the steps leave.
	depth                     int
	afterOperand, isMalformed bool
}

// Compile returns Redis's error for a malformed expression.
func Compile(expression string) (*Filter, error) {
	p := parser{rest: strings.TrimLeft(expression, space)}
	for ; p.rest != ""; p.rest = strings.TrimLeft(p.rest, space) {
		if !p.operand() && !p.operator() {
			p.take(badToken)
			return nil, syntaxError(cmp.Or(p.rest, expression))
		}
	}
	if p.release(nil); p.isMalformed || len(p.waiting) > 0 || p.depth != 1 {
		return nil, syntaxError(expression)
	}
	return &Filter{steps: p.steps}, nil
}

func syntaxError(near string) error {
	return fmt.Errorf("syntax error in FILTER expression near: %s", near)
}

func (p *parser) take(token *regexp.Regexp) string {
	text := token.FindString(p.rest)
	p.rest = p.rest[len(text):]
	return text
}

// skip takes a mark and the space around it.
func (p *parser) skip(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, space), mark)
	p.rest = strings.TrimLeft(p.rest, space)
	return found
}

func (p *parser) operand() (found bool) {
	var s step
	switch {
	case p.afterOperand && p.rest[0] == '-':
		return false
	case p.rest[0] == '.':
		s.field = strings.TrimPrefix(p.take(fieldToken), ".")
		found = s.field != ""
	case p.rest[0] == '[':
		s.constant, found = p.list()
	case nullToken.MatchString(p.rest):
		s.constant.kind, found = null, p.skip("null")
	default:
		s.constant, found = p.constant()
	}
	if found {
		p.steps, p.depth, p.afterOperand = append(p.steps, s), p.depth+1, true
	}
	return found
}

// constant leaves the escapes of a string in it, as Redis does.
func (p *parser) constant() (operand, bool) {
	token := constantToken.FindString(p.rest)
	n, isValid := number.ParseLoose([]byte(token))
	value := operand{number: n}
	if token != "" && strings.ContainsAny(token[:1], `"'`) {
		value, isValid = operand{kind: text, text: token[1 : len(token)-1]}, true
	}
	if !isValid || token == "" {
		return value, false
	}
	p.rest = p.rest[len(token):]
	return value, true
}

func (p *parser) list() (operand, bool) {
	value := operand{kind: list}
	for p.skip("["); !p.skip("]"); {
		item, found := p.constant()
		if !found || !p.skip(",") && !strings.HasPrefix(p.rest, "]") {
			p.isMalformed = true
			return value, false
		}
		value.items = append(value.items, item)
	}
	return value, true
}

func (p *parser) operator() bool {
	token := p.take(operatorToken)
	p.afterOperand = token == ")"
	switch next := operators[token]; token {
	case "":
		return false
	case "(":
		p.waiting = append(p.waiting, nil)
	case ")":
		p.release(nil)
		p.isMalformed = p.isMalformed || len(p.waiting) == 0
		p.waiting = p.waiting[:max(len(p.waiting)-1, 0)]
	default:
		p.release(next)
		p.waiting = append(p.waiting, next)
	}
	return true
}

// release turns the operators that bind before next into steps, or with nil all back to an open parenthesis.
func (p *parser) release(next *operator) {
	for len(p.waiting) > 0 {
		last := p.waiting[len(p.waiting)-1]
		// Only a power groups to the right.
		if last == nil || next != nil && (last.rank < next.rank || last == next && next == operators["**"]) {
			return
		}
		p.depth -= last.arity - 1
		p.isMalformed = p.isMalformed || p.depth < 1
		p.steps, p.waiting = append(p.steps, step{operator: last}), p.waiting[:len(p.waiting)-1]
	}
}
