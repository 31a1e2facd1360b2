package bench

import (
	"context"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/reports"
)

// verify decides, after a measurement, whether the server kept what it was
// given. It reads back the writes that the workload itself does not read. Data
// that is missing is wrong, unless the server has evicted keys since the load.
func (s *session) verify(ctx context.Context, b *reports.Benchmark, result *engine.Result) {
	if result.Misses > result.Lost {
		b.Caveats = append(b.Caveats, "misses are allowed because "+s.instance.WhyMisses())
	}
	missing := s.readBack(ctx, b)
	if result.Lost == 0 && len(missing) == 0 {
		return
	}
	switch {
	case s.mayEvict && s.stopped != "":
		b.Caveats = append(b.Caveats, "missing data is allowed because the server may have evicted it")
		return
	case s.mayEvict && s.usage(ctx).evictedSince(s.opening):
		b.Caveats = append(b.Caveats, "missing data is allowed because the server evicted keys")
		return
	case result.Lost > 0:
		result.Ops -= result.Lost
		result.Misses -= result.Lost
		missing[notEvicted] += result.Lost
	}
	b.AddProblems(missing)
	b.Wrong += lo.Sum(lo.Values(missing))
	s.failed = true
}

const notEvicted = "data that was written is missing, and the server evicted nothing"

// readBack adds what goes wrong in an audit to b. It returns apart, by their
// messages, the failures that eviction would explain.
func (s *session) readBack(ctx context.Context, b *reports.Benchmark) map[string]int64 {
	missing := map[string]int64{}
	// After a failure, which is a finding already, the server's data is unknown.
	if s.instance.Audit == nil || s.stopped != "" || s.failed {
		return missing
	}
	audit := s.instance.Audit()
	result := s.execute(ctx, engine.Plan{Sources: audit.Sources, Pipeline: max(1, s.untimedPipeline())})
	b.ReadBack = result.Ops
	b.AddFailures(result.Tally)
	for text, count := range s.redacted(result.Problems) {
		b.AddProblems(map[string]int64{"reading back: " + text: count})
	}
	if result.Lost > 0 {
		missing[notEvicted] = result.Lost
	}
	if s.stopped != "" || s.failed {
		return missing
	}
	for _, m := range audit.Miscounts() {
		if text := "reading back: " + m.Text; m.Missing > 0 {
			missing[text] += m.Missing
		} else {
			b.Wrong -= m.Missing
			b.AddProblems(map[string]int64{text: -m.Missing})
		}
	}
	return missing
}

// untimedPipeline is how deep small values are loaded and read back.
func (s *session) untimedPipeline() int {
	const mostBytes, deepest = 64 << 10, 32
	p := s.instance.Params
	return min(mostBytes/(p.Clients*p.Sizes.Max), deepest)
}

// mayEvict reports whether a node's settings let it evict the run's keys. One
// that does not count its evictions cannot be excused by them.
func (u usage) mayEvict(expiring bool) bool {
	for _, info := range u {
		policy := info["maxmemory_policy"]
		spares := info["maxmemory"] == "0" || policy == "noeviction" || strings.HasPrefix(policy, "volatile") && !expiring
		if info["evicted_keys"] != "" && !spares {
			return true
		}
	}
	return false
}

func (u usage) evictedSince(before usage) bool {
	for node, info := range u {
		if info.Int("evicted_keys") > before[node].Int("evicted_keys") {
			return true
		}
	}
	return false
}
