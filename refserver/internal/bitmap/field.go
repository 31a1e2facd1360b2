package bitmap

import "math"

// Overflow says what becomes of a result that does not fit its field.
type Overflow int

// The policies of BITFIELD.
const (
	Wrap Overflow = iota
	Saturate
	Fail
)

// Field is an integer within a bitmap, most significant bit first. It has up to
// 64 bits if signed and 63 if not, so its value always fits an int64.
type Field struct {
	Offset int64
	Width  int64
	Signed bool
}

// Get returns the field's value.
func (f Field) Get(data []byte) int64 {
	var n int64
	for i := range f.Width {
		n = n<<1 | int64(Get(data, f.Offset+i))
	}
	return f.wrap(n)
}

// Set stores the low bits of n in a field that lies within data.
func (f Field) Set(data []byte, n int64) {
	for i := range f.Width {
		Set(data, f.Offset+i, byte(n>>(f.Width-1-i)&1))
	}
}

// Add returns n + increment as the field would hold it, or false if it fails.
// To an unsigned field, a negative n is a very large number.
func (f Field) Add(n, increment int64, overflow Overflow) (int64, bool) {
	least, greatest := int64(0), int64(1)<<f.Width-1
	if f.Signed {
		greatest = math.MaxInt64 >> (64 - f.Width)
		least = -greatest - 1
	}
	sum := n + increment
	carried := sum < n != (increment < 0)
	tooLarge := carried && increment > 0 || !carried && sum > greatest || n < 0 && !f.Signed
	// So is, in Redis, a number so low that its distance from the greatest overflows.
	tooLarge = tooLarge || f.Width < 64 && n < 0 && greatest-n < 0 && f.Signed
	switch {
	case overflow == Wrap || !tooLarge && !carried && sum >= least:
		return f.wrap(sum), true
	case overflow == Fail:
		return 0, false
	case tooLarge:
		return greatest, true
	}
	return least, true
}

// wrap keeps the low bits of n.
func (f Field) wrap(n int64) int64 {
	spare := 64 - f.Width
	if f.Signed {
		return n << spare >> spare
	}
	return int64(uint64(n) << spare >> spare)
}
