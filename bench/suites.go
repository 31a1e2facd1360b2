package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/memtier"
	"github.com/respgauge/respgauge/bench/internal/suite"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/reports"
)

// checkSuite refuses options, as they were given, that a suite would override.
func (o Options) checkSuite() error {
	hasSuite := o.Suite != ""
	o.Suite = ""
	shapesData := o.Keys > 0 || o.Distribution != "" || o.ValueSizes != nil || o.SizeList != nil || o.CompressionRatio > 1 || o.NoLoad
	shapesClients := o.Connections != nil || o.Pipelines != nil || o.Reconnect || o.ReadReplicas || o.Idle || o.Shards > 1
	shapesTime := o.Requests > 0 || o.paced() || o.Poisson || o.searching() || o.Warmup > 0 || !o.StartAt.IsZero()
	if hasSuite && (o.namesWork() || shapesData || shapesClients || shapesTime) {
		return errors.New("a suite sets its own load: of the flags that shape one, it takes --duration, --rounds and --threads")
	}
	return nil
}

// suiteRun is one suite on one target.
type suiteRun struct {
	*run
	suite  *suite.Suite
	server *suite.Server

	// isPrepared says that the server holds the data that the load begins with.
	isPrepared bool
	caveats    []string
	loaded     int64
	// unloaded is what the server said before the suite's data, and full what it said with it.
	unloaded, full usage
	// measured has each client of the suite, over the rounds so far.
	measured []measurement
	// skipped and failure say why there are no more rounds.
	skipped, failure error
}

// runSuites runs each suite on every target. It is an error if none could be run.
func (r *run) runSuites(ctx context.Context) (results []reports.Benchmark, err error) {
	suites, err := suite.Load(r.Suite)
	if err != nil {
		return nil, err
	}
	var servers []*suite.Server
	for _, t := range r.targets {
		server, err := suite.Claim(ctx, t)
		if err != nil {
			return nil, t.Explain(err)
		}
		servers = append(servers, server)
	}
	r.log = newIntervalLog(r.IntervalLog)
	for i := range suites {
		r.meter.forecast.agendas = append(r.meter.forecast.agendas, r.agendaOfSuite(&suites[i]))
	}
	var leftOut []error
	for i := 0; i < len(suites) && err == nil && r.log.failure() == nil; i++ {
		runs := lo.Map(servers, func(server *suite.Server, _ int) *suiteRun {
			return &suiteRun{run: r, suite: &suites[i], server: server}
		})
		r.meter.nextTrial()
		err = r.runSuite(ctx, runs)
		for _, s := range runs {
			results = append(results, s.results()...)
			if why := cmp.Or(s.skipped, s.failure); why != nil && ctx.Err() == nil {
				leftOut = append(leftOut, s.omit(why))
			}
		}
	}
	if len(results) == 0 {
		err = errors.Join(errors.Join(leftOut...), err)
	}
	return results, err
}

