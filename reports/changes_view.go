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

// mostChanges is how many rows a table of changes has.
const mostChanges = 20

func (v changesView) blocks() []page.Block {
	explained, others := lo.FilterReject(v.judged(Worse), func(c Change, _ int) bool { return c.Cause != "" })
	var blocks []page.Block
	for _, section := range []struct {
		heading page.Heading
		blocks  []page.Block
	}{
		{"What broke", slices.Concat(explained.causeBlocks(), others.listBlocks())},
		{"Better", v.judged(Better).listBlocks()},
		{"Other", v.judged("").listBlocks()},
	} {
		if len(section.blocks) > 0 {
			blocks = append(append(blocks, section.heading), section.blocks...)
		}
	}
	return blocks
}

// causeBlocks has a row for each cause, from the one that broke most rules, and the evidence of the first few.
func (v changesView) causeBlocks() []page.Block {
	causes := lo.PartitionBy(v, func(c Change) [2]string { return [2]string{c.Target, c.Cause} })
	slices.SortStableFunc(causes, func(a, b changesView) int { return b.rules() - a.rules() })
	t := page.NewTable("#", "Target", "Cause", "Rules", "Before", "After", "Example")
	var examples []page.Block
	for i, cause := range causes {
		example := lo.FindOrElse(cause, cause[0], func(c Change) bool { return c.Evidence != "" })
		t.Add(display.Number(i+1), example.Target, example.Cause, display.Number(cause.rules()), example.Before, example.After, example.Item)
		if example.Evidence != "" {
			label := fmt.Sprintf("%d. %s", i+1, example.Cause)
			examples = append(examples, page.Details{Label: label, Body: []page.Block{page.Preformatted(example.Evidence)}, Lengthy: i >= topFixes})
		}
	}
	return append(firstChanges(t), examples...)
}

func (v changesView) rules() int {
	return len(lo.UniqBy(v, func(c Change) string { return Spec{ID: c.Item}.ruleID() }))
}

func (v changesView) listBlocks() []page.Block {
	t := page.NewTable("Target", "Item", "Before", "After")
	for _, c := range v {
		t.Add(c.Target, c.Item, c.Before, c.After)
	}
	return firstChanges(t)
}

func firstChanges(t page.Table) []page.Block {
	blocks := t.First(mostChanges).Under()
	if more := len(t.Rows) - mostChanges; more > 0 {
		blocks = append(blocks, page.Paragraph(display.Number(more)+" more: --format csv lists them."))
	}
	return blocks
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
