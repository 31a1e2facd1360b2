package extras

import (
	"fmt"
	"math"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// MessagePack's markers. Each of the sized ones is followed by its wider forms.
const (
	fixMap      = 0x80
	fixArray    = 0x90
	fixString   = 0xa0
	nilMarker   = 0xc0
	falseMarker = 0xc2
	trueMarker  = 0xc3
	float32Mark = 0xca
	float64Mark = 0xcb
	uint8Marker = 0xcc
	int8Marker  = 0xd0
	string8     = 0xd9
	array16     = 0xdc
	map16       = 0xde
	negativeFix = 0xe0

	// packedNesting is the depth from which cmsgpack writes nil for a table.
	packedNesting = 16
)

func newMessagePackLibrary() *lua.Table {
	library := lua.NewLibrary(map[string]lua.Builtin{
		"pack":         packMessages,
		"unpack":       func(c lua.Call) []lua.Value { return unpackMessages(c, 0, 0) },
		"unpack_one":   func(c lua.Call) []lua.Value { return unpackMessages(c, 1, c.IntOr(2, 0)) },
		"unpack_limit": func(c lua.Call) []lua.Value { return unpackMessages(c, c.Int(2), c.IntOr(3, 0)) },
	})
	library.SetField("_NAME", lua.String("cmsgpack"))
	library.SetField("_VERSION", lua.String("lua-cmsgpack 0.4.0"))
	return library
}

type packer struct {
	*lua.Machine
	out *lua.Buffer
}

func packMessages(c lua.Call) []lua.Value {
	c.Require(len(c.Args) > 0, 0, "MessagePack pack needs input.")
	p := packer{c.Machine, c.NewBuffer()}
	for _, v := range c.Args {
		p.value(v, 0)
	}
	return c.Return(p.out.Value())
}

// put writes a marker and a number of so many bytes.
func (p packer) put(marker int, n uint64, size int) {
	p.out.AddByte(byte(marker))
	packInt(p.out, n, size, true)
}

// putSized writes the narrowest form that holds n, from the one of so many bytes.
func (p packer) putSized(marker int, n uint64, size int) {
	for ; size < 8 && n>>(8*size) != 0; size *= 2 {
		marker++
	}
	p.put(marker, n, size)
}

// putLength writes a length within the fixed marker if it is below a limit.
func (p packer) putLength(length, fixed, limit, sized, size int) {
	if length < limit {
		p.put(fixed+length, 0, 0)
	} else {
		p.putSized(sized, uint64(length), size)
	}
}

func (p packer) value(v lua.Value, depth int) {
	p.Spend(1)
	switch v.Kind() {
	case lua.FalseKind:
		p.put(falseMarker, 0, 0)
	case lua.TrueKind:
		p.put(trueMarker, 0, 0)
	case lua.NumberKind:
		n, _ := v.AsNumber()
		p.number(n)
	case lua.StringKind:
		text, _ := v.AsString()
		p.putLength(len(text), fixString, 32, string8, 1)
		p.out.Add(text)
	case lua.TableKind:
		p.table(v.Table(), depth)
	default:
		p.put(nilMarker, 0, 0)
	}
}

func (p packer) number(n float64) {
	switch whole := lua.Int(n); {
	case float64(whole) != n && float64(float32(n)) == n:
		p.put(float32Mark, uint64(math.Float32bits(float32(n))), 4)
	case float64(whole) != n:
		p.put(float64Mark, math.Float64bits(n), 8)
	case -32 <= whole && whole < fixMap:
		p.put(int(whole), 0, 0)
	case whole > 0:
		p.putSized(uint8Marker, uint64(whole), 1)
	default:
		marker, size := int8Marker, 1
		for ; whole>>(8*size-1) != -1; size *= 2 {
			marker++
		}
		p.put(marker, uint64(whole), size)
	}
}

func (p packer) table(t *lua.Table, depth int) {
	count, greatest, positional := shape(p.Machine, t)
	switch {
	case depth == packedNesting:
		p.put(nilMarker, 0, 0)
	case positional && greatest == count:
		p.putLength(count, fixArray, 16, array16, 2)
		for i := range count {
			p.value(t.At(i+1), depth+1)
		}
	default:
		p.putLength(count, fixMap, 16, map16, 2)
		for key, v := range t.All() {
			p.value(key, depth+1)
			p.value(v, depth+1)
		}
	}
}

type unpacker struct {
	*lua.Machine
	rest string
}

// unpackMessages reads every value if given neither limit nor offset. Otherwise
// its first result is the offset to go on from, or -1 at the end.
func unpackMessages(c lua.Call, limit, offset int) (values []lua.Value) {
	packed, all := c.String(1), limit == 0 && offset == 0
	if offset < 0 || limit < 0 {
		c.Errorf("Invalid request to unpack with offset of %d and limit of %d.", offset, len(packed))
	}
	if offset > len(packed) {
		c.Errorf("Start offset %d greater than input length %d.", offset, len(packed))
	}
	u := &unpacker{c.Machine, packed[offset:]}
	for u.rest != "" && (all || len(values) < limit) {
		if values = append(values, u.value(0)); len(values) >= lua.MaxValues {
			c.Errorf("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
		}
	}
	if all {
		return values
	}
	if offset = len(packed) - len(u.rest); u.rest == "" {
		offset = -1
	}
	return append([]lua.Value{lua.Number(offset)}, values...)
}

func (u *unpacker) take(size int) (taken string) {
	if size > len(u.rest) {
		u.Errorf("Missing bytes in input.")
	}
	taken, u.rest = u.rest[:size], u.rest[size:]
	return taken
}

func (u *unpacker) uint(size int) uint64 {
	return unpackUint(u.take(size), true)
}

func (u *unpacker) value(depth int) lua.Value {
	if u.Spend(1); depth > maxNesting {
		u.Raise(lua.String(fmt.Sprintf("stack overflow (more than %d levels of nesting)", maxNesting)))
	}
	switch marker := int(u.uint(1)); {
	case marker < fixMap || marker >= negativeFix:
		return lua.Number(int8(marker))
	case marker < fixArray:
		return u.pairs(marker-fixMap, depth)
	case marker < fixString:
		return u.list(marker-fixArray, depth)
	case marker < nilMarker:
		return lua.String(u.take(marker - fixString))
	case marker == nilMarker:
		return lua.Nil()
	case marker == falseMarker || marker == trueMarker:
		return lua.Bool(marker == trueMarker)
	case marker == float32Mark:
		return lua.Number(math.Float32frombits(uint32(u.uint(4))))
	case marker == float64Mark:
		return lua.Number(math.Float64frombits(u.uint(8)))
	case marker >= map16:
		return u.pairs(int(u.uint(2<<(marker-map16))), depth)
	case marker >= array16:
		return u.list(int(u.uint(2<<(marker-array16))), depth)
	case marker >= string8:
		return lua.String(u.take(int(u.uint(1 << (marker - string8)))))
	case marker >= int8Marker && marker < int8Marker+4:
		return lua.Number(unpackInt(u.take(1<<(marker-int8Marker)), true))
	case marker >= uint8Marker && marker < int8Marker:
		// cmsgpack reads the widest form as if it had a sign.
		return lua.Number(int64(u.uint(1 << (marker - uint8Marker))))
	}
	u.Errorf("Bad data format in input.")
	return lua.Nil()
}

func (u *unpacker) list(length, depth int) lua.Value {
	t := &lua.Table{}
	for i := range length {
		t.Set(lua.Number(i+1), u.value(depth+1))
	}
	return t.Value()
}

func (u *unpacker) pairs(count, depth int) lua.Value {
	t := &lua.Table{}
	for range count {
		u.Store(t, u.value(depth+1), u.value(depth+1))
	}
	return t.Value()
}
