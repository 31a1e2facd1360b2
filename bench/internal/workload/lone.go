package workload

import (
	"slices"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// loneSource is the source of a workload that is one command on uniform keys.
// Those are the ones that a server answers by the million, and it leaves out
// every choice that they do not have.
type loneSource struct {
	*source
	keys    uint64
	request *template
	expect  expectation
	// stencil is the whole request, if only its key's number has to be patched
	// in, at the offset number.
	stencil []byte
	number  int
}

// quickest returns a source that sends the same as s.
func (s *source) quickest() engine.Source {
	op := &s.routines[0]
	first := &op.steps[0]
	if len(s.routines) > 1 || len(op.steps) > 1 || len(first.expects) > 1 || op.begin != nil || op.inserts || s.Distribution != Uniform {
		return s
	}
	lone := &loneSource{source: s, keys: s.Keys, request: &first.request, expect: first.expects[0]}
	if p := first.request.pieces; len(p) == 2 && p[0].hole == paddedNumber && p[0].draw == 0 && !p[0].written {
		lone.stencil = slices.Concat(p[0].text, []byte(zeros), p[1].text)
		lone.number = len(p[0].text)
	}
	if op.audited {
		return loneWriter{lone}
	}
	return lone
}

func (s *loneSource) Next(r *engine.Request) bool {
	r.Salt = s.salt()
	r.Key = below(r.Salt, s.keys)
	r.Optional = true
	if s.counts != nil {
		s.stamp(r)
	}
	return true
}

func (s *loneSource) Append(dst []byte, r *engine.Request) []byte {
	if s.stencil == nil {
		return s.render(dst, s.request, r)
	}
	at := len(dst) + s.number
	dst = append(dst, s.stencil...)
	putPadded(dst[at:], r.Key)
	return dst
}

func (s *loneSource) Judge(r *engine.Request, reply []byte) engine.Verdict {
	return s.expect(s.source, r, reply)
}

// loneWriter is a loneSource whose writes are checked after the measurement.
type loneWriter struct{ *loneSource }

func (s loneWriter) Judge(r *engine.Request, reply []byte) engine.Verdict {
	verdict := s.expect(s.source, r, reply)
	s.writes.note(r, verdict)
	return verdict
}
