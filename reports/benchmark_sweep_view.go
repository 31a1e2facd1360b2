package reports

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// sweep is a setting that takes a list.
type sweep struct {
	name string
	// take returns the setting's value, or 0 if that is no single number, and clears it.
	take func(*Settings) float64
}

var sweeps = []sweep{
	{"connections", func(s *Settings) (n float64) {
		n, s.Connections = float64(s.Connections), 0
		return n
	}},
	{"pipeline depth", func(s *Settings) (n float64) {
		n, s.Pipeline = float64(s.Pipeline), 0
		return n
	}},
	{"value bytes", func(s *Settings) float64 {
		n, _ := strconv.Atoi(s.ValueSize) // A range of sizes has no place on an axis.
		s.ValueSize = ""
		return float64(n)
	}},
}

// sweepCharts draws the scores across each setting that was swept, with the others held.
func (v benchmarkView) sweepCharts() (charts page.Charts) {
	// A rate that respgauge chose differs from one setting to the next.
	results := lo.Filter(v, func(b Benchmark, _ int) bool { return b.Settings.Share == 0 && b.isRanked() })
	for _, s := range sweeps {
		held := benchmarkView(edited(results, func(b *Benchmark) { s.take(&b.Settings) }))
		loadOf := func(b Benchmark) string {
			s.take(&b.Settings)
			return held.loadName(b)
		}
		// Merged runs can have one load in several modes, whose scores are of different kinds.
		for _, same := range lo.PartitionBy(results, func(b Benchmark) string { return loadOf(b) + " " + string(b.Mode) + " " + b.scoreName() }) {
			charts = append(charts, s.chart(same, loadOf(same[0]), v.colours()))
		}
	}
	return drawable(charts)
}

func (s sweep) chart(results benchmarkView, load string, colours map[string]int) page.Chart {
	chart := page.Chart{X: page.Axis{Name: s.name, Log: true, Label: display.Compact}, Y: rateAxis}
	if results[0].Mode == FixedRate {
		chart.Y = latencyAxis
	}
	chart.Title = load + ": " + results[0].scoreName() + " by " + s.name
	for _, target := range results.byTarget() {
		line := page.Series{Name: target[0].Target, Colour: colours[target[0].Target]}
		for _, b := range target {
			if x := s.take(&b.Settings); x > 0 {
				line.Points = append(line.Points, page.Point{X: x, Y: b.score()})
				chart.X.Ticks = append(chart.X.Ticks, x)
			}
		}
		slices.SortFunc(line.Points, byX)
		chart.Series = append(chart.Series, line)
	}
	slices.Sort(chart.X.Ticks)
	chart.X.Ticks = slices.Compact(chart.X.Ticks)
	return chart
}

func byX(a, b page.Point) int { return cmp.Compare(a.X, b.X) }
