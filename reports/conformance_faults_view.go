package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

const (
	// topFixes is how many fixes a report opens with.
	topFixes = 5
	// faultsInRows is how many more a terminal or Markdown gives a row, beside every crash.
	faultsInRows = 10
	// mostNames is how many commands a line names.
	mostNames = 12
)

// scorecard has a row for each target.
func (v conformanceView) scorecard() page.Table {
	t := page.NewTable("Server", "Valid use", "Errors and limits", "All rules", "Crash or hang")
	for _, run := range v {
		s := run.scores()
		t.Add(run.Target, s[ValidUse].String(), s[ErrorsAndLimits].String(), s.total().String(), display.Number(run.ruleCounts()[Crash]))
	}
	return t
}

// fixes leaves out the known failures and the flaky specs.
func (c Conformance) fixes() []fault {
	return c.faults(func(s Spec) bool { return !s.Known && s.Flaky == nil && (s.Verdict != Skipped || s.Lacks != "") })
}

// topFixBlocks gives the scores after each of the fixes that gain most, and then an example of each.
func (c Conformance) topFixBlocks() []page.Block {
	fixes := lo.Slice(c.fixes(), 0, topFixes)
	t := page.NewTable("#", "Fix first", "Rules", "Then: valid use", "errors and limits", "all rules")
	var examples []page.Block
	for i, f := range fixes {
		after := c.scoresAfter(fixes[:i+1]...)
		t.Add(display.Number(i+1), f.title(), display.Number(f.rules), after[ValidUse].percent(), after[ErrorsAndLimits].percent(), after.total().percent())
		examples = append(examples, f.details(i+1))
	}
	return append(t.Under(), examples...)
}

func (f fault) details(rank int) page.Details {
	example := f.example()
	text := "spec:     " + example.ID + "\n" + example.evidence("")
	if commands := lo.Uniq(lo.FilterMap(f.specs, func(s Spec, _ int) (string, bool) { return s.Command, s.Command != "" })); len(commands) > 1 {
		text = "shows in: " + someOf(commands) + "\n" + text
	}
	return page.Details{
		Label: fmt.Sprintf("%d. %s: %s (%s)", rank, f.key.verdict, f.title(), display.Count(f.rules, "rule")),
		Body: []page.Block{
			page.Preformatted(text),
			page.Details{Label: "Specs with this cause", Lengthy: true, Body: []page.Block{page.Preformatted(strings.Join(f.ids(), "\n"))}},
		},
	}
}

func someOf(names []string) string {
	if more := len(names) - mostNames; more > 1 {
		return strings.Join(names[:mostNames], ", ") + " and " + display.Number(more) + " more"
	}
	return strings.Join(names, ", ")
}

// otherFixBlocks lists the fixes after the top ones.
func (c Conformance) otherFixBlocks() []page.Block {
	all := page.NewTable("#", "Verdict", "Rules", "Cause", "Example")
	short := all
	for i, f := range c.fixes() {
		if i < topFixes {
			continue
		}
		row := []string{display.Number(i + 1), string(f.key.verdict), display.Number(f.rules), f.title(), f.example().ID}
		if all.Add(row...); i < topFixes+faultsInRows || f.key.verdict == Crash {
			short.Add(row...)
		}
	}
	if len(all.Rows) == 0 {
		return nil
	}
	text := short.Under(page.Paragraph("The next fixes, and every crash or hang. `respgauge test --id EXAMPLE` shows one in full."))
	if more := len(all.Rows) - len(short.Rows); more > 0 {
		text = append(text, page.Paragraph(display.Number(more)+" more: --format html has them all."))
	}
	return []page.Block{page.Either{
		HTML: []page.Block{page.Details{Label: "The other fixes, which the matrix shows in full", Body: all.Under()}},
		Text: text,
	}}
}

// baselineBlocks says where the run departs from the known failures. It has a row
// for each cause, since one can stop thousands of specs.
func (c Conformance) baselineBlocks() []page.Block {
	t := page.NewTable("Verdict", "Rules", "Cause", "Example")
	for _, f := range c.faults(func(s Spec) bool { return s.Regressed && !s.Known }) {
		t.Add(string(f.key.verdict), display.Number(f.rules), f.title(), f.example().ID)
	}
	blocks := t.Under(page.Paragraph("These rules held when the known failures were updated, and do not now. To accept that, run with --update:"))
	if len(c.Stale) > 0 {
		blocks = append(blocks,
			page.Paragraph("These known failures excuse nothing. Remove them, or run with --update:"),
			page.Preformatted(strings.Join(c.Stale, "\n")))
	}
	return blocks
}

// gapBlocks lists what was not judged.
func (c Conformance) gapBlocks() []page.Block {
	var blocks []page.Block
	lacking := lo.FilterMap(c.Specs, func(s Spec, _ int) (string, bool) {
		return lo.CoalesceOrEmpty(s.Lacks, s.Command), !s.Known && (s.Verdict == Unsupported || s.Lacks != "")
	})
	if slices.Sort(lacking); len(lacking) > 0 {
		lacking = slices.Compact(lacking)
		unsupported := func(names string) []page.Block {
			return []page.Block{page.Paragraph("Unsupported: " + names + ". A missing command fails the run, unless --known-failures lists it.")}
		}
		blocks = append(blocks, page.Either{HTML: unsupported(strings.Join(lacking, ", ")), Text: unsupported(someOf(lacking))})
	}

	const mostShown = 5
	skipped := page.NewTable("Why rules were skipped", "Rules")
	for _, f := range c.faults(func(s Spec) bool { return s.Verdict == Skipped && s.Lacks == "" && !s.Known }) {
		skipped.Add(f.title(), display.Number(f.rules))
	}
	if len(skipped.Rows) > 0 {
		blocks = append(blocks, page.Either{HTML: []page.Block{page.Details{Label: "Skipped", Body: skipped.Under()}}, Text: skipped.First(mostShown).Under()})
	}

	if sent := c.Coverage; sent != nil {
		blocks = append(blocks, page.Paragraph(fmt.Sprintf("The run sent %d of the profile's %d commands and subcommands, and %d of its %d options.",
			sent.Commands-len(sent.UnsentCommands), sent.Commands, sent.Options-len(sent.UnsentOptions), sent.Options)))
		if unsent := slices.Concat(sent.UnsentCommands, sent.UnsentOptions); len(unsent) > 0 {
			blocks = append(blocks, page.Details{Label: "Not sent", Lengthy: true, Body: []page.Block{page.Paragraph(strings.Join(unsent, ", "))}})
		}
	}
	return blocks
}
