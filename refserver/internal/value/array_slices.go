package value

import "math/bits"

// Redis cuts an array into slices of a fixed range of indexes. ARINFO describes them, so they are worked
// out here as Redis would have them after loading the elements.

const (
	// slicesPerBlock is how many slices one block of Redis's directory covers.
	slicesPerBlock = 2048
	leastBlocks    = 4
	leastWindow    = 8
	leastSparse    = 4
)

// ArrayDirectory describes the index of slices.
type ArrayDirectory struct {
	SliceSize, Slices, Size uint64
	// Blocks is zero while all slices lie in the first block.
	Blocks uint64
}

// ArraySlices describes the slices themselves. Room counts the elements that they have room for.
type ArraySlices struct {
	Dense, DenseRoom, DenseElements uint64
	Sparse, SparseRoom              uint64
}

func roundUpToPowerOfTwo(n uint64) uint64 { return 1 << bits.Len64(n-1) }

// eachSlice calls visit with the first index in use of each slice, and the last index of its range.
func (a *Array) eachSlice(visit func(first, end uint64)) {
	for from, span := uint64(0), a.Span(); from < span; {
		for first := range a.Walk(from, MaxIndex) {
			end := min(first|(a.sliceSize-1), MaxIndex)
			visit(first, end)
			from = end + 1
			break
		}
	}
}

// Directory takes time in proportion to the number of slices.
func (a *Array) Directory() ArrayDirectory {
	d := ArrayDirectory{SliceSize: a.sliceSize}
	var lastSlice uint64
	a.eachSlice(func(first, _ uint64) {
		slice := first / a.sliceSize
		if d.Slices == 0 || slice/slicesPerBlock != lastSlice/slicesPerBlock {
			d.Blocks++
		}
		d.Slices, lastSlice = d.Slices+1, slice
	})
	if lastSlice < slicesPerBlock {
		d.Size, d.Blocks = roundUpToPowerOfTwo(lastSlice+1), 0
	} else {
		d.Size = max(roundUpToPowerOfTwo(d.Blocks), leastBlocks)
	}
	return d
}

// Slices takes time in proportion to the number of elements.
func (a *Array) Slices(limits *Limits) (s ArraySlices) {
	mostSparse := uint64(limits.ArraySparseKMax)
	a.eachSlice(func(first, end uint64) {
		var count, last uint64
		for last = range a.Walk(first, end) {
			count++
		}
		if count <= mostSparse {
			s.Sparse++
			s.SparseRoom += min(max(roundUpToPowerOfTwo(count), leastSparse), mostSparse)
			return
		}
		s.Dense++
		s.DenseRoom += max(roundUpToPowerOfTwo(last-first+1), leastWindow)
		s.DenseElements += count
	})
	return s
}
