package commands

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var arrayCommands = engine.Handlers{
	"arset":      arset,
	"armset":     armset,
	"ardel":      ardel,
	"ardelrange": ardelrange,
	"arget":      reading(arget),
	"armget":     reading(armget),
	"argetrange": argetrange,
	"arcount":    reading(cardinality[*value.Array]),
	"arlen":      reading(arlen),
	"arinfo":     arinfo,
}

const errBadIndex = engine.Error("ERR invalid array index")

// parseUnsigned follows C, which takes leading space and a sign, and wraps a negative number around.
// Redis refuses only the negative numbers that are spelled plainly and fit 64 bits.
func parseUnsigned(arg []byte) (uint64, error) {
	if n, isPlain := resp.ParseInt(arg); isPlain {
		if n < 0 {
			return 0, errBadIndex
		}
		return uint64(n), nil
	}
	arg, _, _ = bytes.Cut(arg, []byte{0})
	arg, isNegative := bytes.CutPrefix(bytes.TrimLeft(arg, " \t\n\v\f\r"), []byte("-"))
	if !isNegative {
		arg = bytes.TrimPrefix(arg, []byte("+"))
	}
	n, err := strconv.ParseUint(packed.View(arg), 10, 64)
	if err != nil {
		return 0, errBadIndex
	}
	if isNegative {
		return -n, nil
	}
	return n, nil
}

func parseIndex(arg []byte) (uint64, error) {
	index, err := parseUnsigned(arg)
	if index > value.MaxIndex {
		return 0, errBadIndex
	}
	return index, err
}

// parseIndexes reads every stride-th argument, and appends to room.
func parseIndexes(room []uint64, args [][]byte, stride int) ([]uint64, error) {
	for i := 0; i < len(args); i += stride {
		index, err := parseIndex(args[i])
		if err != nil {
			return nil, err
		}
		room = append(room, index)
	}
	return room, nil
}

// fewIndexes is how many a command can name without an allocation.
const fewIndexes = 16

// parseEnds reads the two indexes that follow the key.
func parseEnds(c *engine.Call) (start, end uint64, err error) {
	if start, err = parseIndex(c.Args[1]); err == nil {
		end, err = parseIndex(c.Args[2])
	}
	return start, end, err
}

// replyIndex uses a big number beyond the signed integers.
func replyIndex(r *engine.Reply, index uint64) {
	if index <= math.MaxInt64 {
		r.Int(int64(index))
	} else {
		r.Digits(resp.BigNumber, strconv.AppendUint(nil, index, 10))
	}
}

func replyElement(r *engine.Reply, e value.ArrayElement) {
	var room value.Spelling
	r.BulkOrNull(e.Bytes(&room), e.Exists())
}

// fitsFrom reports whether texts have room at consecutive indexes from start.
func fitsFrom(start uint64, texts [][]byte) bool {
	return uint64(len(texts)) <= math.MaxUint64-start
}

func arset(c *engine.Call) error {
	key, texts := c.Args[0], c.Args[2:]
	start, err := parseIndex(c.Args[1])
	if err != nil {
		return err
	}
	if !fitsFrom(start, texts) {
		return engine.Errorf("array index overflow")
	}
	array, err := keyspace.EditOrCreate(c.DB, key, value.NewArray)
	if err != nil {
		return err
	}
	before := array.Len()
	for i, text := range texts {
		array.Set(start+uint64(i), text)
	}
	c.DB.Changed(key, "arset")
	c.CountAs(len(texts))
	c.Reply.Count(array.Len() - before)
	return nil
}

func armset(c *engine.Call) error {
	key, pairs := c.Args[0], c.Args[1:]
	if len(pairs)%2 != 0 {
		return c.ArityError()
	}
	indexes, err := parseIndexes(make([]uint64, 0, fewIndexes), pairs, 2)
	if err != nil {
		return err
	}
	array, err := keyspace.EditOrCreate(c.DB, key, value.NewArray)
	if err != nil {
		return err
	}
	before := array.Len()
	for i, index := range indexes {
		array.Set(index, pairs[2*i+1])
	}
	c.DB.Changed(key, "armset")
	c.CountAs(len(indexes))
	c.Reply.Count(array.Len() - before)
	return nil
}

