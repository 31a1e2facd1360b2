package mutation

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// Fault is a kind of mistake that a server could make.
type Fault string

// The faults.
const (
	OtherType       Fault = "other type"
	OtherInnerType  Fault = "other type of an element"
	OtherNull       Fault = "other null"
	OneTooHigh      Fault = "one too high"
	OneTooLow       Fault = "one too low"
	Dropped         Fault = "dropped element"
	Reordered       Fault = "reordered elements"
	ErrorForSuccess Fault = "error for success"
	SuccessForError Fault = "success for error"
	NotApplied      Fault = "write not applied"
	OptionIgnored   Fault = "option ignored"
)

// Faults lists the faults in the order that the report shows them.
var Faults = []Fault{
	OtherType, OtherInnerType, OtherNull, OneTooHigh, OneTooLow, Dropped, Reordered,
	ErrorForSuccess, SuccessForError, NotApplied, OptionIgnored,
}

// Mutant is a server with one fault in one command.
type Mutant struct {
	// Command is spelled like "CLIENT LIST".
	Command string
	Fault   Fault
	// Option is the keyword that OptionIgnored is about.
	Option string

	// plant returns what the fault does to a request that the sound server
	// answered with a reply, if any, and false if it does nothing.
	plant func(request []string, sound resp.Value) (proxy.Change, bool)
}

func (m Mutant) String() string {
	return m.subject() + ": " + string(m.Fault)
}

func (m Mutant) subject() string {
	return strings.TrimSpace(m.Command + " " + m.Option)
}

// mutantsOf makes a mutant of each option in the catalog, and of each other
// fault that can show in one of the command's exchanges.
func mutantsOf(command *catalog.Command, seen []exchange) []Mutant {
	var mutants []Mutant
	for _, fault := range Faults {
		mutant := Mutant{Command: catalog.Spell(command.Name), Fault: fault}
		switch fault {
		case OptionIgnored:
			for _, ignored := range optionsOf(command) {
				mutant.Option, mutant.plant = ignored.keyword, ignored.plant
				mutants = append(mutants, mutant)
			}
			continue
		case NotApplied:
			mutant.plant = unapplied(command)
		default:
			mutant.plant = rewrites[fault].plant
		}
		if slices.ContainsFunc(seen, mutant.shows) {
			mutants = append(mutants, mutant)
		}
	}
	return mutants
}

func (m Mutant) shows(e exchange) bool {
	_, shows := m.change(e.request, e)
	return shows
}

// change leaves a queued command alone, since EXEC gives its reply.
func (m Mutant) change(request []string, sound exchange) (proxy.Change, bool) {
	if sound.reply.Kind == resp.Status && sound.reply.Text == "QUEUED" {
		return proxy.Change{}, false
	}
	return m.plant(request, sound.reply)
}

// unapplied gives the sound server's very reply, so only the state can show the
// fault. A command that replies OK counts as a write, as CONFIG SET is one.
func unapplied(command *catalog.Command) func([]string, resp.Value) (proxy.Change, bool) {
	return func(_ []string, sound resp.Value) (proxy.Change, bool) {
		writes := command.Has("write") || sound.Kind == resp.Status && sound.Text == "OK"
		return proxy.Answer(func() resp.Value { return sound }), writes && sound.Kind != 0 && !sound.IsError()
	}
}
