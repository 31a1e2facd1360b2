package rdb

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// UnorderedIntset is the reason of the fault that a repeated member of an intset shows as.
const UnorderedIntset = "a intset is not in rising order"

// Rebuilt is the record of a collection that has lost its repeated members.
type Rebuilt struct {
	Record    []byte
	Type      Type
	HasExpiry bool
	// Kept and Repeats count the members that it has, and those that were left out.
	Kept, Repeats int64
}

// WithoutRepeats writes the record in data anew, with only the first of each member or field. It is false
// unless repeats are the record's one fault.
func WithoutRepeats(data []byte, header Header) (Rebuilt, bool) {
	p := parser{window: bytesWindow(data), header: header, building: true, seed: maphash.MakeSeed()}
	p.cursor.allowsRepeats = true
	record, err := p.next()
	if err != nil {
		return Rebuilt{}, false
	}
	seen := map[string]bool{}
	isRepeat := func(name string) bool {
		known := len(seen)
		seen[name] = true
		return len(seen) == known
	}
	switch value := record.Value.(type) {
	case Set:
		record.Value = slices.DeleteFunc(value, isRepeat)
	case Hash:
		record.Value = slices.DeleteFunc(value, func(field Field) bool { return isRepeat(field.Name) })
	case SortedSet:
		record.Value = slices.DeleteFunc(value, func(member Member) bool { return isRepeat(member.Name) })
	default:
		return Rebuilt{}, false
	}
	const oldestWritten = 9
	header.Version = max(header.Version, oldestWritten)
	t, err := header.typeOf(record.Value)
	if err != nil {
		return Rebuilt{}, false
	}
	var flushed bytes.Buffer
	e := Encoder{out: &flushed, options: EncoderOptions{Format: header}}
	e.key(t, record.Entry)
	kept := int64(len(seen))
	return Rebuilt{slices.Concat(flushed.Bytes(), e.buf), t, record.HasExpiry, kept, record.Elements - kept}, e.err == nil
}
