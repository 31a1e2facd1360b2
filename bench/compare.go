package bench

import (
	"math"

	"github.com/samber/lo"
	"golang.org/x/perf/benchmath"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// loadKey is what two benchmarks must share to be merged or compared.
type loadKey struct {
	workload              string
	mode                  reports.Mode
	connections, pipeline int
	valueSize             string
	// rate is zero unless it was asked for.
	rate float64
}

func keyOf(b *reports.Benchmark) loadKey {
	key := keyAtAnyRate(b)
	if b.Mode == reports.FixedRate && b.Settings.Share == 0 {
		key.rate = b.Settings.Rate
	}
	return key
}

func keyAtAnyRate(b *reports.Benchmark) loadKey {
	return loadKey{b.Workload, b.Mode, b.Settings.Connections, b.Settings.Pipeline, b.Settings.ValueSize, 0}
}

func figure(metric reports.Metric, r reports.Round) float64 {
	switch metric {
	case reports.Throughput:
		return r.OpsPerSec
	case reports.MedianLatency:
		return r.P50
	}
	return r.P99
}

// compare returns a comparison that is yet to be judged.
func compare(b, other *reports.Benchmark, against string, metric reports.Metric) reports.Comparison {
	from, to := figure(metric, asRound(other)), figure(metric, asRound(b))
	return reports.Comparison{Against: against, Metric: metric, From: from, To: to, Change: display.Ratio(to, from) - 1}
}

// negligible is the change that two starts of one server can differ by. An
// interval has to clear it.
const negligible = 0.01

// meanInterval returns the interval of the mean by Student's t, which takes
// two values or more.
func meanInterval(values []float64, confidence float64) reports.Interval {
	s := benchmath.AssumeNormal.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), confidence)
	return reports.Interval{Low: s.Lo, High: s.Hi, Confidence: confidence}
}

func throughputInterval(rounds []reports.Round) *reports.Interval {
	if len(rounds) < 2 {
		return nil
	}
	values := lo.Map(rounds, func(r reports.Round, _ int) float64 { return r.OpsPerSec })
	interval := meanInterval(values, 0.95)
	return &interval
}

// compareTargets compares each benchmark with every earlier one under the same load,
// round by round. Their rounds must have been interleaved.
func compareTargets(benchmarks []reports.Benchmark) {
	type pair struct {
		b, earlier *reports.Benchmark
		metric     reports.Metric
	}
	var pairs []pair
	met := map[loadKey][]*reports.Benchmark{}
	for i := range benchmarks {
		b := &benchmarks[i]
		load := keyOf(b)
		for _, earlier := range met[load] {
			if b.Mode == reports.FixedRate {
				pairs = append(pairs, pair{b, earlier, reports.MedianLatency}, pair{b, earlier, reports.TailLatency})
			} else {
				pairs = append(pairs, pair{b, earlier, reports.Throughput})
			}
		}
		met[load] = append(met[load], b)
	}
	// Many comparisons are many chances of a false alarm, so each gets stricter.
	confidence := max(0.99, 1-0.05/float64(len(pairs)))
	for _, p := range pairs {
		if c, comparable := compareRounds(p.b, p.earlier, p.metric, confidence); comparable {
			p.b.Comparisons = append(p.b.Comparisons, c)
		}
	}
}

// compareRounds takes its interval from the ratios within rounds, which cancels
// any drift of the machine that is slower than a round.
func compareRounds(b, other *reports.Benchmark, metric reports.Metric, confidence float64) (reports.Comparison, bool) {
	var logs []float64
	for i := range min(len(b.Rounds), len(other.Rounds)) {
		if r := display.Ratio(figure(metric, b.Rounds[i]), figure(metric, other.Rounds[i])); r > 0 {
			logs = append(logs, math.Log(r))
		}
	}
	if len(logs) < 2 {
		return reports.Comparison{}, false
	}
	c, interval := compare(b, other, other.Target, metric), meanInterval(logs, confidence)
	// Two wild rounds can give a bound that JSON cannot hold.
	interval.Low, interval.High = math.Expm1(interval.Low), min(math.Expm1(interval.High), math.MaxFloat32)
	// With the change inside the interval, no verdict can go against the figures.
	interval.Low, interval.High = min(interval.Low, c.Change), max(interval.High, c.Change)
	c.Interval, c.Verdict = &interval, reports.NoDifference
	if interval.Low > negligible || interval.High < -negligible {
		c.Verdict = reports.Worse
		if c.Change > 0 == (metric == reports.Throughput) {
			c.Verdict = reports.Better
		}
	}
	return c, true
}
