package rdb

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
)

// The formats that an [Encoder] can write run from oldestWritten to [LatestVersion], and there is Valkey's.
var (
	oldestWritten = typeStream.Since()
	valkeyWritten = typeHashTTLEarly.Since()
)

// writes reports whether a file with this header takes a type of Redis. Valkey has those of version 11.
func (h Header) writes(t Type) bool {
	if h.Valkey {
		return t.Since().Version <= Version
	}
	return t.Since().Version <= h.Version
}

// firstWritten returns the first of the types that h takes, or else the last.
func (h Header) firstWritten(types ...Type) Type {
	if i := slices.IndexFunc(types, h.writes); i >= 0 {
		return types[i]
	}
	return types[len(types)-1]
}

// CannotHoldError says that a format has no place for a value.
type CannotHoldError struct {
	Format Header
	// What is the part of the value that has no place, such as "an array".
	What string
}

func (e *CannotHoldError) Error() string {
	return fmt.Sprintf("%s cannot hold %s", e.Format, e.What)
}

// Oldest returns the oldest format that an [Encoder] can write value in without the loss even of a stream's
// counters. Where both Redis and Valkey have such a format, but no common one, prefersValkey chooses.
func Oldest(value Value, prefersValkey bool) Header {
	switch value := value.(type) {
	case Hash:
		if value.hasExpiries() && prefersValkey {
			return valkeyWritten
		} else if value.hasExpiries() {
			return typeHashTTL.Since()
		}
	case Packed:
		if value.Layout == packed.ExpiringHash {
			return typeHashPackTTL.Since()
		}
	case *Pieces:
		if value.EarliestExpiry != 0 {
			return typeHashTTL.Since()
		}
	case *Stream:
		return value.oldestType().Since()
	case *Array:
		return typeArray.Since()
	}
	return oldestWritten
}

func (h Hash) hasExpiries() bool {
	return slices.ContainsFunc(h, func(field Field) bool { return field.ExpireAt != 0 })
}

func (h Header) expiringHashType(hash Hash) (Type, error) {
	switch {
	case h.Valkey:
		return typeHashTTLEarly, nil
	case !h.writes(typeHashTTL):
		return 0, &CannotHoldError{h, "the expiry of a hash field"}
	case slices.ContainsFunc(hash, func(field Field) bool { return field.ExpireAt > MaxRedisFieldExpiry }):
		return 0, &CannotHoldError{h, "a hash field that expires after the year 10889"}
	}
	return typeHashTTL, nil
}

// expiringHash writes the layouts that [parser.expiringHash] shows.
func (e *Encoder) expiringHash(t Type, fields Hash) {
	earliest := int64(math.MaxInt64)
	for _, field := range fields {
		if field.ExpireAt != 0 {
			earliest = min(earliest, field.ExpireAt)
		}
	}
	e.expiringPieces(t, &Pieces{Len: len(fields), EarliestExpiry: earliest, All: slices.Values([]Value{fields})})
}

func (e *Encoder) expiringPieces(t Type, hash *Pieces) {
	if t == typeHashTTL {
		e.uint64(uint64(hash.EarliestExpiry))
	}
	e.length(uint64(hash.Len))
	for piece := range hash.All {
		fields, _ := piece.(Hash)
		e.expiringFields(t, fields, hash.EarliestExpiry)
	}
}

func (e *Encoder) expiringFields(t Type, fields Hash, earliest int64) {
	for _, field := range fields {
		relative, absolute := int64(0), int64(-1)
		if field.ExpireAt != 0 {
			relative, absolute = field.ExpireAt-earliest+1, field.ExpireAt
		}
		if t == typeHashTTL {
			e.length(uint64(relative))
		}
		e.string(field.Name)
		e.string(field.Value)
		if t != typeHashTTL {
			e.uint64(uint64(absolute))
		}
	}
}

// array writes each element as a string, which the server then stores in its own way.
func (e *Encoder) array(array *Array) {
	e.length(uint64(len(array.Elements) + array.SourceLen))
	if array.HasInserted {
		e.length(1)
		e.length(array.LastInsert)
	} else {
		e.length(0)
	}
	for index, text := range array.All() {
		e.length(index)
		e.length(arrayString)
		e.bytes(text)
	}
}

// Validate returns why no server would load value, such as a member that occurs twice, or nil.
func Validate(value Value) error {
	payload, err := DumpUncompressed(value)
	if err != nil {
		return err
	}
	_, err = Restore(payload, LatestVersion)
	return err
}

// A KeyEncoder writes bare records of keys, for a file that is put together later with [Encoder.Write].
type KeyEncoder struct {
	encoder Encoder
}

// NewKeyEncoder returns a KeyEncoder that writes to w, which should be buffered.
func NewKeyEncoder(w io.Writer) *KeyEncoder {
	return &KeyEncoder{Encoder{out: w, options: EncoderOptions{NoChecksum: true}}}
}

// Key writes a key as a file of that format has it, without its database. After a *[CannotHoldError]
// nothing was written, and k can go on.
func (k *KeyEncoder) Key(format Header, entry Entry) error {
	t, err := format.typeOf(entry.Value)
	if err != nil {
		return err
	}
	k.encoder.key(t, entry)
	k.encoder.flush()
	return k.encoder.err
}

// Write adds records that a [KeyEncoder] wrote, in the file's format or an older one, to the current database.
func (e *Encoder) Write(records []byte) (int, error) {
	e.raw(records)
	return len(records), e.err
}
