package keyspace

import (
	"bytes"
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Buffer is a string that is long, or is edited in place, as by APPEND, SETRANGE or SETBIT.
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
func (b *Buffer) Size() int64 { return int64(unsafe.Sizeof(*b)) + int64(cap(b.Bytes)) }

// Clone implements value.Value.
func (b *Buffer) Clone() value.Value { return &Buffer{bytes.Clone(b.Bytes)} }

// Encoding implements value.Value.
func (*Buffer) Encoding() string { return "raw" }

// String returns the string at key. The bytes must not be changed, and are
// valid until the key is next written.
func (db *DB) String(key []byte) (text []byte, found bool, err error) {
	e := db.read(key)
	return stringOf(&e)
}

// StringToReplace is String for a command that only reads in order to write,
// such as INCR. It counts as neither a hit nor a miss.
func (db *DB) StringToReplace(key []byte) (text []byte, found bool, err error) {
	e := db.use(key, toWrite)
	return stringOf(&e)
}

func stringOf(e *entry) (text []byte, found bool, err error) {
	if !e.exists() {
		return nil, false, nil
	}
	text, isString := e.text()
	if !isString {
		return nil, false, ErrWrongType
	}
	return text, true, nil
}

// SetString stores a copy of text at key, in place of any value. The deadline
// is a Unix time in milliseconds, NoDeadline or KeepDeadline.
func (db *DB) SetString(key, text []byte, deadline int64) {
	if len(text) <= maxInline {
		db.store(key, content{inline: text}, deadline)
		return
	}
	// A long string that replaces one of its length makes no garbage.
	var room []byte
	if e := db.locate(key); e.exists() && !db.space.Shared() {
		if old, _ := e.text(); len(old) == len(text) {
			room = old[:0]
		}
	}
	db.store(key, db.space.boxContent(&Buffer{append(room, text...)}), deadline)
}

// PutString is SetString and then Changed, which saves a lookup. Only the event
// "set" overwrites the value; any other, such as a counter's, edits it.
func (db *DB) PutString(key, text []byte, deadline int64, event string) {
	oldType := db.TypeToOverwrite(key)
	db.SetString(key, text, deadline)
	if event == "set" {
		db.Overwrote(key, oldType)
	}
	db.signal(Changed, key, event)
}

// SetDigits is SetString with KeepDeadline for a float, which OBJECT ENCODING
// does not call an integer even if it is one.
func (db *DB) SetDigits(key, text []byte) {
	db.store(key, content{form: formDigits, inline: text}, KeepDeadline)
}

// EditString returns the string at key for writing in place. A missing key is
// created with the empty string.
func (db *DB) EditString(key []byte) (*Buffer, error) {
	e := db.use(key, toWrite)
	if e.exists() && e.form() >= formBoxed {
		return edit[*Buffer](db, key, &e)
	}
	text, _, _ := stringOf(&e)
	buffer := &Buffer{bytes.Clone(text)}
	db.store(key, db.space.boxContent(buffer), KeepDeadline)
	return buffer, nil
}
