package workload

import (
	"encoding/binary"
	"slices"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// longestStenciled is the longest value in a stencil. Beyond it, copying the room
// for a value costs more than rendering the request piece by piece.
const longestStenciled = 256

// stencil is a template whose holes all have a fixed length, so that a request
// is one copy and some patches.
type stencil struct {
	text    []byte
	patches []patch
	lanes   uint64
}

// patch is a hole, and its offset in the stencil.
type patch struct {
	piece
	at int
	// reusesNumber says that it has the key number of the patch before.
	reusesNumber bool
	// following is the eight bytes at the offset. They let a shorter value be written as one word.
	following uint64
}

// newStencil returns nil if the template cannot be one.
func newStencil(t *template, sizes Sizes) *stencil {
	s := &stencil{lanes: t.lanes}
	for _, p := range t.pieces {
		s.text = append(s.text, p.text...)
		hole := patch{piece: p, at: len(s.text)}
		switch {
		case p.hole == noHole:
			continue
		case p.hole == paddedNumber:
			s.text = append(s.text, zeros...)
		case p.hole == tag:
			s.text = append(s.text, make([]byte, tagLength)...)
		case p.hole == data && !p.spelled && sizes.Min == sizes.Max && sizes.Max <= longestStenciled:
			s.text = append(s.text, make([]byte, sizes.Max)...)
			if last := len(s.patches) - 1; last >= 0 {
				hole.reusesNumber = s.patches[last].hole == paddedNumber && s.patches[last].draw == p.draw
			}
		default:
			return nil
		}
		s.patches = append(s.patches, hole)
	}
	for i := range s.patches {
		s.patches[i].following = headOf(s.text[s.patches[i].at:])
	}
	return s
}

// cutStencils gives one to each step that can have one.
func (p *program) cutStencils() {
	for _, r := range slices.Concat(p.routines, p.loads, p.checks) {
		for i := range r.steps {
			r.steps[i].stencil = newStencil(&r.steps[i].request, p.Sizes)
		}
	}
}

// appendStep appends what render would make of the step's request.
func (p *program) appendStep(dst []byte, step *step, r *engine.Request) []byte {
	s := step.stencil
	if s == nil {
		return p.render(dst, &step.request, r)
	}
	start := len(dst)
	// The word of a short value may reach past the end.
	dst = append(slices.Grow(dst, len(s.text)+headLength), s.text...)
	request := dst[start:cap(dst)]
	var n uint64
	for i := range s.patches {
		hole := &s.patches[i]
		field := request[hole.at:]
		if hole.hole == tag {
			*(*[tagLength]byte)(field) = laneTags()[r.Key%s.lanes]
			continue
		}
		if !hole.reusesNumber {
			n = p.number(&hole.piece, r)
		}
		switch size := p.values.Max; {
		case hole.hole == paddedNumber:
			putPadded(field, n)
		case size <= headLength:
			binary.LittleEndian.PutUint64(field, hole.following|layouts[size].pack(n, p.version(&hole.piece, r)))
		default:
			p.values.append(field[:0], n, p.version(&hole.piece, r))
		}
	}
	return dst
}
