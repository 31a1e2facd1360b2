package number

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
)

// The x87 80-bit format, which is C's long double on x86-64.
const (
	extendedPrecision   = 64
	extendedMaxExponent = 16384
	extendedMinExponent = -16445
)

const (
	// maxExtendedText is the longest number that Redis reads.
	maxExtendedText  = 5119
	extendedDecimals = 17
)

// Extended is an 80-bit float. INCRBYFLOAT and HINCRBYFLOAT compute in these,
// and a float64 would give other digits. The zero value is 0.
type Extended struct{ f big.Float }

// ParseExtended is ParseFloat for the wider format.
func ParseExtended(text []byte) (Extended, bool) {
	var x Extended
	if len(text) > maxExtendedText {
		return x, false
	}
	f, err := parse(text)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return x, false
	}
	if err == nil && math.IsInf(f, 0) {
		x.f.SetInf(f < 0)
		return x, true
	}
	if _, _, err := x.f.SetPrec(extendedPrecision).Parse(string(text), 0); err != nil {
		return Extended{}, false
	}
	underflows := x.f.MantExp(nil) < extendedMinExponent || x.f.Sign() == 0 && !spellsZero(text)
	return x, x.Finite() && !underflows
}

// Finite reports whether x is not an infinity.
func (x Extended) Finite() bool {
	return !x.f.IsInf() && x.f.MantExp(nil) <= extendedMaxExponent
}

// MaxExtended returns the greatest finite number.
func MaxExtended() (x Extended) {
	x.f.SetUint64(math.MaxUint64)
	x.f.SetMantExp(&x.f, extendedMaxExponent-extendedPrecision)
	return x
}

// Neg returns -x.
func (x Extended) Neg() (negated Extended) {
	negated.f.Neg(&x.f)
	return negated
}

// Less reports whether x is less than y.
func (x Extended) Less(y Extended) bool {
	return x.f.Cmp(&y.f) < 0
}

// Add returns x + y, and whether that is a finite number.
func (x Extended) Add(y Extended) (sum Extended, finite bool) {
	if !x.Finite() || !y.Finite() {
		return sum, false
	}
	sum.f.SetPrec(extendedPrecision).Add(&x.f, &y.f)
	return sum, sum.Finite()
}

// Append appends a finite x, rounded to 17 decimals, with no exponent and no trailing zeros.
func (x Extended) Append(dst []byte) []byte {
	if f, accuracy := x.f.Float64(); accuracy == big.Exact {
		var room [48]byte
		return appendTrimmed(dst, strconv.AppendFloat(room[:0], f, 'f', extendedDecimals, 64))
	}
	return appendTrimmed(dst, x.f.Append(nil, 'f', extendedDecimals))
}

func appendTrimmed(dst, decimals []byte) []byte {
	text := bytes.TrimSuffix(bytes.TrimRight(decimals, "0"), []byte("."))
	if string(text) == "-0" {
		text = text[1:]
	}
	return append(dst, text...)
}
