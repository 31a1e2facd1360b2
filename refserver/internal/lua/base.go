package lua

import (
	"errors"
	"strconv"
	"strings"
)

var baseFunctions = map[string]Builtin{
	"assert":         assert,
	"collectgarbage": collectGarbage,
	"error":          raise,
	"gcinfo":         func(c Call) []Value { return c.Return(Number(memoryInUse() >> 10)) },
	"getmetatable":   getMetatable,
	"ipairs":         func(c Call) []Value { return c.Return(nextInListFunction, c.table(1).Value(), Number(0)) },
	"load":           load,
	"loadstring":     func(c Call) []Value { return c.loadChunk(c.String(1), c.StringOr(2, c.String(1))) },
	"next":           next,
	"pairs":          func(c Call) []Value { return c.Return(nextFunction, c.table(1).Value(), Nil()) },
	"pcall":          PCall,
	"rawequal":       func(c Call) []Value { return c.Return(Bool(c.Any(1).Equal(c.Any(2)))) },
	"rawget":         func(c Call) []Value { return c.Return(c.table(1).lookUp(c.keyOf(c.Any(2)))) },
	"rawset":         rawSet,
	"select":         selectArguments,
	"setmetatable":   setMetatable,
	"tonumber":       toNumber,
	"tostring":       toString,
	"type":           func(c Call) []Value { return c.Return(String(TypeName(c.Any(1)))) },
	"unpack":         unpack,
	"xpcall":         xpcall,
}

var (
	nextFunction       = NewFunction("next", next)
	nextInListFunction = NewFunction("?", nextInList)
)

func assert(c Call) []Value {
	if !Truth(c.Any(1)) {
		c.Errorf("%s", c.StringOr(2, "assertion failed!"))
	}
	return c.Args
}

// collectGarbage leaves collecting to Go.
func collectGarbage(c Call) []Value {
	switch option := c.StringOr(1, "collect"); option {
	case "count":
		return c.Return(Number(float64(memoryInUse()) / 1024))
	case "step":
		return c.Return(Bool(true))
	case "collect", "stop", "restart", "setpause", "setstepmul":
	default:
		c.Require(false, 1, "invalid option '"+option+"'")
	}
	return c.Return(Number(0))
}

func raise(c Call) []Value {
	v, level := c.Arg(1), c.IntOr(2, 1)
	if text, isText := ToString(v); isText && level > 0 {
		v = String(c.where(level) + text)
	}
	c.Raise(v)
	return nil
}

// PCall is pcall().
func PCall(c Call) (results []Value) {
	function := c.Any(1)
	if failure := c.Try(func() { results = c.Call(function, c.Args[1:]...) }); failure != nil {
		return c.Return(Bool(false), failure.Value)
	}
	return c.succeed(results)
}

func xpcall(c Call) []Value {
	handler := c.Any(2)
	c.Args = c.Args[:1]
	results := PCall(c)
	if Truth(results[0]) {
		return results
	}
	raised, handled := results[1], String("error in error handling")
	_ = c.Try(func() { handled = nth(c.Call(handler, raised), 0) })
	return c.Return(Bool(false), handled)
}

func getMetatable(c Call) []Value {
	if decoy := c.metamethod(c.Any(1), metatableEvent); !decoy.IsNil() {
		return c.Return(decoy)
	}
	if meta := c.metatable(c.Arg(1)); meta != nil {
		return c.Return(meta.Value())
	}
	return c.Return(Nil())
}

func setMetatable(c Call) []Value {
	t := c.writableTable(1)
	meta := c.Arg(2).Table()
	c.Require(meta != nil || len(c.Args) > 1 && c.Arg(2).IsNil(), 2, "nil or table expected")
	if !c.metamethod(t.Value(), metatableEvent).IsNil() {
		c.Errorf("cannot change a protected metatable")
	}
	t.meta = meta
	return c.Return(t.Value())
}

func load(c Call) []Value {
	reader, code := c.function(1), c.NewBuffer()
	for {
		piece := nth(c.Call(reader), 0)
		text, isText := ToString(piece)
		if !piece.IsNil() && !isText {
			return c.Return(Nil(), String(c.where(1)+"reader function must return a string"))
		}
		if text == "" {
			return c.loadChunk(code.Value().text(), c.StringOr(2, "=(load)"))
		}
		code.Add(text)
	}
}

func (m *Machine) loadChunk(code, source string) []Value {
	m.Spend(len(code))
	function, err := Compile(code, source)
	if err != nil {
		return m.Return(Nil(), String(err.Error()))
	}
	return m.Return(function.Value())
}

func next(c Call) []Value {
	t := c.table(1)
	place, known := t.after(c.keyOf(c.Arg(2)))
	if !known {
		c.Raise(String("invalid key to 'next'"))
	}
	k, v, _ := t.from(place)
	if k.IsNil() {
		return c.Return(Nil())
	}
	return c.Return(k, v)
}

func nextInList(c Call) []Value {
	i := c.Int(2) + 1
	if v := c.table(1).At(i); !v.IsNil() {
		return c.Return(Number(i), v)
	}
	return nil
}

func rawSet(c Call) []Value {
	c.Store(c.writableTable(1), c.Any(2), c.Any(3))
	return c.Args[:1]
}

func selectArguments(c Call) []Value {
	if text, _ := c.Arg(1).AsString(); text == "#" {
		return c.Return(Number(len(c.Args) - 1))
	}
	first := c.Int(1)
	if first < 0 {
		first += len(c.Args)
	}
	c.Require(first > 0, 1, "index out of range")
	return c.Args[min(first, len(c.Args)):]
}

func toNumber(c Call) []Value {
	base := c.IntOr(2, 10)
	if base == 10 {
		if n, valid := ToNumber(c.Any(1)); valid {
			return c.Return(Number(n))
		}
		return c.Return(Nil())
	}
	digits := strings.ToLower(strings.Trim(c.String(1), whitespace))
	c.Require(2 <= base && base <= 36, 2, "base out of range")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return c.Return(Nil())
	}
	return c.Return(Number(n))
}

func toString(c Call) []Value {
	if handler := c.metamethod(c.Any(1), toStringEvent); !handler.IsNil() {
		return c.Return(nth(c.Call(handler, c.Arg(1)), 0))
	}
	if c.Arg(1).isNumber() {
		return c.Return(c.join(c.Args[:1]))
	}
	return c.Return(String(Describe(c.Arg(1))))
}

func unpack(c Call) []Value {
	t := c.table(1)
	first, last := c.IntOr(2, 1), c.IntOr(3, t.Len())
	if last-first+len(c.Args) >= MaxValues {
		c.Errorf("too many results to unpack")
	}
	base := len(c.stack)
	c.Spend(max(last-first, 0))
	for i := first; i <= last; i++ {
		c.push(t.At(i))
	}
	return c.pop(base)
}
