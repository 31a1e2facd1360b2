package rdb

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
)

// Values are packed up to the default limits of Redis 7.2, which then loads them without converting.
const (
	maxPackedItems  = 128
	maxPackedLength = 64
	maxIntsetItems  = 512
	maxListNodeSize = 8 << 10
)

// typeOf chooses how a file with this header stores value, or says why it cannot.
// A server packs a small collection as it loads, so a format before listpacks needs no ziplists.
func (h Header) typeOf(value Value) (Type, error) {
	switch value := value.(type) {
	case String:
		return typeString, nil
	case List:
		return h.firstWritten(typeListListpacks, typeList), nil
	case Set:
		if len(value) > 0 && len(value) <= maxIntsetItems && !slices.ContainsFunc(value, isText) {
			return typeSetIntset, nil
		}
		return packedIfSmall(value, h.firstWritten(typeSetListpack, typeSet), typeSet, func(member string) int { return len(member) }), nil
	case SortedSet:
		return packedIfSmall(value, h.firstWritten(typeZSetListpack, typeZSet), typeZSet, func(member Member) int { return len(member.Name) }), nil
	case Hash:
		if value.hasExpiries() {
			return h.expiringHashType(value)
		}
		longest := func(field Field) int { return max(len(field.Name), len(field.Value)) }
		return packedIfSmall(value, h.firstWritten(typeHashListpack, typeHash), typeHash, longest), nil
	case *Stream:
		return h.streamType(value)
	case *Array:
		if !h.writes(typeArray) {
			return 0, &CannotHoldError{h, "an array"}
		}
		return typeArray, nil
	case *Module:
		return typeModule, nil
	case PackedList:
		if h.writes(typeListListpacks) {
			return typeListListpacks, nil
		}
	case Packed:
		if t := packedTypes[value.Layout].Type; h.writes(t) {
			return t, nil
		}
	case *Pieces:
		if value.EarliestExpiry != 0 {
			return h.expiringHashType(nil)
		}
		for piece := range value.All {
			return unpackedTypeOf(piece)
		}
	}
	return 0, &CannotHoldError{h, fmt.Sprintf("a value of type %T", value)}
}

func unpackedTypeOf(piece Value) (Type, error) {
	switch piece.(type) {
	case Set:
		return typeSet, nil
	case SortedSet:
		return typeZSet, nil
	case Hash:
		return typeHash, nil
	}
	return 0, fmt.Errorf("a value of type %T cannot come in pieces", piece)
}

func isText(s string) bool {
	_, isInteger := resp.ParseInt(s)
	return !isInteger
}

func packedIfSmall[Item comparable](items []Item, small, plain Type, length func(Item) int) Type {
	if len(items) > maxPackedItems || slices.ContainsFunc(items, func(item Item) bool { return length(item) > maxPackedLength }) {
		return plain
	}
	return small
}

func (e *Encoder) value(t Type, value Value) {
	switch value := value.(type) {
	case String:
		e.bytes(value)
	case List:
		e.list(t, value)
	case Set:
		e.set(t, value)
	case SortedSet:
		e.sortedSet(t, value)
	case Hash:
		e.hash(t, value)
	case *Stream:
		e.stream(t, value)
	case *Array:
		e.array(value)
	case *Module:
		e.module(value)
	case Packed:
		if t == typeHashPackTTL {
			e.uint64(uint64(value.firstExpiry()))
		}
		e.bytes(value.Data)
	case PackedList:
		e.length(uint64(len(value)))
		for _, node := range value {
			e.length(nodePacked)
			e.bytes(node)
		}
	case *Pieces:
		if value.EarliestExpiry != 0 {
			e.expiringPieces(t, value)
			break
		}
		e.length(uint64(value.Len))
		for piece := range value.All {
			e.elements(piece)
		}
	}
	if len(e.buf) >= flushSize {
		e.flush()
	}
}

// elements writes what follows the count in a collection that is not packed as a whole.
func (e *Encoder) elements(collection Value) {
	switch collection := collection.(type) {
	case Set:
		for _, member := range collection {
			e.string(member)
		}
	case SortedSet:
		for _, member := range collection {
			e.string(member.Name)
			e.uint64(math.Float64bits(member.Score))
		}
	case Hash:
		for _, field := range collection {
			e.string(field.Name)
			e.string(field.Value)
		}
	}
}

