package engine

// queue is first in, first out, and allocates only to grow.
type queue[T any] struct {
	items      []T // a power of two long
	head, tail uint
}

func (q *queue[T]) len() int {
	return int(q.tail - q.head)
}

func (q *queue[T]) push(item T) {
	q.reserve(1)
	*q.vacancy() = item
	q.admit()
}

// reserve makes room for n more items.
func (q *queue[T]) reserve(n int) {
	for q.len()+n > len(q.items) {
		q.grow()
	}
}

// vacancy returns the reserved place after the last item. admit adds what is there.
func (q *queue[T]) vacancy() *T {
	return &q.items[q.tail&uint(len(q.items)-1)]
}

func (q *queue[T]) admit() {
	q.tail++
}

func (q *queue[T]) front() *T {
	return &q.items[q.head&uint(len(q.items)-1)]
}

// at returns the item that has i others before it.
func (q *queue[T]) at(i int) *T {
	return &q.items[(q.head+uint(i))&uint(len(q.items)-1)]
}

func (q *queue[T]) pop() {
	q.head++
}

func (q *queue[T]) grow() {
	items := make([]T, max(1, 2*len(q.items)))
	n := q.len()
	for i := range n {
		items[i] = *q.front()
		q.pop()
	}
	*q = queue[T]{items: items, tail: uint(n)}
}

// parked is a request that waits for its time.
type parked struct {
	until   int64
	request Request
}

// parking is a heap of requests, soonest first. container/heap would allocate
// for each one.
type parking []parked

func (p *parking) add(until int64, r *Request) {
	*p = append(*p, parked{until, *r})
	heap := *p
	for i := len(heap) - 1; i > 0 && heap[i].until < heap[(i-1)/2].until; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

func (p parking) soonest() int64 {
	if len(p) == 0 {
		return never
	}
	return p[0].until
}

// take moves the soonest request into r.
func (p *parking) take(r *Request) {
	heap := *p
	*r = heap[0].request
	heap[0] = heap[len(heap)-1]
	heap = heap[:len(heap)-1]
	*p = heap
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].until < heap[child].until {
			child++
		}
		if heap[i].until <= heap[child].until {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
