package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// faultKey is the same for the specs that one fix is likely to put right.
type faultKey struct {
	verdict Verdict
	text    string
}

func (s Spec) faultKey() faultKey {
	if s.Lacks != "" {
		return faultKey{Unsupported, "the server lacks " + s.Lacks}
	}
	return faultKey{s.Verdict, cmp.Or(s.Cause, s.Reason)}
}

// fault is the specs that share a key.
type fault struct {
	key   faultKey
	specs []Spec
	// rules is how many rules they are of, and gain how many of those count against the score.
	rules, gain int
}

// title names the command, unless the fault shows in several.
func (f fault) title() string {
	if first := f.specs[0]; first.Lacks == "" && haveOneReason(f.specs) {
		return first.Reason
	}
	return f.key.text
}

// example is the spec with the shortest way to see the fault, and one that ran if there is any.
func (f fault) example() Spec {
	isSkipped := func(s Spec) int { return lo.Ternary(s.Verdict == Skipped, 1, 0) }
	length := func(s Spec) int { return len(strings.Join(s.Repro, "\n")) }
	return slices.MinFunc(f.specs, func(a, b Spec) int {
		return cmp.Or(isSkipped(a)-isSkipped(b), len(a.Repro)-len(b.Repro), length(a)-length(b))
	})
}

func (f fault) ids() []string {
	return lo.Map(f.specs, func(s Spec, _ int) string { return s.ID })
}

// faults groups the specs that did not pass and that pass a test. Those that gain most come first.
func (c Conformance) faults(test func(Spec) bool) []fault {
	costly := map[string]bool{}
	for _, r := range c.rules() {
		for _, s := range r {
			costly[s.ID] = c.breaksRule(s)
		}
	}
	chosen := lo.Filter(c.Specs, func(s Spec, _ int) bool { return s.Verdict != Pass && test(s) })
	faults := lo.Map(lo.PartitionBy(withoutLoneCrashCauses(chosen), Spec.faultKey), func(specs []Spec, _ int) fault {
		part := Conformance{Specs: specs}
		return fault{specs[0].faultKey(), specs, part.countRules(anySpec), part.countRules(func(s Spec) bool { return costly[s.ID] })}
	})
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(b.gain-a.gain, slices.Index(urgency, a.key.verdict)-slices.Index(urgency, b.key.verdict), b.rules-a.rules)
	})
	return faults
}

// withoutLoneCrashCauses drops the cause of a crash that no other command shares,
// so that one command's crashes stay together.
func withoutLoneCrashCauses(specs []Spec) []Spec {
	crashes := lo.GroupBy(lo.Filter(specs, func(s Spec, _ int) bool { return s.Verdict == Crash }), Spec.faultKey)
	return lo.Map(specs, func(s Spec, _ int) Spec {
		if s.Verdict == Crash && haveOneReason(crashes[s.faultKey()]) {
			s.Cause = ""
		}
		return s
	})
}

func haveOneReason(specs []Spec) bool {
	return lo.EveryBy(specs, func(s Spec) bool { return s.Reason == specs[0].Reason })
}

func anySpec(Spec) bool { return true }
