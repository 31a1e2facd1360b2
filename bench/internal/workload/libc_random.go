package workload

import "math"

// libcRandom gives the numbers of the GNU C library's random(3) with its largest
// state, a lagged Fibonacci generator. memtier_benchmark draws from that one, so
// the same seed gives the same keys, and one tool finds what the other wrote.
type libcRandom struct {
	state [63]uint32
	at    int
	// spare is the second of a pair of normal numbers, if hasSpare.
	spare    float64
	hasSpare bool
}

// seed takes a number above 0.
func (r *libcRandom) seed(seed uint32) {
	// The state starts as the output of Park and Miller's generator, and ten laps are thrown away.
	const multiplier, laps = 16807, 10
	*r = libcRandom{}
	r.state[0] = seed
	for i := 1; i < len(r.state); i++ {
		r.state[i] = uint32(uint64(r.state[i-1]) * multiplier % math.MaxInt32)
	}
	for range laps * len(r.state) {
		r.bits31()
	}
}

func (r *libcRandom) bits31() uint64 {
	previous := r.state[r.at]
	if r.at++; r.at == len(r.state) {
		r.at = 0
	}
	r.state[r.at] += previous
	return uint64(r.state[r.at] >> 1)
}

func (r *libcRandom) bits62() uint64 {
	high := r.bits31()
	return high<<31 | r.bits31()
}

// between returns a number from low to high, both included.
func (r *libcRandom) between(low, high uint64) uint64 {
	return low + r.bits62()%(high-low+1)
}

func (r *libcRandom) fraction() float64 {
	return float64(r.bits62()) / (1 << 62)
}

// normal draws from the standard normal distribution by Marsaglia's polar method.
func (r *libcRandom) normal() float64 {
	if r.hasSpare {
		r.hasSpare = false
		return r.spare
	}
	for {
		x := 2*r.fraction() - 1
		y := 2*r.fraction() - 1
		if square := x*x + y*y; square > 0 && square < 1 {
			scale := math.Sqrt(-2 * math.Log(square) / square)
			r.spare, r.hasSpare = y*scale, true
			return x * scale
		}
	}
}
