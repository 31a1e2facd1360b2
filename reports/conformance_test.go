package reports

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
)

// troubled has five rules of valid use, four of errors and limits, and one that does not apply.
var troubled = Conformance{Target: "x", Specs: []Spec{
	{ID: "a/good", Area: "a", Kind: ValidUse, Verdict: Pass},
	{ID: "a/good/resp3", Area: "a", Kind: ValidUse, Verdict: Pass},
	{ID: "a/two-faults", Area: "a", Kind: ValidUse, Verdict: Fail, Reason: "GET is wrong"},
	{ID: "a/two-faults/resp3", Area: "a", Kind: ValidUse, Verdict: Fail, Reason: "GET errs", Cause: "wrapped"},
	{ID: "a/lacks", Area: "a", Kind: ValidUse, Verdict: Unsupported, Lacks: "SORT", Reason: "the server lacks SORT"},
	{ID: "a/needs", Area: "a", Kind: ValidUse, Verdict: Skipped, Lacks: "SORT", Reason: "needs SORT"},
	{ID: "a/reworded", Area: "a", Kind: ValidUse, Verdict: Wording, Reason: "SET words it"},
	{ID: "b/set", Area: "b", Kind: ErrorsAndLimits, Verdict: Fail, Reason: "SET errs", Cause: "wrapped", Repro: []string{"SET"}},
	{ID: "b/del", Area: "b", Kind: ErrorsAndLimits, Verdict: Fail, Reason: "DEL errs", Cause: "wrapped"},
	{ID: "b/hang", Area: "b", Kind: ErrorsAndLimits, Verdict: Crash, Reason: "LPOP hangs", Cause: "on one rule"},
	{ID: "b/hang-too", Area: "b", Kind: ErrorsAndLimits, Verdict: Crash, Reason: "LPOP hangs", Cause: "on another rule"},
	{ID: "c/other-profile", Verdict: Skipped, Gap: Inapplicable, Reason: "does not apply"},
}}

func TestFixesAreMergedAndRankedByGain(t *testing.T) {
	fixes := troubled.fixes()
	got := lo.Map(fixes, func(f fault, i int) string {
		after := troubled.scoresAfter(fixes[:i+1]...)
		return f.title() + ": " + after[ValidUse].String() + ", " + after[ErrorsAndLimits].String()
	})
	want := []string{
		// The rule with two faults holds only once both are fixed.
		"wrapped: 40% (2 of 5), 50% (2 of 4)",
		"LPOP hangs: 40% (2 of 5), 100% (4 of 4)",
		"the server lacks SORT: 80% (4 of 5), 100% (4 of 4)",
		"GET is wrong: 100% (5 of 5), 100% (4 of 4)",
		"SET words it: 100% (5 of 5), 100% (4 of 4)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWordingCostsOnlyUnderStrict(t *testing.T) {
	strict := troubled
	strict.Strict = true
	if lenient, strict := troubled.scores()[ValidUse], strict.scores()[ValidUse]; lenient != (score{2, 5}) || strict != (score{1, 5}) {
		t.Errorf("got %v, and %v if strict", lenient, strict)
	}
}

func TestEveryFormatOpensWithTheScorecardAndThenTheFixes(t *testing.T) {
	for format, matrix := range map[Format]string{Table: "Area", Markdown: "Area", HTML: `class="matrix"`} {
		text := rendered(t, &Document{Conformance: []Conformance{troubled}}, format)
		places := lo.Map([]string{"2 of 5", "Fix first", matrix}, func(part string, _ int) int { return strings.Index(text, part) })
		if places[0] < 0 || !slices.IsSorted(places) || !strings.Contains(text, "10 rules") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}

func TestAComparisonOpensWithTheCauseThatBrokeMost(t *testing.T) {
	before := troubled
	before.Specs = lo.Map(troubled.Specs, func(s Spec, _ int) Spec { return Spec{ID: s.ID, Verdict: Pass} })
	changes := Compare(&Document{Conformance: []Conformance{before}}, &Document{Conformance: []Conformance{troubled}})
	text := rendered(t, &Document{Changes: changes}, Markdown)
	if _, rest, _ := strings.Cut(strings.Join(strings.Fields(text), " "), "What broke"); !strings.Contains(rest, "| 1 | wrapped | 3 |") {
		t.Error(text)
	}
}

func TestAGateOpensWithWhatIsNew(t *testing.T) {
	pass, known := Spec{ID: "a/pass", Verdict: Pass}, Spec{ID: "a/known", Verdict: Fail, Known: true}
	for want, run := range map[string]Conformance{
		"x has no new failure (1 known).":        {Specs: []Spec{pass, known}},
		"x has 1 new failure (1 known).":         {Specs: []Spec{pass, known, {ID: "a/new", Verdict: Fail}}},
		"x has 1 new failure (0 known).":         {Specs: []Spec{pass, {ID: "a/new", Verdict: Skipped, Regressed: true}}},
		"x has 1 stale known failure (1 known).": {Specs: []Spec{pass, known}, Stale: []string{"a/pass"}},
		"x meets 50%":                            {Specs: []Spec{pass, known}, Stopped: "the server is gone"},
	} {
		run.Target = "x"
		if text := rendered(t, &Document{Conformance: []Conformance{run}}, Table); !strings.HasPrefix(text, want) {
			t.Errorf("want %s\n%s", want, text)
		}
	}
}
