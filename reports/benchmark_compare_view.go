package reports

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// comparisonVerdicts has a line of the summary for each target and what it was compared with.
func (v benchmarkView) comparisonVerdicts() []page.Verdict {
	// The pairs of more targets would bury the other lines. The opening ranks them.
	const mostTargets = 3
	var lines []page.Verdict
	listsPairs := len(v.byTarget()) <= mostTargets
	for _, target := range v.byTarget() {
		var others []string
		judged := map[string]map[Judgement][]string{}
		for _, b := range target {
			for _, c := range b.Comparisons {
				if judged[c.Against] == nil {
					others, judged[c.Against] = append(others, c.Against), map[Judgement][]string{}
				}
				change := fmt.Sprintf("%s %s (%s)", v.labelAlone(b), c.Metric.label(), display.Change(c.Change))
				judged[c.Against][c.Verdict] = append(judged[c.Against][c.Verdict], change)
			}
		}
		for _, other := range others {
			if text := comparisonText(judged[other], target[0].TakesRounds()); text != "" && (listsPairs || other == Baseline) {
				lines = append(lines, page.Verdict{Mark: unmarked, Subject: target[0].Target + " against " + other, Text: text})
			}
		}
	}
	return lines
}

// comparisonText names the significant changes, and counts the rest.
func comparisonText(judged map[Judgement][]string, takesRounds bool) string {
	const mostNamed = 4
	var clauses []string
	for _, judgement := range []Judgement{Better, Worse, Regression, Inconclusive} {
		if changes := judged[judgement]; len(changes) > mostNamed {
			clauses = append(clauses, fmt.Sprintf("%s in %d comparisons", judgement, len(changes)))
		} else if len(changes) > 0 {
			clauses = append(clauses, fmt.Sprintf("%s in %s", judgement, strings.Join(changes, ", ")))
		}
	}
	total := len(lo.Flatten(lo.Values(judged)))
	for _, judgement := range []Judgement{NoDifference, WithinLimit} {
		if rest := len(judged[judgement]); rest > 0 {
			clauses = append(clauses, fmt.Sprintf("%s in %d of %s", judgement, rest, display.Count(total, "comparison")))
		}
	}
	if len(judged[Inconclusive]) > 0 && takesRounds {
		clauses = append(clauses, "more --rounds may decide")
	}
	return strings.Join(clauses, "; ")
}

const comparisonLegend = "Change is between the two figures, each taken over all rounds." +
	" The interval shows how far the rounds agree, and the verdict rests on it: more --rounds narrow it."

// comparisons lists those with the baseline, or else those between targets.
func (v benchmarkView) comparisons(withBaseline bool) page.Table {
	tones := map[Judgement]string{Better: "good", Worse: "bad", Regression: "bad"}
	t := keyedTable(3, "Workload", "Target", "Against", "From", "To", "Change", "Interval", "Verdict")
	for _, b := range v {
		for _, c := range b.Comparisons {
			if withBaseline != (c.Against == Baseline) {
				continue
			}
			interval, drawn := "-", page.Interval{Low: c.Change, Change: c.Change, High: c.Change, Tone: tones[c.Verdict]}
			if c.Interval != nil {
				drawn.Low, drawn.High = c.Interval.Low, c.Interval.High
				interval = c.Interval.describeChanges() + " (" + c.Interval.describeConfidence() + ")"
			}
			text := display.Latency
			if c.Metric == Throughput {
				text = display.Rounded
			}
			t.Add(v.labelWithRate(b)+", "+c.Metric.label(), shownIf(v.compares(), b.Target), shownIf(!withBaseline, c.Against),
				text(c.From), text(c.To), display.Change(c.Change), interval, string(c.Verdict))
			t.Intervals = append(t.Intervals, drawn)
		}
	}
	return withoutBlankColumns(t)
}
