// Package matrix holds the specs that are too many to write by hand: each keyword
// in every letter case, each number at its limits, each range reversed, each
// command on a missing key, and each write as every reader sees it.
//
// `make matrix` expands the calls in ./record into requests, sends those to every
// genuine build, and writes what they answer to answers.txt:
//
//	# limits, DECRBY: takes decrement at its limits
//	given SET $key 10
//
//	DECRBY $key -9223372036854775808 => integer -9223372036854775798
//		redis 7.0.0 => error "ERR decrement would overflow"
//
// A blank line starts a round, on new keys. An indented line names the first build
// that gives another answer.
package matrix

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/catalog"
)

// The labels of the matrices' specs.
const (
	LetterCase = "lettercase"
	Limits     = "limits"
	Reversed   = "reversed"
	Missing    = "missing"
	ReadBack   = "readback"
)

// Breaks is the answer of a build that crashes or hangs.
const Breaks = "a crash or a hang"

// Keys are all the keys that a round may use.
const Keys = "$key $other $third"

// Table is one spec.
type Table struct {
	Label, Command, Rule string
	Rounds               []Round
}

// Round is requests on keys that hold only what was given. The first is the one
// under test: without it, the others mean nothing.
type Round struct {
	Given []string
	Steps []Step
}

// For returns the part of a round whose lines a server knows. That is nothing
// if it lacks one that is given, or the first step.
func (r Round) For(knows func(line string) bool) (given []string, steps []*Step) {
	if !knows(r.Steps[0].Line) || slices.ContainsFunc(r.Given, func(line string) bool { return !knows(line) }) {
		return nil, nil
	}
	for i, step := range r.Steps {
		if knows(step.Line) {
			steps = append(steps, &r.Steps[i])
		}
	}
	return r.Given, steps
}

// Step is a request as typed into redis-cli, and its answers from the oldest build on.
type Step struct {
	Line    string
	Answers []Answer
}

// Answer is a reply in the form of Canonical. The first of a Step has no release.
type Answer struct {
	Since catalog.Release
	Text  string
}

// Accepted returns the answer of a release, followed by those of later releases.
// A fix may have been carried back to a release that was not recorded.
func (s Step) Accepted(release catalog.Release) []Answer {
	var accepted []Answer
	for _, answer := range s.Answers {
		switch {
		case release.Precedes(answer.Since):
			accepted = append(accepted, answer)
		case answer.Since.Product == "" || answer.Since.Product == release.Product || isInherited(answer.Since, release):
			accepted = []Answer{answer}
		}
	}
	return accepted
}

func isInherited(change, by catalog.Release) bool {
	return by.Product == "valkey" && !catalog.ValkeyFork.Precedes(change)
}

// HasBreak reports whether one of the answers is Breaks.
func HasBreak(answers []Answer) bool {
	return slices.ContainsFunc(answers, func(answer Answer) bool { return answer.Text == Breaks })
}

//go:embed answers.txt
var recorded string

// Recorded returns the tables of answers.txt.
var Recorded = sync.OnceValue(func() []Table { return parse(recorded) })

const arrow = " => "

// parse reads only what Format has written.
func parse(text string) []Table {
	var tables []Table
	for _, section := range strings.Split(text, "\n# ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		var table Table
		table.Label, title, _ = strings.Cut(title, ", ")
		table.Command, table.Rule, _ = strings.Cut(title, ": ")
		var given []string
		for paragraph := range strings.SplitSeq(strings.TrimSpace(body), "\n\n") {
			if strings.HasPrefix(paragraph, "given ") {
				given = parseGiven(paragraph)
			} else {
				table.Rounds = append(table.Rounds, Round{given, parseSteps(paragraph)})
			}
		}
		tables = append(tables, table)
	}
	return tables
}

const nothing = "given nothing"

func parseGiven(paragraph string) []string {
	if paragraph == nothing {
		return nil
	}
	return strings.Split(strings.TrimPrefix(paragraph, "given "), "\ngiven ")
}

func parseSteps(paragraph string) []Step {
	var steps []Step
	for line := range strings.SplitSeq(paragraph, "\n") {
		head, answer, _ := strings.Cut(line, arrow)
		if build, isChange := strings.CutPrefix(head, "\t"); isChange {
			product, version, _ := strings.Cut(build, " ")
			last := &steps[len(steps)-1]
			last.Answers = append(last.Answers, Answer{catalog.Release{Product: product, Version: version}, answer})
		} else {
			steps = append(steps, Step{head, []Answer{{Text: answer}}})
		}
	}
	return steps
}

// Format returns the text of answers.txt.
func Format(tables []Table) string {
	var text strings.Builder
	text.WriteString("Written by `make matrix`, from the replies of real servers. Do not edit.\n")
	for _, table := range tables {
		fmt.Fprintf(&text, "\n# %s, %s: %s\n", table.Label, table.Command, table.Rule)
		for i, round := range table.Rounds {
			switch {
			case i > 0 && slices.Equal(round.Given, table.Rounds[i-1].Given):
			case len(round.Given) == 0:
				text.WriteString(nothing + "\n\n")
			default:
				text.WriteString("given " + strings.Join(round.Given, "\ngiven ") + "\n\n")
			}
			for _, step := range round.Steps {
				text.WriteString(step.Line + arrow + step.Answers[0].Text + "\n")
				for _, answer := range step.Answers[1:] {
					text.WriteString("\t" + answer.Since.String() + arrow + answer.Text + "\n")
				}
			}
			if i < len(table.Rounds)-1 {
				text.WriteString("\n")
			}
		}
	}
	return text.String()
}
