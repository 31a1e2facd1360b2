package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// urgency orders the verdicts other than pass as a server's author should attend to them.
var urgency = []Verdict{Crash, Fail, Unsupported, Wording, Skipped}

// ruleID is the same for a rule's specs in both protocols.
func (s Spec) ruleID() string { return strings.TrimSuffix(s.ID, "/resp3") }

// rule is the specs that tell of one rule: those that ran or, if none did, the skipped ones.
type rule []Spec

func (c Conformance) rules() []rule {
	return lo.Map(lo.PartitionBy(c.Specs, Spec.ruleID), func(specs []Spec, _ int) rule {
		if ran := lo.Reject(specs, func(s Spec, _ int) bool { return s.Verdict == Skipped }); len(ran) > 0 {
			return ran
		}
		return specs
	})
}

// verdict is that of the protocol in which the rule did worse.
func (r rule) verdict() Verdict {
	for _, verdict := range urgency {
		if slices.ContainsFunc(r, func(s Spec) bool { return s.Verdict == verdict }) {
			return verdict
		}
	}
	return Pass
}

// kind is "" in results that were saved without kinds.
func (r rule) kind() Kind {
	if slices.ContainsFunc(r, func(s Spec) bool { return s.Kind == ErrorsAndLimits }) {
		return ErrorsAndLimits
	}
	return r[0].Kind
}

// isScored includes a rule that needs a command which the server lacks. Otherwise
// a server would score higher for having fewer commands.
func (r rule) isScored() bool {
	return slices.ContainsFunc(r, func(s Spec) bool { return s.Verdict != Skipped || s.Lacks != "" })
}

// ruleCounts counts each rule once, where Counts has it for each protocol.
func (c Conformance) ruleCounts() Counts {
	return lo.CountValuesBy(c.rules(), rule.verdict)
}

// countRules counts the rules of which a spec passes a test.
func (c Conformance) countRules(test func(Spec) bool) int {
	return len(lo.UniqBy(lo.Filter(c.Specs, func(s Spec, _ int) bool { return test(s) }), Spec.ruleID))
}

// breaksRule reports whether a spec counts against the score. A known failure does too.
func (c Conformance) breaksRule(s Spec) bool {
	return c.Objects(s.Verdict) || s.Lacks != ""
}

// score is how many rules hold, of those that are scored.
type score struct{ held, scored int }

// percent rounds down, so that 100% means all.
func (s score) percent() string {
	if s.scored == 0 {
		return "-"
	}
	return fmt.Sprintf("%d%%", 100*s.held/s.scored)
}

func (s score) String() string {
	if s.scored == 0 {
		return s.percent()
	}
	return s.percent() + " (" + s.fraction() + ")"
}

func (s score) fraction() string { return display.Number(s.held) + " of " + display.Number(s.scored) }

// scores has a score for each kind.
type scores map[Kind]score

func (s scores) total() (sum score) {
	for _, one := range s {
		sum = score{sum.held + one.held, sum.scored + one.scored}
	}
	return sum
}

// scoresAfter supposes that some faults are fixed, and that no others lie behind them.
func (c Conformance) scoresAfter(fixed ...fault) scores {
	isFixed := lo.Keyify(lo.FlatMap(fixed, func(f fault, _ int) []string { return f.ids() }))
	remains := func(s Spec) bool { return c.breaksRule(s) && !lo.HasKey(isFixed, s.ID) }
	all := scores{}
	for _, r := range c.rules() {
		if !r.isScored() {
			continue
		}
		sum := all[r.kind()]
		if sum.scored++; !slices.ContainsFunc(r, remains) {
			sum.held++
		}
		all[r.kind()] = sum
	}
	return all
}

func (c Conformance) scores() scores { return c.scoresAfter() }
