package keyspace

import (
	"iter"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/table"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Item is all that a key holds, of any type, for reading only.
type Item struct {
	// Value is nil for a string, whose bytes are in Text.
	Value value.Value
	Text  []byte
	// Deadline is a Unix time in milliseconds, or NoDeadline.
	Deadline int64

	// The rest describes a stored key, and Restore ignores it.

	// Idle is meaningful unless the eviction policy goes by frequency.
	Idle time.Duration
	// Frequency is meaningful if it does.
	Frequency uint8

	form form
}

// Type returns the TYPE of the item.
func (i Item) Type() string {
	if i.Value == nil {
		return "string"
	}
	return i.Value.Type()
}

// Encoding returns the OBJECT ENCODING of the item.
func (i Item) Encoding() string {
	const longestEmbedded = 44
	_, isInt := resp.ParseInt(i.Text)
	switch {
	case i.Value != nil:
		return i.Value.Encoding()
	case i.form == formBoxed, len(i.Text) > longestEmbedded:
		return "raw"
	case isInt && i.form == formText:
		return "int"
	}
	return "embstr"
}

// Inspect returns what key holds. It counts as a hit or miss, but not as a use.
func (db *DB) Inspect(key []byte) (Item, bool) {
	item, found := db.Peek(key)
	db.count(key, found)
	return item, found
}

// Peek is Inspect without the count.
func (db *DB) Peek(key []byte) (Item, bool) {
	e := db.peek(key, toRead)
	if !e.exists() {
		return Item{}, false
	}
	return db.item(&e), true
}

func (db *DB) item(e *entry) Item {
	k := db.space
	item := Item{Deadline: e.deadline(), Idle: k.idle(e.usage()), Frequency: uint8(k.frequency(e.usage())), form: e.form()}
	if text, isString := e.text(); isString {
		item.Text = text
	} else {
		item.Value = e.value(k.Limits)
	}
	return item
}

// Restore stores item at key in place of any value, and takes over item.Value.
func (db *DB) Restore(key []byte, item Item) {
	if item.Value == nil {
		db.SetString(key, item.Text, item.Deadline)
		return
	}
	c, fits := inlineContent(item.Value)
	if !fits {
		c = db.space.boxContent(item.Value)
	}
	db.store(key, c, item.Deadline)
}

// Reserve makes room in an empty database for the keys that a file announces. Call Trim once they are in.
func (db *DB) Reserve(keys int64) {
	const mostBelieved = 1 << 24
	db.keys.Reserve(int(min(max(keys, 0), mostBelieved)))
}

// Trim gives up the room that was reserved and not used.
func (db *DB) Trim() {
	db.keys.Trim()
}

// Copy duplicates an existing key, with its deadline, under another name or in
// another database, in place of any value there.
func (db *DB) Copy(key []byte, to *DB, newKey []byte) error {
	e := db.locate(key)
	c, deadline := e.content(), e.deadline()
	if foreign, isForeign := c.value.(Foreign); isForeign {
		copied, err := foreign.Copy(to.ID, string(newKey))
		if err != nil {
			return err
		}
		c = db.space.boxContent(copied)
	} else if c.value != nil {
		c = db.space.boxContent(c.value.Clone())
	}
	to.vacate(newKey)
	to.store(newKey, c, deadline)
	return nil
}

// Move takes an existing key, with its deadline and its record of use, to
// another name or database, in place of any value there.
func (db *DB) Move(key []byte, to *DB, newKey []byte) {
	e := db.locate(key)
	delete(db.foreign, string(key)) // It lives on.
	db.remove(key, &e)
	to.vacate(newKey)
	to.store(newKey, e.content(), e.deadline())
	if moved := to.locate(newKey); moved.exists() {
		to.rewrite(&moved, newKey, e.usage(), moved.deadline())
	}
}

// vacate removes the key that another is about to replace.
func (db *DB) vacate(key []byte) {
	if e := db.peek(key, toWrite); e.exists() {
		db.remove(key, &e)
	}
}

// SizeOf returns the bytes that an existing key takes with its value.
func (db *DB) SizeOf(key []byte) int64 {
	const shareOfTable = 16
	e := db.locate(key)
	c := e.content()
	size := shareOfTable + e.Record.Size() + c.size
	if foreign, isForeign := c.value.(Foreign); isForeign {
		size += foreign.Usage()
	}
	return size
}

// All yields every key that is stored, even past its deadline, in no order.
// The database must not change meanwhile.
func (db *DB) All() iter.Seq2[string, Item] {
	return func(yield func(string, Item) bool) {
		for r := range db.keys.All() {
			if e := entryOf(r); !yield(r.Key(), db.item(&e)) {
				return
			}
		}
	}
}

// Boxed yields the values that lie beside their records, which are all but small strings, listpacks and intsets.
func (db *DB) Boxed() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		if db.boxBytes == 0 {
			return
		}
		for r := range db.keys.All() {
			if b := (&entry{Place: table.Place{Record: r}}).box(); b != nil && !yield(b.value) {
				return
			}
		}
	}
}

// Expired reports whether commands treat the item as missing.
func (db *DB) Expired(item Item) bool {
	return item.Deadline != NoDeadline && item.Deadline < db.space.cutoff() && db.expiry() != KeepExpired
}

// Scan visits about count keys, expired or not, and returns the cursor to go on from.
// A full pass, from 0 to 0, visits every key that was stored throughout.
func (db *DB) Scan(cursor uint64, count int, visit func(key string, deadline int64)) uint64 {
	return db.keys.Scan(cursor, count, func(r table.Record) {
		key, data := r.Open()
		visit(key, (&entry{data: data}).deadline())
	})
}

// RandomKey returns any key.
func (db *DB) RandomKey() (key string, found bool) {
	// Hidden keys stay, so a database of nothing else needs a bound.
	const maxHidden = 100
	for hidden := 0; db.Len() > 0; {
		key = db.keys.Random(db.space.Rand).Key()
		if db.Exists([]byte(key)) || hidden == maxHidden {
			return key, true
		}
		if db.expiry() != DropExpired {
			hidden++
		}
	}
	return "", false
}

// Overhead returns the bytes that the table of keys takes without its records,
// and those of the deadlines in them.
func (db *DB) Overhead() (keys, deadlines int64) {
	return db.keys.Overhead(), int64(db.keys.Marked() * (inlineAt(true) - inlineAt(false)))
}
