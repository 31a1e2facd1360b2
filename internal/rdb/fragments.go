package rdb

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/respgauge/respgauge/internal/lzf"
	"github.com/respgauge/respgauge/internal/packed"
)

// This file reads a collection from its middle, as a salvage must.

// Element is one counted item of a collection: a member, a field with its value, or a node of a list or stream.
type Element struct {
	End int64
	// Name is the member or field, valid until the next read. A node has none.
	Name []byte
	// Count is the number of elements in a node, and otherwise one.
	Count int64
	// IsPacked says that the element repeats its own size, so that other bytes do not pass for it.
	IsPacked bool
	// LastID is that of a stream node's last entry.
	LastID StreamID
}

// Head is the start of a collection's record.
type Head struct {
	// TypeAt and CountAt are the offsets of the type and of the count. The elements begin at End.
	TypeAt, CountAt, End int64
	Count                int64
}

// FlatTypes are the types whose elements are bare strings and numbers, which records can be mistaken for.
// A hash whose fields expire is not among them: see [Type.MimicsKeys].
var FlatTypes = []Type{typeSet, typeHash, typeZSet, typeHashTTLEarly}

// The types that a salvage tries by name.
const (
	FlatSet      = typeSet
	FlatHash     = typeHash
	ExpiringHash = typeHashTTL
	NodeList     = typeListListpacks
	NodeStream   = typeStream
)

// MimicsKeys reports whether an element of the type can have exactly the bytes of a string key.
func (t Type) MimicsKeys() bool {
	return t == typeHashTTL
}

// HasNodes reports whether the type's elements come in packed nodes.
func (t Type) HasNodes() bool {
	return t == typeListZiplists || t == typeListListpacks || t.Name() == "stream"
}

// MayStartNode reports whether a packed node of the type can begin with b.
func (t Type) MayStartNode(b byte) bool {
	switch t {
	case typeListZiplists:
		return b <= length32 || b == stringLZF
	case typeListListpacks:
		return b == nodePacked
	}
	return b == streamIDSize && t.HasNodes()
}

// HasElements reports whether [Scanner.NextElement] reads the type.
func (t Type) HasElements() bool {
	return t == typeSet || t == typeHash || t == typeZSet || t == typeHashTTLEarly || t == typeHashTTL || t.HasNodes()
}

// IsString reports whether the type is that of a string.
func (t Type) IsString() bool {
	return t == typeString
}

// MayStart is a quick test of whether data begins like a record that a server writes under this header,
// with a name of up to maxName bytes.
func (h Header) MayStart(data []byte, maxName int) bool {
	return len(data) >= 3 && (data[0] <= byte(typeHashTemplate) || data[0] >= opKeyFlags) && h.mayStart(data, maxName)
}

func (h Header) mayStart(data []byte, maxName int) bool {
	switch first := data[0]; {
	case first == opExpiry:
		return len(data) > 9 && data[7] == 0 && data[8] == 0
	case first == opSelect, first == opIdle, first == opFrequency, first == opFunction:
		return true
	case first > byte(typeHashTemplate) && first != opAux && first != opKeyFlags:
		return false
	case first == byte(typeList), first == byte(typeZSetText), first == byte(typeHashZipmap):
		if h.Version == 0 || h.Version > SizeHintVersion {
			return false
		}
	}
	size := int(data[1])
	switch {
	case size >= stringInt8 && size <= stringLZF:
		size = 1
	case size >= length14:
		size = (size-length14)<<8 | int(data[2])
	}
	return size > 0 && size <= maxName && h.CanStartRecord(data[0])
}

// NewBytesScanner returns a Scanner of records that lie in memory. It reads data in place.
func NewBytesScanner(data []byte, header Header) *Scanner {
	return &Scanner{parser: parser{window: bytesWindow(data), header: header, seed: maphash.MakeSeed()}}
}

// NextHead reads a record up to its first element. It is false unless the record's type has elements.
func (s *Scanner) NextHead() (Head, bool) {
	p := &s.parser
	p.record, p.fault = Record{}, ""
	t := p.typeOf(p.keyPrefix())
	head := Head{TypeAt: p.offset() - 1}
	if !t.HasElements() {
		return head, false
	}
	if p.skipString(); t == typeHashTTL {
		p.time()
	}
	head.CountAt = p.offset()
	head.Count = int64(min(p.length(), math.MaxInt64))
	head.End = p.offset()
	return head, p.ok() && p.fault == ""
}

