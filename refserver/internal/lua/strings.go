package lua

import (
	"slices"
	"strings"
)

var stringFunctions = map[string]Builtin{
	"byte":    byteCodes,
	"char":    char,
	"find":    find,
	"format":  format,
	"gfind":   gmatch,
	"gmatch":  gmatch,
	"gsub":    gsub,
	"len":     func(c Call) []Value { return c.Return(Number(len(c.String(1)))) },
	"lower":   changeCase('A', 'a'),
	"match":   match,
	"rep":     repeat,
	"reverse": rewrite(slices.Reverse[[]byte]),
	"sub":     func(c Call) []Value { return c.Return(String(substring(c.String(1), c.Int(2), c.IntOr(3, -1)))) },
	"upper":   changeCase('a', 'A'),
	// Bytecode could not be loaded anyway.
	"dump": func(c Call) []Value {
		c.Errorf("unable to dump given function")
		return nil
	},
}

// fromStart turns a position that counts from the end into one that counts from 1.
func fromStart(position int, text string) int {
	if position < 0 {
		return position + len(text) + 1
	}
	return position
}

func substring(text string, first, last int) string {
	first, last = max(fromStart(first, text), 1), min(fromStart(last, text), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func byteCodes(c Call) []Value {
	first := c.IntOr(2, 1)
	text := substring(c.String(1), first, c.IntOr(3, first))
	if len(text) >= MaxValues {
		c.Errorf("stack overflow (string slice too long)")
	}
	c.Spend(len(text))
	base := len(c.stack)
	for i := range len(text) {
		c.push(Number(text[i]))
	}
	return c.pop(base)
}

func char(c Call) []Value {
	text := make([]byte, len(c.Args))
	for i := range text {
		code := c.Int(i + 1)
		c.Require(0 <= code && code <= 255, i+1, "invalid value")
		text[i] = byte(code)
	}
	return c.Return(ownedString(text))
}

func repeat(c Call) []Value {
	text, times := c.String(1), min(max(c.Int(2), 0), maxString+1)
	c.Reserve(len(text) * times)
	return c.Return(String(strings.Repeat(text, times)))
}

func rewrite(edit func([]byte)) Builtin {
	return func(c Call) []Value {
		text := []byte(c.String(1))
		c.Reserve(len(text))
		edit(text)
		return c.Return(ownedString(text))
	}
}

// changeCase knows only ASCII, and so leaves other bytes as they are.
func changeCase(from, to byte) Builtin {
	return rewrite(func(text []byte) {
		for i, b := range text {
			if b-from < 26 {
				text[i] = b - from + to
			}
		}
	})
}

// searchStart returns the offset that the third argument of find or match gives.
func searchStart(c Call) int {
	text := c.String(1)
	return min(max(fromStart(c.IntOr(3, 1), text)-1, 0), len(text))
}

func find(c Call) []Value {
	text, pattern, start := c.String(1), c.String(2), searchStart(c)
	if Truth(c.Arg(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-") {
		at := strings.Index(text[start:], pattern)
		if at < 0 {
			c.Spend((len(text) - start) / bytesPerStep)
			return c.Return(Nil())
		}
		return c.Return(Number(start+at+1), Number(start+at+len(pattern)))
	}
	m := c.newMatcher(text, pattern, true)
	if !m.search(start) {
		return c.Return(Nil())
	}
	return m.captured(Number(m.start+1), Number(m.end))
}

func match(c Call) []Value {
	m := c.newMatcher(c.String(1), c.String(2), true)
	if !m.search(searchStart(c)) {
		return c.Return(Nil())
	}
	return m.results()
}

func gmatch(c Call) []Value {
	m, from := c.newMatcher(c.String(1), c.String(2), false), 0
	return c.Return(NewFunction("?", func(Call) []Value {
		if !m.search(from) {
			return nil
		}
		from = m.nextStart()
		return m.results()
	}))
}

func gsub(c Call) []Value {
	text := c.String(1)
	m, replacement := c.newMatcher(text, c.String(2), true), c.Arg(3)
	kind := replacement.Kind()
	c.Require(isText(replacement) || kind == TableKind || kind == FunctionKind, 3, "string/function/table expected")
	limit := c.IntOr(4, len(text)+1)
	if m.anchored {
		limit = min(limit, 1)
	}
	out, copied, count := c.NewBuffer(), 0, 0
	for from := 0; count < limit && m.search(from); from = m.nextStart() {
		c.Spend(1)
		out.Add(text[copied:m.start])
		m.replace(out, replacement)
		copied = m.end
		count++
	}
	out.Add(text[copied:])
	return c.Return(out.Value(), Number(count))
}

func (m *matcher) replace(out *Buffer, replacement Value) {
	if template, isText := ToString(replacement); isText {
		m.expand(out, template)
		return
	}
	var v Value
	if replacement.Kind() == TableKind {
		v = m.index(replacement, m.keyOf(m.results()[0]), "")
	} else {
		v = nth(m.Call(replacement, m.results()...), 0)
	}
	text, isText := ToString(v)
	if !Truth(v) {
		text = m.text[m.start:m.end]
	} else if !isText {
		m.Errorf("invalid replacement value (a %s)", TypeName(v))
	}
	out.Add(text)
}

// expand writes a template in which %0 is the match and %1 to %9 its captures.
func (m *matcher) expand(out *Buffer, template string) {
	for {
		m.Spend(1)
		plain, rest, escaped := strings.Cut(template, "%")
		if out.Add(plain); !escaped || rest == "" {
			return
		}
		switch n := int(rest[0] - '0'); {
		case n > 9:
			out.Add(rest[:1])
		case n == 0:
			out.Add(m.text[m.start:m.end])
		case n > max(len(m.captures), 1):
			m.Errorf("invalid capture index")
		default:
			out.addText(m.results()[n-1])
		}
		template = rest[1:]
	}
}
