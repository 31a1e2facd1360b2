package check

import (
	"fmt"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/reports"
)

// separateCopies gives the remedies of each source a directory of their own, since a repair needs an empty one.
func separateCopies(checks []reports.Check) {
	copies := 0
	for _, check := range checks {
		if len(check.Remedies) == 0 {
			continue
		}
		if copies++; copies > 1 {
			redirect(check, fmt.Sprintf("%s-%d", describe.DefaultOut, copies))
		}
	}
}

// redirect makes the remedies of a check write to the directory out.
func redirect(check reports.Check, out string) {
	for i, remedy := range check.Remedies {
		check.Remedies[i].Command = describe.WithOut(remedy.Command, check.Source, out)
	}
}
