package keyspace

import (
	"iter"
	"math/bits"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// SizedType is a type whose keys are counted by their length, in bytes or in elements.
type SizedType uint16

// The types that have a histogram.
const (
	unsized SizedType = iota
	Strings
	Lists
	Sets
	SortedSets
	Hashes
	sizedTypes
)

// sizeBin is a type, and the number of bits in a length.
type sizeBin uint16

const binsPerType = 64

// histograms count a database's keys by bin. Each write keeps them up to date, so that INFO visits no key.
type histograms [sizedTypes * binsPerType]int

func binOf(t SizedType, length int) sizeBin {
	return sizeBin(t)*binsPerType + sizeBin(bits.Len(uint(length)))
}

func binOfValue(v value.Value) sizeBin {
	switch v := v.(type) {
	case *Buffer:
		return binOf(Strings, len(v.Bytes))
	case *value.List:
		return binOf(Lists, v.Len())
	case *value.Set:
		return binOf(Sets, v.Len())
	case *value.ZSet:
		return binOf(SortedSets, v.Len())
	case *value.Hash:
		return binOf(Hashes, v.Len())
	}
	return binOf(unsized, 0)
}

// binOfInline reads the length of a value in a record without opening it.
func binOfInline(f form, data []byte) sizeBin {
	if f < formBoxed {
		return binOf(Strings, len(data))
	}
	switch packed.Layout(f - formPacked) {
	case packed.List:
		return binOf(Lists, packed.Listpack(data).Len())
	case packed.Set:
		return binOf(Sets, packed.Listpack(data).Len())
	case packed.SortedSet:
		return binOf(SortedSets, packed.Listpack(data).Len()/2)
	case packed.ExpiringHash:
		return binOf(Hashes, packed.Listpack(data).Len()/3)
	case packed.Hash:
		return binOf(Hashes, packed.Listpack(data).Len()/2)
	}
	return binOf(Sets, packed.Intset(data).Len())
}

func (e *entry) sizeBin() sizeBin {
	switch {
	case !e.exists():
		return binOf(unsized, 0)
	case e.form() == formBoxed:
		return e.box().bin
	}
	return binOfInline(e.form(), e.inline())
}

// rebin moves a key from one bin to another. A missing key is in that of the unsized types, which nobody reads.
func (db *DB) rebin(from, to sizeBin) {
	if from == to {
		return
	}
	if db.sizes == nil {
		db.sizes = new(histograms)
	}
	db.sizes[from]--
	db.sizes[to]++
}

// Sizes yields lengths that are zero or a power of two, each with the number of keys
// from that length up to the next. It leaves out those that have none.
func (db *DB) Sizes(t SizedType) iter.Seq2[int64, int] {
	return func(yield func(int64, int) bool) {
		if db.sizes == nil {
			return
		}
		for width, keys := range db.sizes[binOf(t, 0):][:binsPerType] {
			if keys > 0 && !yield(int64(uint64(1)<<width>>1), keys) {
				return
			}
		}
	}
}
