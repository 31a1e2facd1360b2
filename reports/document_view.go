package reports

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// view says what to show of one kind of result.
type view interface {
	// summary has one verdict for each target or source, and none without results.
	summary() []page.Verdict
	// opening answers the question that the run asked. If it is empty, the summary does.
	opening() []page.Block
	// blocks follow the opening.
	blocks() []page.Block
	junit() []junit.Suite
	// records is one flat table of unformatted values, for CSV.
	records() page.Table
}

type part struct {
	title string
	view
	// opensWithFaults says that the opening tells what went wrong.
	opensWithFaults bool
}

// parts returns the views that have results, in the order of a run.
func (d *Document) parts() []part {
	applications, conformance := d.onApplications()
	return slices.DeleteFunc([]part{
		{"Conformance", conformance, true},
		{"Applications", applications, false},
		{"Benchmarks", benchmarkView(d.Benchmarks), false},
		{"Files", checksView(d.Checks), true},
		{"Differences", differentialView(d.Differentials), false},
		{"Keys", dataDiffView(d.DataDiffs), false},
		{"Changes", changesView(d.Changes), true},
		{"Not run", omissionsView(d.Omissions), false},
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
		return "The repair checks clean. Read its warnings before you start a server on it."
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
	p := page.Page{Headline: d.headline(), Status: int(d.Outcome()), Verbose: verbose, More: "-v and the HTML report have the details."}
	parts := d.parts()
	hasSeveral := len(parts) > lo.Ternary(len(d.Omissions) > 0, 2, 1)
	var details []page.Block
	for i, part := range parts {
		opening, blocks, isClean := part.opening(), part.blocks(), true
		for _, verdict := range part.summary() {
			isFault := verdict.Status != int(Clean)
			// No answer comes before a fault of which it says nothing.
			verdict.Leads = i == 0 && len(opening) == 0 || isFault && (i > 0 || !part.opensWithFaults)
			verdict.Part, isClean = part.title, isClean && !isFault
			p.Verdicts = append(p.Verdicts, verdict)
		}
		if benchmarks, areBenchmarks := part.view.(benchmarkView); i > 0 && areBenchmarks {
			opening, blocks = benchmarks.inBrief(), append(benchmarks.overviewIfVerbose(), blocks...)
		} else if i > 0 {
			opening, blocks = nil, append(opening, blocks...)
		}
		if hasSeveral && len(blocks) > 0 {
			if blocks = append([]page.Block{page.Title(part.title)}, blocks...); isClean {
				blocks = []page.Block{page.Extra(blocks)}
			}
		}
		p.Body, details = append(p.Body, opening...), append(details, blocks...)
	}
	p.Body = append(p.Body, details...)
	p.HeadlineLeads = d.Interrupted || slices.ContainsFunc(p.Verdicts, func(v page.Verdict) bool { return v.Leads })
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
