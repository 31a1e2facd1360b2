// Package check tells whether RDB and AOF files are sound, repairs those that are not, and exports their data.
package check

import (
	"time"

	"github.com/respgauge/respgauge/reports"
)

// Options adjust a check.
type Options struct {
	// Stats asks for a breakdown of the keys in an RDB or in an AOF's RDB base.
	Stats bool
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
	// TruncateTo, unless zero, drops what an AOF logged after that time.
	TruncateTo time.Time
	// BeforeCommand, unless empty, cuts an AOF before the last command of that name.
	BeforeCommand string
}

// ChoiceError says that a repair has more than one answer and that [RepairOptions.Keep] chose none.
type ChoiceError struct {
	// Remedies are the answers, each with its outcome.
	Remedies []reports.Remedy
}

func (e *ChoiceError) Error() string {
	return "the damage has more than one answer: choose with --keep prefix or --keep salvage"
}

// ExportFormat is the form of exported data.
type ExportFormat string

// The export formats.
const (
	// JSONL is one JSON object a line: a key of an RDB or a command of an AOF.
	JSONL ExportFormat = "jsonl"
	// RESP is commands for redis-cli --pipe.
	RESP ExportFormat = "resp"
)
