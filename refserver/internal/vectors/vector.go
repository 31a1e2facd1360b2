package vectors

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// MaxDimension is the most components that Redis takes in a vector.
const MaxDimension = 1 << 16

// Quantization is how a set stores components. The numbers are those of an RDB.
type Quantization uint8

// A component takes four bytes, one byte or one bit.
const (
	Float32 Quantization = iota
	Int8
	Binary
)

// String returns the name that VINFO reports.
func (q Quantization) String() string {
	return [...]string{"f32", "int8", "bin"}[q]
}

// Vector is a direction and a length. It is never changed.
type Vector struct {
	// Data holds the components of the unit vector, in little-endian order.
	Data []byte
	// Length is that of the vector that was given, and Range the component that 127 stands for under Int8.
	Length, Range float32
}

// Shape is what all vectors of a set have in common.
type Shape struct {
	Dimension    int
	Quantization Quantization
}

func (s Shape) dataSize() int {
	return [...]int{4 * s.Dimension, s.Dimension, (s.Dimension + 63) / 64 * 8}[s.Quantization]
}

// Floats reads little-endian numbers of four bytes each.
func Floats(data []byte) []float32 {
	floats := make([]float32, len(data)/4)
	for i := range floats {
		floats[i] = floatAt(data[4*i:])
	}
	return floats
}

func floatAt(data []byte) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(data))
}

// lengthOf sums four squares at a time, and rounds each, as Redis does. A replica
// would otherwise hold other bytes than its primary. A zero vector counts as a unit.
func lengthOf(components []float32) float32 {
	var total float32
	whole := len(components) &^ 3
	for c := range slices.Chunk(components[:whole], 4) {
		total += float32(c[0]*c[0]) + float32(c[1]*c[1]) + float32(c[2]*c[2]) + float32(c[3]*c[3])
	}
	for _, c := range components[whole:] {
		total += float32(c * c)
	}
	if total == 0 {
		return 1
	}
	return float32(math.Sqrt(float64(total)))
}

// Quantize returns the stored form of components, which must fit the dimension.
func (s Shape) Quantize(components []float32) Vector {
	v := Vector{Data: make([]byte, s.dataSize()), Length: lengthOf(components)}
	for i, c := range components {
		switch c /= v.Length; {
		case s.Quantization == Float32:
			binary.LittleEndian.PutUint32(v.Data[4*i:], math.Float32bits(c))
		case s.Quantization == Binary && c > 0:
			v.Data[i/8] |= 1 << (i % 8)
		case s.Quantization == Int8 && max(c, -c) > v.Range:
			v.Range = max(c, -c)
		}
	}
	if v.Range > 0 {
		scale := math.MaxInt8 / v.Range
		for i, c := range components {
			v.Data[i] = byte(int32(math.Round(float64(c / v.Length * scale))))
		}
	}
	return v
}

// Components undoes Quantize, as far as that can be done.
func (s Shape) Components(v Vector) []float32 {
	components := make([]float32, s.Dimension)
	for i := range components {
		switch s.Quantization {
		case Float32:
			components[i] = floatAt(v.Data[4*i:]) * v.Length
		case Int8:
			components[i] = float32(int8(v.Data[i])) * v.Range / math.MaxInt8 * v.Length
		case Binary:
			components[i] = float32(v.Data[i/8]>>(i%8)&1)*2 - 1
		}
	}
	return components
}

// distance runs from 0, for the same direction, to 2 for the opposite one.
func (s Shape) distance(a, b *Vector) float32 {
	switch s.Quantization {
	case Float32:
		return 1 - floatProduct(a.Data, b.Data)
	case Int8:
		cosine := float32(byteProduct(a.Data, b.Data)) * (a.Range / math.MaxInt8 * (b.Range / math.MaxInt8))
		return min(max(1-cosine, 0), 2)
	}
	differing := 0
	for i := 0; i < len(a.Data); i += 8 {
		differing += bits.OnesCount64(binary.LittleEndian.Uint64(a.Data[i:]) ^ binary.LittleEndian.Uint64(b.Data[i:]))
	}
	return float32(2*differing) / float32(s.Dimension)
}

func floatProduct(a, b []byte) (sum float32) {
	for ; len(a) >= 16 && len(b) >= 16; a, b = a[16:], b[16:] {
		sum += (floatAt(a)*floatAt(b) + floatAt(a[4:])*floatAt(b[4:])) + (floatAt(a[8:])*floatAt(b[8:]) + floatAt(a[12:])*floatAt(b[12:]))
	}
	for i := 0; i < len(a); i += 4 {
		sum += floatAt(a[i:]) * floatAt(b[i:])
	}
	return sum
}

func byteProduct(a, b []byte) (sum int32) {
	times := func(x, y byte) int32 { return int32(int8(x)) * int32(int8(y)) }
	for ; len(a) >= 8 && len(b) >= 8; a, b = a[8:], b[8:] {
		sum += times(a[0], b[0]) + times(a[1], b[1]) + times(a[2], b[2]) + times(a[3], b[3]) +
			times(a[4], b[4]) + times(a[5], b[5]) + times(a[6], b[6]) + times(a[7], b[7])
	}
	for i, x := range a {
		sum += times(x, b[i])
	}
	return sum
}

// Projection reduces vectors to fewer components. It has a row of weights for each of those.
type Projection [][]float32

// NewProjection returns the first rows of a Hadamard matrix, which are the weights that Redis chooses.
func NewProjection(from, to int) Projection {
	weight := float32(1 / math.Sqrt(float64(from)))
	rows := make(Projection, to)
	for row := range rows {
		rows[row] = make([]float32, from)
		for column := range from {
			rows[row][column] = weight * float32(1-bits.OnesCount(uint(row&column))%2*2)
		}
	}
	return rows
}

// From returns the dimension that it takes, or zero if it is nil.
func (p Projection) From() int {
	if p == nil {
		return 0
	}
	return len(p[0])
}

// Apply returns the reduced vector.
func (p Projection) Apply(components []float32) []float32 {
	reduced := make([]float32, len(p))
	for i, row := range p {
		for column, weight := range row {
			reduced[i] += float32(weight * components[column])
		}
	}
	return reduced
}
