package rdbcheck

import (
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// A hole can leave every length as it was, or by chance as good. It then shows only in that one key's name is
// not text among names that are.

const (
	// neighbours is how many keys on each side an odd key is compared with.
	neighbours = 32
	// fewOdd is how many odd keys, itself included, may lie among them before they are taken for data.
	fewOdd = 4
)

// oddity is an odd key among keys that are not.
type oddity struct {
	start int64
	// index is its place among the keys.
	index int
	// isWide says that it looks like a hole even in a file that shows no noise.
	isWide bool
}

// oddities watches the keys of a file go by.
type oddities struct {
	found []oddity
	keys  int
	// recent has a bit for each of the last keys, which is set if it was odd.
	recent uint64
	// settled counts those found before the last select or damage. The keys since may be of another
	// database, so they do not speak for these.
	settled int
}

func (o *oddities) add(key *rdb.Record) {
	const wide = 8
	width := binaryWidth(key.Key)
	odd := oddity{start: key.Offset, index: o.keys, isWide: width >= wide}
	if o.keys, o.recent = o.keys+1, o.recent<<1; width == 0 {
		return
	}
	if o.recent |= 1; bits.OnesCount64(o.recent) <= fewOdd {
		o.found = append(o.found, odd)
		return
	}
	for len(o.found) > o.settled && o.found[len(o.found)-1].index >= odd.index-neighbours {
		o.found = o.found[:len(o.found)-1]
	}
}

// settle is called where another database may begin.
func (o *oddities) settle() {
	o.settled = len(o.found)
}

// suspects returns the offsets of the odd keys that may be holes, in a file with that damage.
func (o *oddities) suspects(damages []*damage) (starts []int64) {
	isNoisy := showsNoise(damages)
	for _, odd := range o.found {
		if isNoisy || odd.isWide {
			starts = append(starts, odd.start)
		}
	}
	holes := 0
	for _, d := range damages {
		if d.cause != reports.CauseTornTail {
			holes++
		}
	}
	// Most holes break a record. Far more odd keys than that are what the application stores.
	if len(starts) > 2*holes {
		return nil
	}
	return starts
}

func showsNoise(damages []*damage) bool {
	return slices.ContainsFunc(damages, func(d *damage) bool { return d.cause == reports.CauseOverwritten })
}

// binaryWidth returns the distance from the first byte of a name that is not UTF-8 text to behind the last.
func binaryWidth(name []byte) int {
	first, end := 0, 0
	for at := 0; at < len(name); {
		r, size := utf8.DecodeRune(name[at:])
		if r == utf8.RuneError || unicode.IsControl(r) {
			if end == 0 {
				first = at
			}
			end = at + size
		}
		at += size
	}
	return end - first
}

// isText reports whether a name is text, and long enough that noise seldom is.
func isText(name []byte) bool {
	const shortest = 3
	return len(name) >= shortest && binaryWidth(name) == 0
}
