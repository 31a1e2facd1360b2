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
	// mostNames is how many commands a line names.
	mostNames = 12
)

// fixes leaves out the known failures and the flaky specs.
func (c Conformance) fixes() []fault {
	return c.faults(func(s Spec) bool { return !s.Known && s.Flaky == nil && (s.Verdict != Skipped || s.Lacks != "") })
}

// topFixBlocks gives the scores after each of the fixes that gain most, and then an example of each.
// Plain text has room for the examples of one server only.
func (c Conformance) topFixBlocks(isAlone bool) []page.Block {
	fixes := lo.Slice(c.fixes(), 0, topFixes)
	if len(fixes) == 0 {
		return nil
	}
	wide := page.NewTable("#", "Fix first", "Rules", "Score after", "Valid use", "Errors and limits")
	narrow := keyedTable(1, wide.Header[:4]...)
	var examples []page.Block
	for i, f := range fixes {
		after := c.scoresAfter(fixes[:i+1]...)
		row := []string{display.Number(i + 1), f.title(), display.Number(f.rules), after.total().percent()}
		narrow.Add(row...)
		wide.Add(append(row, after[ValidUse].percent(), after[ErrorsAndLimits].percent())...)
		examples = append(examples, f.details(i+1))
	}
	if !isAlone {
		examples = folded("An example of each", examples)
	}
	return append([]page.Block{page.Either{HTML: wide.Under(), Text: narrow.Under()}}, examples...)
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

// otherFixBlocks lists the fixes after the top ones. No crash is left to the details.
func (c Conformance) otherFixBlocks() []page.Block {
	all, crashes := page.NewTable("#", "Verdict", "Rules", "Cause", "Example"), page.NewTable("Crash or hang", "Example")
	for i, f := range lo.Drop(c.fixes(), topFixes) {
		all.Add(display.Number(topFixes+i+1), string(f.key.verdict), display.Number(f.rules), f.title(), f.example().ID)
		if f.key.verdict == Crash {
			crashes.Add(f.title(), f.example().ID)
		}
	}
	const advice = page.Paragraph("`respgauge test --id EXAMPLE` shows one in full.")
	return append(crashes.Under("The other crashes and hangs. "+advice), foldedRest(display.Count(len(all.Rows), "more cause"), all.Under(advice))...)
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

	skipped := keyedTable(1, "Why rules were skipped", "Rules")
	for _, f := range c.faults(func(s Spec) bool { return s.Verdict == Skipped && s.Lacks == "" && !s.Known }) {
		skipped.Add(f.title(), display.Number(f.rules))
	}
	// The reasons are the answer if the run fails for what it skipped.
	if c.Counts()[Pass] == 0 || len(c.Unexamined) > 0 {
		blocks = append(blocks, skipped.Under()...)
	} else {
		blocks = append(blocks, folded("Skipped rules", skipped.Under())...)
	}
	return append(blocks, folded("Coverage", c.Coverage.blocks())...)
}

func (c *Coverage) blocks() []page.Block {
	if c == nil {
		return nil
	}
	text := fmt.Sprintf("The run sent %d of the profile's %d commands and subcommands, and %d of its %d options.",
		c.Commands-len(c.UnsentCommands), c.Commands, c.Options-len(c.UnsentOptions), c.Options)
	if unsent := slices.Concat(c.UnsentCommands, c.UnsentOptions); len(unsent) > 0 {
		text += " Not sent: " + strings.Join(unsent, ", ") + "."
	}
	return []page.Block{page.Paragraph(text)}
}
