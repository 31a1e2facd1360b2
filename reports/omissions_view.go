package reports

import (
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// omissionsView has nothing to show beyond its lines in the summary.
type omissionsView []Omission

func (omissionsView) opening() []page.Block { return nil }

func (omissionsView) blocks() []page.Block { return nil }

func (v omissionsView) summary() (lines []page.Verdict) {
	for _, o := range v {
		line := o.Outcome().verdict(o.Target, o.Step+": "+o.Reason)
		if !o.Failed {
			line.Mark = unmarked
		}
		lines = append(lines, line)
	}
	return lines
}

func (v omissionsView) junit() []junit.Suite {
	suite := junit.Suite{Name: "not run"}
	for _, o := range v {
		c := o.Outcome().testCase(o.Target, o.Step, o.Reason, "")
		if !o.Failed {
			c.Skipped = &junit.Problem{Message: o.Reason}
		}
		suite.Add(c)
	}
	return []junit.Suite{suite}
}

func (v omissionsView) records() page.Table {
	t := page.NewTable("target", "step", "reason")
	for _, o := range v {
		t.Add(o.Target, o.Step, o.Reason)
	}
	return t
}
