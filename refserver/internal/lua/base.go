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
	"gcinfo":         func(Call) []Value { return Values(Number(memoryInUse() >> 10)) },
	"getmetatable":   getMetatable,
	"ipairs":         func(c Call) []Value { return Values(nextInListFunction, c.table(1), Number(0)) },
	"load":           load,
	"loadstring":     func(c Call) []Value { return c.loadChunk(c.String(1), c.StringOr(2, c.String(1))) },
	"next":           next,
	"pairs":          func(c Call) []Value { return Values(nextFunction, c.table(1), nil) },
	"pcall":          PCall,
	"rawequal":       func(c Call) []Value { return Values(Bool(c.Any(1) == c.Any(2))) },
	"rawget":         func(c Call) []Value { return Values(c.table(1).Get(c.Any(2))) },
	"rawset":         rawSet,
	"select":         selectArguments,
	"setmetatable":   setMetatable,
	"tonumber":       toNumber,
	"tostring":       toString,
	"type":           func(c Call) []Value { return Values(String(TypeName(c.Any(1)))) },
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
		return Values(Number(memoryInUse()) / 1024)
	case "step":
		return Values(Bool(true))
	case "collect", "stop", "restart", "setpause", "setstepmul":
	default:
		c.Require(false, 1, "invalid option '"+option+"'")
	}
	return Values(Number(0))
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
		return Values(Bool(false), failure.Value)
	}
	return append([]Value{Bool(true)}, results...)
}

func xpcall(c Call) []Value {
	handler := c.Any(2)
	c.Args = c.Args[:1]
	results := PCall(c)
	if Truth(results[0]) {
		return results
	}
	handled := Value(String("error in error handling"))
	_ = c.Try(func() { handled = nth(c.Call(handler, results[1]), 0) })
	return Values(Bool(false), handled)
}

func getMetatable(c Call) []Value {
	if decoy := c.metamethod(c.Any(1), "__metatable"); decoy != nil {
		return Values(decoy)
	}
	if meta := c.metatable(c.Arg(1)); meta != nil {
		return Values(meta)
	}
	return Values(nil)
}

func setMetatable(c Call) []Value {
	t := c.writableTable(1)
	meta, isTable := c.Arg(2).(*Table)
	c.Require(isTable || len(c.Args) > 1 && c.Arg(2) == nil, 2, "nil or table expected")
	if c.metamethod(t, "__metatable") != nil {
		c.Errorf("cannot change a protected metatable")
	}
	t.meta = meta
	return Values(t)
}

func load(c Call) []Value {
	reader, code := c.function(1), c.NewBuffer()
	for {
		piece := nth(c.Call(reader), 0)
		text, isText := ToString(piece)
		if piece != nil && !isText {
			return Values(nil, String(c.where(1)+"reader function must return a string"))
		}
		if text == "" {
			return c.loadChunk(string(code.Value()), c.StringOr(2, "=(load)"))
		}
		code.Add(text)
	}
}

func (m *Machine) loadChunk(code, source string) []Value {
	m.Spend(len(code))
	function, err := Compile(code, source)
	if err != nil {
		return Values(nil, String(err.Error()))
	}
	return Values(function)
}

func next(c Call) []Value {
	e, known := c.table(1).next(c.Arg(2))
	if !known {
		c.Raise(String("invalid key to 'next'"))
	}
	if e.key == nil {
		return Values(nil)
	}
	return Values(e.key, e.value)
}

func nextInList(c Call) []Value {
	i := c.Int(2) + 1
	if v := c.table(1).At(i); v != nil {
		return Values(Number(i), v)
	}
	return nil
}

func rawSet(c Call) []Value {
	c.Store(c.writableTable(1), c.Any(2), c.Any(3))
	return c.Args[:1]
}

func selectArguments(c Call) []Value {
	if c.Arg(1) == String("#") {
		return Values(Number(len(c.Args) - 1))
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
			return Values(n)
		}
		return Values(nil)
	}
	digits := strings.ToLower(strings.Trim(c.String(1), whitespace))
	c.Require(2 <= base && base <= 36, 2, "base out of range")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return Values(nil)
	}
	return Values(Number(n))
}

func toString(c Call) []Value {
	if handler := c.metamethod(c.Any(1), "__tostring"); handler != nil {
		return Values(nth(c.Call(handler, c.Arg(1)), 0))
	}
	return Values(String(Describe(c.Arg(1))))
}

func unpack(c Call) []Value {
	t := c.table(1)
	first, last := c.IntOr(2, 1), c.IntOr(3, t.Len())
	if last-first+len(c.Args) >= MaxValues {
		c.Errorf("too many results to unpack")
	}
	values := make([]Value, max(last-first+1, 0))
	c.Spend(len(values))
	for i := range values {
		values[i] = t.At(first + i)
	}
	return values
}
