package commands

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/bitmap"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var bitmapCommands = engine.Handlers{
	"setbit":   setbit,
	"getbit":   getbit,
	"bitcount": bitcount,
	"bitpos":   bitpos,
	"bitop":    bitop,
}

// parseBitOffset reads a number of bits, or of larger units, that stays within the longest string.
func parseBitOffset(c *engine.Call, arg []byte, unit int64) (int64, error) {
	n, valid := resp.ParseInt(arg)
	if !valid || n < 0 || n > (8*c.MaxStringLength()-1)/unit {
		return 0, engine.Errorf("bit offset is not an integer or out of range")
	}
	return n * unit, nil
}

// editBits returns the string at the first key, grown to hold so many bits.
func editBits(c *engine.Call, bits int64) (data []byte, grown bool, err error) {
	buffer, err := c.DB.EditString(c.Args[0])
	if err != nil {
		return nil, false, err
	}
	before := len(buffer.Bytes)
	buffer.Grow(int((bits + 7) / 8))
	return buffer.Bytes, len(buffer.Bytes) > before, nil
}

func setbit(c *engine.Call) error {
	offset, err := parseBitOffset(c, c.Args[1], 1)
	if err != nil {
		return err
	}
	bit, err := engine.IntBetween(c.Args[2], 0, 1)
	if err != nil {
		return engine.Errorf("bit is not an integer or out of range")
	}
	data, grown, err := editBits(c, offset+1)
	if err != nil {
		return err
	}
	old := int64(bitmap.Get(data, offset))
	if grown || old != bit {
		bitmap.Set(data, offset, byte(bit))
		c.DB.Changed(c.Args[0], "setbit")
	}
	c.Reply.Int(old)
	return nil
}

func getbit(c *engine.Call) error {
	offset, err := parseBitOffset(c, c.Args[1], 1)
	if err != nil {
		return err
	}
	data, _, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.Int(int64(bitmap.Get(data, offset)))
	return nil
}

// parseBitUnit returns how many bits an index stands for.
func parseBitUnit(arg []byte) (int64, error) {
	switch {
	case engine.Is(arg, "BIT"):
		return 1, nil
	case engine.Is(arg, "BYTE"):
		return 8, nil
	}
	return 0, engine.ErrSyntax
}

// bitsOf returns the range as offsets, from first up to end. Unlike in a list,
// a stop that lies before the start of the string means its first unit.
func (r indexRange) bitsOf(data []byte, unit int64) (first, end int64) {
	length := len(data) * 8 / int(unit)
	r.stop = max(fromEnd(r.stop, length), 0)
	from, to := r.within(length)
	return int64(from) * unit, int64(to) * unit
}

func parseBitCount(args [][]byte) (indexes indexRange, unit int64, err error) {
	indexes, unit = indexRange{0, -1}, 8
	if len(args) == 1 || len(args) > 3 {
		err = engine.ErrSyntax
	}
	if err == nil && len(args) > 1 {
		indexes, err = parseIndexRange(args[0], args[1])
	}
	if err == nil && len(args) > 2 {
		unit, err = parseBitUnit(args[2])
	}
	return indexes, unit, err
}

func bitcount(c *engine.Call) error {
	indexes, unit, err := parseBitCount(c.Args[1:])
	if err != nil {
		return err
	}
	data, _, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	if indexes.stop < indexes.start && indexes.start < 0 {
		c.Reply.Int(0)
		return nil
	}
	first, end := indexes.bitsOf(data, unit)
	c.Reply.Int(bitmap.Count(data, first, end))
	return nil
}

func parseBitSearch(args [][]byte) (indexes indexRange, unit int64, err error) {
	indexes, unit = indexRange{0, -1}, 8
	if len(args) > 3 {
		err = engine.ErrSyntax
	}
	if err == nil && len(args) > 0 {
		indexes.start, err = engine.Int(args[0])
	}
	if err == nil && len(args) > 2 {
		unit, err = parseBitUnit(args[2])
	}
	if err == nil && len(args) > 1 {
		indexes.stop, err = engine.Int(args[1])
	}
	return indexes, unit, err
}

func bitpos(c *engine.Call) error {
	bit, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return engine.Errorf("The bit argument must be 1 or 0.")
	}
	indexes, unit, err := parseBitSearch(c.Args[2:])
	if err != nil {
		return err
	}
	data, found, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	if !found {
		c.Reply.Int(-bit) // It has a zero at 0, and no one.
		return nil
	}
	first, end := indexes.bitsOf(data, unit)
	if openEnded := len(c.Args) < 4; openEnded && first < end {
		end++ // Zeros follow the string.
	}
	c.Reply.Int(bitmap.Find(data, first, end, byte(bit)))
	return nil
}

// bitOperation is one of BITOP's.
type bitOperation struct {
	name    string
	operate func(sources [][]byte) []byte
	// contrasts says that it sets the first source against the others, so it needs two.
	contrasts bool
}

var bitOperations = []bitOperation{
	{"AND", bitmap.And, false},
	{"OR", bitmap.Or, false},
	{"XOR", bitmap.Xor, false},
	{"NOT", func(sources [][]byte) []byte { return bitmap.Not(sources[0]) }, false},
	{"ONE", bitmap.One, false},
	{"DIFF", bitmap.OnlyFirst, true},
	{"DIFF1", bitmap.OnlyOthers, true},
	{"ANDOR", bitmap.FirstAndOthers, true},
}

func parseBitOperation(name []byte, sources int) (operation bitOperation, err error) {
	at := slices.IndexFunc(bitOperations, func(o bitOperation) bool { return engine.Is(name, o.name) })
	if at < 0 {
		return operation, engine.ErrSyntax
	}
	switch operation = bitOperations[at]; {
	case operation.name == "NOT" && sources > 1:
		err = engine.Errorf("BITOP NOT must be called with a single source key.")
	case operation.contrasts && sources < 2:
		err = engine.Errorf("BITOP %s must be called with at least two source keys.", operation.name)
	}
	return operation, err
}

func bitop(c *engine.Call) error {
	destination, keys := c.Args[1], c.Args[2:]
	operation, err := parseBitOperation(c.Args[0], len(keys))
	if err != nil {
		return err
	}
	sources := make([][]byte, len(keys))
	for i, key := range keys {
		if sources[i], _, err = c.DB.String(key); err != nil {
			return err
		}
	}
	result := operation.operate(sources)
	if len(result) == 0 {
		c.DB.Delete(destination)
	} else {
		c.DB.Put(destination, &keyspace.Buffer{Bytes: result}, "set")
	}
	c.Reply.Count(len(result))
	return nil
}
