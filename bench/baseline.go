package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// CompareWithBaseline judges each benchmark against the same work in an earlier
// run. It is a regression if its rounds show it worse by more than limit, where
// 0.05 is 5%, and inconclusive if they show neither that nor the opposite. It is
// an error if a benchmark has nothing to be compared with, or if one that cannot
// have rounds is beyond the limit, since such a gate could otherwise never fail.
func CompareWithBaseline(benchmarks, baseline []reports.Benchmark, limit float64) error {
	type pair struct {
		b, earlier *reports.Benchmark
		metric     reports.Metric
	}
	var pairs []pair
	var errs []error
	for i := range benchmarks {
		b := &benchmarks[i]
		// A rate that follows the measured throughput is another load in each run.
		if b.Settings.Share > 0 {
			continue
		}
		earlier, err := findIn(baseline, b)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s (%s): %w", b.Workload, b.DescribeLoad(), err))
			continue
		}
		if !recordsAllWork(earlier.Settings) && recordsAllWork(b.Settings) {
			b.Caveats = append(b.Caveats, "the baseline had values that compress, and does not record all of its work")
		}
		pairs = append(pairs, pair{b, earlier, reports.Throughput})
		if b.Mode == reports.FixedRate {
			pairs = append(pairs, pair{b, earlier, reports.TailLatency})
		}
	}
	// Many comparisons are many chances of a false alarm, so each gets stricter.
	confidence := 1 - 0.05/float64(len(pairs))
	for _, p := range pairs {
		c := compare(p.b, p.earlier, reports.Baseline, p.metric)
		if margin, known := marginOfChange(p.b.Rounds, p.earlier.Rounds, p.metric, confidence); known {
			// Rounds agree with each other on a machine that is busy throughout a run.
			up, down := slowedBy(p.b, p.earlier)
			if p.metric != reports.Throughput {
				up, down = down, up
			}
			// Wild rounds can give a bound that JSON cannot hold.
			up, down = min(up*math.Exp(margin), math.MaxFloat32), down*math.Exp(margin)
			c.Interval = &reports.Interval{Low: (1+c.Change)/down - 1, High: (1+c.Change)*up - 1, Confidence: confidence}
		}
		c.Verdict = judgeAgainstLimit(c, limit)
		p.b.Comparisons = append(p.b.Comparisons, c)
		if !p.b.TakesRounds() && c.Verdict == reports.Inconclusive && harm(c.Metric, c.Change) > limit {
			errs = append(errs, fmt.Errorf("%s (%s): a change of %s is beyond the limit, and --slo and --shard have no rounds to tell that from noise",
				p.b.Workload, p.b.DescribeLoad(), display.Change(c.Change)))
		}
	}
	return errors.Join(errs...)
}

// marginOfChange returns half of the interval of the logarithm of a ratio between
// two runs. Their rounds are not paired, so the margins of the two means add in
// squares. A run of one round is taken to vary as the other's rounds do.
func marginOfChange(these, those []reports.Round, metric reports.Metric, confidence float64) (margin float64, known bool) {
	more, fewer := logFigures(these, metric), logFigures(those, metric)
	if len(more) < len(fewer) {
		more, fewer = fewer, more
	}
	ofMean := func(values []float64) float64 {
		interval := meanInterval(values, confidence)
		return (interval.High - interval.Low) / 2
	}
	switch {
	case len(more) < 2:
		return 0, false
	case len(fewer) < 2:
		return ofMean(more) * math.Sqrt(float64(1+len(more))), true
	}
	return math.Hypot(ofMean(more), ofMean(fewer)), true
}

func logFigures(rounds []reports.Round, metric reports.Metric) []float64 {
	return lo.FilterMap(rounds, func(r reports.Round, _ int) (float64, bool) {
		return math.Log(figure(metric, r)), figure(metric, r) > 0
	})
}

func judgeAgainstLimit(c reports.Comparison, limit float64) reports.Judgement {
	if c.Interval == nil {
		return reports.Inconclusive
	}
	atLow, atHigh := harm(c.Metric, c.Interval.Low), harm(c.Metric, c.Interval.High)
	switch {
	case min(atLow, atHigh) > limit:
		return reports.Regression
	case max(atLow, atHigh) <= limit:
		return reports.WithinLimit
	}
	return reports.Inconclusive
}

