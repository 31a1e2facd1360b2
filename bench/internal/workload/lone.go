package workload

import (
	"github.com/respgauge/respgauge/bench/internal/engine"
)

// loneSource is the source of a workload that is one command on uniform keys.
// Those are the ones that a server answers by the million, and it leaves out
// every choice that they do not have.
type loneSource struct {
	*source
	keys   uint64
	step   *step
	expect expectation
}

// quickest returns a source that sends the same as s.
func (s *source) quickest() engine.Source {
	op := &s.routines[0]
	first := &op.steps[0]
	if len(s.routines) > 1 || len(op.steps) > 1 || len(first.expects) > 1 || op.begin != nil || op.inserts || s.Distribution != Uniform {
		return s
	}
	lone := &loneSource{source: s, keys: s.Keys, step: first, expect: first.expects[0]}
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
	return s.appendStep(dst, s.step, r)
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
