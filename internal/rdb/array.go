package rdb

import (
	"encoding/binary"
	"math"
	"strconv"
)

// How an element of an array is stored.
const (
	arrayString = iota
	arrayInteger
	arrayFloat
	arrayShortString
)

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
		if p.pieces == nil {
			if element.Index == math.MaxUint64 {
				p.invalid("an array's index is out of range")
			}
			p.addMember(binary.BigEndian.AppendUint64(p.digits[:0], element.Index))
		} else {
			p.record.Elements++
		}
		if element.Value = p.arrayValue(); p.building {
			array.Elements = append(array.Elements, element)
		}
	}
	p.checkDistinct()
	p.collection = collection{}
	if !p.building {
		return nil
	}
	return new(array)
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
