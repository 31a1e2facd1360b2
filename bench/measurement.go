package bench

import (
	"cmp"
	"math"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// measurement is a result whose histograms are still live, so that rounds and shards add up exactly.
type measurement struct {
	reports.Benchmark
	histograms engine.Histograms
}

// result encodes the histograms, and takes the percentiles from them.
func (m *measurement) result() reports.Benchmark {
	b, h := m.Benchmark, m.histograms
	b.Latency, b.Service, b.Lag = encoded(h.Latency), encoded(h.Service), encoded(h.Lag)
	b.Operations, b.Nodes = breakdowns(h.Operations), breakdowns(h.Nodes)
	b.Traffic.SentPerSec, b.Traffic.ReceivedPerSec = display.Ratio(b.Traffic.Sent, b.Seconds), display.Ratio(b.Traffic.Received, b.Seconds)
	b.Server.HitRatio = display.Ratio(b.Server.Hits, b.Server.Hits+b.Server.Misses)
	return b
}

// add merges in what adds up alike over rounds and over shards.
func (m *measurement) add(other measurement) {
	m.Add(other.Tally)
	m.histograms.Merge(other.histograms)
	m.Traffic.Add(other.Traffic)
	m.Generator.CPUSeconds += other.Generator.CPUSeconds
	m.Generator.Busy = max(m.Generator.Busy, other.Generator.Busy)
	m.Generator.Limiting = m.Generator.Limiting || other.Generator.Limiting
	m.Generator.Machines = lo.Union(m.Generator.Machines, other.Generator.Machines)
	m.Server.Memory = max(m.Server.Memory, other.Server.Memory)
	m.Incomplete = cmp.Or(m.Incomplete, other.Incomplete)
	m.AddProblems(other.Problems)
	m.Notes = lo.Union(m.Notes, other.Notes)
	m.Caveats = lo.Union(m.Caveats, other.Caveats)
	if other.Cache != nil {
		m.Cache = cmp.Or(m.Cache, &reports.Cache{})
		m.Cache.Add(*other.Cache)
	}
}

// addRound joins a repeat to the rounds before it, which were complete.
func (m *measurement) addRound(round measurement) {
	if m.Rounds == nil {
		m.Rounds = []reports.Round{asRound(&m.Benchmark)}
	}
	if round.Incomplete == "" {
		m.Rounds = append(m.Rounds, asRound(&round.Benchmark))
	}
	m.add(round)
	for _, f := range round.Failovers {
		f.At += m.Seconds
		m.Failovers = append(m.Failovers, f)
	}
	m.Seconds += round.Seconds
	m.Generator.Crowding += (round.Generator.Crowding - m.Generator.Crowding) * display.Ratio(round.Seconds, m.Seconds)
	m.Behind += round.Behind
	m.Server.CPUSeconds += round.Server.CPUSeconds
	m.Server.Evicted += round.Server.Evicted
	m.Server.Hits += round.Server.Hits
	m.Server.Misses += round.Server.Misses
	m.Series = append(m.Series, round.Series...)
	m.OpsPerSec = display.Ratio(m.Ops, m.Seconds)
	m.Interval = throughputInterval(m.Rounds)
}

func asRound(b *reports.Benchmark) reports.Round {
	return reports.Round{OpsPerSec: b.OpsPerSec, P50: b.Latency.P50, P99: b.Latency.P99}
}

func breakdowns(parts []engine.Part) []reports.Breakdown {
	var shown []reports.Breakdown
	for _, p := range parts {
		shown = append(shown, reports.Breakdown{Name: p.Name, Ops: p.Latency.TotalCount() - p.Waits, Failures: p.Failures, Latency: encoded(p.Latency)})
	}
	return shown
}

func microseconds[N ~int64](nanoseconds N) float64 {
	return float64(nanoseconds) / 1e3
}

// percentiles returns the figures of a histogram of nanoseconds.
func percentiles(h *hdrhistogram.Histogram) reports.Latency {
	if h.TotalCount() == 0 {
		return reports.Latency{}
	}
	at := h.ValueAtPercentilesSlice([]float64{50, 90, 95, 99, 99.9, 99.99, 100})
	return reports.Latency{
		Count: h.TotalCount(),
		Min:   microseconds(h.Min()),
		Mean:  microseconds(int64(math.Round(h.Mean()))),
		P50:   microseconds(at[0]),
		P90:   microseconds(at[1]),
		P95:   microseconds(at[2]),
		P99:   microseconds(at[3]),
		P999:  microseconds(at[4]),
		P9999: microseconds(at[5]),
		Max:   microseconds(at[6]),
	}
}

// encoded is percentiles with the histogram itself.
func encoded(h *hdrhistogram.Histogram) reports.Latency {
	l := percentiles(h)
	if l.Count > 0 {
		// Encoding writes to memory, and fails only for an unknown version.
		text, _ := h.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
		l.Histogram = string(text)
	}
	return l
}
