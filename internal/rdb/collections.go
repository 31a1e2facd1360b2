package rdb

import (
	"errors"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
)

// shape is what each item of a collection consists of.
type shape int

const (
	listItem shape = iota
	setItem
	scoredItem
	hashItem
	expiringHashItem
)

// collection gathers the columns of the value being built.
type collection struct {
	names    []string
	values   []string
	scores   []float64
	expiries []int64
}

// RepeatedMember is the reason of the one fault that rests on hashes alone when no value is built.
const RepeatedMember = "a member or field occurs twice"

// value reads a value of a known type. It returns nil if p is not building.
func (p *parser) value(t Type) Value {
	switch t {
	case typeString:
		p.record.Elements = 1
		if !p.building {
			p.skipString()
			return nil
		}
		if p.pieces != nil {
			return String(p.string())
		}
		return append(String{}, p.string()...)
	case typeStream, typeStreamCounters, typeStreamActivity, typeStreamProducers, typeStreamNacks:
		return p.streamValue(t)
	case typeModule:
		return p.module()
	case typeArray:
		return p.array()
	case typeKeyDBCron, typeDragonflyJSON, typeDragonflySetSeconds, typeValkeyPathHash:
		p.vendorValue(t)
		return nil
	}
	if p.validator != nil {
		if value, isPacked := p.packedValue(t); isPacked {
			return value
		}
	}
	item := p.items(t)
	p.checkDistinct()
	if !p.building {
		return nil
	}
	return p.takeCollection(item)
}

func (p *parser) items(t Type) shape {
	switch t {
	case typeList, typeListZiplists, typeListListpacks:
		return p.list(t)
	case typeSet:
		return p.set()
	case typeZSet, typeZSetText:
		return p.sortedSet(t)
	case typeHash:
		return p.hash()
	case typeHashTTLEarly, typeHashTTL, typeDragonflyHashTTL:
		return p.expiringHash(t)
	case typeDragonflyHashSeconds:
		return p.dragonflyHash()
	case typeHashPackNamed, typeHashPackTemplate, typeHashNamed, typeHashTemplate:
		return p.templateHash(t)
	case typeHashZipmap:
		return p.zipmapHash()
	case typeListZiplist:
		return p.packed(ziplist, listItem)
	case typeZSetZiplist:
		return p.packed(ziplist, scoredItem)
	case typeHashZiplist:
		return p.packed(ziplist, hashItem)
	case typeSetIntset:
		return p.packed(intset, setItem)
	case typeSetListpack:
		return p.packed(listpack, setItem)
	case typeZSetListpack:
		return p.packed(listpack, scoredItem)
	case typeHashListpack:
		return p.packed(listpack, hashItem)
	case typeHashPackTTL:
		p.record.EarliestExpiry = p.time()
	}
	return p.packed(listpack, expiringHashItem)
}

func (p *parser) addMember(name []byte) {
	p.record.Elements++
	if p.pieces == nil {
		p.members.Add(maphash.Bytes(p.seed, name))
	}
	if p.building {
		p.addName(name)
	}
}

func (p *parser) addValue() {
	if value := p.text(); p.building {
		p.collection.values = append(p.collection.values, value)
	}
}

func (p *parser) addScore(score float64) {
	if math.IsNaN(score) {
		p.invalid("a score is not a number")
	}
	if p.building {
		p.collection.scores = append(p.collection.scores, score)
	}
}

func (p *parser) addExpiry(at, latest int64) {
	if at < 0 || at > latest {
		p.invalid("a field's expiry is out of range")
	}
	if p.building {
		p.collection.expiries = append(p.collection.expiries, at)
	}
}

func (p *parser) checkDistinct() {
	if p.members.Drain() == nil || p.cursor.allowsRepeats {
		return
	}
	names := slices.Sorted(slices.Values(p.collection.names))
	if !p.building || len(slices.Compact(names)) < len(p.collection.names) {
		p.invalid(RepeatedMember)
	}
}

func (p *parser) list(t Type) shape {
	for n := p.count(); n > 0 && p.ok(); n-- {
		switch {
		case t == typeListZiplists:
			p.packed(ziplist, listItem)
			p.noteNode(len(p.cursor.data))
		case t == typeListListpacks && !p.isPlainNode():
			p.packed(listpack, listItem)
			p.noteNode(len(p.cursor.data))
		default:
			p.record.Elements++
			if p.building {
				element := p.string()
				p.addName(element)
				p.noteNode(len(element))
			} else {
				p.skipString()
			}
		}
	}
	return listItem
}

// isPlainNode reads whether the next node of a list is one bare element, or else a listpack.
func (p *parser) isPlainNode() bool {
	container := p.length()
	if container != nodePlain && container != nodePacked {
		p.fail(Malformed, "a list node has an unknown container")
	}
	return container != nodePacked
}

