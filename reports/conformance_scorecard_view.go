package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// opening says how well each server conforms, and what to fix first.
func (v conformanceView) opening() []page.Block {
	blocks := v.lead()
	for _, run := range v {
		if run.Stopped != "" {
			blocks = append(blocks, page.Paragraph("The run on "+run.Target+" ended early, so its scores are partial: "+run.Stopped))
		}
	}
	blocks = append(blocks, page.Either{HTML: []page.Block{v.scorecards()}, Text: v.scoreTable().Under()})
	return append(blocks, v.underTargets("What to fix in ", func(run Conformance) []page.Block {
		return slices.Concat(run.baselineBlocks(), run.topFixBlocks(len(v) == 1))
	})...)
}

// lead puts a gate's news before its score.
func (v conformanceView) lead() []page.Block {
	if len(v) == 1 {
		if news := v[0].news(); news != "" {
			return []page.Block{page.Lead(news), page.Paragraph(v.answer())}
		}
	}
	return []page.Block{page.Lead(v.answer())}
}

func (v conformanceView) answer() string {
	if len(v) == 1 {
		return v[0].answer()
	}
	var flawless, others []string
	for _, run := range v {
		switch total := run.scores().total(); {
		case total.scored == 0:
			others = append(others, run.Target+" had no rule examined")
		case total.held == total.scored:
			flawless = append(flawless, run.Target)
		default:
			others = append(others, run.Target+" meets "+total.String())
		}
	}
	var sentences []string
	if len(flawless) > 0 {
		sentences = append(sentences, listed(flawless)+lo.Ternary(len(flawless) == 1, " meets", " meet")+" every rule that was examined.")
	}
	if len(others) > 0 {
		sentences = append(sentences, listed(others)+".")
	}
	return strings.Join(sentences, " ")
}

func (c Conformance) answer() string {
	total := c.scores().total()
	if total.scored == 0 {
		return "No rule was examined on " + c.Target + "."
	}
	if total.held == total.scored {
		return fmt.Sprintf("%s meets every rule that was examined (%s).", c.Target, display.Number(total.scored))
	}
	text := fmt.Sprintf("%s meets %s of the rules that were examined (%s).", c.Target, total.percent(), total.fraction())
	fixes := lo.Filter(lo.Slice(c.fixes(), 0, topFixes), func(f fault, _ int) bool { return f.gain > 0 })
	if after := c.scoresAfter(fixes...).total(); after.percent() != total.percent() {
		text += fmt.Sprintf(" %s would make it %s.", lo.Ternary(len(fixes) == 1, "One fix", display.Number(len(fixes))+" fixes"), after.percent())
	}
	return text
}

// news says what a gate with known failures wants to know first. It is empty for any other run.
func (c Conformance) news() string {
	known := c.known()
	if c.ForApplications || known+len(c.Stale) == 0 && !slices.ContainsFunc(c.Specs, func(s Spec) bool { return s.Regressed }) {
		return ""
	}
	var news []string
	if failures := c.countRules(c.IsFinding); failures > 0 {
		news = append(news, display.Count(failures, "new failure"))
	}
	if len(c.Stale) > 0 {
		news = append(news, display.Count(len(c.Stale), "stale known failure"))
	}
	if news == nil && c.Failed() {
		return ""
	}
	return fmt.Sprintf("%s has %s (%s known).", c.Target, lo.Ternary(news == nil, "no new failure", listed(news)), display.Number(known))
}

// scoreTable has a row for each target.
func (v conformanceView) scoreTable() page.Table {
	t := keyedTable(1, "Server", "Valid use", "Errors and limits", "Applications", "Crashes")
	for _, run := range v {
		s, applications, crashes := run.scores(), run.applicationScore(), int64(run.ruleCounts()[Crash])
		t.Add(run.Target, s[ValidUse].String(), s[ErrorsAndLimits].String(),
			shownIf(applications.scored > 0, applications.fraction()+" run"), unlessZero(crashes, display.Number(crashes)))
	}
	return withoutBlankColumns(t)
}

func (v conformanceView) scorecards() page.Scorecards {
	hasApplications := slices.ContainsFunc(v, func(run Conformance) bool { return len(run.Applications) > 0 })
	return lo.Map(v, func(run Conformance, _ int) page.Scorecard {
		s := run.scores()
		card := page.Scorecard{Name: run.Target, Note: "judged as " + run.Profile}
		if crashes := run.ruleCounts()[Crash]; crashes > 0 {
			card.Note += "; crashes or hangs on " + display.Count(crashes, "rule")
		}
		card.Scores = []page.Score{s[ValidUse].drawn("Valid use", "rules"), s[ErrorsAndLimits].drawn("Errors and limits", "rules")}
		if hasApplications {
			card.Scores = append(card.Scores, run.applicationScore().drawn("Applications", "will run"))
		}
		return card
	})
}

func (s score) drawn(label, counted string) page.Score {
	drawn := page.Score{Label: label, Figure: s.percent(), Share: display.Ratio(int64(s.held), int64(s.scored))}
	if s.scored > 0 {
		drawn.Detail = s.fraction() + " " + counted
	}
	return drawn
}
