package rdb

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Values are packed up to the default limits of Redis 7.2, which then loads them without converting.
const (
	maxPackedItems  = 128
	maxPackedLength = 64
	maxIntsetItems  = 512
	maxListNodeSize = 8 << 10
)

// typeOf chooses how to store value, or says why version 11 cannot.
func typeOf(value Value) (Type, error) {
	switch value := value.(type) {
	case String:
		return typeString, nil
	case List:
		return typeListListpacks, nil
	case Set:
		if len(value) > 0 && len(value) <= maxIntsetItems && !slices.ContainsFunc(value, isText) {
			return typeSetIntset, nil
		}
		return packedIfSmall(value, typeSetListpack, typeSet, func(member string) int { return len(member) }), nil
	case SortedSet:
		return packedIfSmall(value, typeZSetListpack, typeZSet, func(member Member) int { return len(member.Name) }), nil
	case Hash:
		if slices.ContainsFunc(value, func(field Field) bool { return field.ExpireAt != 0 }) {
			return 0, errors.New("RDB 11 cannot hold the expiry of a hash field")
		}
		longest := func(field Field) int { return max(len(field.Name), len(field.Value)) }
		return packedIfSmall(value, typeHashListpack, typeHash, longest), nil
	case *Stream:
		return typeStreamActivity, checkStorable(value)
	case *Module:
		return typeModule, nil
	}
	return 0, fmt.Errorf("RDB 11 cannot hold a value of type %T", value)
}

func isText(s string) bool {
	_, isInteger := exactInteger(s)
	return !isInteger
}

func packedIfSmall[Item comparable](items []Item, packed, plain Type, length func(Item) int) Type {
	if len(items) > maxPackedItems || slices.ContainsFunc(items, func(item Item) bool { return length(item) > maxPackedLength }) {
		return plain
	}
	return packed
}

func (e *Encoder) value(t Type, value Value) {
	switch value := value.(type) {
	case String:
		e.bytes(value)
	case List:
		e.list(value)
	case Set:
		e.set(t, value)
	case SortedSet:
		e.sortedSet(t, value)
	case Hash:
		e.hash(t, value)
	case *Stream:
		e.stream(value)
	case *Module:
		e.module(value)
	}
	if len(e.buf) >= flushSize {
		e.flush()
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

func (e *Encoder) list(list List) {
	const entryOverhead = 4
	nodes := split(list, maxListNodeSize, maxListNodeSize, func(element string) int { return len(element) + entryOverhead })
	e.length(uint64(len(nodes)))
	for _, node := range nodes {
		if len(node[0]) > maxListNodeSize {
			e.length(nodePlain)
			e.string(node[0])
			continue
		}
		e.length(nodePacked)
		e.pack.strings(node...)
		e.bytes(e.pack.finish())
	}
}

func (e *Encoder) set(t Type, set Set) {
	switch t {
	case typeSetIntset:
		e.bytes(intsetOf(set))
	case typeSetListpack:
		e.pack.strings(set...)
		e.bytes(e.pack.finish())
	default:
		e.length(uint64(len(set)))
		for _, member := range set {
			e.string(member)
		}
	}
}

func intsetOf(set Set) []byte {
	numbers := make([]int64, len(set))
	width := 2
	for i, member := range set {
		numbers[i], _ = exactInteger(member)
		for !fits(numbers[i], 8*width) {
			width *= 2
		}
	}
	slices.Sort(numbers)
	data := binary.LittleEndian.AppendUint32(nil, uint32(width))
	data = binary.LittleEndian.AppendUint32(data, uint32(len(numbers)))
	for _, n := range numbers {
		data = appendInteger(data, n, width)
	}
	return data
}

func fits(n int64, bits int) bool {
	return n == n<<(64-bits)>>(64-bits)
}

func appendInteger(dst []byte, n int64, width int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+width]
}

func (e *Encoder) sortedSet(t Type, members SortedSet) {
	if t == typeZSet {
		e.length(uint64(len(members)))
		// Servers insert fastest from the highest score down, and callers tend to list from the lowest up.
		for _, member := range slices.Backward(members) {
			e.string(member.Name)
			e.uint64(math.Float64bits(member.Score))
		}
		return
	}
	for _, member := range slices.SortedFunc(slices.Values(members), CompareMembers) {
		e.pack.strings(member.Name, FormatScore(member.Score))
	}
	e.bytes(e.pack.finish())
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
	case score == math.Trunc(score) && math.Abs(score) < 1<<53:
		return strconv.FormatFloat(score, 'f', 0, 64)
	}
	return strconv.FormatFloat(score, 'g', -1, 64)
}

