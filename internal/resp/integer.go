package resp

import "math"

// ParseInt reads a 64-bit integer in the one spelling that Redis accepts: no
// plus sign, no leading zero, no space and no "-0".
func ParseInt[T Text](text T) (int64, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	const maxDigits = 19
	if len(text) == 0 || len(text) > maxDigits {
		return 0, false
	}
	if text[0] == '0' {
		return 0, len(text) == 1 && !negative
	}
	var n uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	if negative {
		return -int64(n), n <= -math.MinInt64
	}
	return int64(n), n <= math.MaxInt64
}
