package replication

import "slices"

// backlog is the last bytes of the stream, in a ring that grows up to its size.
type backlog struct {
	ring   []byte
	size   int
	oldest int // where the ring begins, once it is full
}

// len is zero for no backlog.
func (b *backlog) len() int {
	if b == nil {
		return 0
	}
	return len(b.ring)
}

func (b *backlog) add(data []byte) {
	data = data[max(len(data)-b.size, 0):]
	room := min(b.size-len(b.ring), len(data))
	b.ring = append(b.ring, data[:room]...)
	for data = data[room:]; len(data) > 0; {
		n := copy(b.ring[b.oldest:], data)
		data, b.oldest = data[n:], (b.oldest+n)%b.size
	}
}

// last returns a copy of the newest n bytes, of which there must be so many.
func (b *backlog) last(n int) []byte {
	older, newer := b.ring[b.oldest:], b.ring[:b.oldest]
	return slices.Concat(older[len(older)-max(n-len(newer), 0):], newer[max(len(newer)-n, 0):])
}

func (b *backlog) resize(size int) {
	*b = backlog{ring: b.last(min(size, len(b.ring))), size: size}
}
