package workload

import (
	"slices"
	"strconv"
	"sync"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// hole is a place in a request that differs from one to the next.
type hole uint8

const (
	noHole       hole = iota
	paddedNumber      // a key number in 12 digits, as redis-benchmark writes it
	plainNumber       // the same without leading zeros, which Redis refuses in an integer
	data              // the value of a key number
	tag               // a hash tag for the lane of the request's key
	noise             // 12 random digits
	digit             // one random digit
	memo              // a number that the request has noted
	defined           // a number with a range of its own, or a value from a data file
	definedTag        // a hash tag for the lane of its index
	openWord          // the start of an argument whose length varies
	closeWord         // its end, where its length is known and is put before it
)

const zeros = "000000000000"

// piece is prebuilt bytes and the hole that follows them.
type piece struct {
	text []byte
	hole hole
	// draw says which of the request's numbers fills the hole. 0 is its key.
	draw uint32
	// written marks the number of a key that has to be removed afterwards.
	written bool
	// serial tells apart the values of one request. It is 0 for a value that is a
	// name, and so has to stay the same. spelled makes a value one of letters.
	serial  uint32
	spelled bool
	// use fills a hole that a file defines.
	use *use
}

// template is a request, or a part of one, that is built without allocating.
type template struct {
	pieces []piece
	lanes  uint64
}

func (t *template) add(p piece) {
	if last := len(t.pieces) - 1; last >= 0 && t.pieces[last].hole == noHole {
		p.text = append(t.pieces[last].text, p.text...)
		t.pieces[last] = p
		return
	}
	p.text = slices.Clone(p.text)
	t.pieces = append(t.pieces, p)
}

func (t *template) addCommand(words []template, sizes Sizes) {
	t.add(piece{text: resp.AppendHeader(nil, resp.Array, int64(len(words)))})
	for _, word := range words {
		t.addWord(word, sizes)
	}
}

// addWord adds a bulk string.
func (t *template) addWord(word template, sizes Sizes) {
	length, fixed := word.length(sizes)
	if fixed {
		t.add(piece{text: resp.AppendHeader(nil, resp.Bulk, int64(length))})
	} else {
		t.add(piece{hole: openWord})
	}
	for _, p := range word.pieces {
		t.add(p)
	}
	if !fixed {
		t.add(piece{hole: closeWord})
	}
	t.add(piece{text: []byte("\r\n")})
}

// length returns the most bytes that a word can have, and whether it always has them.
func (t *template) length(sizes Sizes) (length int, fixed bool) {
	const longestNumber = 20
	fixed = true
	for _, p := range t.pieces {
		length += len(p.text)
		switch p.hole {
		case paddedNumber, noise:
			length += len(zeros)
		case digit:
			length++
		case defined:
			length += int(p.use.longest)
			fixed = false
		case tag, definedTag:
			length += tagLength
		case data:
			length += sizes.Max
			fixed = fixed && sizes.Min == sizes.Max
		case plainNumber, memo:
			length += longestNumber
			fixed = false
		}
	}
	return length, fixed
}

// numbers counts the holes that take a key number.
func (t *template) numbers() int {
	return lo.CountBy(t.pieces, func(p piece) bool { return p.hole == paddedNumber || p.hole == plainNumber })
}

// pinned returns a copy in which every number is the request's key and every
// variable's index is Memo[0], and which marks no key as written.
func (t *template) pinned() template {
	pieces := slices.Clone(t.pieces)
	for i := range pieces {
		pieces[i].draw = 0
		pieces[i].written = false
		if pieces[i].use != nil {
			pieces[i].use = pieces[i].use.pinned()
		}
	}
	return template{pieces, t.lanes}
}

// render appends t with its holes filled for r.
func (p *program) render(dst []byte, t *template, r *engine.Request) []byte {
	word := 0
	for i := range t.pieces {
		piece := &t.pieces[i]
		dst = append(dst, piece.text...)
		switch piece.hole {
		case noHole:
		case paddedNumber:
			dst = appendPadded(dst, p.number(piece, r))
		case plainNumber:
			dst = strconv.AppendUint(dst, p.number(piece, r), 10)
		case data:
			start := len(dst)
			dst = p.values.append(dst, p.number(piece, r), p.version(piece, r))
			if piece.spelled {
				spell(dst[start:])
			}
		case tag:
			dst = append(dst, laneTags()[r.Key%t.lanes][:]...)
		case noise:
			dst = appendPadded(dst, below(scramble(r.Salt+uint64(piece.draw)), 1e12))
		case digit:
			dst = append(dst, '0'+byte(below(scramble(r.Salt+uint64(piece.draw)), 10)))
		case memo:
			dst = strconv.AppendUint(dst, r.Memo[piece.draw], 10)
		case defined:
			dst = piece.use.append(dst, r)
		case definedTag:
			dst = append(dst, laneTags()[piece.use.index(r)%t.lanes][:]...)
		case openWord:
			word = len(dst)
		case closeWord:
			var header [24]byte
			dst = slices.Insert(dst, word, resp.AppendHeader(header[:0], resp.Bulk, int64(len(dst)-word))...)
		}
	}
	return dst
}

func (p *program) number(piece *piece, r *engine.Request) uint64 {
	n := r.Key
	if piece.draw > 0 {
		n = p.redraw(r, uint64(piece.draw))
	}
	if piece.written {
		p.written.add(n)
	}
	return n
}

func appendPadded(dst []byte, n uint64) []byte {
	dst = append(dst, zeros...)
	putPadded(dst[len(dst)-len(zeros):], n)
	return dst
}

// triples has the digits of each number below 1000.
var triples = func() (digits [1000][3]byte) {
	for n := range digits {
		digits[n] = [3]byte{'0' + byte(n/100), '0' + byte(n/10%10), '0' + byte(n%10)}
	}
	return digits
}()

// putPadded writes n over twelve zeros. A loop over the digits would end at a
// place that the processor cannot predict.
func putPadded(field []byte, n uint64) {
	millions, rest := n/1e6, uint32(n%1e6)
	*(*[3]byte)(field[9:]) = triples[rest%1000]
	*(*[3]byte)(field[6:]) = triples[rest/1000]
	if millions > 0 {
		*(*[3]byte)(field[3:]) = triples[millions%1000]
		*(*[3]byte)(field) = triples[millions/1000%1000]
	}
}

const tagLength = len("{000000}")

// laneSlot spreads even the first few lanes over the whole cluster.
func laneSlot(lane uint64) int {
	// An odd stride visits every slot, and one near the golden section evenly.
	const stride = 10125
	return int(lane * stride % catalog.Slots)
}

// laneTags has for each lane a hash tag of its slot.
var laneTags = sync.OnceValue(func() *[catalog.Slots][tagLength]byte {
	bySlot := catalog.Tags("{%06d}")
	var byLane [catalog.Slots][tagLength]byte
	for lane := range byLane {
		copy(byLane[lane][:], bySlot[laneSlot(uint64(lane))])
	}
	return &byLane
})
