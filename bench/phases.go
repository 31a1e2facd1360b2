package bench

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports"
)

// load is how much is sent, and how fast, in the whole run of all shards.
type load struct {
	requests int64
	duration time.Duration
	// rate is zero in a closed loop, and rampTo unless the rate changes.
	rate, rampTo float64
}

func (o *Options) measurementsPerTrial() int {
	switch {
	case o.searching():
		return searchSteps
	case o.automatic():
		return 2 * o.Rounds
	}
	return o.Rounds
}

// inRequests converts a rate that was asked for. As in valkey-benchmark,
// that of a sequence of commands counts the sequences.
func (t trial) inRequests(rate float64) float64 {
	return rate * float64(t.workload.Length())
}

// mostOperations bounds what one target gets in one trial from this process,
// and says whether the bound is close.
func (o *Options) mostOperations(t trial) (operations int64, tight bool) {
	// No thread sends more requests, or makes more round trips, in a second.
	const flatOut, roundTrips = 20e6, 500e3
	rate := max(t.rate, o.RampTo)
	if rate == 0 {
		rate = min(flatOut, roundTrips*float64(slices.Max(o.Pipelines))) * float64(o.Threads)
	}
	each := rate * (o.Duration + o.Phase).Seconds()
	if o.Poisson {
		each += 6 * math.Sqrt(each)
	}
	if o.Requests > 0 {
		each = math.Ceil(float64(o.Requests) / float64(t.workload.Length()))
	}
	warmUp := rate * o.Warmup.Seconds()
	if t.requests > 0 {
		each, warmUp = float64(t.requests), float64(t.requests)
	}
	total := each*float64(o.measurementsPerTrial()) + warmUp
	return int64(min(total/float64(o.Shards), mostRequests)) + 1, o.paced() || o.Requests > 0 && o.Warmup == 0
}

// measure runs the phases that the options ask for.
func (r *run) measure(ctx context.Context, t trial, sessions []*session) []reports.Benchmark {
	if r.searching() {
		var results []reports.Benchmark
		for _, s := range sessions {
			if ctx.Err() == nil {
				results = append(results, s.search(ctx))
			}
		}
		return results
	}
	if !r.automatic() {
		return r.takeTurns(ctx, sessions, load{r.Requests, r.Duration, t.inRequests(t.rate), t.inRequests(r.RampTo)})
	}
	each := r.Phase / time.Duration(r.Rounds)
	flatOut := r.takeTurns(ctx, sessions, load{requests: t.requests, duration: each})
	// Latencies can be compared only at one rate, which the slowest target sets.
	var working []*session
	slowest := math.Inf(1)
	for i, b := range flatOut {
		if b.Ops > 0 && b.Incomplete == "" {
			working = append(working, sessions[i])
			slowest = min(slowest, b.OpsPerSec)
		}
	}
	paced := r.takeTurns(ctx, working, load{requests: t.requests, duration: each, rate: roundRate(r.Share * slowest)})
	for i := range paced {
		paced[i].Settings.Share = r.Share
	}
	return append(flatOut, paced...)
}

// roundRate keeps three digits, which is more than a measured rate has.
func roundRate(rate float64) float64 {
	unit := math.Pow(10, max(0, math.Floor(math.Log10(rate))-2))
	return max(1, math.Round(rate/unit)*unit)
}

// takeTurns measures the sessions in interleaved rounds. Every other round is
// in reverse, so that going first favours nobody.
func (r *run) takeTurns(ctx context.Context, sessions []*session, l load) []reports.Benchmark {
	var joined []measurement
	for round := range r.Rounds {
		order := slices.All(sessions)
		if round%2 == 1 {
			order = slices.Backward(sessions)
		}
		for i, s := range order {
			if ctx.Err() == nil && round == 0 {
				joined = append(joined, s.measure(ctx, l))
			} else if ctx.Err() == nil && s.stopped == "" {
				joined[i].addRound(s.measure(ctx, l))
			}
		}
	}
	return lo.Map(joined, func(m measurement, _ int) reports.Benchmark { return m.result() })
}