// NextElement reads one element of a collection of the type. After false it can go on only after Restrict.
func (s *Scanner) NextElement(t Type) (Element, bool) {
	p := &s.parser
	p.record.Elements, p.fault = 0, ""
	if t.HasNodes() {
		return p.nodeElement(t)
	}
	if t == typeHashTTL && p.length() > MaxRedisFieldExpiry {
		return Element{}, false
	}
	p.key = append(p.key[:0], p.name()...)
	isValid := true
	switch t {
	case typeZSet:
		isValid = !math.IsNaN(math.Float64frombits(p.uint64()))
	case typeHash, typeHashTTL:
		p.skipString()
	case typeHashTTLEarly:
		p.skipString()
		at := p.time()
		isValid = at >= -1 && at <= MaxRedisFieldExpiry
	}
	return Element{End: p.offset(), Name: p.key, Count: 1}, isValid && p.ok() && p.fault == ""
}

func (p *parser) nodeElement(t Type) (Element, bool) {
	element := Element{IsPacked: true}
	switch t {
	case typeListZiplists:
		p.packed(ziplist, listItem)
	case typeListListpacks:
		switch p.length() {
		case nodePacked:
			p.packed(listpack, listItem)
		case nodePlain:
			p.skipString()
			p.record.Elements, element.IsPacked = 1, false
		}
	default:
		stream := streamReader{parser: p, layout: t}
		stream.node()
		p.members.Drain()
		element.LastID = stream.newest
	}
	element.End, element.Count = p.offset(), p.record.Elements
	return element, element.Count > 0 && p.ok() && p.fault == ""
}

// ListNodeStart returns a node with the elements that lie whole in data, which is the start of a list's node.
// It returns nil if there are none.
func ListNodeStart(t Type, data []byte) (node []byte, elements int64) {
	p := parser{window: bytesWindow(data)}
	if t != typeListListpacks || p.length() != nodePacked {
		return nil, 0
	}
	first := p.byte()
	if first != stringLZF {
		p.lengthFrom(first)
		data = data[p.pos:]
	} else {
		p.length()
		p.length()
		data = expandStart(data[p.pos:])
	}
	if !p.ok() || len(data) <= packed.First {
		return nil, 0
	}
	c := cursor{format: listpack, data: append(data[:len(data):len(data)], packed.EndMarker), pos: packed.First}
	end := c.pos
	for ; elements < packed.Uncounted && c.next(); elements++ {
		end = c.pos
	}
	if elements == 0 {
		return nil, 0
	}
	node = AppendLength([]byte{nodePacked}, uint64(end+1))
	node = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(node, uint32(end+1)), uint16(elements))
	return append(append(node, data[packed.First:end]...), packed.EndMarker), elements
}

// expandStart expands LZF data that was cut, up to its last whole run.
func expandStart(data []byte) []byte {
	for ; len(data) > 0; data = data[:len(data)-1] {
		if size, isWhole := lzf.Measure(data); isWhole {
			expanded := make([]byte, size)
			lzf.Expand(expanded, data)
			return expanded
		}
	}
	return nil
}

// NextStreamTail reads all that follows the nodes of a stream, of which some entries up to an ID are left. It returns
// the offset behind the count of entries. It is false unless the bytes are valid, and those of such a stream.
func (s *Scanner) NextStreamTail(t Type, entries int64, last StreamID) (afterCount int64, ok bool) {
	p := &s.parser
	p.record, p.fault = Record{}, ""
	start := p.offset()
	stored := p.length()
	if afterCount = p.offset(); !p.ok() || stored < uint64(entries) {
		return 0, false
	}
	p.seek(start)
	stream := streamReader{parser: p, layout: t, newest: last}
	stream.tail()
	return afterCount, p.ok() && p.fault == ""
}

// BareStream returns the type and the last bytes of a stream that has entries and nothing else.
func BareStream(entries int64, last StreamID) (t Type, tail []byte) {
	const groups = 0
	for _, n := range []uint64{uint64(entries), last.Ms, last.Seq, groups} {
		tail = AppendLength(tail, n)
	}
	return typeStream, tail
}

// Offset returns where the next record or element is read.
func (s *Scanner) Offset() int64 {
	return s.parser.offset()
}
