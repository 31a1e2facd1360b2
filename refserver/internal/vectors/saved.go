package vectors

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/rdb"
)

// A file holds a set as a module's fields, which are numbers but for those in quotes:
//
//	set      dimension, elements, M<<8 | quantization, flags, [input dimension, "weights"], element...
//	element  "name", ["attributes"], "data", count of the numbers that follow,
//	         id, version<<24 | level, layer..., range<<32 | length
//	layer    links, room for links, id..., [from version 1 on: the farthest link's distance<<32 | its place]
//
// We write version 0 of an element, which leaves it to Redis to find the farthest link.
const (
	moduleID rdb.ModuleID = 0xbde72da2bb1eb400

	hasProjection = 1 << 0
	hasAttributes = 1 << 1
)

// These are Redis's bounds of Set.M.
const (
	DefaultM = 16
	LeastM   = 4
	MostM    = 4096
)

var errMalformed = errors.New("a malformed vector set")

// Save is an rdbvalue.Saver.
func (s *Set) Save() (rdb.Value, error) {
	return &rdb.Module{ID: moduleID, Source: s.write}, nil
}

func (s *Set) write(emit func(rdb.ModuleField)) {
	numbers := func(values ...uint64) {
		for _, n := range values {
			emit(rdb.ModuleField{Tag: rdb.ModuleUnsigned, Number: n})
		}
	}
	text := func(text string) { emit(rdb.ModuleField{Tag: rdb.ModuleString, String: text}) }

	var flags uint64
	if s.Projection != nil {
		flags |= hasProjection
	}
	if s.Described > 0 {
		flags |= hasAttributes
	}
	numbers(uint64(s.Dimension), uint64(s.Len()), uint64(s.M)<<8|uint64(s.Quantization), flags)
	if s.Projection != nil {
		weights, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(s.Projection...)) // Floats have a fixed size.
		numbers(uint64(s.Projection.From()))
		text(string(weights))
	}
	var node []uint64
	for i, e := range s.elements {
		text(e.Name)
		if s.Described > 0 {
			text(e.Attributes)
		}
		text(string(e.Data))
		node = append(node[:0], uint64(i)+1, uint64(len(e.layers)-1))
		for _, links := range e.layers {
			node = append(node, uint64(len(links)), uint64(max(len(links), 2*s.M)))
			for _, other := range links {
				node = append(node, uint64(other)+1)
			}
		}
		numbers(uint64(len(node) + 1))
		numbers(node...)
		numbers(uint64(math.Float32bits(e.Range))<<32 | uint64(math.Float32bits(e.Length)))
	}
}

// reader takes fields in turn. After a fault it gives zeros.
type reader struct {
	fields    []rdb.ModuleField
	hasFailed bool
}

func (r *reader) require(holds bool) {
	if !holds {
		r.fields, r.hasFailed = nil, true
	}
}

func (r *reader) next(tag rdb.ModuleTag) (field rdb.ModuleField) {
	if r.require(len(r.fields) > 0 && r.fields[0].Tag == tag); !r.hasFailed {
		field, r.fields = r.fields[0], r.fields[1:]
	}
	return field
}

func (r *reader) number() uint64 { return r.next(rdb.ModuleUnsigned).Number }
func (r *reader) text() string   { return r.next(rdb.ModuleString).String }

// count reads a number that must not be above most.
func (r *reader) count(most int) int {
	n := r.number()
	if r.require(n <= uint64(most)); r.hasFailed {
		return 0
	}
	return int(n)
}

// Load returns the set that a file holds.
func Load(stored *rdb.Module) (*Set, error) {
	r := &reader{fields: stored.Fields}
	r.require(stored.ID == moduleID)
	dimension, length, settings, flags := r.count(MaxDimension), r.count(len(r.fields)), r.number(), r.number()
	s := New(Shape{dimension, Quantization(settings)}, int(uint16(settings>>8)), nil)
	if s.M == 0 { // The first releases did not save it.
		s.M = DefaultM
	}
	r.require(dimension > 0 && length > 0 && s.Quantization <= Binary && s.M <= MostM)
	if flags&hasProjection != 0 {
		from, weights := r.count(MaxDimension), r.text()
		if r.require(from > 0 && len(weights) == 4*from*dimension); !r.hasFailed {
			s.Projection = slices.Collect(slices.Chunk(Floats([]byte(weights)), from))
		}
	}

	// A link may name an element that comes later, so links first hold a place in ids.
	var ids []uint64
	byID := make(map[uint64]index, length)
	for len(s.elements) < length && !r.hasFailed {
		e := &Element{Name: strings.Clone(r.text())}
		if flags&hasAttributes != 0 {
			e.Attributes = strings.Clone(r.text())
			e.HasAttributes = e.Attributes != ""
		}
		e.Data = []byte(r.text())
		id := r.node(e, &ids)
		byID[id] = s.hold(e)
		s.Additions = max(s.Additions, int(id))
		if r.require(len(e.Data) == s.dataSize()); len(e.layers) > len(s.elements[s.entry].layers) {
			s.entry = byID[id]
		}
	}
	if r.hasFailed || len(r.fields) > 0 || len(byID) != length || s.byName.Len() != length || !s.resolve(ids, byID) || !s.isMutual() {
		return nil, errMalformed
	}
	return s, nil
}

// node reads an element's numbers, and returns its id.
func (r *reader) node(e *Element, ids *[]uint64) uint64 {
	count := r.count(len(r.fields))
	rest := len(r.fields) - count
	id, header := r.number(), r.number()
	version := header >> 24
	e.layers = make([][]index, uint8(header)+1)
	r.require(version <= 1 && uint8(header) <= topLevel)
	for layer := range e.layers {
		e.layers[layer] = make([]index, r.count(min(mostLinks, len(r.fields))))
		r.require(len(e.layers[layer]) <= r.count(mostLinks))
		for i := range e.layers[layer] {
			e.layers[layer][i], *ids = index(len(*ids)), append(*ids, r.number())
		}
		if version == 1 {
			r.number()
		}
	}
	floats := r.number()
	e.Length, e.Range = math.Float32frombits(uint32(floats)), math.Float32frombits(uint32(floats>>32))
	r.require(len(r.fields) == rest)
	return id
}

// resolve turns links into indexes, sorts them, and reports whether each leads to another element of its layer.
func (s *Set) resolve(ids []uint64, byID map[uint64]index) bool {
	for own, e := range s.elements {
		for layer, links := range e.layers {
			for i, place := range links {
				other, found := byID[ids[place]]
				if !found || other == index(own) || layer >= len(s.elements[other].layers) {
					return false
				}
				links[i] = other
			}
			slices.Sort(links)
		}
	}
	return true
}

// isMutual needs sorted links. It also refuses one that is repeated.
func (s *Set) isMutual() bool {
	for own, e := range s.elements {
		for layer, links := range e.layers {
			for i, other := range links {
				if _, found := slices.BinarySearch(s.links(other, layer), index(own)); !found || i > 0 && links[i-1] == other {
					return false
				}
			}
		}
	}
	return true
}
