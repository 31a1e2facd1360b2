package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// MergeShards returns saved benchmarks with the shards of each split run merged
// into one. Counts and histograms add up exactly. A missing or repeated shard
// is an error. Benchmarks that are not shards are returned as they are.
func MergeShards(benchmarks []reports.Benchmark) ([]reports.Benchmark, error) {
	benchmarks = underOneName(benchmarks)
	shards := lo.GroupBy(benchmarks, runOf)
	var merged []reports.Benchmark
	for _, b := range benchmarks {
		if b.Settings.Shards <= 1 {
			merged = append(merged, b)
		} else if parts := shards[runOf(b)]; parts != nil {
			whole, err := mergeRun(parts)
			if err != nil {
				return nil, fmt.Errorf("merging the shards of %s on %s: %w", b.Workload, b.Target, err)
			}
			merged = append(merged, whole.result())
			delete(shards, runOf(b))
		}
	}
	return merged, nil
}

// splitRun is what the shards of one run have in common.
type splitRun struct {
	target string
	load   loadKey
	shards int
}

func runOf(b reports.Benchmark) splitRun {
	return splitRun{b.Target, keyOf(&b), b.Settings.Shards}
}

// underOneName gives one target to the shards that reached a server under different
// addresses, such as those of a cluster's nodes. A whole run under one name keeps it.
func underOneName(benchmarks []reports.Benchmark) []reports.Benchmark {
	benchmarks = slices.Clone(benchmarks)
	found, names := lo.CountValuesBy(benchmarks, runOf), map[string]string{}
	for i, b := range benchmarks {
		if instance := b.Server.Instance; instance != "" && found[runOf(b)] < b.Settings.Shards {
			names[instance] = cmp.Or(names[instance], b.Target)
			benchmarks[i].Target = names[instance]
		}
	}
	return benchmarks
}

func checkShards(parts []reports.Benchmark) error {
	seen := map[int]bool{}
	first := parts[0].Settings
	for _, part := range parts {
		s := part.Settings
		if seen[s.Shard] {
			return fmt.Errorf("shard %d is there twice", s.Shard)
		}
		seen[s.Shard] = true
		// Hosts may differ in their threads, and draw their own seeds.
		s.Shard, s.Threads, s.Seed = first.Shard, first.Threads, first.Seed
		if s != first {
			return fmt.Errorf("shards %d and %d ran with different settings", first.Shard, part.Settings.Shard)
		}
	}
	for shard := range first.Shards {
		if !seen[shard] {
			return fmt.Errorf("shard %d of %d is missing (there are %v)", shard, first.Shards, slices.Sorted(maps.Keys(seen)))
		}
	}
	return nil
}

// mergeRun takes the run to last from the first start to the last end, so that
// shards that did not overlap cannot inflate the throughput.
func mergeRun(parts []reports.Benchmark) (*measurement, error) {
	if err := checkShards(parts); err != nil {
		return nil, err
	}
	slices.SortFunc(parts, func(a, b reports.Benchmark) int { return a.Started.Compare(b.Started) })
	first := parts[0]
	spread := parts[len(parts)-1].Started.Sub(first.Started)
	if spread > 24*time.Hour {
		return nil, errors.New("they began more than a day apart")
	}
	whole := &measurement{histograms: engine.NewHistograms(), Benchmark: reports.Benchmark{
		Target: first.Target, Workload: first.Workload, Title: first.Title, Mode: first.Mode, Started: first.Started,
		Commands: first.Commands, Settings: first.Settings, Server: reports.Server{Product: first.Server.Product, Identity: first.Server.Identity, Settings: first.Server.Settings},
	}}
	whole.Settings.Shard, whole.Settings.Shards, whole.Settings.Threads = 0, 0, 0
	var d decoder
	for _, part := range parts {
		whole.add(d.measurement(part))
		whole.Seconds = max(whole.Seconds, part.Started.Sub(first.Started).Seconds()+part.Seconds)
		whole.Behind = max(whole.Behind, part.Behind)
		whole.Settings.Threads += part.Settings.Threads
		// Every shard watched the same server.
		if len(part.Failovers) > len(whole.Failovers) {
			whole.Failovers = part.Failovers
		}
		whole.Server.CPUSeconds = max(whole.Server.CPUSeconds, part.Server.CPUSeconds)
		whole.Server.Evicted = max(whole.Server.Evicted, part.Server.Evicted)
		whole.Server.Hits = max(whole.Server.Hits, part.Server.Hits)
		whole.Server.Misses = max(whole.Server.Misses, part.Server.Misses)
	}
	whole.Series = d.series(parts)
	whole.OpsPerSec = display.Ratio(whole.Ops, whole.Seconds)
	whole.Notes = append(whole.Notes, fmt.Sprintf("Merged from %d shards, which began within %v of each other.", len(parts), spread.Round(time.Millisecond)))
	return whole, d.err
}

// decoder makes saved histograms live again, and keeps the first error.
type decoder struct{ err error }

func (d *decoder) add(sum *hdrhistogram.Histogram, saved reports.Latency) {
	if saved.Count == 0 || d.err != nil {
		return
	}
	if h, err := saved.Decode(); err != nil {
		d.err = err
	} else if sum.Merge(h) > 0 {
		d.err = errors.New("two histograms have different ranges")
	}
}

func (d *decoder) measurement(b reports.Benchmark) measurement {
	h := engine.NewHistograms()
	d.add(h.Latency, b.Latency)
	d.add(h.Service, b.Service)
	d.add(h.Lag, b.Lag)
	h.Operations, h.Nodes = d.parts(b.Operations), d.parts(b.Nodes)
	return measurement{b, h}
}

func (d *decoder) parts(saved []reports.Breakdown) []engine.Part {
	parts := make([]engine.Part, len(saved))
	for i, s := range saved {
		parts[i] = engine.NewPart(s.Name)
		parts[i].Failures, parts[i].Waits = s.Failures, s.Latency.Count-s.Ops
		d.add(parts[i].Latency, s.Latency)
	}
	return parts
}

// series adds up the seconds of shards that are sorted by their start. It
// takes one second at a time, since a live histogram is large.
func (d *decoder) series(shards []reports.Benchmark) (series []reports.Second) {
	together := map[int][]reports.Second{}
	for _, shard := range shards {
		offset := int(shard.Started.Sub(shards[0].Started).Round(time.Second).Seconds())
		for len(series) < offset+len(shard.Series) {
			series = append(series, reports.Second{})
		}
		for i, second := range shard.Series {
			together[offset+i] = append(together[offset+i], second)
		}
	}
	for i, seconds := range together {
		sum, latency := &series[i], engine.NewHistogram(3)
		for _, second := range seconds {
			sum.Seconds = max(sum.Seconds, second.Seconds)
			sum.Ops += second.Ops
			sum.Failures += second.Failures
			d.add(latency, second.Latency)
		}
		sum.Latency = percentiles(latency)
	}
	return series
}
