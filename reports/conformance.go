package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// Verdict is the outcome of one spec.
type Verdict string

// The verdicts.
const (
	Pass        Verdict = "pass"
	Wording     Verdict = "wording"     // the right error code with another text
	Fail        Verdict = "fail"        // any other wrong reply or state
	Crash       Verdict = "crash"       // the server died or hung
	Unsupported Verdict = "unsupported" // the server says that it lacks the command
	Skipped     Verdict = "skipped"     // Reason says why
)

// Verdicts are the outcomes of several tries of one spec.
type Verdicts []Verdict

// Join spells them with a separator.
func (v Verdicts) Join(separator string) string {
	return strings.Join(lo.Map(v, func(verdict Verdict, _ int) string { return string(verdict) }), separator)
}

// allVerdicts lists the verdicts in the order that reports show them.
var allVerdicts = []Verdict{Pass, Wording, Fail, Crash, Unsupported, Skipped}

// Gap says why a spec was skipped.
type Gap string

// The gaps. All but the first leave a rule unexamined that holds for the server.
const (
	Inapplicable Gap = "inapplicable" // the rule does not hold for the profile, or for a cluster
	Lacking      Gap = "lacking"      // the server lacks a command that the spec needs
	Extreme      Gap = "extreme"      // its arguments could bring down a server that holds keys
	Unsafe       Gap = "unsafe"       // it could harm the server's data, settings or other clients
	NoRoom       Gap = "no-room"      // it needs more of the server's memory than the run may take
	Denied       Gap = "denied"       // it needs a command, key or channel that the login may not use
	Unmet        Gap = "unmet"        // it needs something else, such as a server that respgauge launches
)

// Kind tells the rules that any application relies on from those that only a wrong or extreme request meets.
type Kind string

// The kinds.
const (
	ValidUse        Kind = "valid"  // no error is due, and no number is extreme
	ErrorsAndLimits Kind = "errors" // an error is due, or a number is at a limit
)

// Conformance is one run of the suite on one target.
type Conformance struct {
	Target  string  `json:"target"`
	Server  string  `json:"server,omitempty"`
	Profile string  `json:"profile"`
	Seconds float64 `json:"seconds"`
	// Strict makes a finding of wording too.
	Strict bool `json:"strict,omitempty"`
	// OrdinaryOnly says why the server was sent no extreme or malformed arguments.
	OrdinaryOnly string `json:"ordinary_only,omitempty"`
	// Stopped says why the run ended before its last spec.
	Stopped  string    `json:"stopped,omitempty"`
	Specs    []Spec    `json:"specs"`
	Coverage *Coverage `json:"coverage,omitempty"`
	// Stale are the entries of the known-failures file that excuse nothing.
	Stale []string `json:"stale_known_failures,omitempty"`
	// Unexamined is what was asked for by name and had all its specs skipped, such as "area cluster".
	Unexamined []string `json:"unexamined,omitempty"`
	// Applications says whether each will run. If ForApplications is set, the run
	// was asked only that, and has only the specs that concern them.
	Applications    []Application `json:"applications,omitempty"`
	ForApplications bool          `json:"for_applications,omitempty"`
}

// Spec is the result of one rule in one protocol.
type Spec struct {
	ID      string   `json:"id"`
	Area    string   `json:"area,omitempty"`
	Command string   `json:"command,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Verdict Verdict  `json:"verdict,omitempty"`
	// Kind follows from what the spec sent and expected, as far as it got.
	Kind Kind `json:"kind,omitempty"`
	// Known says that the known-failures file excuses the verdict.
	Known bool `json:"known,omitempty"`
	// Regressed says that the spec passed when that file was updated, and does not now.
	Regressed bool `json:"regressed,omitempty"`
	// Flaky has the verdicts of a spec that gave several, in this run or when that file
	// was updated. Such a spec does not fail the run.
	Flaky Verdicts `json:"flaky,omitempty"`
	// Gap is set if the spec was skipped.
	Gap Gap `json:"gap,omitempty"`
	// Lacks is the command for want of which the spec is unsupported or skipped.
	Lacks   string  `json:"lacks,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Reason is one line on any verdict but pass. Specs that went wrong in the
	// same way have the same one.
	Reason string `json:"reason,omitempty"`
	// Cause is Reason without the command, if the same fault is likely to show in others.
	Cause string `json:"cause,omitempty"`
	// Expected and Actual are replies with their wire types.
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// Measured is a line of figures, such as the writes lost in crashes.
	Measured string `json:"measured,omitempty"`
	// Note says that the answer of an older release was accepted, and which release fixes it.
	Note string `json:"note,omitempty"`
	// Repro are lines to paste into redis-cli. One that starts with # is a remark.
	Repro []string `json:"repro,omitempty"`
	// Steps are the repro for a program, with nothing cut short. They are not saved.
	Steps Steps `json:"-"`
}