// harm returns a change with the sign that makes it positive if it is for the worse.
func harm(metric reports.Metric, change float64) float64 {
	if metric == reports.Throughput {
		return -change
	}
	return change
}

// findIn returns the benchmark of the same work. The target's name matters only
// if there are several, because a port may change from run to run.
func findIn(baseline []reports.Benchmark, b *reports.Benchmark) (*reports.Benchmark, error) {
	similar := lo.Filter(baseline, func(other reports.Benchmark, _ int) bool { return other.Workload == b.Workload && other.Mode == b.Mode })
	same := lo.Filter(similar, func(other reports.Benchmark, _ int) bool { return otherWork(&other, b) == nil })
	if len(similar) > 0 && len(same) == 0 {
		// Of a sweep, the step with the same load tells best what differs.
		nearest := lo.FindOrElse(similar, similar[0], func(other reports.Benchmark) bool { return keyAtAnyRate(&other) == keyAtAnyRate(b) })
		return nil, otherWork(&nearest, b)
	}
	if len(same) > 1 {
		same = slices.DeleteFunc(same, func(other reports.Benchmark) bool { return other.Target != b.Target })
	}
	switch {
	case len(same) == 0:
		return nil, errors.New("the baseline has no run with the same workload, load and target")
	case same[0].Ops == 0 || same[0].Incomplete != "":
		return nil, errors.New("its run in the baseline failed")
	}
	return &same[0], nil
}

// recordsAllWork reports whether a result is of a release that records a digest,
// and the other settings that came with it. All of those have a compression ratio.
func recordsAllWork(s reports.Settings) bool {
	return s.Compression > 0
}

// otherWork names a setting by which two results of one workload did different work.
func otherWork(earlier, b *reports.Benchmark) error {
	was, is := earlier.Settings, b.Settings
	if b.Mode == reports.RateSearch {
		// The rate is what a search finds.
		was.Rate = is.Rate
	}
	err := cmp.Or(
		differs("the number of connections", was.Connections, is.Connections),
		differs("the pipeline", was.Pipeline, is.Pipeline),
		differs("the value size", was.ValueSize, is.ValueSize),
		differs("the number of keys", was.Keys, is.Keys),
		differs("the distribution", was.Distribution, is.Distribution),
		differs("the Zipf exponent", was.Exponent, is.Exponent),
		differs("the rate", was.Rate, is.Rate),
		differs("the end of the ramp", was.RampTo, is.RampTo),
		differs("the replay's speed", was.ReplaySpeed, is.ReplaySpeed),
		differs("the digest of the dump", cmp.Or(was.Dump, "none"), cmp.Or(is.Dump, "none")),
		differs("--read-replicas", was.ReadReplicas, is.ReadReplicas),
		differs("--poisson", was.Poisson, is.Poisson),
		differs("the protocol", was.Protocol, is.Protocol),
		differs("reconnecting", was.Reconnect, is.Reconnect),
		differs("the number of shards", max(was.Shards, 1), max(is.Shards, 1)),
		differs("the objective", objectiveOf(earlier), objectiveOf(b)),
	)
	if err != nil || !recordsAllWork(was) {
		return err
	}
	return cmp.Or(
		differs("the digest of the commands", was.Digest, is.Digest),
		differs("the compression ratio", was.Compression, is.Compression),
		differs("--no-load", was.NoLoad, is.NoLoad),
		differs("tracking", was.Tracking, is.Tracking),
		differs("the number of receivers", was.Receivers, is.Receivers),
		differs("the share of writes", was.CacheWrites, is.CacheWrites),
		differs("the store's latency", was.StoreLatency, is.StoreLatency),
		differs("the number of dirty keys", was.DirtyKeys, is.DirtyKeys),
	)
}

func objectiveOf(b *reports.Benchmark) string {
	if b.Search == nil {
		return "none"
	}
	limits := lo.Map(b.Search.Objectives(), func(o reports.Objective, _ int) string { return fmt.Sprintf("p%v=%vus", o.Percentile, o.Limit) })
	slices.Sort(limits)
	return strings.Join(limits, ",")
}

func differs[T comparable](setting string, was, is T) error {
	if was == is {
		return nil
	}
	return fmt.Errorf("the baseline is of other work: %s was %v, and is now %v", setting, was, is)
}
