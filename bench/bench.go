// Package bench measures the throughput and latency of RESP servers. Latency
// counts from when a request was due, and every reply is checked.
//
// The package owns the order of a run. The engine below it sends and times
// requests, and the workloads say what to send and what the right answer is.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/internal/wait"
	"github.com/respgauge/respgauge/reports"
)

// trial is one workload with one value of each setting that can be swept.
type trial struct {
	workload              workload.Workload
	connections, pipeline int
	sizes                 workload.Sizes
	// rate is the one that was asked for, or else 0.
	rate float64

	// To fit a server, the default amount of data is halved so many times and a
	// measurement ends after so many requests, unless that is 0. The notes say so.
	halvings int
	requests int64
	notes    []string
}

// run is the state of one pass over the trials.
type run struct {
	Options
	// given are the options without their defaults.
	given Options
	// targets are those that still answer.
	targets []*target.Target
	log     *intervalLog
	meter   *progress
	// wasSetUp has the targets that got a file's setup, in this pass or an earlier one.
	wasSetUp map[*target.Target]bool
	// nextStart is when the next trial is to begin, if there is a timetable.
	nextStart time.Time
}

// Run benchmarks the targets, and removes the keys that it wrote. A target is a
// host:port, a URL such as redis://:password@host:port/db, or a launch: command.
//
// What a server does wrong, dying included, is in the results and is no error.
// An error says that the run could not be done, or that ctx ended, and comes
// with the results until then.
func Run(ctx context.Context, options Options, targets ...string) (results []reports.Benchmark, err error) {
	if len(targets) == 0 {
		return nil, errors.New("there is no target to benchmark")
	}
	options.Timeout = cmp.Or(options.Timeout, options.Access.Timeout)
	if err := options.Validate(len(targets)); err != nil {
		return nil, err
	}
	opening := target.Access(options.Access).Options()
	opening.Timeout, opening.AdmitsSentinel = options.Timeout, len(options.Command) > 0
	err = target.With(ctx, targets, opening, func(servers []*target.Target) (err error) {
		if err := options.checkServers(servers); err != nil {
			return err
		}
		if err := options.startFromDump(ctx, servers); err != nil {
			return err
		}
		wasSetUp := map[*target.Target]bool{}
		for again := true; again; again = err == nil && options.Again != nil && options.Again(results) {
			r := &run{Options: options.withDefaults(len(servers)), given: options, targets: slices.Clone(servers), wasSetUp: wasSetUp, nextStart: options.StartAt}
			results, err = r.pass(ctx)
		}
		return err
	})
	return results, err
}

// checkServers refuses what is not a cluster where one is asked for, and tells what a guarded server changes.
func (o *Options) checkServers(servers []*target.Target) error {
	for _, t := range servers {
		if o.Cluster && !t.Cluster {
			return fmt.Errorf("%s: --cluster was given, and the server is not in a cluster", t.Name)
		}
	}
	guarded := slices.IndexFunc(servers, isGuarded)
	if guarded < 0 {
		return nil
	}
	if len(o.Command) > 0 || o.translated != nil {
		servers[guarded].Log("The command is sent as typed: it gets no prefix, and what it writes stays.")
	}
	if leftOut := workload.LeftOut(o.Workloads); len(leftOut) > 0 && o.Omit != nil {
		o.Omit(servers[guarded].Name, "workload "+strings.Join(leftOut, ", "), errors.New("it is not sent to a server whose data may matter"), false)
	}
	return nil
}

func (o *Options) startFromDump(ctx context.Context, servers []*target.Target) error {
	if o.Dump == "" {
		return nil
	}
	for _, t := range servers {
		if err := t.StartFrom(ctx, o.Dump); err != nil {
			return t.Explain(err)
		}
	}
	return nil
}

func isGuarded(t *target.Target) bool { return !t.Disposable }

