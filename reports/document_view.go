package reports

import (
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// view says what to show of one kind of result.
type view interface {
	// summary has one verdict for each target or source, and none without results.
	summary() []page.Verdict
	blocks() []page.Block
	junit() []junit.Suite
	// records is one flat table of unformatted values, for CSV.
	records() page.Table
}

type part struct {
	title string
	view
}

// parts returns the views that have results, in the order of a run.
func (d *Document) parts() []part {
	applications, conformance := d.onApplications()
	return slices.DeleteFunc([]part{
		{"Conformance", conformance},
		{"Applications", applications},
		{"Benchmarks", benchmarkView(d.Benchmarks)},
		{"Files", checksView(d.Checks)},
		{"Differences", differentialView(d.Differentials)},
		{"Keys", dataDiffView(d.DataDiffs)},
		{"Changes", changesView(d.Changes)},
		{"Not run", omissionsView(d.Omissions)},
	}, func(p part) bool { return len(p.summary()) == 0 })
}

var outcomeWords = map[Outcome]struct{ mark, badge, headline string }{
	Clean:       {"ok", "passing", "Nothing wrong was found."},
	Findings:    {"FAIL", "failing", "Problems were found."},
	CouldNotRun: {"ERROR", "incomplete", "Part of the run could not be done."},
	Interrupted: {"", "incomplete", "The run was interrupted: these results are partial."},
}

// unmarked is the mark of a line that tells of neither a success nor a fault.
const unmarked = "-"

// verdict returns a line of the summary.
func (o Outcome) verdict(subject, text string) page.Verdict {
	return page.Verdict{Status: int(o), Mark: outcomeWords[o].mark, Subject: subject, Text: text}
}

// testCase returns a case that has the message and detail unless it passes.
func (o Outcome) testCase(class, name, message, detail string) junit.Case {
	c := junit.Case{Class: class, Name: name}
	switch o {
	case Findings:
		c.Failure = &junit.Problem{Message: message, Detail: detail}
	case CouldNotRun, Interrupted:
		c.Error = &junit.Problem{Message: message, Detail: detail}
	}
	return c
}

func (d *Document) headline() string {
	switch outcome := d.Outcome(); {
	case outcome != Clean:
		return outcomeWords[outcome].headline
	case slices.ContainsFunc(d.Checks, func(c Check) bool { return c.Repair != nil && len(c.Repair.Doubts) > 0 }):
		return "The repair checks clean. Read its doubts before you start a server on it."
	case slices.ContainsFunc(d.Checks, func(c Check) bool { return c.Repair != nil }):
		return "The repair checks clean."
	case slices.ContainsFunc(d.Conformance, func(c Conformance) bool { return c.known() > 0 }):
		return "Only known failures were found."
	case slices.ContainsFunc(d.Conformance, func(c Conformance) bool { return c.ForApplications }):
		return "Nothing that was examined stands in the way."
	case d.hasGaps():
		return "No fault was found, but not everything was examined."
	}
	return outcomeWords[Clean].headline
}

func (d *Document) page(verbose bool) page.Page {
	d, legend := d.withShortNames()
	p := page.Page{Headline: d.headline(), Status: int(d.Outcome()), Verbose: verbose}
	for i, part := range d.parts() {
		for _, verdict := range part.summary() {
			verdict.Part = part.title
			p.Verdicts = append(p.Verdicts, verdict)
		}
		var blocks []page.Block
		switch benchmarks, areBenchmarks := part.view.(benchmarkView); {
		case !areBenchmarks:
			blocks = part.blocks()
		case i > 0:
			blocks = benchmarks.inBrief()
		case d.Outcome() == Clean:
			// Speed is the first thing to say only if nothing went wrong.
			p.Opening, p.Body = benchmarks.opening(), benchmarks.blocks()
		default:
			blocks = append(benchmarks.opening(), benchmarks.blocks()...)
		}
		if len(blocks) > 0 {
			p.Body = append(append(p.Body, page.Title(part.title)), blocks...)
		}
	}
	if d.Command != "" {
		p.Footer = append([]page.Block{page.Title("To repeat this run"), page.Preformatted(d.Command)}, legend.Under()...)
		p.Footer = append(p.Footer, page.Paragraph("respgauge "+d.Version+", started "+d.Started.UTC().Format(time.DateTime)+" UTC"))
	}
	return p
}

func (d *Document) junit() (suites []junit.Suite) {
	for _, part := range d.parts() {
		suites = append(suites, part.junit()...)
	}
	if d.Interrupted {
		suites = append(suites, junit.Suite{Name: "respgauge", Cases: []junit.Case{Interrupted.testCase("respgauge", "runs to the end", d.headline(), "")}})
	}
	return suites
}

func (d *Document) records() (names []string, tables []page.Table) {
	for _, part := range d.parts() {
		names, tables = append(names, strings.ToLower(part.title)), append(tables, part.records())
	}
	return names, tables
}

// badge shows the outcome or, for one server's conformance, the share of rules that hold.
func (d *Document) badge() (label, text string) {
	if d.Outcome() <= Findings && len(d.Conformance) == 1 && d.Conformance[0].Stopped == "" && !d.Conformance[0].ForApplications {
		return d.Conformance[0].Profile + " conformance", d.Conformance[0].scores().total().String()
	}
	return "respgauge", outcomeWords[d.Outcome()].badge
}
