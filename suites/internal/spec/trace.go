package spec

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Trace is what a spec did, up to its verdict.
type Trace struct {
	Requests []Sent
	// IsRaw says that it also sent bytes that are no request.
	IsRaw bool

	// Culprit is the index of the request whose Reply is wrong, or else of the last one.
	Culprit int
	Reply   resp.Value
	// DueKind is the type that the reply should have had, if only one fits, and DueCode the error code.
	DueKind resp.Kind
	DueCode string
}

// Sent is a request, the number of its connection, and its first reply if one was read.
type Sent struct {
	Connection int
	Words      []string
	Reply      resp.Value
}

// Observed returns the spec with a function that is told of each run. Runs may be concurrent.
func (s Spec) Observed(observe func(reports.Spec, Trace)) Spec {
	s.observer = observe
	return s
}

// Target returns the session's server, for what a caller has to ask it outside of specs.
func (s *Session) Target() *target.Target {
	return s.target
}

func (t *trial) trace() Trace {
	wrong := t.outcome.wrong
	trace := Trace{Reply: wrong.Value, DueKind: t.outcome.due.kind, DueCode: t.outcome.due.code}
	steps := t.steps
	if t.outcome.steps > 0 {
		steps = steps[:min(t.outcome.steps, len(steps))]
	}
	// A reply holds the very slice of its request, which tells it from an equal one.
	replies := map[*string]resp.Value{}
	for _, reply := range slices.Backward(t.replies) {
		replies[&reply.request[0]] = reply.Value
	}
	trace.Culprit = -1
	for _, step := range steps {
		trace.IsRaw = trace.IsRaw || step.raw != ""
		if len(step.request) == 0 {
			continue
		}
		if slices.Equal(step.request, wrong.request) {
			trace.Culprit = len(trace.Requests)
		}
		trace.Requests = append(trace.Requests, Sent{step.client.number, step.request, replies[&step.request[0]]})
	}
	if trace.Culprit < 0 {
		trace.Culprit = len(trace.Requests) - 1
	}
	return trace
}
