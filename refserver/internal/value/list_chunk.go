package value

import (
	"bytes"
	"iter"
	"slices"
)

const (
	chunkElements = 128
	// chunkBytes bounds what one write moves. A longer element has a chunk to itself.
	chunkBytes    = 4096
	chunkOverhead = 56
)

// chunk is a run of list elements, stored end to end. It holds no pointers to
// them, so the garbage collector has little to trace in a long list.
type chunk struct {
	data  []byte
	sizes []uint32
	// shared says that a clone may be reading data and sizes.
	shared bool
}

func (c *chunk) fits(element []byte) bool {
	return len(c.sizes) == 0 || len(c.sizes) < chunkElements && len(c.data)+len(element) <= chunkBytes
}

// emptyLike returns an empty chunk with room for what this one holds.
func (c *chunk) emptyLike() chunk {
	return chunk{data: make([]byte, 0, min(len(c.data), chunkBytes)), sizes: make([]uint32, 0, len(c.sizes))}
}

// own makes the chunk safe to write to.
func (c *chunk) own() {
	if c.shared {
		*c = chunk{data: slices.Clone(c.data), sizes: slices.Clone(c.sizes)}
	}
}

// offset returns where the element at a position starts in data.
func (c *chunk) offset(at int) (offset int) {
	if at <= len(c.sizes)/2 {
		for _, size := range c.sizes[:at] {
			offset += int(size)
		}
		return offset
	}
	for _, size := range c.sizes[at:] {
		offset += int(size)
	}
	return len(c.data) - offset
}

func (c *chunk) element(at int) []byte {
	return c.data[c.offset(at):][:c.sizes[at]]
}

// walk yields positions and elements, from a position towards one end.
func (c *chunk) walk(start int, towards End) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		at, offset := start, c.offset(start)
		for at < len(c.sizes) && yield(at, c.data[offset:][:c.sizes[at]]) {
			switch {
			case towards == Tail:
				offset += int(c.sizes[at])
				at++
			case at == 0:
				return
			default:
				at--
				offset -= int(c.sizes[at])
			}
		}
	}
}

func (c *chunk) insert(at int, element []byte) {
	c.own()
	c.data = slices.Insert(c.data, c.offset(at), element...)
	c.sizes = slices.Insert(c.sizes, at, uint32(len(element)))
}

func (c *chunk) remove(at int) {
	if at == 0 {
		c.data, c.sizes = c.data[c.sizes[0]:], c.sizes[1:]
		return
	}
	c.own()
	offset := c.offset(at)
	c.data = slices.Delete(c.data, offset, offset+int(c.sizes[at]))
	c.sizes = slices.Delete(c.sizes, at, at+1)
}

// removeEqual deletes up to limit copies of element, nearest to one end first.
func (c *chunk) removeEqual(from End, element []byte, limit int) int {
	var matches []int
	for at, candidate := range c.walk(0, Tail) {
		if bytes.Equal(candidate, element) {
			matches = append(matches, at)
		}
	}
	count := min(len(matches), limit)
	if from == Tail {
		matches = matches[len(matches)-count:]
	}
	for _, at := range slices.Backward(matches[:count]) {
		c.remove(at)
	}
	return count
}

// split cuts off the elements from a position on, and returns them.
func (c *chunk) split(at int) chunk {
	offset := c.offset(at)
	rest := chunk{data: slices.Clone(c.data[offset:]), sizes: slices.Clone(c.sizes[at:])}
	c.data, c.sizes = c.data[:offset], c.sizes[:at]
	return rest
}
