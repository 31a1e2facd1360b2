package mutation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Fate is what became of a mutant. It survived if both texts are empty.
type Fate struct {
	Mutant

	// CaughtBy is the id of the first spec that failed.
	CaughtBy string
	// Excuse says why Redis promises nothing that the mutant breaks. It was not tried.
	Excuse string
}

// Result is the outcome of Run.
type Result struct {
	Server string
	// Specs counts those that pass behind the proxy without a fault. Unused are those that fail.
	Specs  int
	Unused []string
	// Unanswered are the commands to which no spec got a reply, so that they have no mutants.
	Unanswered []string
	Fates      []Fate
}

// Caught counts the mutants with these faults that were caught, and those that were tried.
func (r *Result) Caught(faults ...Fault) (caught, tried int) {
	for _, fate := range r.Fates {
		if fate.Excuse == "" && slices.Contains(faults, fate.Fault) {
			tried++
			if fate.CaughtBy != "" {
				caught++
			}
		}
	}
	return caught, tried
}

// Survivors returns the mutants that every spec let pass.
func (r *Result) Survivors() []string {
	var survivors []string
	for _, fate := range r.Fates {
		if fate.Excuse == "" && fate.CaughtBy == "" {
			survivors = append(survivors, fate.String())
		}
	}
	return survivors
}

func (r *Result) String() string {
	var text strings.Builder
	list := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "%s (%d):\n  %s\n\n", title, len(lines), strings.Join(lines, "\n  "))
		}
	}
	excused := map[string][]string{}
	for _, fate := range r.Fates {
		if fate.Excuse != "" {
			excused[fate.Excuse] = append(excused[fate.Excuse], fate.String())
		}
	}
	for _, excuse := range slices.Sorted(maps.Keys(excused)) {
		list("Left out, because "+excuse, excused[excuse])
	}
	list("Commands without mutants, because no spec gets a reply to them", r.Unanswered)
	list("Specs not used, because they fail behind a faultless proxy", r.Unused)
	list("Survivors", r.Survivors())
	for _, fault := range Faults {
		caught, tried := r.Caught(fault)
		fmt.Fprintf(&text, "%-30s %4d of %4d\n", fault, caught, tried)
	}
	caught, tried := r.Caught(Faults...)
	fmt.Fprintf(&text, "\n%d specs caught %d of %d mutants of %s: %.2f%%. Another %d were left out.\n",
		r.Specs, caught, tried, r.Server, 100*float64(caught)/float64(max(1, tried)), len(r.Fates)-tried)
	return text.String()
}
