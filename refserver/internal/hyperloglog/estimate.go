package hyperloglog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// rankBits is how many bits of a hash are left after the register's index.
const rankBits = 64 - indexBits

// place returns the register of an element, and the rank that it offers: one
// more than the zeros in a row at the low end of the rest of its hash.
func place(element []byte) (index int, rank uint8) {
	hash := murmur64A(element)
	return int(hash % registerCount), uint8(min(bits.TrailingZeros64(hash>>indexBits), rankBits) + 1)
}

// murmur64A is Appleby's MurmurHash64A, with the seed that Redis uses.
func murmur64A(data []byte) uint64 {
	const seed, multiplier, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	hash := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data) * multiplier
		hash = (hash ^ (word^word>>shift)*multiplier) * multiplier
	}
	if len(data) > 0 {
		var tail [8]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint64(tail[:])) * multiplier
	}
	hash = (hash ^ hash>>shift) * multiplier
	return hash ^ hash>>shift
}

// Count estimates the number of distinct elements, by the improved estimator of
// Ertl's "New cardinality estimation algorithms for HyperLogLog sketches".
func (u *Union) Count() int64 {
	const m = registerCount
	// Neighbours often have the same rank, and would wait for each other on one counter.
	var counts [4][registerMask + 1]uint16
	emptyGroups := uint16(0)
	for number := range groupCount {
		group := u.group(number)
		if group == 0 {
			emptyGroups++
			continue
		}
		counts[0][group&registerMask]++
		counts[1][group>>6&registerMask]++
		counts[2][group>>12&registerMask]++
		counts[3][group>>18&registerMask]++
		counts[0][group>>24&registerMask]++
		counts[1][group>>30&registerMask]++
		counts[2][group>>36&registerMask]++
		counts[3][group>>42&registerMask]++
	}
	counts[0][0] += groupSize * emptyGroups
	var histogram [registerMask + 1]float64
	for rank := range histogram {
		histogram[rank] = float64(counts[0][rank] + counts[1][rank] + counts[2][rank] + counts[3][rank])
	}
	sum := m * tau(1-histogram[rankBits+1]/m)
	for rank := rankBits; rank > 0; rank-- {
		sum = (sum + histogram[rank]) / 2
	}
	sum += m * sigma(histogram[0]/m)
	return int64(math.Round(m * m / (2 * math.Ln2) / sum))
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	sum := x
	for weight := 1.0; ; weight *= 2 {
		x *= x
		if sum+x*weight == sum {
			return sum
		}
		sum += x * weight
	}
}

// tau corrects for the share 1-x of registers that are saturated.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	sum := 1 - x
	for weight := 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		term := (1 - x) * (1 - x) * weight
		if sum-term == sum {
			return sum / 3
		}
		sum -= term
	}
}

// SelfTest feeds 100,000 elements to a sparse and a dense sketch, and checks at
// each power of ten that both hold the right registers and estimate well.
func SelfTest() error {
	const maxSparse, tolerance = 3000, 0.05
	want := make([]uint8, registerCount)
	sketches := []Sketch{New(), New()}
	if err := sketches[1].MakeDense(); err != nil {
		return err
	}
	for n, checkAt := int64(1), int64(1); checkAt <= 100_000; n++ {
		element := binary.AppendVarint(nil, n)
		index, rank := place(element)
		want[index] = max(want[index], rank)
		for i := range sketches {
			if _, err := sketches[i].Add(element, maxSparse); err != nil {
				return err
			}
		}
		if n < checkAt {
			continue
		}
		checkAt *= 10
		for _, sketch := range sketches {
			var got Union
			if got.Add(sketch) != nil || !slices.Equal(got.Ranks(), want) {
				return errors.New("a sketch has the wrong registers")
			}
			if count := got.Count(); math.Abs(float64(count-n)) > tolerance*float64(n) {
				return fmt.Errorf("%d elements were counted as %d", n, count)
			}
		}
	}
	return nil
}
