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
	var lines []page.Verdict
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
			if text := comparisonText(judged[other]); text != "" {
				lines = append(lines, page.Verdict{Mark: unmarked, Subject: target[0].Target + " against " + other, Text: text})
			}
		}
	}
	return lines
}

// comparisonText names the significant changes, and counts the rest.
func comparisonText(judged map[Judgement][]string) string {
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
	if len(judged[Inconclusive]) > 0 {
		clauses = append(clauses, "more --rounds may decide")
	}
	return strings.Join(clauses, "; ")
}

func (v benchmarkView) comparisonBlocks() []page.Block {
	const legend = "Change is between the two figures, each taken over all rounds." +
		" The interval shows how far the rounds agree, and the verdict rests on it: more --rounds narrow it."
	return v.comparisons().Under(page.Heading("Comparison"), page.Paragraph(legend))
}

func (v benchmarkView) comparisons() page.Table {
	tones := map[Judgement]string{Better: "good", Worse: "bad", Regression: "bad"}
	t := page.NewTable("Target", "Against", "Workload", "Metric", "From", "To", "Change", "Interval", "Verdict")
	for _, b := range v {
		for _, c := range b.Comparisons {
			interval, drawn := "-", page.Interval{Low: c.Change, Change: c.Change, High: c.Change, Tone: tones[c.Verdict]}
			if c.Interval != nil {
				drawn.Low, drawn.High = c.Interval.Low, c.Interval.High
				interval = fmt.Sprintf("%s to %s (%.4g%%)", display.Change(c.Interval.Low), display.Change(c.Interval.High), 100*c.Interval.Confidence)
			}
			text := display.Latency
			if c.Metric == Throughput {
				text = display.Rounded
			}
			t.Add(b.Target, c.Against, v.labelWithRate(b), c.Metric.label(), text(c.From), text(c.To), display.Change(c.Change), interval, string(c.Verdict))
			t.Intervals = append(t.Intervals, drawn)
		}
	}
	return t
}
