package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// Change is one thing that differs between two runs.
type Change struct {
	Target string `json:"target"`
	// Item is a spec's id, a benchmark's figure or a source's status.
	Item   string `json:"item"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Verdict is better, worse or empty. A figure has none: two separate runs
	// give no interval.
	Verdict Judgement `json:"verdict,omitempty"`
	// Cause says why a spec that got worse does not pass. One spec of each cause has the Evidence.
	Cause    string `json:"cause,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// Outcome is Findings for a change to the worse.
func (c Change) Outcome() Outcome { return cleanUnless(c.Verdict == Worse, Findings) }

// fact is something that a run found, in a form that compares with another run's.
type fact struct {
	target, item, text string
	// figure is set for a measurement. Otherwise a higher badness is worse.
	figure  float64
	badness int
}

var badness = map[string]int{
	string(Skipped): 1, string(Wording): 2, string(Unsupported): 3, string(Fail): 4, string(Crash): 5, string(CheckFailed): 3, string(CheckDamaged): 4,
}

func (d *Document) facts() []fact {
	var facts []fact
	for _, run := range d.Conformance {
		for _, spec := range run.Specs {
			facts = append(facts, fact{run.Target, spec.ID, string(spec.Verdict), 0, badness[string(spec.Verdict)]})
		}
	}
	for _, b := range d.Benchmarks {
		item := fmt.Sprintf("%s %s -c %d -P %d -d %s ", b.Workload, b.Mode, b.Settings.Connections, b.Settings.Pipeline, b.Settings.ValueSize)
		// A figure at another rate is another item, and is not set beside this one.
		rate := ""
		if b.Settings.Rate > 0 {
			rate = " " + b.describeMode()
		}
		facts = append(facts,
			fact{b.Target, item + "ops/s" + lo.Ternary(b.Mode == RateSearch, "", rate), display.Rounded(b.OpsPerSec), b.OpsPerSec, 0},
			fact{b.Target, item + "p99" + rate, display.Latency(b.Latency.P99), b.Latency.P99, 0},
			fact{b.Target, item + "failures", display.Number(b.Failures()), 0, int(min(b.Failures(), 1))})
	}
	for _, c := range d.Checks {
		facts = append(facts,
			fact{c.Source, "status", string(c.Status), 0, badness[string(c.Status)]},
			fact{c.Source, "keys", display.Number(c.Keys), float64(c.Keys), 0})
	}
	return facts
}

// Compare returns what changed from one run to another. If each has one target,
// those are compared whatever their names. Otherwise names must match.
func Compare(before, after *Document) []Change {
	old, current := before.facts(), after.facts()
	oneTarget := func(facts []fact) bool {
		return !slices.ContainsFunc(facts, func(f fact) bool { return f.target != facts[0].target })
	}
	anyName := oneTarget(old) && oneTarget(current)
	key := func(f fact) [2]string {
		if anyName {
			return [2]string{"", f.item}
		}
		return [2]string{f.target, f.item}
	}
	unmatched := lo.KeyBy(old, key)
	changes := []Change{}
	for _, now := range current {
		was, existed := unmatched[key(now)]
		delete(unmatched, key(now))
		if was.text == now.text {
			continue
		}
		change := Change{Target: now.target, Item: now.item, Before: cmp.Or(was.text, "-"), After: now.text}
		switch {
		case was.figure != 0:
			change.After += " (" + display.Change(now.figure/was.figure-1) + ")"
		case existed && now.badness < was.badness && now.text != string(Skipped):
			change.Verdict = Better
		case existed && now.badness > was.badness:
			change.Verdict = Worse
		}
		changes = append(changes, change)
	}
	for _, was := range old {
		if _, gone := unmatched[key(was)]; gone {
			changes = append(changes, Change{Target: was.target, Item: was.item, Before: was.text, After: "-"})
		}
	}
	for _, run := range after.Conformance {
		run.explain(changes)
	}
	return changes
}

// explain gives each of the run's specs that got worse its cause, and one of each cause its evidence.
func (c Conformance) explain(changes []Change) {
	worse := map[string]*Change{}
	for i, change := range changes {
		if change.Target == c.Target && change.Verdict == Worse {
			worse[change.Item] = &changes[i]
		}
	}
	for _, f := range c.faults(func(s Spec) bool { return worse[s.ID] != nil }) {
		title, example := f.title(), f.example()
		for _, id := range f.ids() {
			worse[id].Cause = title
		}
		if len(example.Repro) > 0 {
			worse[example.ID].Evidence = example.evidence("")
		}
	}
}
