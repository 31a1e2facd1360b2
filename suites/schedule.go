package suites

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// defaultJobs is enough servers to sit out a run's hangs side by side.
	defaultJobs = 16
	// jobsPerServer is about how many it takes for another server to repay its start.
	jobsPerServer = 20
)

// job is specs that one session runs in order, as indexes into the chosen ones.
type job []int

// runAll runs the chosen specs, side by side if the target has twins.
func (r *run) runAll(ctx context.Context) {
	perform := func(session *spec.Session, specs job) {
		for _, i := range specs {
			r.runOne(ctx, session, i)
		}
	}
	all := job(lo.Range(len(r.chosen)))
	// Slow specs time failovers and kill servers under load, so they get the machine to themselves.
	slow, quick := lo.FilterReject(all, func(i, _ int) bool { return labelled(slowLabel)(r.chosen[i]) })
	jobs := r.split(quick)
	size := min(cmp.Or(r.options.Jobs, defaultJobs), 1+len(jobs)/jobsPerServer)
	second := r.secondSession(ctx, size)
	if second == nil {
		perform(r.session, all)
		return
	}
	// A server that never answers HELLO 3 fails the first spec to send it, which must be the same in each run.
	for !r.session.HasTriedRESP3() {
		i := slices.IndexFunc(jobs, r.hasRESP3)
		if i < 0 {
			break
		}
		perform(r.session, jobs[i])
		jobs = slices.Delete(jobs, i, i+1)
	}
	// The long jobs start first, so that none is left to run alone at the end.
	long, short := lo.FilterReject(jobs, func(specs job, _ int) bool { return r.chosen[specs[0]].Shares })
	newPool(size, r.session, second).run(ctx, append(long, short...), perform)
	perform(r.session, slow)
}

// secondSession returns nil unless the run may and can have a second server with keys of its own.
func (r *run) secondSession(ctx context.Context, size int) *spec.Session {
	if size < 2 {
		return nil
	}
	second, err := r.session.Fork(ctx)
	if err != nil {
		return nil
	}
	if second.MayShareKeys(ctx, r.session) {
		second.Close()
		return nil
	}
	return second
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
