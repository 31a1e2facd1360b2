package suites

import (
	"slices"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// absentFromRef is the one command that the reference server is documented to lack. Its specs
// run and are reported as unsupported, as if a file had listed them as known failures.
const absentFromRef = "CLUSTER MIGRATION"

// weigh marks a result as a regression or as a known failure, if it is either.
func (k *knownFailures) weigh(result *reports.Spec) {
	if result.Flaky != nil {
		result.Regressed, result.Known = false, result.Verdict != reports.Pass
		return
	}
	// An id on a line of its own is the user's word that the spec may fail.
	result.Regressed = k.recorded[result.ID] == reports.Pass && result.Verdict != reports.Pass && !k.named[result.ID]
	result.Known = !result.Regressed && k.excuses(*result)
}

func (k *knownFailures) excuses(result reports.Spec) bool {
	before := k.recorded[result.ID]
	switch result.Verdict {
	case reports.Pass:
		return false
	case reports.Crash:
		wasMilder := before == reports.Fail || before == reports.Wording || before == reports.Unsupported
		return k.named[result.ID] && !wasMilder
	case reports.Unsupported:
		// A later respgauge may have more specs of a command that is known to be missing.
		return k.lists(result.ID) || before == "" && k.lacking[result.Lacks]
	case reports.Skipped:
		return result.Lacks != "" && (k.lacking[result.Lacks] || k.lists(result.ID) || k.listsCommand(result.Lacks))
	default:
		return k.lists(result.ID)
	}
}

func (k *knownFailures) lists(id string) bool {
	return k.named[id] || slices.ContainsFunc(k.globs, func(matches func(string) bool) bool { return matches(id) })
}

func (k *knownFailures) listsCommand(command string) bool {
	return slices.ContainsFunc(k.specs, func(one spec.Spec) bool { return one.Subject == command && k.lists(one.ID) })
}

// stale returns the entries that match no spec, or whose specs have stopped
// failing. An entry with a spec that was not chosen, or only with specs that
// were skipped, has the benefit of the doubt.
func (k *knownFailures) stale(result reports.Conformance) []string {
	verdicts := map[string]reports.Verdict{}
	for _, one := range result.Specs {
		if verdicts[one.ID] = one.Verdict; one.Lacks != "" {
			verdicts[one.ID] = reports.Unsupported
		}
		if one.Flaky != nil {
			verdicts[one.ID] = reports.Fail
		}
	}
	var stale []string
	for _, line := range k.lines {
		if line.entry == "" {
			continue
		}
		counts := reports.Counts{}
		matched := 0
		matches := glob(line.entry)
		for _, one := range k.specs {
			if matches(one.ID) {
				matched++
				counts[verdicts[one.ID]]++
			}
		}
		if matched == 0 || counts[reports.Pass] > 0 && counts[reports.Pass]+counts[reports.Skipped] == matched {
			stale = append(stale, line.entry)
		}
	}
	return stale
}

// update makes the file agree with a run: it drops the stale entries, records the
// verdicts, and lists the findings that nothing excuses yet.
func (k *knownFailures) update(result *reports.Conformance) error {
	stale := k.stale(*result)
	k.lines = slices.DeleteFunc(k.lines, func(line knownLine) bool { return slices.Contains(stale, line.entry) })
	k.record(result.Specs)
	for i := range result.Specs {
		one := &result.Specs[i]
		k.weigh(one)
		if result.IsFinding(*one) {
			k.lines = append(k.lines, knownLine{text: one.ID + "  # " + one.Reason, entry: one.ID})
			one.Known = true
		}
	}
	return k.write()
}

// record keeps what it has on the specs that were not chosen.
func (k *knownFailures) record(results []reports.Spec) {
	for _, one := range results {
		if k.recorded[one.ID] = one.Verdict; one.Verdict == reports.Skipped {
			delete(k.recorded, one.ID)
		}
		k.setFlaky(one.ID, one.Flaky)
		// HELLO stands for RESP3, which a server can refuse though it has the command.
		if one.Verdict == reports.Pass && slices.Contains(one.Labels, "resp3") {
			delete(k.lacking, "HELLO")
		}
		if one.Verdict == reports.Pass && one.Command != "HELLO" {
			delete(k.lacking, one.Command)
		}
	}
	for _, one := range results {
		if one.Lacks != "" {
			k.lacking[one.Lacks] = true
		}
	}
}

// setFlaky records the verdicts that a spec has had, or with none that it is steady.
// Any further verdict is then judged against the best of them.
func (k *knownFailures) setFlaky(id string, verdicts reports.Verdicts) {
	k.flaky[id] = verdicts
	for _, verdict := range slices.Backward(recordedVerdicts) {
		if slices.Contains(verdicts, verdict) {
			k.recorded[id] = verdict
		}
	}
}
