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

	LowerCaseRefused Fault = "lower case refused"
	LowerCaseIgnored Fault = "lower case ignored"
	Wrapped          Fault = "number cut to 32 bits"
	Unchecked        Fault = "limit not checked"
	Clamped          Fault = "extreme clamped"
	RangeOrdered     Fault = "reversed range put in order"
	CursorKept       Fault = "cursor kept for a missing key"
	LastDigit        Fault = "last digit wrong"
	Stray            Fault = "stray reply"
	Miscounted       Fault = "miscounted afterwards"
)

// Faults lists the faults in the order that the report shows them.
var Faults = []Fault{
	OtherType, OtherInnerType, OtherNull, OneTooHigh, OneTooLow, Dropped, Reordered,
	ErrorForSuccess, SuccessForError, NotApplied, OptionIgnored,
	LowerCaseRefused, LowerCaseIgnored, Wrapped, Unchecked, Clamped, RangeOrdered, CursorKept, LastDigit, Stray, Miscounted,
}

// Mutant is a server with one fault in one command.
type Mutant struct {
	// Command is spelled like "CLIENT LIST".
	Command string
	Fault   Fault
	// Option is the keyword, the argument or the occasion that the fault is about.
	Option string

	plant planter
	// reader is the command in which the fault shows, once Command has run. It is nil if that is Command itself.
	reader *catalog.Command
}

// planter returns what a fault does to a request that the sound server
// answered with a reply, if any, and false if it does nothing.
type planter func(request []string, sound resp.Value) (proxy.Change, bool)

func (m Mutant) String() string {
	return m.subject() + ": " + string(m.Fault)
}

func (m Mutant) subject() string {
	return strings.TrimSpace(m.Command + " " + m.Option)
}

// mutantsOf makes the mutants that follow from the catalog, whether or not a spec sends
// what they need, and one of each other fault that can show in the command's exchanges.
func mutantsOf(all *catalog.Catalog, command *catalog.Command, seen []exchange) []Mutant {
	mutants := slices.Concat(keywordMutants(command), numberMutants(command), cursorMutants(command),
		strayMutants(command), miscountMutants(all, command))
	for _, fault := range Faults {
		mutant := Mutant{Fault: fault}
		if rewrite, ofReplies := rewrites[fault]; ofReplies {
			mutant.plant = rewrite.plant
		} else if fault == NotApplied {
			mutant.plant = unapplied(command)
		}
		if mutant.plant != nil && slices.ContainsFunc(seen, mutant.shows) {
			mutants = append(mutants, mutant)
		}
	}
	for i := range mutants {
		mutants[i].Command = catalog.Spell(command.Name)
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
func unapplied(command *catalog.Command) planter {
	return func(_ []string, sound resp.Value) (proxy.Change, bool) {
		writes := command.Has("write") || sound.Kind == resp.Status && sound.Text == "OK"
		return proxy.Answer(func() resp.Value { return sound }), writes && sound.Kind != 0 && !sound.IsError()
	}
}
