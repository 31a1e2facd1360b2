package reports

import (
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// Sides names the two targets of a differential run.
var Sides = [2]string{"A", "B"}

// Differential is one run of the same random commands on two servers.
type Differential struct {
	Targets [2]string `json:"targets"`
	Servers [2]string `json:"servers"`
	Seed    uint64    `json:"seed"`
	// Commands counts the generated commands whose replies were compared.
	Commands int64   `json:"commands"`
	Seconds  float64 `json:"seconds"`
	// LeftOut counts the uses of each command that one of the servers lacks, or that both
	// refuse to serve. A command that only one of their profiles has is never used.
	LeftOut map[string]int64 `json:"left_out,omitempty"`
	// OrdinaryOnly says why no extreme or malformed arguments were sent.
	OrdinaryOnly string `json:"ordinary_only,omitempty"`
	// NoRoom says why some commands did not fit in a server's memory.
	NoRoom      string       `json:"no_room,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Known are the differences that the two releases are known to have. They do not fail the run.
	Known []KnownDifference `json:"known_differences,omitempty"`
	// NotSent are the options and other uses of commands that only one of the servers has.
	NotSent []string `json:"not_sent,omitempty"`
	// Stopped says why the run ended early.
	Stopped string `json:"stopped,omitempty"`
}

// Difference is one way in which the servers differ, with its shortest example.
type Difference struct {
	Command string `json:"command"`
	Cause   string `json:"cause"`
	Times   int64  `json:"times"`
	// Crash marks a server's death or hang, or a lost connection.
	Crash bool `json:"crash,omitempty"`
	// Unrepeated marks one that did not show again, and so was not shrunk.
	Unrepeated bool `json:"unrepeated,omitempty"`
	// Repro are lines to paste into redis-cli, and Replies those to its last line.
	Repro   []string  `json:"repro"`
	Replies [2]string `json:"replies"`
	// Steps are the repro for a program. They are not saved.
	Steps Steps `json:"-"`
}

// KnownDifference is a change between two releases, with the first request that showed it.
type KnownDifference struct {
	Title   string    `json:"title"`
	Times   int64     `json:"times"`
	Request string    `json:"request"`
	Replies [2]string `json:"replies"`
}

// Outcome is Findings for any difference. Without one, a run that shows nothing is CouldNotRun.
func (d Differential) Outcome() Outcome {
	if len(d.Differences) > 0 {
		return Findings
	}
	return cleanUnless(d.shortfall() != "", CouldNotRun)
}

// gaps says what the run left out.
func (d Differential) gaps() []string {
	var gaps []string
	if len(d.LeftOut) > 0 {
		gaps = append(gaps, display.Count(len(d.LeftOut), "command")+" that a server lacks or refuses")
	}
	if len(d.NotSent) > 0 {
		gaps = append(gaps, display.Count(len(d.NotSent), "option")+" or the like that only one has")
	}
	if d.OrdinaryOnly != "" {
		gaps = append(gaps, "extreme and malformed arguments, transactions and blocking commands ("+d.OrdinaryOnly+")")
	}
	if d.NoRoom != "" {
		gaps = append(gaps, "what did not fit in the memory of "+d.NoRoom)
	}
	return gaps
}

// shortfall says why finding no difference would show nothing, or is "".
func (d Differential) shortfall() string {
	switch {
	case d.Stopped != "":
		return "ended early: " + d.Stopped
	case d.Commands <= lo.Sum(lo.Values(d.LeftOut)):
		return "most of what was generated could not be compared"
	default:
		return ""
	}
}