func (r *run) pass(ctx context.Context) (results []reports.Benchmark, err error) {
	r.meter = &progress{show: r.Progress}
	if r.Suite != "" {
		results, err = r.runSuites(ctx)
		return results, errors.Join(err, r.conclude(ctx, results))
	}
	caller := ctx
	ctx, leave, err := target.Enter(ctx, r.targets...)
	if err != nil {
		return nil, err
	}
	defer func() { err = leave(err) }()
	if r.Idle {
		return nil, r.idle(ctx)
	}
	trials, err := r.plan(ctx)
	if err != nil {
		return nil, err
	}
	r.log = newIntervalLog(r.IntervalLog)
	if err := r.log.failure(); err != nil {
		return nil, err
	}
	for _, t := range slices.Repeat(trials, 1+r.laterRuns) {
		r.meter.forecast.agendas = append(r.meter.forecast.agendas, r.agendaOf(t))
	}
	for _, t := range trials {
		r.meter.nextTrial()
		var measured []reports.Benchmark
		measured, err = r.runTrial(ctx, t)
		results = append(results, measured...)
		for _, b := range measured {
			if r.Finished != nil {
				r.Finished(b)
			}
		}
		if err != nil {
			break
		}
	}
	return results, errors.Join(err, r.conclude(caller, results))
}

// conclude compares the results with each other and with the baseline.
func (r *run) conclude(ctx context.Context, results []reports.Benchmark) (err error) {
	compareTargets(results)
	if r.Baseline != nil && ctx.Err() == nil {
		err = CompareWithBaseline(results, r.Baseline, r.MaxRegression)
	}
	return errors.Join(err, r.log.failure())
}

// plan lists the trials. It refuses now whatever a target would refuse later.
func (r *run) plan(ctx context.Context) ([]trial, error) {
	workloads, err := r.workloads(!slices.ContainsFunc(r.targets, isGuarded))
	if err != nil {
		return nil, err
	}
	var trials []trial
	for _, w := range workloads {
		if err := r.checkSequence(w.Length()); err != nil {
			return nil, err
		}
		for _, sizes := range r.ValueSizes {
			for _, connections := range r.Connections {
				for _, pipeline := range r.Pipelines {
					for _, rate := range r.rates() {
						trials = append(trials, trial{workload: w, connections: connections, pipeline: pipeline, sizes: workload.Sizes(sizes), rate: rate})
					}
				}
			}
		}
	}
	return r.fitAll(ctx, trials)
}

// runTrial loads every target, measures them in turns, and cleans them.
func (r *run) runTrial(ctx context.Context, t trial) (results []reports.Benchmark, err error) {
	var sessions []*session
	defer func() {
		for _, s := range sessions {
			s.close(ctx)
			if s.dead {
				r.targets = slices.DeleteFunc(r.targets, func(t *target.Target) bool { return t == s.target })
			}
		}
	}()
	for _, target := range r.targets {
		s, err := r.newSession(target, t)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, s)
		s.begin(Loading, 0)
		s.unloaded = s.usage(ctx)
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.awaitStart(ctx, sessions); err != nil {
		return nil, err
	}
	for _, s := range sessions {
		s.warmUp(ctx)
	}
	results = r.measure(ctx, t, sessions)
	for _, s := range sessions {
		s.disconnect()
		// Other shards come and go with their connections.
		if s.stopped == "" && r.Shards == 1 {
			s.usage(ctx).noteGrowth(s.unloaded, s.target, results)
		}
	}
	return results, ctx.Err()
}

// timetableGap is the time that shards get between two trials, to remove one's
// keys and load the next one's.
const timetableGap = 5 * time.Second

// awaitStart keeps to the timetable, by which shards run together without
// talking to each other. Only trials of a known length can have one.
func (r *run) awaitStart(ctx context.Context, sessions []*session) error {
	start := r.nextStart
	if start.IsZero() {
		return nil
	}
	r.nextStart = time.Time{}
	if r.Duration > 0 && r.Rounds == 1 && !r.searching() {
		r.nextStart = start.Add(r.Warmup + r.Duration + timetableGap)
	}
	early := time.Until(start)
	if early < 0 {
		for _, s := range sessions {
			s.notes = append(s.notes, fmt.Sprintf("Shard %d was ready %v after its start time.", r.Shard, -early.Round(time.Millisecond)))
		}
	}
	if len(sessions) > 0 {
		sessions[0].begin(Waiting, max(0, early))
	}
	wait.For(ctx, early)
	return ctx.Err()
}
