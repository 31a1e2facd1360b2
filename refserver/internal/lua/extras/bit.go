package extras

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

var bitFunctions = map[string]lua.Builtin{
	"tobit":   unary(func(x uint32) uint32 { return x }),
	"bnot":    unary(func(x uint32) uint32 { return ^x }),
	"bswap":   unary(bits.ReverseBytes32),
	"band":    folded(func(x, y uint32) uint32 { return x & y }),
	"bor":     folded(func(x, y uint32) uint32 { return x | y }),
	"bxor":    folded(func(x, y uint32) uint32 { return x ^ y }),
	"lshift":  shift(func(x uint32, by int) uint32 { return x << by }),
	"rshift":  shift(func(x uint32, by int) uint32 { return x >> by }),
	"arshift": shift(func(x uint32, by int) uint32 { return uint32(int32(x) >> by) }),
	"rol":     shift(bits.RotateLeft32),
	"ror":     shift(func(x uint32, by int) uint32 { return bits.RotateLeft32(x, -by) }),
	"tohex":   toHex,
}

// word returns an argument rounded, and modulo 2^32: the sum leaves that in its low bits.
func word(c lua.Call, n int) uint32 {
	return uint32(math.Float64bits(c.Number(n) + 3<<51))
}

func signed(c lua.Call, x uint32) []lua.Value {
	return c.Return(lua.Number(int32(x)))
}

func unary(op func(uint32) uint32) lua.Builtin {
	return func(c lua.Call) []lua.Value { return signed(c, op(word(c, 1))) }
}

func shift(op func(x uint32, by int) uint32) lua.Builtin {
	return func(c lua.Call) []lua.Value { return signed(c, op(word(c, 1), int(word(c, 2)%32))) }
}

func folded(op func(x, y uint32) uint32) lua.Builtin {
	return func(c lua.Call) []lua.Value {
		x := word(c, 1)
		for n := 2; n <= len(c.Args); n++ {
			x = op(x, word(c, n))
		}
		return signed(c, x)
	}
}

// toHex writes upper case for a negative number of digits.
func toHex(c lua.Call) []lua.Value {
	const all = 8
	layout, digits := "%08x", all
	if len(c.Args) > 1 {
		digits = int(int32(word(c, 2)))
	}
	if digits < 0 {
		layout, digits = "%08X", -digits
	}
	return c.Return(lua.String(fmt.Sprintf(layout, word(c, 1))[all-min(digits, all):]))
}
