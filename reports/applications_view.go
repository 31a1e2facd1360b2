package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// applicationsView shows the runs that were asked only about applications.
type applicationsView []Conformance

// onApplications parts those runs from the others.
func (d *Document) onApplications() (applicationsView, conformanceView) {
	asked, others := lo.FilterReject(d.Conformance, func(c Conformance, _ int) bool { return c.ForApplications })
	return asked, others
}

// The numbers of obstacles and of unexamined features that one line names. The body has them all.
const obstaclesInLine, featuresInLine = 3, 12

func (a Application) title() string { return strings.TrimSpace(a.Name + " " + a.Version) }

func (a Application) outcome() Outcome { return cleanUnless(a.Answer != Yes, Findings) }

// grounds says what stands in the way of a no, and what a yes leaves open.
func (a Application) grounds() string {
	if a.Answer != Yes {
		return firstOf(lo.Map(a.Obstacles, func(o Obstacle, _ int) string { return o.Reason }), obstaclesInLine, "; ")
	}
	parts := []string{"specs weighed: " + display.Number(a.Judged)}
	if len(a.RareFaults) > 0 {
		parts = append(parts, "faults in rare cases: "+display.Number(len(a.RareFaults)))
	}
	if a.Undecided > 0 {
		parts = append(parts, "undecided: "+display.Number(a.Undecided))
	}
	if len(a.Unexamined) > 0 {
		parts = append(parts, "not examined: "+firstOf(a.Unexamined, featuresInLine, ", "))
	}
	if len(a.Unseen) > 0 {
		parts = append(parts, "not seen: "+strings.Join(a.Unseen, ", and "))
	}
	return strings.Join(parts, "; ")
}

func firstOf(all []string, most int, separator string) string {
	if len(all) <= most {
		return strings.Join(all, separator)
	}
	return fmt.Sprintf("%s%sand %s more", strings.Join(all[:most], separator), separator, display.Number(len(all)-most))
}

func (a Application) headline() string {
	return fmt.Sprintf("%s: %s (%s)", a.title(), a.Answer, a.grounds())
}

// whyUnanswered is for a run without answers.
func (c Conformance) whyUnanswered() string {
	return "no answer: " + cmp.Or(c.Stopped, "nothing passed")
}

func (v applicationsView) summary() (verdicts []page.Verdict) {
	for _, run := range v {
		for _, app := range run.Applications {
			verdicts = append(verdicts, app.outcome().verdict(run.Target, app.headline()))
		}
		if len(run.Applications) == 0 {
			verdicts = append(verdicts, Findings.verdict(run.Target, run.whyUnanswered()))
		}
	}
	return verdicts
}

func (applicationsView) opening() []page.Block { return nil }

func (v applicationsView) blocks() (blocks []page.Block) {
	for _, run := range v {
		for _, app := range run.Applications {
			details := append(app.obstacleBlocks(), app.rareBlocks()...)
			if len(app.Unexamined) > 0 {
				details = append(details, page.Paragraph("No spec could examine: "+strings.Join(app.Unexamined, ", ")+"."))
			}
			if len(details) > 0 {
				blocks = append(append(blocks, page.Heading(app.title()+" on "+run.Target)), details...)
			}
		}
		if slices.ContainsFunc(run.Specs, func(s Spec) bool { return s.Gap == Unsafe }) {
			blocks = append(blocks, page.Paragraph("Some specs, such as those of scripts, were left out to protect "+run.Target+
				". For a full answer, test an empty server of its kind with --disposable."))
		}
	}
	return blocks
}

func (a Application) obstacleBlocks() []page.Block {
	return lo.Map(a.Obstacles, func(o Obstacle, i int) page.Block {
		label := fmt.Sprintf("%d. %s", i+1, o.Reason)
		if o.evidence() == "" {
			return page.Paragraph(label)
		}
		return page.Details{Label: label, Body: []page.Block{page.Preformatted(o.evidence())}}
	})
}

func (a Application) rareBlocks() []page.Block {
	t := page.NewTable("Fault in a rare case", "Spec")
	for _, fault := range a.RareFaults {
		t.Add(fault.Reason, fault.Spec)
	}
	return t.Under(page.Paragraph("It takes a race or odd data to meet these. `respgauge test --id SPEC` shows one in full."))
}

func (o Obstacle) evidence() string {
	var text strings.Builder
	if o.Spec != "" {
		fmt.Fprintf(&text, "spec:     %s\n", o.Spec)
	}
	if o.Expected != "" {
		fmt.Fprintf(&text, "expected: %s\nactual:   %s\n", o.Expected, o.Actual)
	}
	for _, line := range o.Repro {
		fmt.Fprintf(&text, "  %s\n", line)
	}
	return text.String()
}

// applicationBlocks is what a full run shows of the applications. It is folded if all will run.
func (c Conformance) applicationBlocks() []page.Block {
	t := keyedTable(1, "Application", "Will it run?", "Grounds")
	for _, app := range c.Applications {
		t.Add(app.title(), string(app.Answer), app.grounds())
	}
	blocks := t.Under(page.Paragraph("These applications were judged by their real traffic. `respgauge test --app NAME` shows one in full."))
	if s := c.applicationScore(); s.held == s.scored {
		return folded("Applications", blocks)
	}
	return blocks
}

// applicationScore is how many of the applications will run.
func (c Conformance) applicationScore() score {
	return score{lo.CountBy(c.Applications, func(a Application) bool { return a.Answer == Yes }), len(c.Applications)}
}

func (v applicationsView) junit() []junit.Suite {
	return lo.Map(v, func(run Conformance, _ int) junit.Suite {
		suite := junit.Suite{Name: "applications on " + run.Target}
		for _, app := range run.Applications {
			details := lo.Map(app.Obstacles, func(o Obstacle, _ int) string { return o.Reason + "\n" + o.evidence() })
			result := app.outcome().testCase("applications", app.Name, app.grounds(), strings.Join(details, "\n"))
			result.Output = app.headline()
			suite.Add(result)
		}
		if len(run.Applications) == 0 {
			suite.Add(Findings.testCase("respgauge", "answers for each application", run.whyUnanswered(), ""))
		}
		return suite
	})
}

func (v applicationsView) records() page.Table {
	t := page.NewTable("target", "application", "version", "answer", "obstacles", "grounds")
	for _, run := range v {
		for _, app := range run.Applications {
			t.Add(run.Target, app.Name, app.Version, string(app.Answer), strconv.Itoa(len(app.Obstacles)), app.grounds())
		}
	}
	return t
}