// split cuts items into runs of at most maxItems that stay within maxSize, unless one item alone exceeds it.
func split[Items ~[]Item, Item string | StreamEntry](items Items, maxItems, maxSize int, size func(Item) int) []Items {
	var runs []Items
	start, total := 0, 0
	for i, item := range items {
		if i > start && (i-start == maxItems || total+size(item) > maxSize) {
			runs = append(runs, items[start:i])
			start, total = i, 0
		}
		total += size(item)
	}
	if start < len(items) {
		runs = append(runs, items[start:])
	}
	return runs
}

func listNodes(list List) []List {
	const entryOverhead = 4
	return split(list, maxListNodeSize, maxListNodeSize, func(element string) int { return len(element) + entryOverhead })
}

func (e *Encoder) list(t Type, list List) {
	if t == typeList {
		e.set(typeSet, Set(list)) // Both are a count and strings.
		return
	}
	nodes := listNodes(list)
	e.length(uint64(len(nodes)))
	for _, node := range nodes {
		if len(node[0]) > maxListNodeSize {
			e.length(nodePlain)
			e.string(node[0])
			continue
		}
		e.length(nodePacked)
		e.listpack(node)
	}
}

func (e *Encoder) set(t Type, set Set) {
	switch t {
	case typeSetIntset:
		e.bytes(intsetOf(set))
	case typeSetListpack:
		e.listpack(set)
	default:
		e.length(uint64(len(set)))
		e.elements(set)
	}
}

func (e *Encoder) listpack(elements []string) {
	e.pack = packed.NewListpack(e.pack)
	for _, element := range elements {
		e.pack = e.pack.Append(packed.Text(element))
	}
	e.bytes(e.pack)
}

func intsetOf(set Set) packed.Intset {
	integers := packed.NewIntset()
	for _, member := range set {
		n, _ := resp.ParseInt(member)
		index, _ := integers.Search(n)
		integers = integers.Insert(index, n)
	}
	return integers
}

func (e *Encoder) sortedSet(t Type, members SortedSet) {
	if t == typeZSet {
		e.length(uint64(len(members)))
		e.elements(members)
		return
	}
	e.pack = packed.NewListpack(e.pack)
	for _, member := range slices.SortedFunc(slices.Values(members), CompareMembers) {
		e.pack = e.pack.Append(packed.Text(member.Name), packed.Text(FormatScore(member.Score)))
	}
	e.bytes(e.pack)
}

// CompareMembers orders members as a sorted set does: by score, then by name.
func CompareMembers(a, b Member) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), strings.Compare(a.Name, b.Name))
}

// FormatScore returns a short text that servers read back as exactly score.
func FormatScore(score float64) string {
	switch {
	case math.IsInf(score, 1):
		return "inf"
	case math.IsInf(score, -1):
		return "-inf"
	case score == math.Trunc(score) && math.Abs(score) < 1<<53 && score != 0:
		return strconv.FormatInt(int64(score), 10)
	}
	return strconv.FormatFloat(score, 'g', -1, 64)
}

func (e *Encoder) hash(t Type, fields Hash) {
	switch t {
	case typeHashListpack:
		e.pack = packed.NewListpack(e.pack)
		for _, field := range fields {
			e.pack = e.pack.Append(packed.Text(field.Name), packed.Text(field.Value))
		}
		e.bytes(e.pack)
	case typeHash:
		e.length(uint64(len(fields)))
		e.elements(fields)
	default:
		e.expiringHash(t, fields)
	}
}

func (e *Encoder) module(module *Module) {
	e.length(uint64(module.ID))
	for _, field := range module.Fields {
		e.moduleField(field)
	}
	if module.Source != nil {
		module.Source(e.moduleField)
	}
	e.length(uint64(moduleEnd))
}

func (e *Encoder) moduleField(field ModuleField) {
	e.length(uint64(field.Tag))
	switch field.Tag {
	case ModuleString:
		e.string(field.String)
	case ModuleFloat:
		e.buf = binary.LittleEndian.AppendUint32(e.buf, uint32(field.Number))
	case ModuleDouble:
		e.uint64(field.Number)
	default:
		e.length(field.Number)
	}
}