// collectionCount is count, and makes room for the items of a whole value in the columns that they have.
// The input may end long before the count does, so only so much is believed.
func (p *parser) collectionCount(item shape) uint64 {
	const mostBelieved = 1 << 22
	n := p.count()
	if c, room := &p.collection, int(min(n, mostBelieved)); p.validator != nil && p.stream != nil {
		if c.names = make([]string, 0, room); item == hashItem {
			c.values = make([]string, 0, room)
		}
	}
	return n
}

func (p *parser) set() shape {
	for n := p.collectionCount(setItem); n > 0 && p.ok(); n-- {
		p.addMember(p.name())
	}
	return setItem
}

func (p *parser) sortedSet(t Type) shape {
	for n := p.collectionCount(scoredItem); n > 0 && p.ok(); n-- {
		p.addMember(p.name())
		if t == typeZSet {
			p.addScore(math.Float64frombits(p.uint64()))
		} else {
			p.addScore(p.textScore())
		}
	}
	return scoredItem
}

// textScore reads a score of before RDB 8: a length and digits, or a length that stands for a special value.
func (p *parser) textScore() float64 {
	switch size := p.byte(); size {
	case 253:
		return math.NaN()
	case 254:
		return math.Inf(1)
	case 255:
		return math.Inf(-1)
	default:
		return parseScore(p.take(uint64(size)))
	}
}

// parseScore returns NaN for what is no number.
func parseScore(text []byte) float64 {
	score, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return math.NaN()
	}
	return score
}

// isPlainDecimal reports whether text is digits with at most a sign and a point: a score, without the cost of parsing it.
func isPlainDecimal(text []byte) bool {
	digits, points := 0, 0
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits++
		case c == '.':
			points++
		case c != '-' || i > 0:
			return false
		}
	}
	return digits > 0 && points <= 1
}

func (p *parser) hash() shape {
	for n := p.collectionCount(hashItem); n > 0 && p.ok(); n-- {
		p.addMember(p.name())
		p.addValue()
	}
	return hashItem
}

// expiringHash reads the three unpacked layouts of a hash whose fields can expire:
//
//	Valkey's 22:  count, (field, value, time or -1)...          Dragonfly's too
//	Redis's 22:   count, (time or 0, field, value)...
//	24:           earliest, count, (time - earliest + 1 or 0, field, value)...
func (p *parser) expiringHash(t Type) shape {
	timeIsLast := t == typeDragonflyHashTTL || t == typeHashTTLEarly && (p.header.Valkey || p.header == Header{})
	origin, latest := int64(0), int64(MaxRedisFieldExpiry)
	switch {
	case timeIsLast:
		latest = math.MaxInt64
		p.onlyIn(Valkey91)
	case t == typeHashTTLEarly:
		p.onlyIn(WithFieldExpiries &^ Valkey91)
	default:
		// One past the latest time stands for none.
		if origin = p.time() - 1; origin < -1 || origin > latest {
			p.invalid("a hash's earliest expiry is out of range")
		}
	}
	for n := p.count(); n > 0 && p.ok(); n-- {
		at := int64(0)
		if !timeIsLast {
			if at = int64(p.length()); at != 0 {
				at += origin
			}
		}
		p.addMember(p.name())
		p.addValue()
		if timeIsLast {
			if at = p.time(); at == -1 {
				at = 0
			}
		}
		p.addExpiry(at, latest)
	}
	return expiringHashItem
}

func (p *parser) packed(format packing, item shape) shape {
	return p.unpack(format, item, p.blob(format))
}

func (p *parser) unpack(format packing, item shape, data []byte) shape {
	c := &p.cursor
	c.open(format, data)
	// The order of an intset already rules out repeats.
	mayRepeat := item != listItem && format != intset
	for c.next() {
		if mayRepeat {
			p.addMember(c.bytes())
		} else {
			p.record.Elements++
			if p.building {
				p.addName(c.bytes())
			}
		}
		if item >= scoredItem {
			p.restOfItem(item)
		}
	}
	p.invalid(c.fault)
	if c.seen == 0 && (format == intset || format == zipmap) {
		p.invalid("a " + format.String() + " is empty")
	}
	return item
}

func (p *parser) restOfItem(item shape) {
	c := &p.cursor
	c.need()
	switch {
	case item != scoredItem:
		if p.building {
			p.collection.values = append(p.collection.values, p.keep(c.bytes()))
		}
		if item == expiringHashItem {
			p.addExpiry(c.needNumber(), MaxRedisFieldExpiry)
		}
	case c.isNumber:
		p.addScore(float64(c.number))
	case p.building || !isPlainDecimal(c.bytes()):
		p.addScore(parseScore(c.bytes()))
	}
}

// zipmapHash reads a zipmap. Some have 255 for a count, which current servers refuse.
func (p *parser) zipmapHash() shape {
	start := p.offset()
	data := p.blob(zipmap)
	if len(data) > 0 && data[0] > zipmapUncounted {
		correct := append(AppendLength(nil, uint64(len(data))), zipmapUncounted)
		p.addFlaw("a zipmap's count is out of range", 0, Edit{start, p.offset(), append(correct, data[1:]...)})
	}
	return p.unpack(zipmap, hashItem, data)
}
