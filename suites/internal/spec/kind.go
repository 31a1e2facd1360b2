package spec

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/guard"
	"github.com/respgauge/respgauge/reports"
)

// kind tells valid use from errors and limits by what the spec has sent and expected. A spec
// that ends early has not got to all of that, so a rule that announces a refusal counts too.
func (t *trial) kind() reports.Kind {
	isExtreme := func(s step) bool { return s.request != nil && !guard.IsOrdinary(t.profile, s.request) }
	switch {
	case t.outcome.gap == reports.Inapplicable:
		return ""
	case t.expectsError, strings.HasPrefix(t.spec.Rule, "refuses "), slices.ContainsFunc(t.steps, isExtreme):
		return reports.ErrorsAndLimits
	default:
		return reports.ValidUse
	}
}
