package value

import "slices"

// ring is a double-ended queue of chunks. Its capacity is a power of two.
type ring struct {
	slots  []chunk
	first  int
	length int
}

func (r *ring) at(i int) *chunk { return &r.slots[(r.first+i)&(len(r.slots)-1)] }

// from counts from either end.
func (r *ring) from(end End, i int) *chunk {
	if end == Tail {
		i = r.length - 1 - i
	}
	return r.at(i)
}

func (r *ring) clone() ring {
	for i := range r.length {
		r.at(i).shared = true
	}
	return ring{slots: slices.Clone(r.slots), first: r.first, length: r.length}
}

func (r *ring) resize(capacity int) {
	slots := make([]chunk, capacity)
	for i := range r.length {
		slots[i] = *r.at(i)
	}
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
		if len(c.sizes) == 0 {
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
