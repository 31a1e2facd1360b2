package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// changesView is nil unless two runs were compared.
type changesView []Change

func (v changesView) judged(verdict Judgement) changesView {
	return lo.Filter(v, func(c Change, _ int) bool { return c.Verdict == verdict })
}

func (v changesView) summary() []page.Verdict {
	if v == nil {
		return nil
	}
	count := func(verdict Judgement) string { return display.Number(len(v.judged(verdict))) }
	return []page.Verdict{worst(v).verdict("the second run", fmt.Sprintf("%s worse, %s better, %s other", count(Worse), count(Better), count("")))}
}

// mostChanges is how many rows of a table are not folded away.
const mostChanges = 10

// opening says what broke.
func (v changesView) opening() []page.Block {
	explained, others := lo.FilterReject(v.judged(Worse), func(c Change, _ int) bool { return c.Cause != "" })
	var sentences []string
	if len(explained) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s broke, from %s.", display.Count(explained.rules(), "rule"), display.Count(len(explained.causes()), "cause")))
	}
	if len(others) > 0 {
		sentences = append(sentences, display.Count(others.rules(), lo.Ternary(len(explained) > 0, "other result", "result"))+" got worse.")
	}
	if sentences == nil {
		sentences = []string{lo.Ternary(len(v) == 0, "Nothing changed.", "Nothing broke.")}
	}
	if better := v.judged(Better); len(better) > 0 {
		sentences = append(sentences, display.Count(better.rules(), "result")+" got better.")
	}
	return append([]page.Block{page.Lead(strings.Join(sentences, " "))},
		headed("What broke", slices.Concat(v.causeBlocks(explained.causes()), v.listBlocks(others)))...)
}

func (v changesView) blocks() []page.Block {
	return append(headed("Better", v.listBlocks(v.judged(Better))), headed("Other changes", v.listBlocks(v.judged("")))...)
}

// causes groups changes by their cause, from the one that broke most rules.
func (v changesView) causes() []changesView {
	causes := lo.PartitionBy(v, func(c Change) [2]string { return [2]string{c.Target, c.Cause} })
	slices.SortStableFunc(causes, func(a, b changesView) int { return b.rules() - a.rules() })
	return causes
}

func (v changesView) hasSeveralTargets() bool {
	return slices.ContainsFunc(v, func(c Change) bool { return c.Target != v[0].Target })
}

// causeBlocks has a row for each cause, and the evidence of the first few.
func (v changesView) causeBlocks(causes []changesView) []page.Block {
	t, namesTargets := keyedTable(1, "#", "Target", "Cause", "Rules", "Before", "After"), v.hasSeveralTargets()
	var examples []page.Block
	for i, cause := range causes {
		example := lo.FindOrElse(cause, cause[0], func(c Change) bool { return c.Evidence != "" })
		t.Add(display.Number(i+1), shownIf(namesTargets, example.Target), example.Cause, display.Number(cause.rules()), example.Before, example.After)
		examples = append(examples, page.Details{
			Label: fmt.Sprintf("%d. %s", i+1, example.Cause),
			Body:  []page.Block{page.Preformatted("spec:     " + example.Item + "\n" + example.Evidence)},
		})
	}
	return slices.Concat(firstChanges(t), lo.Slice(examples, 0, topFixes), folded("The other examples", lo.Drop(examples, topFixes)))
}

// rules counts a rule once, though it may have changed in both protocols.
func (v changesView) rules() int {
	return len(lo.UniqBy(v, func(c Change) [2]string { return [2]string{c.Target, Spec{ID: c.Item}.ruleID()} }))
}

func (v changesView) listBlocks(some changesView) []page.Block {
	t, namesTargets := page.NewTable("Target", "Item", "Before", "After"), v.hasSeveralTargets()
	for _, c := range some {
		t.Add(shownIf(namesTargets, c.Target), c.Item, c.Before, c.After)
	}
	return firstChanges(t)
}

func firstChanges(t page.Table) []page.Block {
	t = withoutBlankColumns(t)
	rest := t
	rest.Rows = lo.Drop(t.Rows, mostChanges)
	return append(t.First(mostChanges).Under(), foldedRest(display.Count(len(rest.Rows), "more row"), rest.Under())...)
}

func (v changesView) junit() []junit.Suite {
	suite := junit.Suite{Name: "changes"}
	for _, c := range v {
		text := c.Before + " became " + c.After
		result := c.Outcome().testCase(c.Target, c.Item, text, strings.TrimSpace(c.Cause+"\n"+c.Evidence))
		result.Output = text
		suite.Add(result)
	}
	return []junit.Suite{suite}
}

func (v changesView) records() page.Table {
	t := page.NewTable("target", "item", "before", "after", "verdict", "cause")
	for _, c := range v {
		t.Add(c.Target, c.Item, c.Before, c.After, string(c.Verdict), c.Cause)
	}
	return t
}
