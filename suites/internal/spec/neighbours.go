package spec

import (
	"slices"

	"github.com/respgauge/respgauge/reports"
)

// absence is what a profile lacks, for want of which a trial was skipped.
type absence int

const (
	absentCommand absence = iota + 1
	absentOption
)

// leniency orders verdicts for a server that may answer as either of two profiles.
var leniency = []reports.Verdict{reports.Unsupported, reports.Fail, reports.Wording, reports.Skipped, reports.Crash, reports.Pass}

// prevailsOver says which of a spec's trials counts, on a server between two profiles. That is the
// milder one, unless it was skipped for want of a feature which the server has, and gets wrong.
func (t *trial) prevailsOver(other *trial) bool {
	switch {
	case t.isWrongAbout(other.absent):
		return true
	case other.isWrongAbout(t.absent):
		return false
	case t.outcome.verdict == other.outcome.verdict:
		return t.outcome.lacks == "" && other.outcome.lacks != ""
	default:
		return slices.Index(leniency, t.outcome.verdict) > slices.Index(leniency, other.outcome.verdict)
	}
}

// isWrongAbout reports whether the server has answered wrongly, and not as one that lacks the
// feature. The lack of a command is a verdict of its own, and that of an option shows as an error.
func (t *trial) isWrongAbout(feature absence) bool {
	switch verdict := t.outcome.verdict; feature {
	case absentCommand:
		return verdict == reports.Fail || verdict == reports.Wording
	case absentOption:
		return verdict == reports.Fail && !t.latest.IsError()
	default:
		return false
	}
}

// admitByProfile skips a spec whose request has a command or an option that the profile lacks.
func (t *trial) admitByProfile(request []string) {
	if t.absent = absentFrom(t.profile, request); t.absent != 0 {
		t.skipProfile()
	}
}
