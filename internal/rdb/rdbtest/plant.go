// Package rdbtest writes small RDB records of every layout with chosen numbers in place of their lengths and
// counts, for the tests of everything that reads them.
package rdbtest

import (
	"encoding/binary"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
)

// extremes are the numbers at which conversions, sums and doublings wrap around.
var extremes = []uint64{
	0, math.MaxInt32, 1 << 31, math.MaxUint32 - 1, math.MaxUint32, 1 << 32,
	1 << 62, math.MaxInt64, 1 << 63, 1<<63 + 1, math.MaxUint64 - 7, math.MaxUint64,
}

// Plants gives the numbers to write in place of the true ones, by the order in which a layout writes them.
type Plants map[int]uint64

// Positions returns how many lengths and counts the layout has.
func (l Layout) Positions() int {
	var w writer
	l.write(&w)
	return w.numbers
}

// Plantings yields each extreme at each position: alone, and with the next position too, since a compressed
// string's two lengths must agree. Random numbers of every size at random positions follow.
func (l Layout) Plantings(seed uint64) iter.Seq[Plants] {
	var all []Plants
	random, positions := rand.New(rand.NewPCG(seed, 0)), l.Positions()
	anySize := func() uint64 { return random.Uint64() >> random.IntN(64) }
	for at := range positions {
		for _, n := range extremes {
			all = append(all, Plants{at: n}, Plants{at: n, at + 1: n})
		}
		all = append(all, Plants{at: anySize(), random.IntN(positions): anySize()})
	}
	return slices.Values(all)
}

// File returns an RDB with a true checksum that holds the record between two valid keys.
func (l Layout) File(plants Plants) []byte {
	w := writer{plants: plants, data: l.header.Append(nil)}
	w.raw(l.preamble + "\xfe\x00\x00\x05first\x01v")
	l.write(&w)
	w.raw("\x00\x04last\x01v\xff")
	return withChecksum(w.data)
}

// Payload returns the record's value as DUMP would, or nil if the layout is not that of a value.
func (l Layout) Payload(plants Plants) []byte {
	if l.value == nil {
		return nil
	}
	w := writer{plants: plants, data: []byte{byte(l.Type)}}
	l.value(&w)
	return withChecksum(binary.LittleEndian.AppendUint16(w.data, rdb.Version))
}

func (l Layout) write(w *writer) {
	if l.value == nil {
		l.record(w)
		return
	}
	w.raw(string([]byte{byte(l.Type), 1, 'k'}))
	l.value(w)
}

func withChecksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint64(data, rdb.Checksum(0, data))
}

// writer sends every length and count through number.
type writer struct {
	data    []byte
	plants  Plants
	numbers int
}

func (w *writer) number(honest int) uint64 {
	planted, found := w.plants[w.numbers]
	w.numbers++
	if found {
		return planted
	}
	return uint64(honest)
}

func (w *writer) raw(data string) {
	w.data = append(w.data, data...)
}

func (w *writer) lengths(lengths ...int) {
	for _, n := range lengths {
		w.data = rdb.AppendLength(w.data, w.number(n))
	}
}

// fixed writes a little-endian number of that many bytes.
func (w *writer) fixed(size, honest int) {
	w.data = append(w.data, binary.LittleEndian.AppendUint64(nil, w.number(honest))[:size]...)
}

func (w *writer) strings(texts ...string) {
	for _, text := range texts {
		w.lengths(len(text))
		w.raw(text)
	}
}

// compressed writes a text of up to 32 bytes as an LZF string.
func (w *writer) compressed(text string) {
	w.raw("\xc3")
	w.lengths(1+len(text), len(text))
	w.data = append(w.data, byte(len(text)-1))
	w.raw(text)
}

// nested returns what write writes, for a caller that needs its size first.
func (w *writer) nested(write func()) string {
	outer := w.data
	w.data = nil
	write()
	inner := w.data
	w.data = outer
	return string(inner)
}

// element is a string or, if that is empty, an integer in a listpack.
type element struct {
	text   string
	number int
}

func integers(numbers ...int) (elements []element) {
	for _, n := range numbers {
		elements = append(elements, element{number: n})
	}
	return elements
}

func texts(texts ...string) (elements []element) {
	for _, text := range texts {
		elements = append(elements, element{text: text})
	}
	return elements
}

// listpack writes each element in its widest encoding, which has room for any planted number.
func (w *writer) listpack(groups ...[]element) {
	elements := slices.Concat(groups...)
	body := w.nested(func() {
		for _, e := range elements {
			start := len(w.data)
			if e.text == "" {
				w.raw("\xf4")
				w.fixed(8, e.number)
			} else {
				w.raw("\xf0")
				w.fixed(4, len(e.text))
				w.raw(e.text)
			}
			w.data = append(w.data, byte(len(w.data)-start))
		}
	})
	size := 4 + 2 + len(body) + 1
	w.lengths(size)
	w.fixed(4, size)
	w.fixed(2, len(elements))
	w.raw(body + "\xff")
}

// ziplist writes texts of one byte each, with the widest lengths.
func (w *writer) ziplist(texts ...string) {
	const header, entry = 10, 11
	size := header + entry*len(texts) + 1
	w.lengths(size)
	w.fixed(4, size)
	w.fixed(4, size-1-entry)
	w.fixed(2, len(texts))
	for i, text := range texts {
		w.raw("\xfe")
		w.fixed(4, entry*min(i, 1))
		w.data = binary.BigEndian.AppendUint32(append(w.data, 0x80), uint32(w.number(1)))
		w.raw(text)
	}
	w.raw("\xff")
}
