package rdb

import "fmt"

// Problem classifies an [Error].
type Problem int

// The problems.
const (
	// Truncated means that the input ends inside a record.
	Truncated Problem = iota + 1
	// Malformed means that the bytes are no record, so the next one's start is unknown.
	Malformed
	// Invalid means that a record's content breaks a rule. Reading can go on with the next record.
	Invalid
	// Unsupported means an unknown version, type or opcode. Only a checksum can tell that from damage.
	Unsupported
	// BadChecksum means that the stored checksum is not that of the data.
	BadChecksum
)

// Error is a fault in the data, as opposed to a failure to read it.
type Error struct {
	Problem Problem
	// Offset is how far reading had come.
	Offset int64
	Reason string
	// Key is the name of the key being read, or nil.
	Key []byte
}

func (e *Error) Error() string {
	if e.Key != nil {
		return fmt.Sprintf("%s at offset %d, in key %.200q", e.Reason, e.Offset, e.Key)
	}
	return fmt.Sprintf("%s at offset %d", e.Reason, e.Offset)
}
