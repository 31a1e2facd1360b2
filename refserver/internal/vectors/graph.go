package vectors

import (
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A set keeps a hierarchical navigable small world (HNSW) graph, though its own searches do
// without. Redis searches by the graph that it finds in a file, and would miss elements in a poor one.
//
// Redis demands that every link is mutual. Each layer stays connected, since adding an
// element takes no link away, and removing one joins its neighbours.

const (
	// beamWidth is how many near elements are weighed as the neighbours of a new one.
	beamWidth = 48
	// mostLinks is the most that Redis loads for one element in one layer.
	mostLinks = 1 << 14
	topLevel  = 16
)

// levelOf lifts a quarter of each layer to the next. It needs no chance, so replicas build the same graph.
func levelOf(name string) int {
	return min(bits.TrailingZeros64(xxhash.Sum64String(name))/2, topLevel)
}

// Level returns the number of the top layer.
func (s *Set) Level() int {
	return len(s.elements[s.entry].layers) - 1
}

// Neighbours returns those of an element in each layer, from the lowest up. Their distances are zero unless measured.
func (s *Set) Neighbours(e *Element, measured bool) [][]Match {
	layers := make([][]Match, len(e.layers))
	for layer, links := range e.layers {
		layers[layer] = make([]Match, len(links))
		for n, i := range links {
			m := &layers[layer][n]
			if m.Element = s.elements[i]; measured {
				m.Distance = s.distance(&e.Vector, &m.Vector)
			}
		}
	}
	return layers
}

func (s *Set) links(i index, layer int) []index {
	return s.elements[i].layers[layer]
}

func (s *Set) between(a, b index) float32 {
	return s.distance(&s.elements[a].Vector, &s.elements[b].Vector)
}

func (s *Set) link(a, b index, layer int) {
	if max(len(s.links(a, layer)), len(s.links(b, layer))) < mostLinks {
		s.edit(a).layers[layer] = append(s.links(a, layer), b)
		s.edit(b).layers[layer] = append(s.links(b, layer), a)
	}
}

// candidate is an element that a walk has met.
type candidate struct {
	index
	distance   float32
	isExplored bool
}

// walk is the memory that one search of a layer leaves for the next.
type walk struct {
	beam []candidate
	// metIn has the last round in which each element was met.
	metIn []uint64
	round uint64
}

// explore returns the elements of a layer that lie nearest to target, the nearest first.
func (s *Set) explore(target, start index, layer, width int) []candidate {
	w := &s.walk
	w.round++
	w.metIn = append(w.metIn, make([]uint64, max(len(s.elements)-len(w.metIn), 0))...)
	w.metIn[start] = w.round
	beam := append(w.beam[:0], candidate{index: start, distance: s.between(target, start)})
	for next := 0; next < len(beam); {
		if beam[next].isExplored {
			next++
			continue
		}
		beam[next].isExplored = true
		for _, i := range s.links(beam[next].index, layer) {
			if w.metIn[i] == w.round {
				continue
			}
			w.metIn[i] = w.round
			// Among equal vectors the later ones win, since they have room for links.
			distance, at := s.between(target, i), len(beam)
			for at > 0 && (distance < beam[at-1].distance || distance == beam[at-1].distance && i > beam[at-1].index) {
				at--
			}
			if at < width {
				beam = slices.Insert(beam[:min(len(beam), width-1)], at, candidate{index: i, distance: distance})
				next = min(next, at)
			}
		}
	}
	w.beam = beam
	return beam
}

// connect links the newest element into the graph.
func (s *Set) connect(added index) {
	if added == 0 {
		s.entry = added
		return
	}
	level, start := len(s.elements[added].layers)-1, s.entry
	for layer := s.Level(); layer >= 0; layer-- {
		if layer > level {
			start = s.explore(added, start, layer, 1)[0].index
			continue
		}
		near := s.explore(added, start, layer, beamWidth)
		start = near[0].index
		s.linkToSome(added, near, layer)
	}
	if level > s.Level() {
		s.entry = added
	}
}

// linkToSome prefers candidates that lie in different directions, since those lead out of a cluster.
func (s *Set) linkToSome(added index, near []candidate, layer int) {
	var passedOver []index
	for _, c := range near {
		chosen := s.links(added, layer)
		switch {
		case len(chosen) == s.M:
			return
		case len(chosen) > 0 && len(s.links(c.index, layer)) >= 4*s.M:
		case slices.ContainsFunc(chosen, func(other index) bool { return s.between(c.index, other) < c.distance }):
			passedOver = append(passedOver, c.index)
		default:
			s.link(added, c.index, layer)
		}
	}
	for _, i := range passedOver[:min(len(passedOver), s.M-len(s.links(added, layer)))] {
		s.link(added, i, layer)
	}
}

// disconnect takes away an element's links.
func (s *Set) disconnect(gone index) {
	entry := s.entry
	if entry == gone {
		entry = 0
	}
	for layer, orphans := range s.elements[gone].layers {
		for _, i := range orphans {
			e := s.edit(i)
			e.layers[layer] = slices.DeleteFunc(e.layers[layer], func(other index) bool { return other == gone })
		}
		for n, i := range orphans {
			s.joinToOneOf(i, orphans[:n], layer)
		}
		if s.entry == gone && len(orphans) > 0 {
			entry = orphans[0]
		}
	}
	s.entry = entry
}

// joinToOneOf links an element to the nearest of others, unless it has a link to one of them.
func (s *Set) joinToOneOf(i index, others []index, layer int) {
	if len(others) == 0 || slices.ContainsFunc(s.links(i, layer), func(j index) bool { return slices.Contains(others, j) }) {
		return
	}
	nearest, least := others[0], s.between(i, others[0])
	for _, other := range others[1:] {
		if distance := s.between(i, other); distance <= least {
			nearest, least = other, distance
		}
	}
	s.link(i, nearest, layer)
}

// renumber makes the links to an element point to the index that it is about to get.
func (s *Set) renumber(from, to index) {
	for layer, neighbours := range s.elements[from].layers {
		for _, i := range neighbours {
			links := s.edit(i).layers[layer]
			links[slices.Index(links, from)] = to
		}
	}
	if s.entry == from {
		s.entry = to
	}
}