func (e *Encoder) hash(t Type, fields Hash) {
	if t == typeHashListpack {
		for _, field := range fields {
			e.pack.strings(field.Name, field.Value)
		}
		e.bytes(e.pack.finish())
		return
	}
	e.length(uint64(len(fields)))
	for _, field := range fields {
		e.string(field.Name)
		e.string(field.Value)
	}
}

func (e *Encoder) module(module *Module) {
	e.length(uint64(module.ID))
	for _, field := range module.Fields {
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
	e.length(uint64(moduleEnd))
}

// listpackBuilder builds one listpack after another in the same memory.
type listpackBuilder struct {
	data  []byte
	count int
}

// begin makes room for the header before the first entry, and returns where the next entry starts.
func (b *listpackBuilder) begin() int {
	if b.count == 0 {
		b.data = append(b.data[:0], zeros[:listpackHeader]...)
	}
	return len(b.data)
}

func (b *listpackBuilder) strings(elements ...string) {
	for _, s := range elements {
		if n, ok := exactInteger(s); ok {
			b.numbers(n)
			continue
		}
		start := b.begin()
		switch size := len(s); {
		case size < 1<<6:
			b.data = append(b.data, 0x80|byte(size))
		case size < 1<<12:
			b.data = append(b.data, 0xe0|byte(size>>8), byte(size))
		default:
			b.data = binary.LittleEndian.AppendUint32(append(b.data, 0xf0), uint32(size))
		}
		b.data = append(b.data, s...)
		b.endEntry(start)
	}
}

func (b *listpackBuilder) numbers(numbers ...int64) {
	for _, n := range numbers {
		start := b.begin()
		switch {
		case n >= 0 && n < 1<<7:
			b.data = append(b.data, byte(n))
		case fits(n, 13):
			b.data = append(b.data, 0xc0|byte(n>>8)&0x1f, byte(n))
		case fits(n, 16):
			b.data = appendInteger(append(b.data, 0xf1), n, 2)
		case fits(n, 24):
			b.data = appendInteger(append(b.data, 0xf2), n, 3)
		case fits(n, 32):
			b.data = appendInteger(append(b.data, 0xf3), n, 4)
		default:
			b.data = appendInteger(append(b.data, 0xf4), n, 8)
		}
		b.endEntry(start)
	}
}

// endEntry appends the backward length. Redis takes a byte more than needed for a length whose two or more
// groups of seven bits are all ones, and expects the same of others.
func (b *listpackBuilder) endEntry(start int) {
	size := len(b.data) - start
	shift := 0
	for size > 127 && (size+1)>>(shift+7) > 0 {
		shift += 7
	}
	b.data = append(b.data, byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		b.data = append(b.data, byte(size>>shift)|0x80)
	}
	b.count++
}

// finish returns the listpack, valid until the next is begun.
func (b *listpackBuilder) finish() []byte {
	b.begin()
	b.data = append(b.data, packedEnd)
	binary.LittleEndian.PutUint32(b.data, uint32(len(b.data)))
	binary.LittleEndian.PutUint16(b.data[4:], uint16(min(b.count, uncounted)))
	b.count = 0
	return b.data
}
