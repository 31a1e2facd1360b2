package number

import (
	"math"
	"math/big"
	"strconv"
)

// Wide is a number of the 80-bit format that stays a float64 for as long as that is exact, which is far quicker.
// Unlike an Extended, it may be NaN. The zero value is 0.
type Wide struct {
	narrow float64
	// wide is the value unless it is nil, and is finite.
	wide *big.Float
}

// WideOf returns f.
func WideOf(f float64) Wide { return Wide{narrow: f} }

// WideDecimal returns digits / 10^scale, for a scale of at most 18.
func WideDecimal(digits int64, scale int) Wide {
	if -1<<53 <= digits && digits <= 1<<53 {
		if scale == 0 {
			return Wide{narrow: float64(digits)}
		}
		// The quotient is exact if the fives cancel out.
		if power := math.Pow10(scale); digits%(int64(power)>>scale) == 0 {
			return Wide{narrow: float64(digits) / power}
		}
	}
	var dividend, divisor big.Float
	return Wide{wide: newExtended().Quo(dividend.SetInt64(digits), divisor.SetInt64(int64(math.Pow10(scale))))}
}

// ParseWide is ParseExtended for a Wide.
func ParseWide(text []byte) (Wide, bool) {
	x, valid := ParseExtended(text)
	if !valid {
		return Wide{}, false
	}
	return wideOf(&x), true
}

func newExtended() *big.Float { return new(big.Float).SetPrec(extendedPrecision) }

func wideOf(x *Extended) Wide {
	if !x.Finite() {
		return Wide{narrow: math.Inf(x.f.Sign())}
	}
	return Wide{wide: &x.f}
}

// IsNarrow reports whether x is kept as a float64.
func (x Wide) IsNarrow() bool { return x.wide == nil }

func (x Wide) isFinite() bool { return math.Abs(x.narrow) <= math.MaxFloat64 }

func (x Wide) big() *big.Float {
	if x.wide != nil {
		return x.wide
	}
	return big.NewFloat(x.narrow)
}

// Add returns x + y.
func (x Wide) Add(y Wide) Wide {
	sum := x.narrow + y.narrow
	isExact := x.wide == nil && y.wide == nil && sum-x.narrow == y.narrow && sum-y.narrow == x.narrow
	if isExact || !x.isFinite() || !y.isFinite() {
		return Wide{narrow: sum}
	}
	var z Extended
	z.f.SetPrec(extendedPrecision).Add(x.big(), y.big())
	return wideOf(&z)
}

// Less reports whether x < y. Neither may be NaN.
func (x Wide) Less(y Wide) bool {
	if x.wide == nil && y.wide == nil {
		return x.narrow < y.narrow
	}
	return x.big().Cmp(y.big()) < 0
}

// Truncate returns x without its fraction, and whether x lies within the range of an int64.
func (x Wide) Truncate() (int64, bool) {
	if x.wide == nil {
		return int64(x.narrow), -1<<63 <= x.narrow && x.narrow < 1<<63
	}
	n, accuracy := x.wide.Int64()
	return n, accuracy == big.Exact || n != math.MinInt64 && n != math.MaxInt64
}

// Append appends x as C's %.17Lg does.
func (x Wide) Append(dst []byte) []byte {
	switch {
	case x.wide != nil:
		return x.wide.Append(dst, 'g', extendedDecimals)
	case math.IsNaN(x.narrow):
		return append(dst, "nan"...)
	case !x.isFinite():
		return AppendFloat(dst, x.narrow)
	}
	return strconv.AppendFloat(dst, x.narrow, 'g', extendedDecimals, 64)
}
