package extras

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

var structFunctions = map[string]lua.Builtin{"pack": packStruct, "unpack": unpackStruct, "size": structSize}

// field is one letter of a format that stands for data.
type field struct {
	letter byte
	// size is 0 for a string whose length is in the data.
	size      int
	alignment int
	bigEndian bool
}

var fieldSizes = map[byte]int{
	'b': 1, 'B': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'x': 1, 'c': 1, 's': 0,
}

// fields yields the fields of the format in the first argument.
func fields(c lua.Call) iter.Seq[field] {
	const widestInt, nativeAlignment = 32, 8
	format := c.String(1)
	number := func(otherwise int) int {
		digits := format[:len(format)-len(strings.TrimLeft(format, "0123456789"))]
		if format = format[len(digits):]; digits == "" {
			return otherwise
		}
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			c.Errorf("integral size overflow")
		}
		return int(n)
	}
	return func(yield func(field) bool) {
		for f := (field{alignment: 1}); format != ""; {
			c.Spend(1)
			f.letter, format = format[0], format[1:]
			size, isData := fieldSizes[f.letter]
			switch f.letter {
			case ' ':
			case '<', '>':
				f.bigEndian = f.letter == '>'
			case '!':
				if f.alignment = number(nativeAlignment); bits.OnesCount(uint(f.alignment)) != 1 {
					c.Errorf("alignment %d is not a power of 2", f.alignment)
				}
			case 'c':
				size = number(size)
			case 'i', 'I':
				if size = number(size); size > widestInt {
					c.Errorf("integral size %d is larger than limit of %d", size, widestInt)
				}
			default:
				if !isData {
					c.Require(false, 1, fmt.Sprintf("invalid format option '%c'", f.letter))
				}
			}
			if f.size = size; isData && !yield(f) {
				return
			}
		}
	}
}

// padding returns how many bytes align the field after so many.
func (f field) padding(offset int) int {
	if f.size == 0 || f.letter == 'c' {
		return 0
	}
	return -offset & (min(f.size, f.alignment) - 1)
}

func structSize(c lua.Call) []lua.Value {
	size := 0
	for f := range fields(c) {
		c.Require(f.letter != 's', 1, "option 's' has no fixed size")
		c.Require(f.letter != 'c' || f.size > 0, 1, "option 'c0' has no fixed size")
		size += f.padding(size) + f.size
	}
	return c.Return(lua.Number(size))
}

func packStruct(c lua.Call) []lua.Value {
	out, n := c.NewBuffer(), 2
	for f := range fields(c) {
		packInt(out, 0, f.padding(out.Len()), false)
		f.pack(out, c, n)
		if f.letter != 'x' {
			n++
		}
	}
	return c.Return(out.Value())
}

func (f field) pack(out *lua.Buffer, c lua.Call, n int) {
	switch f.letter {
	case 'x':
		out.AddByte(0)
	case 's':
		out.Add(c.String(n))
		out.AddByte(0)
	case 'c':
		text := c.String(n)
		if c.Require(len(text) >= f.size, n+1, "string too short"); f.size > 0 {
			text = text[:f.size]
		}
		out.Add(text)
	case 'f':
		packInt(out, uint64(math.Float32bits(float32(c.Number(n)))), f.size, f.bigEndian)
	case 'd':
		packInt(out, math.Float64bits(c.Number(n)), f.size, f.bigEndian)
	default:
		packInt(out, lua.Uint(c.Number(n)), f.size, f.bigEndian)
	}
}

// unpackStruct ends its results with the position of the first byte that it left.
func unpackStruct(c lua.Call) (values []lua.Value) {
	data, at := c.String(2), c.IntOr(3, 1)-1
	c.Require(at >= 0, 3, "offset must be 1 or greater")
	for f := range fields(c) {
		at += f.padding(at)
		c.Require(at+f.size <= len(data), 2, "data string too short")
		switch {
		case f.letter == 's':
			if f.size = strings.IndexByte(data[at:], 0) + 1; f.size == 0 {
				c.Errorf("unfinished string in data")
			}
		case f.letter == 'c' && f.size == 0:
			values, f.size = popLength(c, values)
			c.Require(f.size >= 0 && f.size <= len(data)-at, 2, "data string too short")
		}
		if f.letter != 'x' {
			values = append(values, f.unpack(data[at:at+f.size]))
		}
		if at += f.size; len(values) >= lua.MaxValues {
			c.Errorf("stack overflow (too many results)")
		}
	}
	return append(values, lua.Number(at+1))
}

// popLength takes the value before a c0, which is that string's length.
func popLength(c lua.Call, values []lua.Value) (rest []lua.Value, length int) {
	if last := len(values) - 1; last >= 0 {
		if n, isNumber := lua.ToNumber(values[last]); isNumber {
			return values[:last], int(lua.Int(n))
		}
	}
	c.Errorf("format 'c0' needs a previous size")
	return nil, 0
}

func (f field) unpack(packed string) lua.Value {
	switch f.letter {
	case 'c':
		return lua.String(packed)
	case 's':
		return lua.String(packed[:len(packed)-1])
	case 'f':
		return lua.Number(math.Float32frombits(uint32(unpackUint(packed, f.bigEndian))))
	case 'd':
		return lua.Number(math.Float64frombits(unpackUint(packed, f.bigEndian)))
	case 'b', 'h', 'i', 'l':
		return lua.Number(unpackInt(packed, f.bigEndian))
	}
	return lua.Number(unpackUint(packed, f.bigEndian))
}
