package geo

import "math"

// trig is the functions that a distance is computed with.
type trig struct{ sin, cos, asin func(float64) float64 }

var (
	// quick can be wrong in the last bit, and otherwise than C's library is.
	quick = trig{math.Sin, math.Cos, math.Asin}
	// rounded gives the nearest float64, as C's library nearly always does.
	rounded = trig{
		sin:  func(x float64) float64 { return taylor(x, 1).high },
		cos:  func(x float64) float64 { return taylor(x, 0).high },
		asin: roundedAsin,
	}
)

// wide is a number of twice the precision, as the sum of two floats.
type wide struct{ high, low float64 }

// exactSum returns a + b with what rounding lost of it.
func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, a - (sum - fromB) + (b - fromB)}
}

func (w wide) plus(v wide) wide {
	sum := exactSum(w.high, v.high)
	return exactSum(sum.high, sum.low+w.low+v.low)
}

func (w wide) times(x float64) wide {
	product := float64(w.high * x) // The conversion forbids a fused multiply-add.
	return exactSum(product, math.FMA(w.high, x, -product)+w.low*x)
}

func (w wide) over(x float64) wide {
	quotient := w.high / x
	return exactSum(quotient, (math.FMA(-quotient, x, w.high)+w.low)/x)
}

// taylor sums the series of the cosine, which starts at the power 0, or of the
// sine, which starts at 1. It suits angles of up to a few radians.
func taylor(x float64, power int) (sum wide) {
	const negligible = 1e-30
	term := wide{high: math.Pow(x, float64(power))}
	for ; math.Abs(term.high) > negligible*math.Abs(sum.high); power += 2 {
		sum = sum.plus(term)
		term = term.times(x).times(-x).over(float64((power + 1) * (power + 2)))
	}
	return sum
}

// roundedAsin corrects Go's answer by a step of Newton's method.
func roundedAsin(x float64) float64 {
	angle := math.Asin(x)
	if x == 1 {
		return angle
	}
	sine := taylor(angle, 1)
	return angle + (x-sine.high-sine.low)/math.Cos(angle)
}
