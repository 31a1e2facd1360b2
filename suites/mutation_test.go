package suites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/suites/internal/mutation"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// The one spec looks at the reply of SET but not at what it stored, and sends no option.
func TestMutationTellsSurvivorsFromTheCaught(t *testing.T) {
	const id = "string/set/takes-its-name-in-lower-case"
	specs := slices.DeleteFunc(slices.Clone(spec.All()), func(one spec.Spec) bool { return one.ID != id })
	result, err := mutation.Run(t.Context(), inProcess{}, specs, func(command string) bool { return command == "SET" })
	if err != nil {
		t.Fatal(err)
	}
	for fault, want := range map[mutation.Fault]int{
		mutation.OtherType:       1,
		mutation.ErrorForSuccess: 1,
		mutation.NotApplied:      0,
		mutation.OptionIgnored:   0,
	} {
		if caught, tried := result.Caught(fault); caught != want || tried == 0 {
			t.Errorf("%s: caught %d of %d, want %d", fault, caught, tried, want)
		}
	}
	if report := result.String(); !strings.Contains(report, "\n  SET: write not applied\n") || !strings.Contains(report, "\n  SET NX: option ignored\n") {
		t.Errorf("the report lacks a survivor:\n%s", report)
	}
}
