package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/apps"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// run gathers the results of the chosen specs on one target.
type run struct {
	options Options
	chosen  []spec.Spec
	known   *knownFailures
	// applications is nil if the run has nothing to say on them.
	applications *apps.Examination

	session *spec.Session
	// running counts the specs under way. finish waits for them, because Ginkgo abandons one on Ctrl-C.
	running sync.WaitGroup
	// watched ends if the server has to be spared, and leave then says why.
	watched context.Context
	leave   func(error) error
	started time.Time
	// changes counts the specs that have steadily differed from the known failures.
	changes atomic.Int64
	result  reports.Conformance

	mu sync.Mutex
	// results has a place for each chosen spec, and done counts those that are filled.
	results []reports.Spec
	done    int
	// settled has a channel for each chosen spec, which is closed once it has run or been left out.
	settled    []chan struct{}
	isFinished bool
}

func newRun(options Options) (*run, error) {
	if options.Update && options.KnownFailures == "" {
		return nil, errors.New("--update needs --known-failures FILE")
	}
	if options.Jobs < 0 {
		return nil, fmt.Errorf("--jobs must be at least 1, not %d", options.Jobs)
	}
	var err error
	if options.Select, err = options.Select.withOwnSpecs(options.KnownFailures); err != nil {
		return nil, err
	}
	chosen, err := options.Select.choose()
	if err != nil {
		return nil, err
	}
	known, err := readKnownFailures(options.KnownFailures, options.Update)
	if err != nil {
		return nil, err
	}
	known.specs = slices.Concat(spec.All(), options.Select.own)
	planned := &run{options: options, chosen: chosen, known: known}
	return planned, planned.watchForApplications()
}

func (r *run) start(ctx context.Context, server *target.Target) error {
	if err := server.CheckWritable(); err != nil {
		return err
	}
	// On a disposable server, specs count its keys, and would count a run's marks.
	var guarded []*target.Target
	if !server.Disposable {
		guarded = append(guarded, server)
	}
	var err error
	if r.watched, r.leave, err = target.Enter(context.WithoutCancel(ctx), guarded...); err != nil {
		return err
	}
	if r.session, err = spec.NewSession(server); err != nil {
		return r.leave(err)
	}
	if server.Server == "respgauge" {
		r.known.lacking[absentFromRef] = true
	}
	r.started = time.Now()
	r.result = reports.Conformance{
		Target:       server.Name,
		Server:       server.Product(),
		Profile:      server.JudgedAs(),
		Strict:       r.options.Strict,
		OrdinaryOnly: server.OrdinaryOnly(),
	}
	r.results = make([]reports.Spec, len(r.chosen))
	r.settled = lo.Times(len(r.chosen), func(int) chan struct{} { return make(chan struct{}) })
	return nil
}

// runOne runs a chosen spec, unless the run has been cut short. It
// returns false if the spec has to run again, with the server to itself.
func (r *run) runOne(ctx context.Context, session *spec.Session, i int) (isSettled bool) {
	if isSettled = r.attempt(ctx, session, i); isSettled {
		close(r.settled[i])
	}
	return isSettled
}

func (r *run) attempt(ctx context.Context, session *spec.Session, i int) (isSettled bool) {
	if ctx.Err() != nil || !r.admit() {
		return true
	}
	defer r.running.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.watched, cancel)()
	result := r.judge(ctx, session, r.chosen[i])
	if ctx.Err() != nil {
		return true
	}
	if session.GaveUp() && session.Lost() == "" {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results[i] = result
	r.done++
	r.result.Stopped = cmp.Or(r.result.Stopped, session.Lost())
	if r.options.Progress != nil {
		r.options.Progress(r.done, len(r.chosen))
	}
	return true
}

// admit counts one more spec as running, or returns false if the run is over.
func (r *run) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isFinished || r.result.Stopped != "" || r.watched.Err() != nil {
		return false
	}
	r.running.Add(1)
	return true
}

// await returns a chosen spec's result once it is settled.
func (r *run) await(i int) (result reports.Spec, ran bool) {
	<-r.settled[i]
	return r.results[i], r.results[i].ID != ""
}

// isFinding is as in the run's result, which other goroutines are still writing.
func (r *run) isFinding(result reports.Spec) bool {
	return reports.Conformance{Strict: r.options.Strict}.IsFinding(result)
}

func (r *run) finish() (reports.Conformance, error) {
	r.mu.Lock()
	r.isFinished = true
	r.mu.Unlock()
	r.running.Wait()

	r.result.Specs = lo.Filter(r.results, func(result reports.Spec, _ int) bool { return result.ID != "" })
	r.result.Seconds = time.Since(r.started).Round(time.Millisecond).Seconds()
	r.answerForApplications()
	if r.options.Select.isWhole() && !r.result.ForApplications && len(r.result.Specs) == len(r.chosen) {
		r.result.Coverage = r.session.Coverage()
	}
	r.session.Close()
	err := r.leave(nil)
	if err != nil {
		r.result.Stopped = target.WhyStopped(r.watched)
	}
	if err = cmp.Or(err, checkRoom(r.result.Specs)); err != nil {
		return r.result, err
	}
	if r.options.Update {
		err = r.known.update(&r.result)
	} else {
		r.result.Stale = r.known.stale(r.result)
	}
	r.result.Unexamined = r.options.Select.unexamined(r.result.Specs)
	return r.result, err
}

// checkRoom fails a run in which more specs lacked memory than were judged.
func checkRoom(specs []reports.Spec) error {
	var reason string
	balance := 0
	for _, spec := range specs {
		if spec.Gap == reports.NoRoom {
			reason = spec.Reason
			balance--
		} else if spec.Verdict != reports.Skipped {
			balance++
		}
	}
	if balance < 0 {
		return fmt.Errorf("most of the suite %s", reason)
	}
	return nil
}
