package rdb

import (
	"bytes"
	"hash/maphash"

	"github.com/respgauge/respgauge/internal/packed"
)

// Packed is a small hash, set or sorted set as Redis keeps it in memory.
type Packed struct {
	Layout packed.Layout
	Data   []byte
}

// PackedList is a list as Redis keeps it in memory. None of its nodes is empty.
type PackedList []packed.Listpack

// KeepPacked makes d validate and copy what a server can use as it is stored. It then gives [Packed],
// [PackedList], and streams with Nodes in place of Entries.
func (d *Decoder) KeepPacked() {
	d.parser.keepPacked()
}

func (p *parser) keepPacked() {
	p.validator = &parser{seed: p.seed}
}

// packedTypes has the type, the format and the items of each layout.
var packedTypes = [...]struct {
	Type
	format packing
	item   shape
}{
	packed.List:       {typeListListpacks, listpack, listItem},
	packed.Set:        {typeSetListpack, listpack, setItem},
	packed.IntegerSet: {typeSetIntset, intset, setItem},
	packed.Hash:       {typeHashListpack, listpack, hashItem},
	packed.SortedSet:  {typeZSetListpack, listpack, scoredItem},

	packed.ExpiringHash: {typeHashPackTTL, listpack, expiringHashItem},
}

// firstExpiry returns the expiry of the first field of an expiring hash, which a server keeps as the earliest.
func (v Packed) firstExpiry() int64 {
	pack := packed.Listpack(v.Data)
	expiry, _ := pack.Read(pack.Skip(packed.First, 2))
	return expiry.Number
}

func (v Packed) unpack() Value {
	p := parser{building: true, seed: maphash.MakeSeed()}
	return p.takeCollection(p.unpack(packedTypes[v.Layout].format, packedTypes[v.Layout].item, v.Data))
}

// packedValue reads a value of a type that can be kept as it is, and reads nothing of any other.
func (p *parser) packedValue(t Type) (value Value, isPacked bool) {
	if t == typeListListpacks {
		return p.packedList(), true
	}
	for layout, stored := range packedTypes {
		if stored.Type == t {
			if t == typeHashPackTTL {
				p.record.EarliestExpiry = p.time()
			}
			return Packed{packed.Layout(layout), p.validCopy(stored.format, stored.item)}, true
		}
	}
	return nil, false
}

func (p *parser) validCopy(format packing, item shape) []byte {
	data, v := p.blob(format), p.validator
	v.record.Elements, v.fault = 0, ""
	v.unpack(format, item, data)
	v.checkDistinct()
	p.invalid(v.fault)
	p.record.Elements += v.record.Elements
	return bytes.Clone(data)
}

func (p *parser) packedList() (list PackedList) {
	for n := p.count(); n > 0 && p.ok(); n-- {
		before := p.record.Elements
		var node packed.Listpack
		if p.isPlainNode() {
			node = packed.NewListpack(nil).Append(packed.Text(packed.View(p.string())))
			p.record.Elements++
		} else {
			node = p.validCopy(listpack, listItem)
		}
		if p.record.Elements > before {
			list = append(list, node)
		}
	}
	return list
}
