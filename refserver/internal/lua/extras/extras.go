// Package extras owns the libraries that Redis adds to Lua: cjson, cmsgpack,
// struct and bit.
package extras

import "github.com/respgauge/respgauge/refserver/internal/lua"

// maxNesting bounds recursion on data, whatever limit a script has configured.
const maxNesting = 8000

// Open adds the libraries to a table of globals.
func Open(globals *lua.Table) {
	globals.SetField("bit", lua.NewLibrary(bitFunctions).Value())
	globals.SetField("cjson", newJSONLibrary().Value())
	globals.SetField("cmsgpack", newMessagePackLibrary().Value())
	globals.SetField("struct", lua.NewLibrary(structFunctions).Value())
}

// shape returns how many keys a table has and, if all are positive integers, the greatest.
func shape(m *lua.Machine, t *lua.Table) (count, greatest int, positional bool) {
	positional = true
	for key := range t.All() {
		n, isNumber := key.AsNumber()
		whole := lua.Int(n)
		positional = positional && isNumber && n >= 1 && float64(whole) == n
		count, greatest = count+1, max(greatest, int(whole))
	}
	m.Spend(count)
	return count, greatest, positional
}

// packInt writes the low bytes of n. Beyond eight they are zero.
func packInt(out *lua.Buffer, n uint64, size int, bigEndian bool) {
	for i := range size {
		if bigEndian {
			i = size - 1 - i
		}
		out.AddByte(byte(n >> (8 * i)))
	}
}

func unpackUint(packed string, bigEndian bool) (n uint64) {
	for i := range len(packed) {
		if !bigEndian {
			i = len(packed) - 1 - i
		}
		n = n<<8 | uint64(packed[i])
	}
	return n
}

func unpackInt(packed string, bigEndian bool) int64 {
	unused := max(64-8*len(packed), 0)
	return int64(unpackUint(packed, bigEndian)<<unused) >> unused
}
