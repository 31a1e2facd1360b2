package reports

import "time"

// CheckStatus is the verdict on one source of persisted data.
type CheckStatus string

// The verdicts, from best to worst.
const (
	CheckOK CheckStatus = "ok"
	// CheckFailed means that the source is valid, but does not meet a requirement that was given.
	CheckFailed CheckStatus = "failed"
	// CheckUnsupported means that the source uses a format we cannot read. It says nothing about damage.
	CheckUnsupported CheckStatus = "unsupported"
	CheckDamaged     CheckStatus = "damaged"
)

// Check is what was found in one RDB file, one AOF with all its parts, or one live snapshot.
type Check struct {
	Source string      `json:"source"`
	Status CheckStatus `json:"status"`
	// Format is a phrase such as "RDB 11" or "multi-part AOF".
	Format string `json:"format,omitempty"`
	// Writer names the server that wrote the source, if the source says so.
	Writer string `json:"writer,omitempty"`
	// Saved is when an RDB was written, if it says so.
	Saved time.Time `json:"saved,omitzero"`
	// Bytes is the size after decompression.
	Bytes int64 `json:"bytes"`
	// Files are the files that make up the source, in the order they are loaded. Findings name them by path.
	Files []CheckedFile `json:"files,omitempty"`
	// Keys counts the valid keys stored in an RDB or an AOF's RDB base: all databases, expired or not.
	Keys int64 `json:"keys"`
	// Commands counts the valid commands of an AOF.
	Commands int64 `json:"commands,omitempty"`
	// Loaded is set for a valid AOF whose commands were replayed.
	Loaded *Loaded `json:"loaded,omitempty"`
	// LoadsIn names the profiles, such as "redis-7.2", whose servers can read the source's format and content.
	LoadsIn  []string  `json:"loads_in,omitempty"`
	Findings []Finding `json:"findings"`
	// Remedies are the commands to run next.
	Remedies []Remedy `json:"remedies,omitempty"`
	// Fallback is set for a damaged AOF that has a valid RDB beside it.
	Fallback *Fallback `json:"fallback,omitempty"`
	Stats    *KeyStats `json:"stats,omitempty"`
	// Repair is set once a repaired copy has been written. The other fields still describe the input.
	Repair *Repair `json:"repair,omitempty"`
	// SetAside is set in place of Repair if a repair needs a choice, and has written the keys to a side file only.
	SetAside []SideFile `json:"set_aside,omitempty"`
}

// Outcome is Clean for a source that is valid or has been repaired.
func (c Check) Outcome() Outcome {
	switch {
	case c.Status == CheckOK, c.Repair != nil:
		return Clean
	case c.Status == CheckUnsupported:
		return CouldNotRun
	}
	return Findings
}

// Loaded is what a server holds once it has read an AOF.
type Loaded struct {
	// Keys counts those of all databases that have not expired.
	Keys int64 `json:"keys"`
	// Skipped counts the scripts and unknown commands that were not replayed. Keys is exact only if there are none.
	Skipped int64 `json:"skipped_commands,omitempty"`
}

// CheckedFile is one file of a source.
type CheckedFile struct {
	Path string `json:"path"`
	// Bytes is the size after decompression.
	Bytes int64 `json:"bytes"`
}

// Severity says what a finding does to the status of its check.
type Severity string

// The severities. A note leaves the status at ok.
const (
	SeverityNote        Severity = "note"
	SeverityFailure     Severity = "failure"
	SeverityUnsupported Severity = "unsupported"
	SeverityDamage      Severity = "damage"
)

// The codes of findings that the verdict line repeats.
const (
	// CodeUnknownFormat is for a file that was opened, and CodeNotExamined for anything else that may hold a data set.
	CodeUnknownFormat = "unknown-format"
	CodeNotExamined   = "not-examined"
	// These two are notes on what a server needs beyond its default settings.
	CodeModule    = "module"
	CodeDatabases = "databases"
	// These two are notes on files that no server would load: in a checked directory, and among the parts of an AOF.
	CodePassedOver   = "passed-over"
	CodeLeftoverPart = "leftover-part"
	// These are notes on an AOF that loads, but not to the data that one may expect, or not everywhere.
	CodePartGap        = "part-gap"
	CodeFlush          = "flush"
	CodeEmptyAOF       = "empty-aof"
	CodeUnknownCommand = "unknown-command"
	// CodeNoData is the note on a directory that holds nothing to repair.
	CodeNoData = "no-data"
)

// Cause is the likely origin of damage.
type Cause string

// The causes that the bytes can give away.
const (
	CauseTornTail    Cause = "torn tail"
	CauseZeroed      Cause = "zeroed page"
	CauseFlippedByte Cause = "flipped byte"
	CauseLineEnds    Cause = "line ends converted"
	CauseOverwritten Cause = "overwritten or missing bytes"
)

