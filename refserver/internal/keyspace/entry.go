package keyspace

import (
	"encoding/binary"
	"unsafe"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/table"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// entry is a key's record, opened. The data of the record is
//
//	u8 form and volatileFlag, u32 record of use, i64 deadline if the key is volatile, a small value
//
// so most keys are one allocation without pointers. The table marks the volatile ones.
// An entry is valid until its database is next written to.
type entry struct {
	table.Place
	data []byte
}

const (
	volatileFlag = 1 << 7
	usageAt      = 1
	deadlineAt   = 5

	// maxInline is the size of the largest value in a record. A write to one copies it, and
	// above this size a box adds little.
	maxInline = 1 << 10
)

// form says how a key's value is stored.
type form uint8

const (
	// formText is a string in the record.
	formText form = iota
	// formDigits is formText for a float, which OBJECT ENCODING does not call an integer even if it is one.
	formDigits
	// formBoxed has the value beside the record.
	formBoxed
	// formPacked, plus its layout, is a collection in the record.
	formPacked
)

// box holds a value that is large, or that was written to lately.
type box struct {
	table.Holder
	boxed
}

type boxed struct {
	value value.Value
	size  int64   // as last accounted for
	bin   sizeBin // likewise
	epoch uint32  // snapshots taken after this epoch share the value
}

// content is a value on its way into a record.
type content struct {
	form   form
	inline []byte
	boxed
}

func (k *Keyspace) boxContent(v value.Value) content {
	return content{form: formBoxed, boxed: boxed{v, int64(unsafe.Sizeof(box{})) + v.Size(), binOfValue(v), k.epoch}}
}

// inlineContent reports whether v is a collection that fits a record. An empty one does not,
// since it is about to be filled or deleted.
func inlineContent(v value.Value) (c content, fits bool) {
	packer, isPacker := v.(value.Packer)
	if !isPacker || isEmpty(v) {
		return c, false
	}
	layout, data := packer.Packed()
	return content{form: formPacked + form(layout), inline: data}, data != nil && len(data) <= maxInline
}

func entryAt(place table.Place) entry {
	if !place.Record.Exists() {
		return entry{Place: place}
	}
	_, data := place.Record.Open()
	return entry{place, data}
}

func entryOf(r table.Record) entry { return entryAt(table.Place{Record: r}) }

func (e *entry) exists() bool   { return e.data != nil }
func (e *entry) form() form     { return form(e.data[0] &^ volatileFlag) }
func (e *entry) volatile() bool { return e.exists() && e.data[0]&volatileFlag != 0 }
func (e *entry) usage() uint32  { return binary.LittleEndian.Uint32(e.data[usageAt:]) }

func (e *entry) deadline() int64 {
	if !e.volatile() {
		return NoDeadline
	}
	return int64(binary.LittleEndian.Uint64(e.data[deadlineAt:]))
}

func inlineAt(isVolatile bool) int {
	if isVolatile {
		return deadlineAt + 8
	}
	return deadlineAt
}

func (e *entry) inline() []byte {
	return e.data[inlineAt(e.volatile()):len(e.data):len(e.data)]
}

// box returns nil for a value that is in the record.
func (e *entry) box() *box {
	return (*box)(unsafe.Pointer(e.Record.Holder()))
}

func (e *entry) content() content {
	if b := e.box(); b != nil {
		return content{form: formBoxed, boxed: b.boxed}
	}
	return content{form: e.form(), inline: e.inline()}
}

// value returns what the key holds, for reading, or nil for a string in the record.
func (e *entry) value(limits *value.Limits) value.Value {
	switch f := e.form(); {
	case f == formBoxed:
		return e.box().value
	case f >= formPacked:
		return value.FromPacked(limits, packed.Layout(f-formPacked), e.inline())
	}
	return nil
}

// text returns the bytes of a string in any form.
func (e *entry) text() (text []byte, isString bool) {
	if e.form() < formBoxed {
		return e.inline(), true
	}
	if b := e.box(); b != nil {
		if buffer, isBuffer := b.value.(*Buffer); isBuffer {
			return buffer.Bytes, true
		}
	}
	return nil, false
}

// write gives a key, which e has found or missed, all that its record holds.
// It uses the old record if that has the right size and no snapshot can see it.
func (db *DB) write(e *entry, key []byte, c content, usage uint32, deadline int64) {
	isVolatile := deadline != NoDeadline
	size := inlineAt(isVolatile) + len(c.inline)
	if e.exists() && e.box() != nil {
		db.boxBytes -= e.box().size
	}
	db.boxBytes += c.size
	if c.form != formBoxed {
		c.bin = binOfInline(c.form, c.inline)
	}
	db.rebin(e.sizeBin(), c.bin)
	record, data := e.Record, e.data
	wasDueAt, dueAt := e.DueAt(), c.nextFieldDeadline()
	isReused := len(data) == size && e.volatile() == isVolatile && (e.box() != nil) == (c.form == formBoxed) && !db.space.Shared()
	if !isReused {
		record, data = table.NewRecord(packed.View(key), size)
	}
	data[0] = byte(c.form)
	binary.LittleEndian.PutUint32(data[usageAt:], usage)
	if isVolatile {
		data[0] |= volatileFlag
		binary.LittleEndian.PutUint64(data[deadlineAt:], uint64(deadline))
	}
	copy(data[inlineAt(isVolatile):], c.inline)
	if c.form == formBoxed {
		if _, isPacker := c.value.(value.Packer); isPacker {
			db.noteBoxed(record.Key())
		}
		if isReused {
			e.box().boxed = c.boxed
		} else {
			record = (&box{boxed: c.boxed}).Hold(record)
		}
	}
	if !isReused {
		db.keys.Store(e.Place, record, isVolatile)
	}
	if dueAt != wasDueAt {
		db.keys.SetDueAt(db.locate(key).Place, dueAt)
	}
}

// rewrite changes the record of use or the deadline of a key that exists.
func (db *DB) rewrite(e *entry, key []byte, usage uint32, deadline int64) {
	db.write(e, key, e.content(), usage, deadline)
}
