package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

var (
	latencyAxis = page.Axis{Log: true, Label: func(us float64) string {
		number, unit, _ := strings.Cut(display.Latency(us), " ")
		n, _ := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
		return display.Plain(n) + " " + unit
	}}
	// percentileAxis is in requests per slower request, which spreads out the tail.
	percentileAxis = page.Axis{Name: "percentile", Log: true, Label: func(oneIn float64) string {
		return strconv.FormatFloat(100-100/oneIn, 'g', 9, 64) + "%"
	}}
	rateAxis   = page.Axis{Name: "operations per second", Label: display.Compact}
	secondAxis = page.Axis{Name: "seconds under this load", Label: display.Compact}
)

// charts draws each workload with a line for each target or, for one target, all
// its workloads together while their colours can be told apart.
func (v benchmarkView) charts() (all page.Charts) {
	workloads := lo.PartitionBy(v, v.label)
	if len(v.byTarget()) == 1 && len(workloads) <= page.SeriesColours {
		return chartGroup{"", v, v.label}.charts()
	}
	for _, same := range workloads {
		all = append(all, chartGroup{": " + v.label(same[0]), same, func(b Benchmark) string { return b.Target }}.charts()...)
	}
	return all
}

// chartGroup is the benchmarks that share charts.
type chartGroup struct {
	subject    string
	benchmarks benchmarkView
	nameOf     func(Benchmark) string
}

func (g chartGroup) charts() page.Charts {
	return page.Charts{g.percentiles(), g.curve(), g.timeline()}
}

// lines makes a series of the benchmarks that have each name. Every chart of a
// group has them all, so that a name keeps its colour.
func (g chartGroup) lines(points func(Benchmark) []page.Point) (lines []page.Series) {
	for _, same := range lo.PartitionBy(g.benchmarks, g.nameOf) {
		all := lo.FlatMap(same, func(b Benchmark, _ int) []page.Point { return points(b) })
		lines = append(lines, page.Series{Name: g.nameOf(same[0]), Points: all})
	}
	return lines
}

// linesByLoad is lines for a chart that does not show the rate. It draws the chosen
// benchmarks, and each one's load is in its name or, if all had the same, in the suffix.
func (g chartGroup) linesByLoad(chosen func(Benchmark) bool, points func(Benchmark) []page.Point) (lines []page.Series, suffix string) {
	loads := lo.Uniq(lo.FilterMap(g.benchmarks, func(b Benchmark, _ int) (string, bool) { return b.describeMode(), chosen(b) }))
	// A name's further lines come after all the first ones, which so keep their colours.
	var further []page.Series
	for _, same := range lo.PartitionBy(g.benchmarks, g.nameOf) {
		own := lo.FilterMap(same, func(b Benchmark, _ int) (page.Series, bool) {
			if !chosen(b) {
				return page.Series{}, false
			}
			return page.Series{Name: g.nameOf(b) + lo.Ternary(len(loads) > 1, " "+b.describeMode(), ""), Points: points(b)}, true
		})
		lines = append(lines, lo.FirstOr(own, page.Series{Name: g.nameOf(same[0])}))
		further = append(further, lo.Drop(own, 1)...)
	}
	if len(loads) == 1 && !slices.ContainsFunc(g.benchmarks, func(b Benchmark) bool { return chosen(b) && b.Settings.Rate == 0 }) {
		suffix = " (" + loads[0] + ")"
	}
	return append(lines, further...), suffix
}

func (g chartGroup) has(mode Mode) bool {
	return slices.ContainsFunc(g.benchmarks, func(b Benchmark) bool { return b.Mode == mode })
}

// percentiles prefers a fixed rate, whose latency is the true one.
func (g chartGroup) percentiles() page.Chart {
	closed, title := !g.has(FixedRate) && !g.has(RateSearch), "Latency at a fixed rate"
	if closed {
		title = "Latency in a closed loop"
	}
	lines, load := g.linesByLoad(inClosedLoop(closed), func(b Benchmark) (points []page.Point) {
		// Without a valid histogram there is no curve.
		if h, err := b.Latency.Decode(); err == nil {
			for _, bracket := range h.CumulativeDistributionWithTicks(ticks) {
				points = append(points, page.Point{X: min(100/(100-bracket.Quantile), float64(b.Latency.Count)), Y: float64(bracket.ValueAt) / 1e3})
			}
		}
		return points
	})
	return page.Chart{Title: title + g.subject + load, X: percentileAxis, Y: latencyAxis, Series: lines}
}

// inClosedLoop chooses the benchmarks that were, or else those that were not.
func inClosedLoop(closed bool) func(Benchmark) bool {
	return func(b Benchmark) bool { return (b.Mode == ClosedLoop) == closed }
}

func (g chartGroup) curve() page.Chart {
	lines := g.lines(func(b Benchmark) []page.Point {
		if b.Search == nil {
			return []page.Point{{X: b.OpsPerSec, Y: b.Latency.P99}}
		}
		return lo.Map(b.Search.Curve, func(p Probe, _ int) page.Point { return page.Point{X: p.OpsPerSec, Y: p.Latency.P99} })
	})
	x := rateAxis
	if g.has(ClosedLoop) {
		x.Name += " (the last point is a closed loop)"
	}
	for _, line := range lines {
		slices.SortFunc(line.Points, func(a, b page.Point) int { return cmp.Compare(a.X, b.X) })
	}
	return page.Chart{Title: "p99 latency against throughput" + g.subject, X: x, Y: latencyAxis, Series: lines}
}

// timeline prefers a closed loop, whose throughput is the server's choice.
func (g chartGroup) timeline() page.Chart {
	lines, load := g.linesByLoad(inClosedLoop(g.has(ClosedLoop)), func(b Benchmark) (points []page.Point) {
		elapsed := 0.0
		for _, s := range b.Series {
			elapsed += s.Seconds
			points = append(points, page.Point{X: elapsed, Y: display.Ratio(s.Ops, s.Seconds)})
		}
		return points
	})
	return page.Chart{Title: "Operations per second" + g.subject + load, X: secondAxis, Y: rateAxis, Series: lines}
}
