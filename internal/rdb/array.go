package rdb

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/packed"
)

// How an element of an array is stored.
const (
	arrayString = iota
	arrayInteger
	arrayFloat
	arrayShortString
)

// All yields each index with its text, which is only for reading.
func (a *Array) All() iter.Seq2[uint64, []byte] {
	if a.Source != nil {
		return a.Source
	}
	return func(yield func(uint64, []byte) bool) {
		for _, element := range a.Elements {
			if !yield(element.Index, packed.Bytes(element.Value)) {
				return
			}
		}
	}
}

func (p *parser) array() Value {
	var array Array
	count := p.count()
	if count == 0 {
		p.invalid("an array is empty")
	}
	switch p.length() {
	case 0:
	case 1:
		array.LastInsert, array.HasInserted = p.length(), true
	default:
		p.fail(Malformed, "an array has an unknown flag")
	}
	for ; count > 0 && p.ok(); count-- {
		if p.isPieceFull(len(array.Elements)) {
			p.showPiece(&Array{Elements: array.Elements})
			array.Elements = exchange(&p.pieces.lent.elements, array.Elements)
		}
		element := ArrayElement{Index: p.length()}
		if p.pieces == nil && element.Index == math.MaxUint64 {
			p.invalid("an array's index is out of range")
		}
		if p.pieces == nil && !p.building {
			p.addMember(binary.BigEndian.AppendUint64(p.digits[:0], element.Index))
		} else {
			p.record.Elements++
		}
		if element.Value = p.arrayValue(); p.building {
			array.Elements = append(array.Elements, element)
		}
	}
	if !p.building {
		p.checkDistinct()
		return nil
	}
	if p.pieces == nil && !p.cursor.allowsRepeats && repeatsAnIndex(array.Elements) {
		p.invalid(RepeatedMember)
	}
	p.collection = collection{}
	return new(array)
}

// repeatsAnIndex needs no memory for elements in rising order, as servers write them.
func repeatsAnIndex(elements []ArrayElement) bool {
	byIndex := func(a, b ArrayElement) int { return cmp.Compare(a.Index, b.Index) }
	if !slices.IsSortedFunc(elements, byIndex) {
		elements = slices.SortedFunc(slices.Values(elements), byIndex)
	}
	for i := 1; i < len(elements); i++ {
		if elements[i].Index == elements[i-1].Index {
			return true
		}
	}
	return false
}

func (p *parser) arrayValue() string {
	switch tag := p.length(); {
	case tag == arrayString:
		return p.text()
	case tag == arrayShortString:
		return p.shortString()
	case tag > arrayShortString:
		p.fail(Malformed, "an array element has an unknown tag")
	case !p.building:
		p.skip(8)
	case tag == arrayInteger:
		return strconv.FormatInt(int64(p.uint64()), 10)
	case tag == arrayFloat:
		return arrayFloatText(math.Float64frombits(p.uint64()))
	}
	return ""
}

func (p *parser) shortString() string {
	const longest = 7
	text := p.name()
	if len(text) > longest {
		p.invalid("an array's short string is too long")
	}
	if !p.building {
		return ""
	}
	return string(text)
}

// arrayFloatText returns the text that was stored as f.
func arrayFloatText(f float64) string {
	if f == math.Trunc(f) {
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
