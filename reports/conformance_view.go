package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// conformanceView sums up support, and lists each target's faults in the order to fix them.
type conformanceView []Conformance

func (v conformanceView) summary() []page.Verdict {
	return lo.Map(v, func(run Conformance, _ int) page.Verdict { return run.Outcome().verdict(run.Target, run.headline()) })
}

func (c Conformance) headline() string {
	text := fmt.Sprintf("%s: %s in %.1f s; judged as %s", display.Count(len(c.rules()), "rule"), c.ruleCounts(), c.Seconds, c.Profile)
	if known := c.known(); known > 0 {
		text += "; known failures: " + display.Number(known)
	}
	if regressed := c.countRules(func(s Spec) bool { return s.Regressed }); regressed > 0 {
		text += "; no longer passing: " + display.Number(regressed)
	}
	if flaky := c.countRules(func(s Spec) bool { return s.Flaky != nil }); flaky > 0 {
		text += "; flaky: " + display.Number(flaky)
	}
	if gaps := c.gaps(); len(gaps) > 0 {
		text += "; left out: " + strings.Join(gaps, ", ")
	}
	if c.Counts()[Pass] == 0 {
		text += "; a run in which nothing passed fails"
	} else if len(c.Unexamined) > 0 {
		text += "; asked for and not examined: " + strings.Join(c.Unexamined, ", ")
	}
	if len(c.Stale) > 0 {
		text += "; stale entries: " + display.Number(len(c.Stale))
	}
	if c.Stopped != "" {
		text += "; ended early: " + c.Stopped
	}
	return text
}

func (v conformanceView) blocks() []page.Block {
	more := v.underTargets("More on ", func(run Conformance) []page.Block {
		return slices.Concat(run.applicationBlocks(), run.otherFixBlocks(), run.measuredBlocks(), run.noteBlocks(), run.flakyBlocks(), run.gapBlocks())
	})
	return slices.Concat(
		[]page.Block{page.Either{HTML: []page.Block{page.Heading("By area and command"), v.matrix()}, Text: v.support()}},
		lo.Ternary(len(v) == 1, more, []page.Block{page.Extra(more)}),
	)
}

// underTargets gives each run's blocks a heading with its target, if there are several.
func (v conformanceView) underTargets(heading string, blocksOf func(Conformance) []page.Block) (all []page.Block) {
	for _, run := range v {
		blocks := blocksOf(run)
		if len(v) > 1 {
			blocks = headed(page.Heading(heading+run.Target), blocks)
		}
		all = append(all, blocks...)
	}
	return all
}

func (c Conformance) measuredBlocks() []page.Block {
	t := page.NewTable("Spec", "Measured")
	for _, spec := range c.Specs {
		if spec.Measured != "" {
			t.Add(spec.ID, spec.Measured)
		}
	}
	return t.Under()
}

func (c Conformance) flakyBlocks() []page.Block {
	t := page.NewTable("Flaky spec", "Verdicts", "Reason")
	for _, spec := range c.Specs {
		if spec.Flaky != nil {
			t.Add(spec.ID, spec.Flaky.Join(" or "), spec.Reason)
		}
	}
	return t.Under()
}

func (c Conformance) noteBlocks() []page.Block {
	t := page.NewTable("Spec", "Note")
	for _, spec := range lo.UniqBy(lo.Filter(c.Specs, func(s Spec, _ int) bool { return s.Note != "" }), Spec.ruleID) {
		t.Add(spec.ID, spec.Note)
	}
	return folded("Answers of an older release that were accepted", t.Under())
}

func (v conformanceView) junit() []junit.Suite {
	suites := make([]junit.Suite, len(v))
	for i, run := range v {
		suite := &suites[i]
		suite.Name = "conformance of " + run.Target
		for _, spec := range run.Specs {
			suite.Add(run.testCase(spec))
		}
		wrong := func(name, message string) {
			suite.Add(Findings.testCase("respgauge", name, message, ""))
		}
		for _, entry := range run.Stale {
			wrong("known failure "+entry, "the entry excuses nothing")
		}
		for _, name := range run.Unexamined {
			wrong("examines the "+name, "all its specs were skipped")
		}
		if run.Stopped != "" {
			wrong("runs every spec", run.Stopped)
		} else if run.Counts()[Pass] == 0 {
			wrong("passes a spec", "nothing passed")
		}
	}
	return suites
}

func (c Conformance) testCase(spec Spec) junit.Case {
	result := junit.Case{Class: spec.Area, Name: spec.ID, Seconds: junit.Seconds(spec.Seconds)}
	switch {
	case spec.Flaky != nil:
		result.Skipped = &junit.Problem{Message: strings.TrimSuffix("flaky, "+spec.Flaky.Join(" or ")+": "+spec.Reason, ": ")}
	case spec.Known:
		result.Skipped = &junit.Problem{Message: "known failure: " + spec.Reason}
	case spec.Verdict == Crash:
		result.Error = &junit.Problem{Message: spec.Reason, Detail: spec.Explain()}
	case c.IsFinding(spec):
		result.Failure = &junit.Problem{Message: spec.Reason, Detail: spec.Explain()}
	case spec.Verdict == Wording:
		result.Output = spec.Explain()
	case spec.Verdict != Pass:
		result.Skipped = &junit.Problem{Message: spec.Reason}
	}
	return result
}

func (v conformanceView) records() page.Table {
	t := page.NewTable("target", "id", "area", "command", "verdict", "known", "reason", "expected", "actual", "regressed", "flaky")
	for _, run := range v {
		for _, s := range run.Specs {
			t.Add(run.Target, s.ID, s.Area, s.Command, string(s.Verdict), strconv.FormatBool(s.Known), s.Reason, s.Expected, s.Actual, strconv.FormatBool(s.Regressed), s.Flaky.Join(" "))
		}
	}
	return t
}

// String shows the passes, and each other count that is not zero.
func (c Counts) String() string {
	counts := lo.FilterMap(allVerdicts, func(v Verdict, _ int) (string, bool) {
		return display.Number(c[v]) + " " + string(v), v == Pass || c[v] > 0
	})
	return strings.Join(counts, ", ")
}
