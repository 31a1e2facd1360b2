package reports

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

var (
	latencyAxis = page.Axis{Name: "latency", Log: true, Label: func(us float64) string {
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

// charts returns those that answer the run's question, in the order of the answers, and the others folded away.
func (v benchmarkView) charts() (main page.Charts, more []page.Block) {
	// shownOfAKind is two rows on a wide screen.
	const shownOfAKind = 6
	curves := v.latencyCharts()
	for _, kind := range []struct {
		subject string
		charts  page.Charts
		shown   int
	}{
		{"throughput", v.throughputBars(ClosedLoop), shownOfAKind},
		{"latency against load", curves, shownOfAKind},
		{"the highest rate that holds the objective", v.throughputBars(RateSearch), shownOfAKind},
		{"the sweep", v.sweepCharts(), shownOfAKind},
		{"memory per key", v.memoryBars(), shownOfAKind},
		{"latency by percentile", v.percentileCharts(), lo.Ternary(len(curves) == 0, shownOfAKind, 0)},
		{"throughput in each second", v.timelines(), 0},
	} {
		rest := lo.Drop(kind.charts, kind.shown)
		main = append(main, lo.Slice(kind.charts, 0, kind.shown)...)
		more = append(more, folded(display.Count(len(rest), "more chart")+": "+kind.subject, chartBlocks(rest))...)
	}
	return main, more
}

func chartBlocks(charts page.Charts) []page.Block {
	if len(charts) == 0 {
		return nil
	}
	return []page.Block{charts}
}

// drawable keeps the charts that have a line, which takes two points.
func drawable(charts page.Charts) page.Charts {
	return lo.Filter(charts, func(c page.Chart, _ int) bool {
		return slices.ContainsFunc(c.Series, func(s page.Series) bool { return len(s.Points) > 1 })
	})
}

// colours gives each target the one that it has in every chart.
func (v benchmarkView) colours() map[string]int {
	return coloursOf(v, func(b Benchmark) string { return b.Target })
}

func coloursOf(benchmarks []Benchmark, nameOf func(Benchmark) string) map[string]int {
	colours := map[string]int{}
	for i, b := range lo.UniqBy(benchmarks, nameOf) {
		colours[nameOf(b)] = i
	}
	return colours
}

// latencyCharts has latency against load for each workload.
func (v benchmarkView) latencyCharts() page.Charts {
	return drawable(lo.FlatMap(v.chartGroups(), func(g chartGroup, _ int) []page.Chart { return g.curves() }))
}

func (v benchmarkView) percentileCharts() page.Charts {
	return drawable(lo.Map(v.chartGroups(), func(g chartGroup, _ int) page.Chart { return g.percentiles() }))
}

func (v benchmarkView) timelines() page.Charts {
	return drawable(lo.Map(v.chartGroups(), func(g chartGroup, _ int) page.Chart { return g.timeline() }))
}

// chartGroups has each workload with a line for each target or, for one target, all
// its workloads together while their colours can be told apart.
func (v benchmarkView) chartGroups() []chartGroup {
	workloads := lo.PartitionBy(v, v.label)
	if !v.compares() && len(workloads) <= page.SeriesColours {
		return []chartGroup{{": " + v[0].Target, v, v.label, coloursOf(v, v.label)}}
	}
	colours := v.colours()
	return lo.Map(workloads, func(same benchmarkView, _ int) chartGroup {
		return chartGroup{": " + v.label(same[0]), same, func(b Benchmark) string { return b.Target }, colours}
	})
}

// chartGroup is the benchmarks that share charts.
type chartGroup struct {
	subject    string
	benchmarks benchmarkView
	nameOf     func(Benchmark) string
	colours    map[string]int
}

// lines makes a series of the benchmarks that have each name.
func (g chartGroup) lines(points func(Benchmark) []page.Point) (lines []page.Series) {
	for _, same := range lo.PartitionBy(g.benchmarks, g.nameOf) {
		name, all := g.nameOf(same[0]), lo.FlatMap(same, func(b Benchmark, _ int) []page.Point { return points(b) })
		slices.SortFunc(all, byX)
		lines = append(lines, page.Series{Name: name, Colour: g.colours[name], Points: all})
	}
	return lines
}

// linesByLoad is lines for a chart that does not show the rate. It draws the chosen
// benchmarks, and each one's load is in its name or, if all had the same, in the suffix.
func (g chartGroup) linesByLoad(chosen func(Benchmark) bool, points func(Benchmark) []page.Point) (lines []page.Series, suffix string) {
	loads := lo.Uniq(lo.FilterMap(g.benchmarks, func(b Benchmark, _ int) (string, bool) { return b.describeMode(), chosen(b) }))
	// A name's first line has its colour, and further ones take those that no name has.
	var further []page.Series
	for _, same := range lo.PartitionBy(g.benchmarks, g.nameOf) {
		own := lo.FilterMap(same, func(b Benchmark, _ int) (page.Series, bool) {
			if !chosen(b) {
				return page.Series{}, false
			}
			return page.Series{Name: g.nameOf(b) + lo.Ternary(len(loads) > 1, " "+b.describeMode(), ""), Colour: g.colours[g.nameOf(b)], Points: points(b)}, true
		})
		lines = append(lines, lo.FirstOr(own, page.Series{Name: g.nameOf(same[0])}))
		further = append(further, lo.Drop(own, 1)...)
	}
	for i := range further {
		further[i].Colour = len(g.colours) + i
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

// curves draws latency against load: at each objective's percentile, or else at p99.
func (g chartGroup) curves() (charts page.Charts) {
	if searched, found := lo.Find(g.benchmarks, func(b Benchmark) bool { return b.Search != nil }); found {
		for _, o := range searched.Search.Objectives() {
			chart := g.curve(o.Percentile, func(b Benchmark) []page.Point { return b.Search.pointsAt(o.Percentile) })
			chart.Limit = page.Limit{Name: "objective: " + display.Latency(o.Limit), Value: o.Limit}
			charts = append(charts, chart)
		}
		return charts
	}
	chart := g.curve(99, func(b Benchmark) []page.Point {
		if b.Settings.RampTo == 0 {
			return []page.Point{{X: lo.Ternary(b.Mode == FixedRate, b.Settings.Rate, b.OpsPerSec), Y: b.Latency.P99}}
		}
		return lo.Map(b.Series, func(s Second, _ int) page.Point {
			return page.Point{X: display.Ratio(s.Ops, s.Seconds), Y: s.Latency.P99}
		})
	})
	if g.has(ClosedLoop) {
		chart.X.Name += " (the last point: closed loop)"
	}
	return page.Charts{chart}
}

func (g chartGroup) curve(percentile float64, points func(Benchmark) []page.Point) page.Chart {
	return page.Chart{Title: "p" + display.Plain(percentile) + " latency against load" + g.subject, X: rateAxis, Y: latencyAxis, Series: g.lines(points)}
}

// pointsAt returns the latency at each rate tried, if the percentile is one of the objectives'.
func (s *Search) pointsAt(percentile float64) (points []page.Point) {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.Objectives(), func(o Objective) bool { return o.Percentile == percentile })
	for _, probe := range s.Curve {
		if measured := append([]float64{probe.Measured}, probe.Further...); i >= 0 && i < len(measured) {
			points = append(points, page.Point{X: probe.Rate, Y: measured[i]})
		}
	}
	return points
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