// Coverage compares what a run sent with its profile's catalog. Commands
// include subcommands, and an option is spelled like "SET KEEPTTL".
type Coverage struct {
	Commands       int      `json:"commands"`
	Options        int      `json:"options"`
	UnsentCommands []string `json:"unsent_commands,omitempty"`
	UnsentOptions  []string `json:"unsent_options,omitempty"`
}

// Counts are numbers of specs by verdict.
type Counts map[Verdict]int

// Counts counts the run's specs.
func (c Conformance) Counts() Counts {
	return lo.CountValuesBy(c.Specs, func(s Spec) Verdict { return s.Verdict })
}

// Objects reports whether a verdict is a finding, unless it is a known one.
func (c Conformance) Objects(verdict Verdict) bool {
	return verdict == Fail || verdict == Crash || verdict == Unsupported || c.Strict && verdict == Wording
}

// IsFinding reports whether a spec fails the run. Even a skipped one does, if it
// used to pass or if the server lacks a command that it needs.
func (c Conformance) IsFinding(spec Spec) bool {
	return !spec.Known && (c.Objects(spec.Verdict) || spec.Regressed || spec.Lacks != "")
}

// Failed reports whether the run must not exit 0: it has a finding or a stale known
// failure, it ended early, it left what was asked for unexamined, or nothing passed.
// A run ForApplications fails unless each of them will run.
func (c Conformance) Failed() bool {
	if c.ForApplications {
		return c.failsAnApplication()
	}
	return slices.ContainsFunc(c.Specs, c.IsFinding) || len(c.Stale) > 0 || c.Stopped != "" || len(c.Unexamined) > 0 || c.Counts()[Pass] == 0
}

// Outcome is Findings if the run [Conformance.Failed].
func (c Conformance) Outcome() Outcome { return cleanUnless(c.Failed(), Findings) }

func (c Conformance) known() int {
	return c.countRules(func(s Spec) bool { return s.Known })
}

// gaps counts, by cause, the rules that apply to the server and were skipped in a protocol.
func (c Conformance) gaps() []string {
	var gaps []string
	for _, kind := range []struct {
		gap  Gap
		text string
	}{
		{Lacking, "for want of a command"},
		{Extreme, "with extreme or malformed arguments (" + c.OrdinaryOnly + ")"},
		{Unsafe, "to protect the server's data and settings"},
		{NoRoom, "for want of memory (see --budget SIZE)"},
		{Denied, "that the login may not run"},
		{Unmet, "for want of another set-up"},
	} {
		if n := c.countRules(func(s Spec) bool { return s.Gap == kind.gap }); n > 0 {
			gaps = append(gaps, display.Number(n)+" "+kind.text)
		}
	}
	return gaps
}

// Explain shows a result as plain text: the rule, both replies and the commands
// that lead there.
func (s Spec) Explain() string {
	return fmt.Sprintf("%s %s: %s\n%s", s.Verdict, s.ID, s.Reason, s.evidence("  "))
}

func (s Spec) evidence(indent string) string {
	lines := []string{"rule:     " + strings.TrimSpace(s.Command+" "+s.Rule)}
	if s.Regressed {
		lines = append(lines, "before:   it passed when the known failures were updated")
	}
	if s.Expected != "" {
		lines = append(lines, "expected: "+s.Expected, "actual:   "+s.Actual)
	}
	for _, line := range s.Repro {
		lines = append(lines, "  "+line)
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}