func ardel(c *engine.Call) error { return deleteRanges(c, 1, "ardel") }

func ardelrange(c *engine.Call) error {
	if len(c.Args[1:])%2 != 0 {
		return c.ArityError()
	}
	return deleteRanges(c, 2, "ardelrange")
}

// deleteRanges takes ranges of so many arguments each.
func deleteRanges(c *engine.Call, width int, event string) error {
	key := c.Args[0]
	indexes, err := parseIndexes(make([]uint64, 0, fewIndexes), c.Args[1:], 1)
	if err != nil {
		return err
	}
	array, err := keyspace.Edit[*value.Array](c.DB, key)
	if err != nil {
		return err
	}
	before := array.Len()
	for ends := range slices.Chunk(indexes, width) {
		array.Delete(slices.Min(ends), slices.Max(ends))
	}
	if array.Len() < before {
		c.DB.Changed(key, event)
		c.CountAs(before - array.Len())
	}
	c.Reply.Count(before - array.Len())
	return nil
}

func arget(c *engine.Call, array *value.Array) error {
	index, err := parseIndex(c.Args[1])
	if err != nil {
		return err
	}
	replyElement(c.Reply, array.Get(index))
	return nil
}

func armget(c *engine.Call, array *value.Array) error {
	indexes, err := parseIndexes(make([]uint64, 0, fewIndexes), c.Args[1:], 1)
	if err != nil {
		return err
	}
	c.Reply.Array(len(indexes))
	for _, index := range indexes {
		replyElement(c.Reply, array.Get(index))
	}
	return nil
}

func argetrange(c *engine.Call) error {
	const mostItems = 1_000_000
	start, end, err := parseEnds(c)
	if err != nil {
		return err
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	length := max(start, end) - min(start, end) + 1
	if length > mostItems {
		return engine.Errorf("range exceeds maximum of %d items", mostItems)
	}
	c.Reply.Array(int(length))
	replyRange(c.Reply, array, start, end)
	return nil
}

// replyRange writes an element or a null for each index from start to end, in either direction.
func replyRange(r *engine.Reply, array *value.Array, start, end uint64) {
	written := uint64(0)
	padTo := func(index uint64) {
		for ; written < max(start, index)-min(start, index); written++ {
			r.Null()
		}
	}
	for index, e := range array.Walk(start, end) {
		padTo(index)
		replyElement(r, e)
		written++
	}
	if padTo(end); !array.Get(end).Exists() {
		r.Null()
	}
}

func arlen(c *engine.Call, array *value.Array) error {
	replyIndex(c.Reply, array.Span())
	return nil
}

func arinfo(c *engine.Call) error {
	options := engine.Options(c.Args[1:])
	isFull := options.Flag("FULL")
	if options.More() {
		return engine.ErrSyntax
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	if array == nil {
		return engine.ErrNoSuchKey
	}
	info, directory := c.Reply.OpenMap(), array.Directory()
	info.Field("count").Count(array.Len())
	replyIndex(info.Field("len"), array.Span())
	replyIndex(info.Field("next-insert-index"), array.Cursor%math.MaxUint64) // A cursor that is used up shows as 0.
	replyIndex(info.Field("slices"), directory.Slices)
	replyIndex(info.Field("directory-size"), directory.Size)
	replyIndex(info.Field("super-dir-entries"), directory.Blocks)
	replyIndex(info.Field("slice-size"), directory.SliceSize)
	if isFull {
		s := array.Slices(c.Limits())
		ratio := func(a, b uint64) float64 { return float64(a) / float64(max(b, 1)) }
		replyIndex(info.Field("dense-slices"), s.Dense)
		replyIndex(info.Field("sparse-slices"), s.Sparse)
		info.Field("avg-dense-size").Double(ratio(s.DenseRoom, s.Dense))
		info.Field("avg-dense-fill").Double(ratio(s.DenseElements, s.DenseRoom))
		info.Field("avg-sparse-size").Double(ratio(s.SparseRoom, s.Sparse))
	}
	info.Close()
	return nil
}
