package rdb

import "encoding/binary"

// listpackBuilder builds one listpack after another in the same memory.
type listpackBuilder struct {
	data  []byte
	count int
}

// begin makes room for the header before the first entry, and returns where the next entry starts.
func (b *listpackBuilder) begin() int {
	if b.count == 0 {
		b.data = append(b.data[:0], zeros[:listpackHeader]...)
	}
	return len(b.data)
}

func (b *listpackBuilder) strings(elements ...string) {
	for _, s := range elements {
		if n, ok := exactInteger(s); ok {
			b.numbers(n)
			continue
		}
		start := b.begin()
		switch size := len(s); {
		case size < 1<<6:
			b.data = append(b.data, 0x80|byte(size))
		case size < 1<<12:
			b.data = append(b.data, 0xe0|byte(size>>8), byte(size))
		default:
			b.data = binary.LittleEndian.AppendUint32(append(b.data, 0xf0), uint32(size))
		}
		b.data = append(b.data, s...)
		b.endEntry(start)
	}
}

func (b *listpackBuilder) numbers(numbers ...int64) {
	for _, n := range numbers {
		start := b.begin()
		switch {
		case n >= 0 && n < 1<<7:
			b.data = append(b.data, byte(n))
		case fits(n, 13):
			b.data = append(b.data, 0xc0|byte(n>>8)&0x1f, byte(n))
		case fits(n, 16):
			b.data = appendInteger(append(b.data, 0xf1), n, 2)
		case fits(n, 24):
			b.data = appendInteger(append(b.data, 0xf2), n, 3)
		case fits(n, 32):
			b.data = appendInteger(append(b.data, 0xf3), n, 4)
		default:
			b.data = appendInteger(append(b.data, 0xf4), n, 8)
		}
		b.endEntry(start)
	}
}

// endEntry appends the backward length. Redis takes a byte more than needed for a length whose two or more
// groups of seven bits are all ones, and expects the same of others.
func (b *listpackBuilder) endEntry(start int) {
	size := len(b.data) - start
	shift := 0
	for size > 127 && (size+1)>>(shift+7) > 0 {
		shift += 7
	}
	b.data = append(b.data, byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		b.data = append(b.data, byte(size>>shift)|0x80)
	}
	b.count++
}

// finish returns the listpack, valid until the next is begun.
func (b *listpackBuilder) finish() []byte {
	b.begin()
	b.data = append(b.data, packedEnd)
	binary.LittleEndian.PutUint32(b.data, uint32(len(b.data)))
	binary.LittleEndian.PutUint16(b.data[4:], uint16(min(b.count, uncounted)))
	b.count = 0
	return b.data
}
