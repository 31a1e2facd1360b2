package reports

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

var bytesAxis = page.Axis{Name: "bytes of server memory per key", Label: display.Compact}

// throughputBars shows what the targets reached flat out, or under an objective.
func (v benchmarkView) throughputBars(mode Mode) page.Charts {
	results := v.inMode(mode)
	if len(results) == 0 {
		return nil
	}
	title, axis := "Throughput", rateAxis
	if search := results[0].Search; search != nil {
		title = "Highest rate with " + search.objective()
	}
	if slices.ContainsFunc(results, func(b Benchmark) bool { return b.Interval != nil }) {
		axis.Name += ", with 95% intervals"
	}
	return v.barCharts(results, title, axis, throughputBar)
}

func throughputBar(c contest, place int) page.Bar {
	b := c[place]
	bar := page.Bar{Value: b.score(), Text: b.describeScore()}
	if b.Interval != nil {
		bar.Low, bar.High = max(0, b.Interval.Low), b.Interval.High
	}
	if place > 0 || !b.isRanked() {
		bar.Text += ", " + c.standing(place, " (not significant)")
	}
	return bar
}

// memoryBars has each data set once, however many loads were sent to it.
// A comparison also names the targets that do not tell their memory.
func (v benchmarkView) memoryBars() page.Charts {
	dataSets := lo.Map(v, func(b Benchmark, _ int) Benchmark {
		return Benchmark{Target: b.Target, Workload: b.Workload, Settings: Settings{ValueSize: b.Settings.ValueSize}, Server: b.Server}
	})
	dataOf := func(b Benchmark) [2]string { return [2]string{b.Workload, b.Settings.ValueSize} }
	measured, others := lo.FilterReject(dataSets, func(b Benchmark, _ int) bool { return b.Server.BytesPerKey > 0 })
	isMeasured := lo.KeyBy(measured, dataOf)
	others = lo.Filter(others, func(b Benchmark, _ int) bool { return lo.HasKey(isMeasured, dataOf(b)) })
	dataSets = lo.UniqBy(append(measured, others...), func(b Benchmark) [3]string { return [3]string{b.Target, b.Workload, b.Settings.ValueSize} })
	charts := v.barCharts(dataSets, "Memory per key", bytesAxis, func(c contest, place int) page.Bar {
		bytes := c[place].Server.BytesPerKey
		return page.Bar{Value: bytes, Text: lo.Ternary(bytes > 0, describeBytes(bytes), "not measured")}
	})
	for _, chart := range charts {
		slices.SortStableFunc(chart.Bars, func(a, b page.Bar) int {
			return cmp.Compare(cmp.Or(a.Value, math.Inf(1)), cmp.Or(b.Value, math.Inf(1)))
		})
	}
	return charts
}

// barCharts has a chart for each load with a bar for each target or, for one target, a bar for each load.
func (v benchmarkView) barCharts(results benchmarkView, title string, axis page.Axis, barOf func(c contest, place int) page.Bar) (charts page.Charts) {
	if len(results) == 0 {
		return nil
	}
	if !v.compares() {
		chart := page.Chart{Title: title + ": " + v[0].Target, X: axis}
		for _, b := range results {
			bar := barOf(contest{b}, 0)
			bar.Name = results.label(b)
			chart.Bars = append(chart.Bars, bar)
		}
		return page.Charts{chart}
	}
	colours := v.colours()
	for _, c := range contests(results) {
		chart := page.Chart{Title: title + ": " + results.label(c[0]), X: axis}
		for place, b := range c {
			bar := barOf(c, place)
			bar.Name, bar.Colour = b.Target, colours[b.Target]
			chart.Bars = append(chart.Bars, bar)
		}
		charts = append(charts, chart)
	}
	return charts
}
