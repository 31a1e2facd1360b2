package suites

import (
	"context"
	"slices"
	"time"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// An update records a verdict after fewTries, and a change counts after manyTries. Whatever the odds
	// of a race, independent tries then raise a false alarm in less than one run of 50,000.
	fewTries, manyTries = 3, 40
	// repeatTimeouts bounds the time for the repeats of a spec that waits, in reply timeouts.
	repeatTimeouts = 6
	// plentyOfChanges settle the run's outcome, so further ones get fewTries.
	plentyOfChanges = 20
)

// judge runs a spec, and repeats it while its verdict is not the one in the known-failures file.
func (r *run) judge(ctx context.Context, session *spec.Session, one spec.Spec) reports.Spec {
	first := r.weighed(session.Run(ctx, one))
	if session.GaveUp() {
		return first
	}
	tries := r.triesFor(first)
	if tries == manyTries {
		session.Renew(ctx, one)
	}
	deadline := time.Now().Add(repeatTimeouts * session.Timeout())
	for try := 1; try < tries && time.Now().Before(deadline) && ctx.Err() == nil && session.Lost() == ""; try++ {
		again := r.weighed(session.Run(ctx, one))
		if session.GaveUp() {
			return again
		}
		if again.Verdict != first.Verdict && (r.options.Update || r.triesFor(again) == 1) {
			return r.weighed(flaky(first, again))
		}
	}
	if tries == manyTries {
		r.changes.Add(1)
	}
	return first
}

// weighed compares a result with the file. An update has to see for itself that a spec is still flaky.
func (r *run) weighed(result reports.Spec) reports.Spec {
	if recorded := r.known.flaky[result.ID]; !r.options.Update && result.Flaky == nil && slices.Contains(recorded, result.Verdict) {
		result.Flaky = recorded
	}
	r.known.weigh(&result)
	return result
}

// triesFor returns how often a spec has to give a verdict for that to count. It is 1 if the file expects it.
func (r *run) triesFor(result reports.Spec) int {
	k, id := r.known, result.ID
	before, isRecorded := k.recorded[id]
	mayBeStale := result.Verdict == reports.Pass && k.lists(id)
	isChange := r.isFinding(result) || mayBeStale && k.named[id]
	if r.options.Update {
		isChange = isRecorded && (result.Verdict != before || k.flaky[id] != nil)
	}
	switch {
	case k.path == "" || result.Flaky != nil:
		return 1
	case isChange && r.changes.Load() < plentyOfChanges:
		return manyTries
	case isChange, mayBeStale && before != reports.Pass:
		return fewTries
	case r.options.Update && !isRecorded && result.Verdict != reports.Skipped:
		return fewTries
	default:
		return 1
	}
}

// flaky merges two tries. It keeps the one that went wrong, which has the evidence.
func flaky(first, again reports.Spec) reports.Spec {
	verdicts := []reports.Verdict{first.Verdict, again.Verdict}
	slices.Sort(verdicts)
	if first.Verdict == reports.Pass || first.Verdict == reports.Skipped && again.Verdict != reports.Pass {
		first = again
	}
	first.Flaky = verdicts
	return first
}