// Finding is one fault or remark at one place. Bytes taken from the file are already escaped to printable text.
type Finding struct {
	Severity Severity `json:"severity"`
	// Code names the kind of finding for scripts, such as "checksum" or "duplicate-key".
	Code   string `json:"code"`
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	// Length is the number of bytes affected, if known.
	Length  int64  `json:"length,omitempty"`
	Key     string `json:"key,omitempty"`
	Command string `json:"command,omitempty"`
	Message string `json:"message"`
	Cause   Cause  `json:"cause,omitempty"`
	// Excerpt shows the bytes at Offset in hex.
	Excerpt string `json:"excerpt,omitempty"`
}

// Remedy is one way to repair a source.
type Remedy struct {
	// Keep is the value of --keep that selects this remedy. It is empty where there is one right answer.
	Keep    string `json:"keep,omitempty"`
	Command string `json:"command"`
	// Outcome says what the command would keep, with counts.
	Outcome string `json:"outcome"`
}

// Fallback is a valid RDB that a server can start from in place of a damaged AOF.
type Fallback struct {
	Path  string    `json:"path"`
	Keys  int64     `json:"keys"`
	Saved time.Time `json:"saved,omitzero"`
}

// Repair is the account of a repaired copy.
type Repair struct {
	Out string `json:"out"`
	// Backups are the originals that a repair in place has replaced, and the tails that it has cut.
	Backups []string `json:"backups,omitempty"`
	// Truncates says that a repair in place shortens an AOF.
	Truncates bool `json:"-"`
	// Keys and Commands are counted by checking the output again.
	Keys     int64 `json:"keys"`
	Commands int64 `json:"commands,omitempty"`
	// Actions say what was changed, a sentence each.
	Actions []string `json:"actions,omitempty"`
	// Dropped names the keys that were left out, as far as their names can be read.
	Dropped []string `json:"dropped,omitempty"`
	// LostKeys is the least number of an RDB's keys that the damage took.
	LostKeys int64 `json:"lost_keys,omitempty"`
	// LostUncounted says that damage may have taken keys, and that the file's counts do not tell how many.
	LostUncounted bool `json:"lost_uncounted,omitempty"`
	// PartialKeys are in the output with some of their elements.
	PartialKeys []PartialKey `json:"partial_keys,omitempty"`
	// OlderKeys are in the output with the values of an older backup.
	OlderKeys []string `json:"older_keys,omitempty"`
	// SetAside are the files with what could be read, but not proved. No server loads them.
	SetAside []SideFile `json:"set_aside,omitempty"`
	// Doubts say what the output may still have wrong, a sentence each.
	Doubts []string `json:"doubts,omitempty"`
	// DoubtfulKeys are in the output, or missing from it, but may not be as they were.
	DoubtfulKeys []string `json:"doubtful_keys,omitempty"`
}

// PartialKey is a collection that a repair has kept in part.
type PartialKey struct {
	DB       int    `json:"db"`
	Key      string `json:"key"`
	Elements int64  `json:"elements"`
}

// SideFile holds keys or commands that a repair has set aside.
type SideFile struct {
	Path     string `json:"path"`
	Keys     int64  `json:"keys,omitempty"`
	Commands int64  `json:"commands,omitempty"`
	// Reason is a phrase that says what is not proved.
	Reason string `json:"reason"`
}

// KeyStats breaks down the keys that a data set loads to. Bytes are those in an RDB, and Memory is an estimate of MEMORY USAGE.
type KeyStats struct {
	// MemoryFor is the server whose memory is estimated.
	MemoryFor string `json:"memory_for,omitempty"`
	// Partial, if set, is why there is no estimate, and why only what could be read of an RDB or an AOF's base is counted.
	Partial string `json:"partial,omitempty"`

	Databases []KeyGroup `json:"databases"`
	Types     []KeyGroup `json:"types"`
	Prefixes  []KeyGroup `json:"prefixes"`
	// Expiries groups keys by the time they had left when the file was written.
	Expiries []KeyGroup `json:"expiries"`
	Largest  []LargeKey `json:"largest"`
}

// KeyGroup counts the keys that have something in common.
type KeyGroup struct {
	Name   string `json:"name"`
	Keys   int64  `json:"keys"`
	Bytes  int64  `json:"bytes"`
	Memory int64  `json:"memory,omitempty"`
}

// LargeKey is one of the keys that take the most room.
type LargeKey struct {
	DB       int    `json:"db"`
	Key      string `json:"key"`
	Type     string `json:"type"`
	Elements int64  `json:"elements"`
	Bytes    int64  `json:"bytes"`
	Memory   int64  `json:"memory,omitempty"`
}

// StatusOf returns the status that findings add up to.
func StatusOf(findings []Finding) CheckStatus {
	status := CheckOK
	for _, finding := range findings {
		if finding.Severity == SeverityDamage {
			return CheckDamaged
		}
		if finding.Severity == SeverityUnsupported {
			status = CheckUnsupported
		}
		if finding.Severity == SeverityFailure && status == CheckOK {
			status = CheckFailed
		}
	}
	return status
}
