package number

import (
	"math"
	"strconv"
)

// AppendFloat appends f as Redis prints a score or any other double.
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst = append(dst, '-')
		f = -f
	}
	switch {
	case math.IsInf(f, 0):
		return append(dst, "inf"...)
	case f <= 1<<62 && f == math.Trunc(f):
		return strconv.AppendInt(dst, int64(f), 10)
	}
	return appendDigits(dst, f)
}

// AppendDigits is AppendFloat without the short cut that prints whole numbers
// in full. DEBUG DIGEST hashes this spelling.
func AppendDigits(dst []byte, f float64) []byte {
	if f == 0 || math.IsInf(f, 0) || math.IsNaN(f) {
		return AppendFloat(dst, f)
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	return appendDigits(dst, math.Abs(f))
}

// AppendFull appends f with 17 significant digits, as ZSCAN spells the scores of a large set.
func AppendFull(dst []byte, f float64) []byte {
	if math.IsInf(f, 0) {
		return AppendFloat(dst, f)
	}
	return strconv.AppendFloat(dst, f, 'g', 17, 64)
}

// Fixed returns f with so many decimals, as C's printf does.
func Fixed(f float64, decimals int) string {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return string(AppendFloat(nil, f))
	}
	return strconv.FormatFloat(f, 'f', decimals, 64)
}

// appendDigits lays out a positive, finite number.
func appendDigits(dst []byte, f float64) []byte {
	const zeros = "0000000"
	significand, scale := grisu2(f)
	digits := strconv.AppendUint(make([]byte, 0, 20), significand, 10)
	point := len(digits) + scale
	exponent := point - 1
	switch {
	case scale >= 0 && scale <= len(zeros):
		return append(append(dst, digits...), zeros[:scale]...)
	case scale < 0 && (scale > -7 || -4 < exponent && exponent < 4):
		if point <= 0 {
			dst = append(append(dst, "0."...), zeros[:-point]...)
			return append(dst, digits...)
		}
		dst = append(append(dst, digits[:point]...), '.')
		return append(dst, digits[point:]...)
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}
