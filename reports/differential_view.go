package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// faultsInFull is how many differences a terminal or Markdown spells out. The rest have a row each.
const faultsInFull = 20

type differentialView []Differential

func (v differentialView) summary() (lines []page.Verdict) {
	for _, run := range v {
		text := fmt.Sprintf("%s found in %s commands with seed %d in %.1f s",
			display.Number(len(run.Differences)), display.Number(run.Commands), run.Seed, run.Seconds)
		if len(run.Known) > 0 {
			text += "; known differences between the releases: " + display.Number(len(run.Known))
		}
		if gaps := run.gaps(); len(gaps) > 0 {
			text += "; left out: " + strings.Join(gaps, ", ")
		}
		if shortfall := run.shortfall(); shortfall != "" {
			text += "; " + shortfall
		}
		lines = append(lines, run.Outcome().verdict(run.subject(), text))
	}
	return lines
}

func (d Differential) subject() string { return d.Targets[0] + " against " + d.Targets[1] }

func (d Difference) title() string { return d.Command + ": " + d.Cause }

func (d Difference) evidence() string {
	text := strings.Join(d.Repro, "\n") + "\n# A: " + d.Replies[0] + "\n# B: " + d.Replies[1]
	if d.Unrepeated {
		text += "\n# This did not show again, so it was not shrunk."
	}
	return text
}

// urgency puts a crash first, and two wordings of an error last.
func (d Difference) urgency() int {
	switch {
	case d.Crash:
		return 0
	case strings.HasPrefix(d.Replies[0], "error") && strings.HasPrefix(d.Replies[1], "error"):
		return 2
	default:
		return 1
	}
}

func (differentialView) opening() []page.Block { return nil }

func (v differentialView) blocks() []page.Block {
	var blocks []page.Block
	for _, run := range v {
		blocks = append(blocks, page.Paragraph(fmt.Sprintf("A is %s, and B is %s.", run.Servers[0], run.Servers[1])))
		rest := page.NewTable("#", "Command", "Cause", "Times")
		ordered := slices.SortedStableFunc(slices.Values(run.Differences), func(a, b Difference) int { return a.urgency() - b.urgency() })
		for i, d := range ordered {
			blocks = append(blocks, page.Details{
				Label:   fmt.Sprintf("%d. %s (times: %s)", i+1, d.title(), display.Number(d.Times)),
				Body:    []page.Block{page.Preformatted(d.evidence())},
				Lengthy: i >= faultsInFull,
			})
			if i >= faultsInFull {
				rest.Add(display.Number(i+1), d.Command, d.Cause, display.Number(d.Times))
			}
		}
		blocks = append(blocks, page.Either{Text: rest.Under(page.Paragraph("The others follow. --format html, json or junit has the commands for each."))})
		blocks = append(blocks, run.knownBlocks()...)
		var lacking []string
		for _, name := range slices.Sorted(maps.Keys(run.LeftOut)) {
			if uses := run.LeftOut[name]; uses > 0 {
				name += " (" + display.Number(uses) + ")"
			}
			lacking = append(lacking, name)
		}
		if len(lacking) > 0 {
			blocks = append(blocks, page.Paragraph("Left out, since a server lacks or refuses them: "+strings.Join(lacking, ", ")+"."))
		}
		if len(run.NotSent) > 0 {
			blocks = append(blocks, page.Paragraph("Not sent, since the servers do not share them: "+strings.Join(run.NotSent, "; ")+"."))
		}
	}
	return blocks
}

func (d Differential) knownBlocks() []page.Block {
	t := page.NewTable("Known difference", "Times")
	var examples []string
	for _, k := range d.Known {
		t.Add(k.Title, display.Number(k.Times))
		examples = append(examples, "# "+k.Title+"\n"+Difference{Repro: []string{k.Request}, Replies: k.Replies}.evidence())
	}
	if len(examples) == 0 {
		return nil
	}
	return []page.Block{
		page.Paragraph("These releases are known to differ as follows. That does not fail the run."), t,
		page.Details{Label: "An example of each", Lengthy: true, Body: []page.Block{page.Preformatted(strings.Join(examples, "\n\n"))}},
	}
}

func (v differentialView) junit() []junit.Suite {
	suites := make([]junit.Suite, len(v))
	for i, run := range v {
		whole := junit.Case{Class: "diff", Name: "runs to its end", Seconds: junit.Seconds(run.Seconds)}
		if shortfall := run.shortfall(); shortfall != "" {
			whole.Error = &junit.Problem{Message: shortfall}
		}
		suites[i] = junit.Suite{Name: run.subject(), Cases: []junit.Case{whole}}
		for _, d := range run.Differences {
			suites[i].Add(Findings.testCase("diff", d.title(), d.Cause, d.evidence()))
		}
	}
	return suites
}

func (v differentialView) records() page.Table {
	t := page.NewTable("target", "command", "cause", "times", "reply_a", "reply_b", "repro")
	for _, run := range v {
		for _, d := range run.Differences {
			t.Add(run.subject(), d.Command, d.Cause, strconv.FormatInt(d.Times, 10), d.Replies[0], d.Replies[1], strings.Join(d.Repro, "\n"))
		}
	}
	return t
}
