package check

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// Options adjust a check.
type Options struct {
	Requirements
	// Progress, if set, is told how far a long check has read the file of that name.
	Progress func(name string, done, total int64)
	// Stats asks for a breakdown of the keys that each data set loads to, with an estimate of their memory.
	// It also has the keys that an AOF would load counted, whatever its size.
	Stats bool
	// EachKey, if set with Stats, is shown every key of each valid data set, the largest first.
	EachKey func(reports.ListedKey) error

	// config and replay are those of the input.
	config *ServerConfig
	replay Replay

	surveys *surveys
}

// Keep chooses between the two answers to damage in the middle of an AOF.
type Keep string

// The answers. The zero value makes no choice.
const (
	// KeepPrefix keeps what precedes the damage: an exact earlier state.
	KeepPrefix Keep = "prefix"
	// KeepSalvage skips the damage and keeps the rest.
	KeepSalvage Keep = "salvage"
)

// RepairOptions adjust a repair.
type RepairOptions struct {
	Keep Keep
	// With are the paths of other copies of the input, which supply what it has lost.
	With []string
	// AssumeDB, if set, is the database of the AOF commands whose SELECT may be lost. Otherwise they may be set aside.
	AssumeDB *int
	// TruncateTo, unless zero, drops what an AOF logged after that time.
	TruncateTo time.Time
	// BeforeCommand, unless empty, cuts an AOF before the last command of that name.
	BeforeCommand string
	// Undo leaves single commands out of an AOF, and keeps the writes after them. Each is the last command that
	// begins with those words, such as "FLUSHALL" or "DEL user:1", or the one at an offset, as in "@4096".
	Undo []string
	// MaxCut, unless zero, is the most bytes that a repair may take out of an AOF. If it is zero, a repair that
	// is OnlyExact and was not told what to keep cuts an unfinished write and up to [DefaultMaxCut] unreadable bytes.
	MaxCut int64
	// Config is [Input.Config] for [Fix], which takes no Input.
	Config *ServerConfig
	// OnlyExact makes it a choice, too, to repair an RDB at the cost of keys. It is for runs that no one watches.
	OnlyExact bool
	// Choose, if set, is asked where Keep has made no choice. Returning none leaves the *ChoiceError.
	// It is not asked for a stream, which can be read only once.
	Choose func(*ChoiceError) Keep

	surveys *surveys
}

// SaysWhatToLose reports whether the options are consent enough for a repair in place. As in
// redis-check-aof, that is so for a cut at a timestamp.
func (o RepairOptions) SaysWhatToLose() bool {
	return !o.TruncateTo.IsZero() && o.BeforeCommand == "" && len(o.Undo) == 0
}

// withChoice runs a repair, and runs it again if it needs a choice and gets one.
func (o RepairOptions) withChoice(repair func(RepairOptions) ([]reports.Check, error)) ([]reports.Check, error) {
	checks, err := repair(o)
	if choice, isChoice := errors.AsType[*ChoiceError](err); isChoice && o.Choose != nil {
		if o.Keep = o.Choose(choice); o.Keep != "" {
			return repair(o)
		}
	}
	return checks, err
}

// Cuts reports whether the options take valid commands out of an AOF.
func (o RepairOptions) Cuts() bool {
	return !o.TruncateTo.IsZero() || o.BeforeCommand != "" || len(o.Undo) > 0
}

// ChoiceError says that a repair has no one right answer, and that [RepairOptions.Keep] chose none.
type ChoiceError struct {
	// Remedies are the answers, each with its outcome.
	Remedies []reports.Remedy
	// Fallback, if set, is a way that needs no repair.
	Fallback *reports.Fallback

	// file and survey are set if the choice is about an RDB.
	file   *input.File
	survey *rdbcheck.Survey
}

// hasKeysToSetAside reports whether an RDB has keys that no repair without a flag would give back.
func (e *ChoiceError) hasKeysToSetAside() bool {
	return e.survey != nil && e.survey.NeedsConsent() && e.survey.HasKeys()
}

func (e *ChoiceError) Error() string {
	var flags []string
	for _, remedy := range e.Remedies {
		flags = append(flags, fmt.Sprintf("--keep %s (%s)", remedy.Keep, remedy.Outcome))
	}
	text := "a repair loses data, so it needs your choice: " + strings.Join(flags, " or ")
	if e.Fallback != nil {
		text += fmt.Sprintf("; or start from %s, which is valid (%s)", e.Fallback.Path, display.Count(e.Fallback.Keys, "key"))
	}
	return text
}
