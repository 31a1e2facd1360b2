package reports

import (
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// overview has a table for each mode, with a row for each result and the best target first.
func (v benchmarkView) overview() []page.Block {
	blocks := slices.Concat(
		v.ranking(ClosedLoop).Under(page.Heading("Throughput in a closed loop")),
		v.ranking(RateSearch).Under(page.Heading("Highest rate that holds the objective")),
		v.ranking(FixedRate).Under(page.Heading("Latency at a fixed rate (open loop)")),
	)
	if slices.ContainsFunc(contests(v), func(c contest) bool { return len(c.leaders()) > 1 }) {
		blocks = append(blocks, page.Paragraph(notSignificant+" marks a difference that is not significant. More --rounds may decide."))
	}
	return blocks
}

func (v benchmarkView) ranking(mode Mode) page.Table {
	versus := lo.Ternary(mode == FixedRate, "p99 vs best", "vs best")
	t := keyedTable(2, "Workload", "Target", "Ops/s", "95% CI", "p50", "p99", "p99.9", versus, "Failures", "Bytes/s", "Hits", "Mem/key")
	// A load that ran flat out and then paced has its latency from the one, and the rest from the other.
	hasBothHalves := slices.ContainsFunc(v, func(b Benchmark) bool { return b.Settings.Share > 0 })
	showsLatency, showsRest := mode != ClosedLoop || !hasBothHalves, mode != FixedRate || !hasBothHalves
	hasMisses := slices.ContainsFunc(v, func(b Benchmark) bool { return b.Server.Misses > 0 })
	compares := v.compares()
	for _, c := range contests(v.inMode(mode)) {
		for i, b := range c {
			latency := b.Latency.cells()
			// A comparison has less room, and keeps the figures that its mode is for.
			t.Add(v.loadName(b), shownIf(compares, b.Target),
				shownIf(showsRest && (mode != FixedRate || !compares), display.Rounded(lo.Ternary(mode == RateSearch, b.score(), b.OpsPerSec))), shownIf(mode == ClosedLoop, b.describeSpread()),
				shownIf(showsLatency && (mode != ClosedLoop || !compares), latency[0]), shownIf(showsLatency, latency[1]), shownIf(showsLatency && !compares, latency[2]),
				shownIf(compares, c.standing(i, notSignificant)), unlessZero(b.Failures(), display.Number(b.Failures())),
				shownIf(showsRest && !compares, describeBytes(b.Traffic.SentPerSec+b.Traffic.ReceivedPerSec)),
				shownIf(showsRest && hasMisses, b.Server.describeHits()), shownIf(showsRest, describeBytes(b.Server.BytesPerKey)))
		}
	}
	return withoutBlankColumns(t)
}

const notSignificant = "?"

// standing says how a result compares with the best, and adds the mark if that is not significant.
func (c contest) standing(place int, mark string) string {
	switch b := c[place]; {
	case !b.isRanked():
		return "not ranked"
	case place == 0:
		return "best"
	case b.against(c[0]).Verdict == NoDifference:
		return display.Change(b.against(c[0]).Change) + mark
	default:
		return display.Change(b.against(c[0]).Change)
	}
}
