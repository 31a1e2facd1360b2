package apps

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// Examination gathers what a run shows about some applications.
type Examination struct {
	profiles []*Profile

	mu       sync.Mutex
	wordings *wordings
	// verdicts has each spec that has run.
	verdicts map[string]reports.Verdict
	// troubled are the specs that did not pass, by id.
	troubled map[string]*observation
	// proved has what a passing spec has examined: commands, options as "set NX", and Lua features.
	proved map[string]bool
}

// Examine starts an examination.
func Examine(profiles ...*Profile) *Examination {
	return &Examination{
		profiles: profiles, wordings: newWordings(),
		verdicts: map[string]reports.Verdict{}, troubled: map[string]*observation{}, proved: map[string]bool{},
	}
}

// Concerns reports whether a spec could bear on one of the applications.
func (e *Examination) Concerns(one spec.Spec) bool {
	return slices.ContainsFunc(e.profiles, func(p *Profile) bool { return p.Concerns(one) })
}

// Watch returns a spec whose runs count in the examination.
func (e *Examination) Watch(one spec.Spec) spec.Spec {
	return one.Observed(func(result reports.Spec, trace spec.Trace) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.verdicts[one.ID] = result.Verdict
		switch {
		case result.Gap == reports.Inapplicable:
		case result.Verdict != reports.Pass && result.Verdict != reports.Wording:
			e.troubled[one.ID] = observe(one, result, trace, e.wordings)
		case e.Concerns(one):
			e.prove(observe(one, result, trace, e.wordings))
		}
	})
}

func (e *Examination) prove(o *observation) {
	for _, c := range o.calls {
		if c.isRefused {
			continue
		}
		if c.Command == o.subject {
			for _, feature := range c.features() {
				e.proved[feature] = true
			}
		}
		for _, feature := range c.lua {
			e.proved[feature] = true
		}
	}
}

// features spells the command, and the command with each of its options.
func (f Form) features() []string {
	features := []string{spell(f.Command)}
	for _, option := range f.options() {
		features = append(features, spell(f.Command)+" "+option)
	}
	return features
}

// Answer runs what more it takes to judge each application, on a session of the server.
func (e *Examination) Answer(ctx context.Context, session *spec.Session) (answers []reports.Application) {
	e.tryHelpers(ctx, session)
	probes := &prober{ctx: ctx, server: session.Target(), findings: map[string]finding{}}
	for _, profile := range e.profiles {
		answers = append(answers, (&judgement{Examination: e, profile: profile, probes: probes}).answer())
	}
	return answers
}

// tryHelpers runs the specs of the commands that a failure could be due to, and that the run left out.
func (e *Examination) tryHelpers(ctx context.Context, session *spec.Session) {
	helping := map[string]bool{}
	for _, o := range e.failed() {
		for _, profile := range e.profiles {
			_, helpers := profile.bearingOf(o)
			for _, helper := range helpers {
				helping[helper.Command] = true
			}
		}
	}
	for _, one := range spec.All() {
		isTelling := one.Protocol == 2 && couldBear(one)
		if isTelling && helping[subjectOf(one)] && e.verdicts[one.ID] == "" && ctx.Err() == nil && session.Lost() == "" {
			session.Run(ctx, e.Watch(one))
		}
	}
}

// inOrder returns the specs that did not pass, by id.
func (e *Examination) inOrder() []*observation {
	return slices.SortedFunc(maps.Values(e.troubled), func(a, b *observation) int { return strings.Compare(a.result.ID, b.result.ID) })
}

func (e *Examination) failed() []*observation {
	return slices.DeleteFunc(e.inOrder(), func(o *observation) bool { return !o.hasFailed() })
}
