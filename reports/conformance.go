package reports

import (
	"fmt"
	"strings"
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

// allVerdicts lists the verdicts in the order that reports show them.
var allVerdicts = []Verdict{Pass, Wording, Fail, Crash, Unsupported, Skipped}

// Conformance is one run of the suite on one target.
type Conformance struct {
	Target  string  `json:"target"`
	Server  string  `json:"server,omitempty"`
	Profile string  `json:"profile"`
	Seconds float64 `json:"seconds"`
	// Strict makes findings of wording and unsupported too.
	Strict bool `json:"strict,omitempty"`
	// Stopped says why the run ended before its last spec.
	Stopped  string    `json:"stopped,omitempty"`
	Specs    []Spec    `json:"specs"`
	Coverage *Coverage `json:"coverage,omitempty"`
	// Stale are the entries of the known-failures file that excuse nothing.
	Stale []string `json:"stale_known_failures,omitempty"`
}

// Spec is the result of one rule in one protocol.
type Spec struct {
	ID      string   `json:"id"`
	Area    string   `json:"area,omitempty"`
	Command string   `json:"command,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Verdict Verdict  `json:"verdict,omitempty"`
	// Known says that the known-failures file excuses the verdict.
	Known   bool    `json:"known,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Reason is one line on any verdict but pass. Specs that went wrong in the
	// same way have the same one.
	Reason string `json:"reason,omitempty"`
	// Expected and Actual are replies with their wire types.
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// Measured is a line of figures, such as the writes lost in crashes.
	Measured string `json:"measured,omitempty"`
	// Repro are lines to paste into redis-cli. One that starts with # is a remark.
	Repro []string `json:"repro,omitempty"`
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
	counts := Counts{}
	for _, spec := range c.Specs {
		counts[spec.Verdict]++
	}
	return counts
}

// Objects reports whether a verdict is a finding, unless it is a known one.
func (c Conformance) Objects(verdict Verdict) bool {
	return verdict == Fail || verdict == Crash || c.Strict && (verdict == Wording || verdict == Unsupported)
}

// Failed reports whether the run must not exit 0: it has a finding or a stale
// known failure, it ended early, or nothing passed.
func (c Conformance) Failed() bool {
	for _, spec := range c.Specs {
		if c.Objects(spec.Verdict) && !spec.Known {
			return true
		}
	}
	return len(c.Stale) > 0 || c.Stopped != "" || c.Counts()[Pass] == 0
}

// Explain shows a result as plain text: the rule, both replies and the commands
// that lead there.
func (s Spec) Explain() string {
	return fmt.Sprintf("%s %s: %s\n%s", s.Verdict, s.ID, s.Reason, s.evidence("  "))
}

func (s Spec) evidence(indent string) string {
	lines := []string{"rule:     " + strings.TrimSpace(s.Command+" "+s.Rule)}
	if s.Expected != "" {
		lines = append(lines, "expected: "+s.Expected, "actual:   "+s.Actual)
	}
	for _, line := range s.Repro {
		lines = append(lines, "  "+line)
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}
