package number

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// Redis picks a double's digits with Loitsch's Grisu2. They always read back as
// the same double, but now and then are not the ones that strconv picks: 1e23
// has sixteen nines. Replies and digests show the difference.

// binary is the number mantissa × 2^exponent.
type binary struct {
	mantissa uint64
	exponent int
}

// The powers of ten that a number may be scaled by.
const (
	firstPower = -348
	powerStep  = 8
	powerCount = 87
)

var powersOfTen = sync.OnceValue(func() []binary {
	powers := make([]binary, powerCount)
	for i := range powers {
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(firstPower+i*powerStep))
		power := new(big.Float).SetPrec(64).SetRat(exact)
		powers[i].exponent = power.MantExp(nil) - 64
		powers[i].mantissa, _ = power.SetMantExp(power, -powers[i].exponent).Uint64()
	}
	return powers
})

// scaling returns a power of ten, and its logarithm, whose product with a
// 64-bit mantissa at this exponent has 32 to 60 bits after the point.
func scaling(exponent int) (power binary, log10, fractionBits int) {
	powers := powersOfTen()
	i := (int(-float64(exponent+powerCount)*(math.Ln2/math.Ln10)) - firstPower) / powerStep
	for {
		switch fractionBits = -(exponent + powers[i].exponent + 64); {
		case fractionBits > 60:
			i++
		case fractionBits < 32:
			i--
		default:
			return powers[i], firstPower + i*powerStep, fractionBits
		}
	}
}

// neighbourhood returns f and the points halfway to the doubles on either side,
// as 64-bit mantissas with one exponent.
func neighbourhood(f float64) (low, middle, high uint64, exponent int) {
	const hiddenBit = 1 << 52
	mantissa := math.Float64bits(f) % hiddenBit
	biased := int(math.Float64bits(f) / hiddenBit)
	if biased > 0 {
		mantissa += hiddenBit
	}
	middle = 4 * mantissa
	low, high = middle-2, middle+2
	if mantissa == hiddenBit {
		low++ // Doubles are twice as dense below a power of two.
	}
	shift := bits.LeadingZeros64(high)
	return low << shift, middle << shift, high << shift, max(biased, 1) - 1077 - shift
}

// grisu2 returns digits and scale such that digits × 10^scale reads back as f,
// which must be positive and finite.
func grisu2(f float64) (digits uint64, scale int) {
	low, middle, high, exponent := neighbourhood(f)
	power, log10, fractionBits := scaling(exponent)
	scaled := func(mantissa uint64) uint64 {
		upper, lower := bits.Mul64(mantissa, power.mantissa)
		return upper + lower>>63
	}
	// Each product may be off by one, so the interval shrinks to stay safe.
	high = scaled(high) - 1
	width := high - (scaled(low) + 1)
	toMiddle := high - scaled(middle)

	// Cut high short at the coarsest decimal place that stays in the interval.
	unit := uint64(1) << fractionBits
	digits, cut := high/unit, high%unit
	scale = -log10
	if cut <= width {
		for cut+digits%10*unit <= width {
			cut += digits % 10 * unit
			digits /= 10
			unit *= 10
			scale++
		}
	} else {
		for cut >= width {
			digits = digits*10 + cut*10/unit
			cut = cut * 10 % unit
			width *= 10
			toMiddle *= 10
			scale--
		}
	}

	// Step the last digit down while that comes nearer to f.
	for cut < toMiddle && width-cut >= unit && (cut+unit < toMiddle || toMiddle-cut > cut+unit-toMiddle) {
		digits--
		cut += unit
	}
	return digits, scale
}
