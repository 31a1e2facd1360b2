package reports

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// contest is the results of all targets under one load, the best first. Those that failed come last.
type contest []Benchmark

// contests splits benchmarks by their load, in the order of the run.
func contests(benchmarks []Benchmark) []contest {
	type load struct {
		workload, valueSize, rate string
		mode                      Mode
		connections, pipeline     int
	}
	groups := lo.PartitionBy(benchmarks, func(b Benchmark) load {
		s := b.Settings
		// Each search ends at a rate of its own.
		return load{b.Workload, s.ValueSize, lo.Ternary(b.Mode == RateSearch, "", b.describeMode()), b.Mode, s.Connections, s.Pipeline}
	})
	return lo.Map(groups, func(group []Benchmark, _ int) contest {
		ranked, failed := lo.FilterReject(group, func(b Benchmark, _ int) bool { return b.isRanked() })
		slices.SortStableFunc(ranked, func(a, b Benchmark) int {
			if a.Mode == FixedRate {
				return cmp.Compare(a.score(), b.score())
			}
			return cmp.Compare(b.score(), a.score())
		})
		return append(ranked, failed...)
	})
}

// isRanked reports whether the figure is one of work done right, and to the end.
func (b Benchmark) isRanked() bool {
	return b.Failures() == 0 && b.Incomplete == "" && b.score() > 0
}

// score is the figure that the benchmark's mode is there to find.
func (b Benchmark) score() float64 {
	switch {
	case b.Search != nil:
		return b.Search.Rate
	case b.Mode == FixedRate:
		return b.Latency.P99
	}
	return b.OpsPerSec
}

func (c contest) ranked() contest {
	return lo.Filter(c, func(b Benchmark, _ int) bool { return b.isRanked() })
}

// leaders returns the best, and those that the rounds cannot tell from it.
func (c contest) leaders() contest {
	return lo.Filter(c.ranked(), func(b Benchmark, i int) bool { return i == 0 || b.against(c[0]).Verdict == NoDifference })
}

// against compares the scores of two results of one contest. It has no interval and no
// verdict unless their rounds were compared.
func (b Benchmark) against(other Benchmark) Comparison {
	if c, found := b.comparedWith(other.Target); found {
		return c
	}
	if c, found := other.comparedWith(b.Target); found {
		return c.reversed(other.Target)
	}
	return Comparison{Against: other.Target, Change: display.Ratio(b.score(), other.score()) - 1}
}

func (b Benchmark) comparedWith(target string) (Comparison, bool) {
	metric := lo.Ternary(b.Mode == FixedRate, TailLatency, Throughput)
	return lo.Find(b.Comparisons, func(c Comparison) bool { return c.Against == target && c.Metric == metric && c.Interval != nil })
}

// reversed is a comparison of two targets as seen from the other one.
func (c Comparison) reversed(against string) Comparison {
	inverse := func(change float64) float64 {
		// Wild rounds can give a bound of -100%, which has no inverse.
		return 1/max(1+change, 1e-6) - 1
	}
	opposites := map[Judgement]Judgement{Better: Worse, Worse: Better}
	return Comparison{
		Against: against, Metric: c.Metric, From: c.To, To: c.From, Change: inverse(c.Change), Verdict: cmp.Or(opposites[c.Verdict], c.Verdict),
		Interval: &Interval{Low: inverse(c.Interval.High), High: inverse(c.Interval.Low), Confidence: c.Interval.Confidence},
	}
}
