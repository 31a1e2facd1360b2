package lua

import "slices"

// maxSpare is the largest buffer that is kept for the next string.
const maxSpare = 64 << 10

// Buffer builds a string within the limits.
type Buffer struct {
	machine *Machine
	bytes   []byte
}

// NewBuffer returns an empty buffer.
func (m *Machine) NewBuffer() *Buffer {
	b := &Buffer{m, m.spare}
	m.spare = nil
	return b
}

func (b *Buffer) reserve(more int) {
	if more > cap(b.bytes)-len(b.bytes) {
		b.grow(more)
	}
}

func (b *Buffer) grow(more int) {
	b.machine.Reserve(len(b.bytes) + more)
	b.bytes = slices.Grow(b.bytes, more)
}

// Add appends a text.
func (b *Buffer) Add(text string) {
	b.reserve(len(text))
	b.bytes = append(b.bytes, text...)
}

// AddByte appends a byte.
func (b *Buffer) AddByte(c byte) {
	b.reserve(1)
	b.bytes = append(b.bytes, c)
}

// AddNumber appends a number as C's %g does with so many digits.
func (b *Buffer) AddNumber(n float64, digits int) {
	b.reserve(longestNumber)
	b.bytes = appendNumber(b.bytes, n, digits)
}

// addText appends a string or a number.
func (b *Buffer) addText(v Value) {
	if text, isString := v.AsString(); isString {
		b.Add(text)
	} else {
		b.AddNumber(v.number(), usualDigits)
	}
}

// Len returns the length so far.
func (b *Buffer) Len() int {
	return len(b.bytes)
}

// Value returns the string, and ends the use of the buffer.
func (b *Buffer) Value() Value {
	b.machine.Reserve(len(b.bytes))
	if cap(b.bytes) > maxSpare {
		return ownedString(b.bytes)
	}
	b.machine.spare = b.bytes[:0]
	return Copy(b.machine, b.bytes)
}

// Copy returns a string that keeps no large one alive. Short ones share a block,
// since an allocation costs more than all else that is done with them.
func Copy[T string | []byte](m *Machine, text T) Value {
	const blockSize, longestShared = 256, 48
	if len(text) > longestShared {
		return ownedString(append([]byte(nil), text...))
	}
	if len(text) > cap(m.block) {
		m.block = make([]byte, 0, blockSize)
	}
	copied := append(m.block, text...)
	m.block = copied[len(copied):]
	return ownedString(copied)
}
