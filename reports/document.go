// Package reports owns the result document and its renderings. Every format is
// a function of the document alone, so a saved run can be rendered again.
//
// Each result type states its own [Outcome]. Its view, in the files that end in
// _view.go, says what to show, and the packages beneath write that in each format.
package reports

import (
	"slices"
	"strings"
	"time"
)

// Schema is the version of the document's format. Fields may be added within it.
const Schema = 1

// Document is the result of one run.
type Document struct {
	Schema int `json:"schema"`
	// Version is respgauge's, and Command the command line without its passwords.
	Version string    `json:"version,omitempty"`
	Command string    `json:"command,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Interrupted marks partial results.
	Interrupted bool `json:"interrupted,omitempty"`
	// Omissions are the steps that were not done.
	Omissions []Omission `json:"omissions,omitempty"`

	Conformance   []Conformance  `json:"conformance,omitempty"`
	Benchmarks    []Benchmark    `json:"benchmarks,omitempty"`
	Checks        []Check        `json:"checks,omitempty"`
	Differentials []Differential `json:"differentials,omitempty"`
	DataDiffs     []DataDiff     `json:"data_diffs,omitempty"`
	// Changes is nil unless the document compares two runs.
	Changes []Change `json:"changes,omitzero"`
}

// Omission is a step of a run that was left out or could not finish.
type Omission struct {
	Target string `json:"target"`
	Step   string `json:"step"`
	Reason string `json:"reason"`
	// Failed is set if the step should have run.
	Failed bool `json:"failed,omitempty"`
}

// Outcome is CouldNotRun for a step that should have run.
func (o Omission) Outcome() Outcome { return cleanUnless(o.Failed, CouldNotRun) }

// Omit records that a step was left out, or that it failed.
func (d *Document) Omit(target, step string, cause error, failed bool) {
	d.Omissions = append(d.Omissions, Omission{target, step, strings.TrimPrefix(cause.Error(), target+": "), failed})
}

// Outcome is what a run adds up to. Its value is the exit status.
type Outcome int

// The outcomes, from best to worst.
const (
	Clean       Outcome = 0
	Findings    Outcome = 1
	CouldNotRun Outcome = 2
	Interrupted Outcome = 130
)

// Outcome returns the worst outcome in the document.
func (d *Document) Outcome() Outcome {
	if d.Interrupted {
		return Interrupted
	}
	return max(worst(d.Conformance), worst(d.Benchmarks), worst(d.Checks), worst(d.Differentials), worst(d.DataDiffs), worst(d.Changes), worst(d.Omissions))
}

func worst[R interface{ Outcome() Outcome }](results []R) Outcome {
	outcome := Clean
	for _, result := range results {
		outcome = max(outcome, result.Outcome())
	}
	return outcome
}

// cleanUnless returns the outcome if it applies, and otherwise Clean.
func cleanUnless(applies bool, outcome Outcome) Outcome {
	if applies {
		return outcome
	}
	return Clean
}

// hasGaps reports whether the run left out a step, or specs or commands that the servers
// should handle, or left a comparison with a baseline open.
func (d *Document) hasGaps() bool {
	return len(d.Omissions) > 0 || slices.ContainsFunc(d.Benchmarks, Benchmark.isInconclusive) ||
		slices.ContainsFunc(d.Conformance, func(c Conformance) bool { return len(c.gaps()) > 0 }) ||
		slices.ContainsFunc(d.Differentials, func(run Differential) bool { return len(run.gaps()) > 0 })
}

// Merge returns several runs as one document. It lists shards side by side: package bench joins them.
func Merge(documents ...*Document) *Document {
	if len(documents) == 1 {
		return documents[0]
	}
	merged := &Document{Schema: Schema}
	var commands []string
	for i, d := range documents {
		if i == 0 || d.Started.Before(merged.Started) {
			merged.Version, merged.Started = d.Version, d.Started
		}
		commands = append(commands, d.Command)
		merged.Interrupted = merged.Interrupted || d.Interrupted
		merged.Omissions = append(merged.Omissions, d.Omissions...)
		merged.Conformance = append(merged.Conformance, d.Conformance...)
		merged.Benchmarks = append(merged.Benchmarks, d.Benchmarks...)
		merged.Checks = append(merged.Checks, d.Checks...)
		merged.Differentials = append(merged.Differentials, d.Differentials...)
		merged.DataDiffs = append(merged.DataDiffs, d.DataDiffs...)
		merged.Changes = append(merged.Changes, d.Changes...)
	}
	merged.Command = strings.TrimSpace(strings.Join(slices.Compact(commands), "\n"))
	return merged
}
