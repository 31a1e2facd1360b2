package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports/internal/page"
)

// support is the matrix as text. It has a row for each area in which something is wrong.
func (v conformanceView) support() []page.Block {
	columns := v.targets()
	if len(v) == 1 {
		columns = []string{"Valid use", "Errors and limits", "All rules"}
	}
	t := keyedTable(1, append([]string{"Area"}, columns...)...)
	var flawless []string
	v.eachGroup(func(s Spec) string { return s.Area }, func(area string, runs conformanceView) {
		totals := lo.Map(runs, func(run Conformance, _ int) score { return run.scores().total() })
		row := []string{area}
		if s := runs[0].scores(); len(v) == 1 {
			row = append(row, s[ValidUse].String(), s[ErrorsAndLimits].String())
		}
		switch {
		case slices.ContainsFunc(totals, func(s score) bool { return s.held < s.scored }):
			t.Add(append(row, lo.Map(totals, func(s score, _ int) string { return s.percent() })...)...)
		case slices.ContainsFunc(totals, func(s score) bool { return s.scored > 0 }):
			flawless = append(flawless, area)
		}
	})
	if len(t.Rows) == 1 && len(flawless) == 0 {
		return nil // It would repeat the scorecard.
	}
	if len(t.Rows) > 0 && len(flawless) > 0 {
		return []page.Block{t, page.Paragraph("Every rule that was examined holds in: " + strings.Join(flawless, ", ") + ".")}
	}
	return t.Under()
}

// matrix has a row for each area that opens onto its commands, and those onto their faults.
func (v conformanceView) matrix() page.Matrix {
	m := page.Matrix{Targets: v.targets(), Legend: verdictNames(allVerdicts), Filters: verdictNames(urgency)}
	v.eachGroup(func(s Spec) string { return s.Area }, func(area string, runs conformanceView) {
		row := page.Row{Name: area, Cells: runs.cells()}
		runs.eachGroup(func(s Spec) string { return s.Command }, func(command string, runs conformanceView) {
			row.Rows = append(row.Rows, page.Row{Name: cmp.Or(command, "(no one command)"), Cells: runs.cells(), Causes: runs.allCauses()})
		})
		m.Rows = append(m.Rows, row)
	})
	return m
}

func (v conformanceView) targets() []string {
	return lo.Map(v, func(run Conformance, _ int) string { return run.Target })
}

func verdictNames(verdicts []Verdict) []string {
	return lo.Map(verdicts, func(v Verdict, _ int) string { return string(v) })
}

// eachGroup visits the groups of specs in order, each as the runs narrowed to it.
func (v conformanceView) eachGroup(groupOf func(Spec) string, visit func(string, conformanceView)) {
	groups := map[string]conformanceView{}
	for i, run := range v {
		for _, spec := range run.Specs {
			name := groupOf(spec)
			if groups[name] == nil {
				groups[name] = edited(v, func(c *Conformance) { c.Specs = nil })
			}
			groups[name][i].Specs = append(groups[name][i].Specs, spec)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		visit(name, groups[name])
	}
}

func (v conformanceView) cells() (cells []page.Cell) {
	for _, run := range v {
		counts := run.ruleCounts()
		cell := page.Cell{Tooltip: counts.String()}
		cell.Percent, cell.Detail, _ = strings.Cut(run.scores().total().String(), " ")
		cell.Counts = lo.Map(allVerdicts, func(verdict Verdict, _ int) int { return counts[verdict] })
		cells = append(cells, cell)
	}
	return cells
}

// allCauses includes the known failures, which are faults too, though they fail no run.
func (v conformanceView) allCauses() (all []page.Cause) {
	for _, run := range v {
		for _, cause := range run.faults(anySpec) {
			example := cause.example()
			shown := page.Cause{Verdict: string(example.Verdict), Text: cause.title()}
			if len(v) > 1 {
				shown.Text = run.Target + ": " + shown.Text
			}
			if len(example.Repro) > 0 {
				shown.Evidence = []page.Block{page.Preformatted(example.evidence(""))}
			}
			shown.Evidence = append(shown.Evidence, page.Preformatted(strings.Join(cause.ids(), "\n")))
			all = append(all, shown)
		}
	}
	return all
}
