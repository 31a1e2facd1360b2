package keyspace

import (
	"bytes"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Buffer is a string that is edited in place, as by APPEND, SETRANGE or SETBIT.
type Buffer struct {
	Bytes []byte
}

// Grow pads the string with zeros to at least size bytes.
func (b *Buffer) Grow(size int) {
	if missing := size - len(b.Bytes); missing > 0 {
		b.Bytes = append(b.Bytes, make([]byte, missing)...)
	}
}

// Type implements value.Value.
func (*Buffer) Type() string { return "string" }

// Size implements value.Value.
func (b *Buffer) Size() int64 { return int64(cap(b.Bytes)) }

// Clone implements value.Value.
func (b *Buffer) Clone() value.Value { return &Buffer{Bytes: bytes.Clone(b.Bytes)} }

// Encoding implements value.Value.
func (*Buffer) Encoding() string { return "raw" }

// String returns the string at key. The bytes must not be changed, and are
// valid until the key is next written.
func (db *DB) String(key []byte) (text []byte, found bool, err error) {
	e, found := db.read(key)
	return stringOf(e, found)
}

// StringToReplace is String for a command that only reads in order to write,
// such as INCR. It counts as neither a hit nor a miss.
func (db *DB) StringToReplace(key []byte) (text []byte, found bool, err error) {
	e, found := db.use(key)
	return stringOf(e, found)
}

func stringOf(e entry, found bool) ([]byte, bool, error) {
	text, isString := e.text()
	if !isString {
		return nil, false, ErrWrongType
	}
	return text, found, nil
}

// SetString stores a copy of text at key, in place of any value. The deadline
// is a Unix time in milliseconds, NoDeadline or KeepDeadline.
func (db *DB) SetString(key, text []byte, deadline int64) {
	e, added := db.slot(key)
	if e.box() == nil && int(e.length) == len(text) && !db.space.shared() {
		old, _ := e.text()
		copy(old, text)
	} else {
		db.assign(e, textEntry(text))
	}
	db.finishStore(key, e, added, deadline)
}

// EditString returns the string at key for writing in place. A missing key is
// created with the empty string.
func (db *DB) EditString(key []byte) (*Buffer, error) {
	e, found := db.use(key)
	if found && e.box() != nil {
		return edit[*Buffer](db, key, e)
	}
	text, _ := e.text()
	buffer := &Buffer{Bytes: bytes.Clone(text)}
	db.store(key, db.space.boxEntry(buffer), KeepDeadline)
	return buffer, nil
}
