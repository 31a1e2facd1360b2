package suites

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// defaultJobs is enough servers to sit out a run's hangs side by side.
	defaultJobs = 16
	// mostOnOneServer keeps the load on a running server to that of a small application.
	mostOnOneServer = 8
	// jobsPerServer is about how many it takes for another server to repay its start.
	jobsPerServer = 20
	// ballast is the size of an untouched allocation that lets as much more garbage gather between two
	// collections. Unlike a higher GOGC, it leaves the caller's settings alone and multiplies no large reply.
	ballast = 128 << 20
)

// job is specs that one session runs in order, as indexes into the chosen ones.
type job []int

// runAll runs the chosen specs, side by side as far as the target allows.
func (r *run) runAll(ctx context.Context) {
	defer runtime.KeepAlive(make([]byte, ballast))
	all := job(lo.Range(len(r.chosen)))
	// Slow specs time failovers and kill servers under load, so they get the machine to themselves.
	slow, quick := lo.FilterReject(all, func(i, _ int) bool { return labelled(slowLabel)(r.chosen[i]) })
	jobs := r.split(quick)
	size := min(cmp.Or(r.options.Jobs, defaultJobs), 1+len(jobs)/jobsPerServer)
	switch {
	case size == 1:
		r.perform(ctx, r.session, quick)
	case r.session.CanBeJoined(ctx):
		r.runOnOneServer(ctx, jobs, min(size, mostOnOneServer))
	default:
		r.runOnTwins(ctx, jobs, size)
	}
	r.perform(ctx, r.session, slow)
}

// perform returns the specs that need the server to themselves, if the session does not have it.
func (r *run) perform(ctx context.Context, session *spec.Session, specs job) (left job) {
	for _, i := range specs {
		if !r.runOne(ctx, session, i) {
			left = append(left, i)
		}
	}
	return left
}

// runOnTwins gives each job a launched server to itself. Without a second one, the jobs take turns.
func (r *run) runOnTwins(ctx context.Context, jobs []job, size int) {
	second, err := r.session.Fork(ctx)
	if err == nil && second.MayShareKeys(ctx, r.session) {
		second.Close()
		second = nil
	}
	if second == nil {
		r.perform(ctx, r.session, slices.Concat(jobs...))
		return
	}
	// The long jobs start first, so that none is left to run alone at the end.
	long, short := lo.FilterReject(r.tryRESP3(ctx, jobs), func(specs job, _ int) bool { return r.chosen[specs[0]].Shares })
	twins := newPool(size, r.session.Fork, r.session, second)
	twins.run(ctx, append(long, short...), func(session *spec.Session, specs job) {
		r.perform(ctx, session, specs)
		session.EndDeployments()
	})
	twins.closeAllBut(r.session)
}

// runOnOneServer overlaps the specs that keep to themselves, and then runs the others in turn.
func (r *run) runOnOneServer(ctx context.Context, jobs []job, size int) {
	// Each command's first job runs alone, so that one which always kills the server is blamed for it.
	var later []job
	tried := map[string]bool{}
	for _, specs := range r.tryRESP3(ctx, jobs) {
		if subject := r.chosen[specs[0]].Subject; tried[subject] {
			later = append(later, specs)
		} else {
			tried[subject] = true
			r.perform(ctx, r.session, specs)
		}
	}
	first, err := r.session.Join(ctx)
	if err != nil {
		r.perform(ctx, r.session, slices.Concat(later...))
		return
	}
	var (
		mu    sync.Mutex
		alone job
	)
	company := newPool(size, r.session.Join, first)
	company.run(ctx, later, func(session *spec.Session, specs job) {
		left := r.perform(ctx, session, specs)
		mu.Lock()
		defer mu.Unlock()
		alone = append(alone, left...)
	})
	company.closeAllBut(nil)
	slices.Sort(alone)
	r.perform(ctx, r.session, alone)
}

// tryRESP3 runs jobs until HELLO 3 has been tried, and returns the others. A server that
// never answers it fails the first spec to send it, which must be the same in each run.
func (r *run) tryRESP3(ctx context.Context, jobs []job) (left []job) {
	for _, specs := range jobs {
		if r.session.HasTriedRESP3() || !r.hasRESP3(specs) {
			left = append(left, specs)
		} else {
			r.perform(ctx, r.session, specs)
		}
	}
	return left
}

// split makes a job of each rule, since its verdict in RESP2 explains the one in RESP3.
// An area whose specs share deployments is one job.
func (r *run) split(specs job) []job {
	return lo.PartitionBy(specs, func(i int) string {
		if one := r.chosen[i]; one.Shares {
			return one.Area
		}
		return strings.TrimSuffix(r.chosen[i].ID, "/resp3")
	})
}

func (r *run) hasRESP3(specs job) bool {
	return slices.ContainsFunc(specs, func(i int) bool { return r.chosen[i].Protocol == 3 })
}
