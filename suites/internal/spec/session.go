package spec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Session runs specs on one server, one at a time.
type Session struct {
	*common

	target *target.Target
	// isFork says that the session has launched its server.
	isFork bool
	// hasServed says that a spec has used the server since it last started.
	hasServed bool
	// inCompany says that other sessions use it too, and gaveUp that the latest spec could not bear that.
	inCompany, gaveUp bool

	coverage  coverage
	keeper    keeper
	clockSkew func() time.Duration
	lost      string

	// hangsUpOn has the commands that trial.hangsUpOn has tried.
	hangsUpOn map[string]bool
	// shared are the deployments that outlive a spec, by name.
	shared map[string]*formed
}

// common is what a session has in common with those that fork from it or join it.
type common struct {
	timeout  time.Duration
	patience *patience
	// helloAnswered says that HELLO 3 has had a reply or a refusal. Until
	// then, helloFailedIn is the id of the spec in which it first got none.
	helloAnswered atomic.Bool
	helloFailedIn atomic.Pointer[string]
	// trials numbers the prefixes of keys, and verdicts has the latest of each spec by its id.
	trials   atomic.Int64
	verdicts sync.Map
	// coverages are those of all the sessions.
	coverages []coverage
}

// NewSession connects to the target.
func NewSession(t *target.Target) (*Session, error) {
	s, err := connect(t, &common{})
	if err != nil {
		return nil, err
	}
	s.timeout = s.keeper.conn.Timeout
	s.patience = &patience{timeout: s.timeout, stalls: map[string]int{}}
	return s, nil
}

// Fork launches a twin of the target, and returns a session on it. It may be called
// while specs run, by one goroutine at a time.
func (s *Session) Fork(ctx context.Context) (*Session, error) {
	twin, err := s.target.Twin(ctx)
	if err != nil {
		return nil, err
	}
	fork, err := connect(twin, s.common)
	if err != nil {
		return nil, errors.Join(err, twin.Launched.Close())
	}
	fork.isFork = true
	return fork, nil
}

func connect(t *target.Target, run *common) (*Session, error) {
	s := &Session{
		common:    run,
		target:    t,
		coverage:  coverage{},
		shared:    map[string]*formed{},
		keeper:    keeper{target: t},
		hangsUpOn: map[string]bool{},
	}
	if err := s.keeper.open(); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	s.clockSkew = sync.OnceValue(func() time.Duration { return t.ClockSkew(context.Background()) })
	run.coverages = append(run.coverages, s.coverage)
	return s, nil
}

// Close leaves the target open, and ends a fork's server.
func (s *Session) Close() {
	s.keeper.close()
	s.EndDeployments()
	if s.isFork {
		_ = s.target.Launched.Close() // at worst a temporary directory remains
	}
}

// EndDeployments ends the servers that specs have shared, which cost time even while idle.
func (s *Session) EndDeployments() {
	for _, deployment := range s.shared {
		deployment.close()
	}
	clear(s.shared)
}

// Lost says why no more specs can run, or is "".
func (s *Session) Lost() string {
	return s.lost
}

// Timeout returns the bound of each reply.
func (s *Session) Timeout() time.Duration {
	return s.timeout
}

// MayShareKeys reports whether the servers of two idle sessions may lead to the same data.
func (s *Session) MayShareKeys(ctx context.Context, other *Session) bool {
	return s.target.MayShareKeys(ctx, other.target)
}

// HasTriedRESP3 reports whether it is known what becomes of HELLO 3.
func (s *Session) HasTriedRESP3() bool {
	return s.helloAnswered.Load() || s.helloFailedIn.Load() != nil
}

// Coverage compares what the session and its forks have sent with the target's profile. No spec may be running.
func (s *Session) Coverage() *reports.Coverage {
	return lo.Assign(s.coverages...).against(s.target.Profile())
}

// Describe returns a spec's result without a verdict.
func (s Spec) Describe() reports.Spec {
	return reports.Spec{ID: s.ID, Area: s.Area, Command: s.Command(), Rule: s.Rule, Labels: s.Labels}
}

// Run runs one spec. Its result means nothing if ctx ended meanwhile, or if the session GaveUp.
func (s *Session) Run(ctx context.Context, spec Spec) reports.Spec {
	start := time.Now()
	s.gaveUp = false
	var best *trial
	for _, profile := range s.target.Profiles {
		next := s.tryOnceReady(ctx, spec, profile)
		if s.gaveUp {
			return next.result()
		}
		if best == nil || next.prevailsOver(best) {
			best = next
		}
		if best.outcome.verdict == reports.Pass || best.outcome.verdict == reports.Crash {
			break
		}
	}
	result := best.result()
	s.verdicts.Store(spec.ID, result.Verdict)
	if spec.observer != nil {
		spec.observer(result, best.trace())
	}
	result.Seconds = time.Since(start).Round(time.Microsecond).Seconds()
	return result
}

// tryOnceReady is try, but does not believe at once that a server which has just started lacks a command.
// One may take connections while it still registers its commands, as miniredis does.
func (s *Session) tryOnceReady(ctx context.Context, spec Spec, profile catalog.Profile) *trial {
	const startUp = 50 * time.Millisecond
	hadServed := s.hasServed
	t := s.try(ctx, spec, profile)
	if hadServed || t.outcome.lacks == "" {
		return t
	}
	time.Sleep(startUp)
	return s.try(ctx, spec, profile)
}

func (s *Session) try(ctx context.Context, spec Spec, profile catalog.Profile) *trial {
	limit := specTimeouts * s.patience.with(spec.Subject)
	specCtx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	t := &trial{ctx: specCtx, session: s, spec: spec, profile: profile, limit: limit}
	t.prefix = s.target.LocalPrefix + strconv.FormatInt(s.trials.Add(1), 10) + ":"
	main := &Server{trial: t, target: s.target, keeper: &s.keeper}
	t.run(main)
	for _, closer := range slices.Backward(t.closers) {
		closer()
	}
	if t.clients > 0 {
		s.hasServed = true
		s.tidy(ctx, t, main)
	}
	return t
}

func (t *trial) result() reports.Spec {
	result := t.spec.Describe()
	result.Verdict = t.outcome.verdict
	result.Gap, result.Lacks = t.outcome.gap, t.outcome.lacks
	result.Measured, result.Note = t.measured, t.note
	result.Kind = t.kind()
	result.Reason, result.Cause = t.shown(t.title(), widestReply), t.shown(t.cause(), widestReply)
	t.locate(&result)
	result.Expected, result.Actual = t.contrast(t.outcome.expected, t.outcome.actual)
	if t.outcome.steps > 0 {
		result.Steps = t.evidence()
		result.Repro = spell(result.Steps)
	}
	return result
}
