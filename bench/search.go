package bench

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/respgauge/respgauge/reports"
)

// ladder is the shares of the flat-out throughput that give the curve its shape.
var ladder = [...]float64{0.1, 0.3, 0.5, 0.7, 0.85, 1}

const (
	// halvings narrow the gap above the highest rate that held.
	halvings    = 4
	searchSteps = 1 + len(ladder) + halvings
)

// searcher is one target's search for the highest rate that holds the objective.
type searcher struct {
	*session
	found reports.Search
	// shown is the result of the highest rate that held, or else of the lowest tried.
	shown measurement
	// failures are those of every rate, since none may go unreported.
	failures reports.Benchmark
}

func (s *session) search(ctx context.Context) reports.Benchmark {
	flatOut := s.measure(ctx, load{duration: s.Duration})
	if flatOut.Ops == 0 || s.stopped != "" {
		return flatOut.result()
	}
	q := searcher{session: s, shown: flatOut}
	q.found = reports.Search{Percentile: s.Objective.Percentile, Limit: microseconds(s.Objective.Limit)}
	for _, o := range s.FurtherObjectives {
		q.found.Further = append(q.found.Further, reports.Objective{Percentile: o.Percentile, Limit: microseconds(o.Limit)})
	}
	q.note(flatOut)
	for _, share := range ladder {
		q.try(ctx, share*flatOut.OpsPerSec)
	}
	for range halvings {
		q.try(ctx, q.nextRate())
	}
	result := q.shown.result()
	result.Mode = reports.RateSearch
	result.Search = &q.found
	result.Incomplete = s.stopped
	result.Problems = q.failures.Problems
	result.Tally = reports.Tally{Ops: result.Ops, Misses: result.Misses, Unsent: result.Unsent, Deliveries: result.Deliveries, ReadBack: result.ReadBack}
	result.AddFailures(q.failures.Tally)
	return result
}

func (q *searcher) note(b measurement) {
	q.failures.AddFailures(b.Tally)
	q.failures.AddProblems(b.Problems)
}

// nextRate is halfway from the highest rate that held to the next that was
// tried. If all held, it is a tenth more.
func (q *searcher) nextRate() float64 {
	for _, probe := range q.found.Curve {
		if probe.Rate > q.found.Rate {
			return (q.found.Rate + probe.Rate) / 2
		}
	}
	return 1.1 * q.found.Rate
}

func (q *searcher) try(ctx context.Context, rate float64) {
	rate = roundRate(rate)
	at, tried := slices.BinarySearchFunc(q.found.Curve, rate, func(p reports.Probe, rate float64) int { return cmp.Compare(p.Rate, rate) })
	if tried || q.stopped != "" {
		return
	}
	b := q.measure(ctx, load{duration: q.Duration, rate: rate})
	q.note(b)
	if q.stopped != "" {
		return
	}
	probe := reports.Probe{Rate: rate, OpsPerSec: b.OpsPerSec, Latency: b.Latency, Held: b.Ops > 0 && b.Failures()+b.Unsent == 0}
	var latencies []float64
	for _, o := range q.objectives() {
		measured := time.Duration(b.histograms.Latency.ValueAtPercentile(o.Percentile))
		latencies = append(latencies, microseconds(measured))
		probe.Held = probe.Held && measured <= o.Limit
	}
	probe.Measured, probe.Further = latencies[0], latencies[1:]
	q.found.Curve = slices.Insert(q.found.Curve, at, probe)
	switch {
	case probe.Held && rate > q.found.Rate:
		q.found.Rate = rate
		q.shown = b
	case q.found.Rate == 0 && at == 0:
		q.shown = b
	}
}
