// Package vectors owns the vector sets of Redis 8: named vectors with attributes,
// searched by the angle between them. A search is exact, as with Redis's TRUTH.
package vectors

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tidwall/btree"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/digest"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Element is a member of a set. Only the set writes to it.
type Element struct {
	Name string
	Vector
	// Attributes is meant to be JSON. HasAttributes tells an empty text from none.
	Attributes    string
	HasAttributes bool

	// layers has its neighbours in each layer of the graph that it reaches, from the lowest up.
	layers [][]index
	// writer is the only set that may change it in place.
	writer *writer
}

// index is a place in Set.elements.
type index = int32

// writer has a size, so that each has an address of its own.
type writer struct{ _ byte }

// Set is a vector set. A nil one stands for a missing key.
type Set struct {
	Shape
	// M is the number of links that a new element gets in each layer.
	M int
	// Projection is nil unless the set reduces the vectors that it is given.
	Projection Projection
	// Additions counts the vectors that were ever stored, and Described the elements with attributes.
	Additions, Described int

	elements []*Element
	byName   *btree.Map[string, index]
	// entry is an element of the top layer.
	entry  index
	size   int64
	writer *writer
	walk   walk
}

// New returns an empty set.
func New(shape Shape, m int, projection Projection) *Set {
	return &Set{Shape: shape, M: m, Projection: projection, byName: &btree.Map[string, index]{}, writer: &writer{}}
}

func (s *Set) Type() string     { return rdb.VectorSetType }
func (s *Set) Encoding() string { return "raw" }

// Size takes each element to have the mean number of links.
func (s *Set) Size() int64 {
	const header, element = 256, 224
	return header + s.size + int64(len(s.elements)*(element+3*s.M*4)+4*s.Dimension*s.Projection.From())
}

func (s *Set) Clone() value.Value {
	clone := *s
	clone.elements, clone.byName, clone.walk = slices.Clone(s.elements), s.byName.Copy(), walk{}
	s.writer, clone.writer = &writer{}, &writer{}
	return &clone
}

// Len counts the elements.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.elements)
}

// Find returns nil if there is no element of that name.
func (s *Set) Find(name string) *Element {
	if s != nil {
		if i, found := s.byName.Get(name); found {
			return s.elements[i]
		}
	}
	return nil
}

// All yields the elements in no order.
func (s *Set) All() iter.Seq2[string, *Element] {
	return func(yield func(string, *Element) bool) {
		for _, e := range s.elements {
			if !yield(e.Name, e) {
				return
			}
		}
	}
}

// Random returns an element of a set that has some.
func (s *Set) Random(random *rand.Rand) (string, *Element) {
	e := s.elements[random.IntN(len(s.elements))]
	return e.Name, e
}

// NamesFrom yields the names in the order of their bytes.
func (s *Set) NamesFrom(first string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s != nil {
			s.byName.Ascend(first, func(name string, _ index) bool { return yield(name) })
		}
	}
}

// Put adds an element, or gives one another vector and leaves its attributes.
func (s *Set) Put(name string, v Vector) (added bool) {
	e := &Element{Name: name, Vector: v}
	old := s.Find(name)
	if old != nil {
		e.Attributes, e.HasAttributes = old.Attributes, old.HasAttributes
		s.Remove(name)
	}
	e.layers = make([][]index, levelOf(name)+1)
	s.connect(s.hold(e))
	s.Additions++
	return old == nil
}

// hold takes in an element without touching the graph.
func (s *Set) hold(e *Element) index {
	i := index(len(s.elements))
	e.writer = s.writer
	s.elements = append(s.elements, e)
	s.byName.Set(e.Name, i)
	s.count(e, 1)
	return i
}

func (s *Set) count(e *Element, sign int) {
	s.size += int64(sign * (len(e.Name) + len(e.Data) + len(e.Attributes)))
	if e.HasAttributes {
		s.Described += sign
	}
}

// Remove reports whether there was an element of that name.
func (s *Set) Remove(name string) bool {
	i, found := s.byName.Delete(name)
	if !found {
		return false
	}
	s.count(s.elements[i], -1)
	s.disconnect(i)
	last := index(len(s.elements) - 1)
	if i != last {
		s.renumber(last, i)
		s.elements[i] = s.elements[last]
		s.byName.Set(s.elements[i].Name, i)
	}
	s.elements = slices.Delete(s.elements, int(last), int(last)+1)
	return true
}

// Describe sets or removes the attributes of an element that exists.
func (s *Set) Describe(name, attributes string, has bool) {
	i, _ := s.byName.Get(name)
	e := s.edit(i)
	s.count(e, -1)
	e.Attributes, e.HasAttributes = attributes, has
	s.count(e, 1)
}

// edit copies an element that a clone may share.
func (s *Set) edit(i index) *Element {
	if shared := s.elements[i]; shared.writer != s.writer {
		own := *shared
		own.writer, own.layers = s.writer, slices.Clone(shared.layers)
		for layer, links := range own.layers {
			own.layers[layer] = slices.Clone(links)
		}
		s.elements[i] = &own
	}
	return s.elements[i]
}

// Match is an element at a distance from a query.
type Match struct {
	*Element
	Distance float32
}

// Similarity runs from 1, for the same direction, to 0 for the opposite one.
func (m Match) Similarity() float64 {
	return 1 - float64(m.Distance)/2
}

// Nearest returns up to count of the elements that admits takes, the nearest first. It asks only about those that are near enough.
func (s *Set) Nearest(query Vector, count int, admits func(Match) bool) []Match {
	byDistance := func(a, b Match) int {
		if order := cmp.Compare(a.Distance, b.Distance); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	}
	var best []Match
	var worst Match
	trim := func() {
		slices.SortFunc(best, byDistance)
		best = best[:min(count, len(best))]
	}
	for _, e := range s.elements {
		m := Match{e, s.distance(&query, &e.Vector)}
		if worst.Element != nil && (m.Distance > worst.Distance || byDistance(m, worst) > 0) || !admits(m) {
			continue
		}
		if best = append(best, m); len(best) == 2*count {
			trim()
			worst = best[count-1]
		}
	}
	trim()
	return best
}

// Digest is a digest.Digester, and gives Redis's digest.
func (s *Set) Digest(sum *digest.Sum) {
	var all digest.Sum
	add := func(texts ...string) {
		var sequence digest.Sum
		for _, text := range texts {
			digest.Chain(&sequence, text)
		}
		digest.Add(&all, sequence[:])
	}
	add(strconv.Itoa(s.Len()), strconv.Itoa(s.Dimension))
	for _, e := range s.elements {
		if e.HasAttributes {
			add(string(e.Data), e.Name, e.Attributes)
		} else {
			add(string(e.Data), e.Name)
		}
	}
	digest.Add(sum, all[:])
}