// runSuite measures the targets in turns, and leaves them empty and with their own settings.
func (r *run) runSuite(ctx context.Context, runs []*suiteRun) (err error) {
	for _, s := range runs {
		s.skipped = s.whySkipped(ctx)
	}
	for round := range r.Rounds {
		order := slices.All(runs)
		if round%2 == 1 {
			order = slices.Backward(runs)
		}
		for _, s := range order {
			if ctx.Err() == nil && s.goesOn() {
				s.failure = s.round(ctx)
			}
		}
	}
	for _, s := range runs {
		if s.skipped != nil {
			continue
		}
		s.full = usageOf(ctx, s.server.Target)
		// The settings are restored after Ctrl-C too.
		if failure := s.server.Reset(context.WithoutCancel(ctx)); failure != nil {
			err = errors.Join(err, s.server.Explain(fmt.Errorf("clearing up after %s: %w", s.suite.Name, failure)))
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (s *suiteRun) whySkipped(ctx context.Context) error {
	// A load that fills the server itself needs less when its time is cut.
	if isCut := s.suite.Preload == nil && s.Duration > 0; s.suite.Skip != nil || isCut {
		return s.suite.Skip
	}
	return s.server.CheckMemory(ctx, s.suite)
}

func (s *suiteRun) goesOn() bool {
	endedEarly := slices.ContainsFunc(s.measured, func(m measurement) bool { return m.Incomplete != "" })
	return s.skipped == nil && s.failure == nil && !endedEarly
}

// omit reports why the suite was left out, and returns the same as an error.
func (s *suiteRun) omit(why error) error {
	why = errors.New(s.server.Redact(why.Error()))
	if s.Omit != nil {
		s.Omit(s.server.Name, "suite "+s.suite.Name, why, s.failure != nil)
	}
	return s.server.Explain(fmt.Errorf("suite %s %s: %w", s.suite.Name, lo.Ternary(s.failure == nil, "was skipped", "could not run"), why))
}

func (s *suiteRun) results() (results []reports.Benchmark) {
	for _, m := range s.measured {
		results = append(results, m.result())
	}
	s.full.noteGrowth(s.unloaded, s.server.Target, results)
	for _, b := range results {
		if s.Finished != nil {
			s.Finished(b)
		}
	}
	return results
}

// round measures the suite's clients side by side. Each round begins with the same data.
func (s *suiteRun) round(ctx context.Context) error {
	if !s.isPrepared {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	s.isPrepared = !s.suite.ChangesData()
	var sessions []*session
	loads := lo.Map(s.suite.Clients, func(c *memtier.Config, _ int) workload.Rotation { return c.Load })
	for i, config := range s.suite.Clients {
		name := s.suite.Name
		if len(loads) > 1 {
			name += fmt.Sprintf(" (client %d)", i+1)
		}
		loads[i].Duration = cmp.Or(s.Duration, loads[i].Duration)
		session, err := s.connect(ctx, s.optionsFor(config, loads[i], name))
		if err != nil {
			return err
		}
		defer session.close(ctx)
		sessions = append(sessions, session)
	}
	// The client that sends longest keeps the time.
	slices.MaxFunc(sessions, func(a, b *session) int { return cmp.Compare(a.Duration, b.Duration) }).isFollower = false
	round := make([]measurement, len(sessions))
	var running sync.WaitGroup
	for i, session := range sessions {
		running.Go(func() { round[i] = session.measure(ctx, load{requests: session.Requests, duration: session.Duration}) })
	}
	running.Wait()
	for i, m := range round {
		m.Caveats, m.Loaded = append(m.Caveats, s.caveats...), s.loaded
		noteRateLimit(&m.Benchmark, &loads[i])
		if len(s.measured) == i {
			s.measured = append(s.measured, m)
		} else {
			s.measured[i].addRound(m)
		}
	}
	s.loaded = 0
	return nil
}

func (s *suiteRun) loading() Status {
	return Status{Target: s.server.Name, Workload: s.suite.Name, Activity: Loading}
}

// prepare takes the steps before the load, in the order of the suites' own runner.
func (s *suiteRun) prepare(ctx context.Context) (err error) {
	s.meter.begin(s.loading(), 0)
	if err := s.server.Reset(ctx); err != nil {
		return err
	}
	s.unloaded = usageOf(ctx, s.server.Target)
	if s.caveats, err = s.server.Configure(ctx, s.suite); err != nil {
		return err
	}
	if s.suite.Preload != nil {
		if err := s.preload(ctx, s.suite.Preload); err != nil {
			return err
		}
	}
	return s.server.SetUp(ctx, s.suite)
}

// preload sends each client's commands in their order, but in a deeper pipeline, since it is not timed.
func (s *suiteRun) preload(ctx context.Context, config *memtier.Config) error {
	const bytesInFlight, deepest = 1 << 20, 1000
	options := s.optionsFor(config, config.Load, "preload")
	if !config.Load.FollowsCursor {
		fitting := bytesInFlight / (config.Connections() * config.Load.LongestRequest())
		options.Pipelines[0] = max(options.Pipelines[0], min(fitting, deepest))
	}
	session, err := s.connect(ctx, options)
	if err != nil {
		return err
	}
	defer session.close(ctx)
	session.status, session.isFollower = s.loading(), false
	result := session.execute(ctx, session.plan(load{requests: options.Requests, duration: options.Duration}))
	s.loaded = result.Ops
	if result.Failures() == 0 && session.stopped == "" {
		return nil
	}
	problems := slices.Sorted(maps.Keys(result.Problems))
	return errors.New("its preload failed: " + cmp.Or(session.stopped, strings.Join(problems, "; ")))
}

func (s *suiteRun) optionsFor(config *memtier.Config, load workload.Rotation, name string) Options {
	o := s.Options
	// The default timeout gives way to the load's own.
	o.Timeout = s.given.Timeout
	return o.sending(config, load, name)
}

// connect opens a session for a translated load.
func (s *suiteRun) connect(ctx context.Context, o Options) (*session, error) {
	own := &run{Options: o, given: o, log: s.log, meter: s.meter}
	session, err := own.newSession(s.server.Target, trial{workload: o.translated[0], connections: o.Connections[0], pipeline: o.Pipelines[0]})
	if err != nil {
		return nil, err
	}
	session.isFollower = true
	if err := session.open(ctx); err != nil {
		session.close(ctx)
		return nil, err
	}
	return session, nil
}
