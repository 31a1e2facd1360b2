package value

import (
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
)

// chunk is a node of a list.
type chunk struct {
	pack   packed.Listpack
	length int32
	// isShared says that a clone may be reading pack.
	isShared bool
}

// ring is a double-ended queue of chunks. Its capacity is a power of two.
type ring struct {
	slots  []chunk
	first  int
	length int
}

func (r *ring) at(i int) *chunk { return &r.slots[(r.first+i)&(len(r.slots)-1)] }

// number returns that of the chunk which is i from one end.
func (r *ring) number(end End, i int) int {
	if end == Tail {
		return r.length - 1 - i
	}
	return i
}

func (r *ring) from(end End, i int) *chunk { return r.at(r.number(end, i)) }

func (r *ring) clone() ring {
	for i := range r.length {
		r.at(i).isShared = true
	}
	return ring{slots: slices.Clone(r.slots), first: r.first, length: r.length}
}

func (r *ring) resize(capacity int) {
	slots := make([]chunk, capacity)
	for i := range r.length {
		slots[i] = *r.at(i)
	}
	clear(r.slots) // The first lie in the list itself.
	r.slots, r.first = slots, 0
}

// insert makes room by moving the chunks on the shorter side.
func (r *ring) insert(i int, c chunk) {
	if r.length == len(r.slots) {
		r.resize(max(2*r.length, 1))
	}
	if i < r.length-i {
		r.first--
		for j := range i {
			*r.at(j) = *r.at(j + 1)
		}
	} else {
		for j := r.length; j > i; j-- {
			*r.at(j) = *r.at(j - 1)
		}
	}
	r.length++
	*r.at(i) = c
}

func (r *ring) remove(i int) {
	*r.at(i) = chunk{}
	if i < r.length-i {
		r.dropEmpty(Head, i+1)
	} else {
		r.dropEmpty(Tail, r.length-i)
	}
}

// dropEmpty removes the empty chunks among the count nearest to one end.
func (r *ring) dropEmpty(end End, count int) {
	dropped := 0
	for i := count - 1; i >= 0; i-- {
		c := *r.from(end, i)
		*r.from(end, i) = chunk{}
		if c.length == 0 {
			dropped++
		} else {
			*r.from(end, i+dropped) = c
		}
	}
	r.length -= dropped
	if end == Head {
		r.first += dropped
	}
	if r.length < len(r.slots)/4 {
		r.resize(len(r.slots) / 2)
	}
}
