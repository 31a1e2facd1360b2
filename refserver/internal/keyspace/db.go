package keyspace

import (
	"encoding/binary"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/table"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// ErrWrongType is the error for a key that holds another type.
const ErrWrongType = resp.ServerError("WRONGTYPE Operation against a key holding the wrong kind of value")

// DB is one numbered database, as someone with a certain Access sees it. Two are the same
// database if their IDs are. Its methods copy any key or string they keep.
//
// Delete, Put and PutString tell the rest of the server what they did. After any
// other write, call Changed: that is what feeds persistence, WATCH, blocked
// clients and notifications.
type DB struct {
	*database
	access Access
}

type database struct {
	ID    int
	space *Keyspace
	contents
	views *[accesses]DB // nil until For is called
}

func newDB(space *Keyspace, id int, keys *table.Table) *DB {
	return &DB{database: &database{ID: id, space: space, contents: contents{keys: keys}}}
}

// contents is the part of a database that a flush or a swap replaces.
type contents struct {
	keys *table.Table
	// boxBytes is the size of the values that are not in their records.
	boxBytes int64
	sizes    *histograms // nil until there is something to count
	sweep    sweep
	slots    *slotIndex // nil unless the keyspace is Slotted
	foreign  map[string]Foreign
}

// Get returns the value at key for reading, or nil if there is none.
func Get[T value.Value](db *DB, key []byte) (T, error) {
	e := db.read(key)
	if !e.exists() {
		var none T
		return none, nil
	}
	return typed[T](e.value(db.space.Limits))
}

// Edit returns the value at key for writing until the command ends, or nil if
// there is none. It may be another object than Get returned earlier.
func Edit[T value.Value](db *DB, key []byte) (T, error) {
	e := db.use(key, toWrite)
	if !e.exists() {
		var none T
		return none, nil
	}
	return edit[T](db, key, &e)
}

// EditOrCreate is Edit, but stores the result of create at a missing key. The
// caller must then fill it, so check the arguments first.
func EditOrCreate[T value.Value](db *DB, key []byte, create func(*value.Limits) T) (T, error) {
	e := db.use(key, toWrite)
	if e.exists() {
		return edit[T](db, key, &e)
	}
	v := create(db.space.Limits)
	db.store(key, db.space.boxContent(v), NoDeadline)
	return v, nil
}

func typed[T value.Value](v value.Value) (T, error) {
	t, isT := v.(T)
	if !isT {
		return t, ErrWrongType
	}
	return t, nil
}

// edit goes on with a copy of a value that is in its record, or that a snapshot may be reading.
func edit[T value.Value](db *DB, key []byte, e *entry) (T, error) {
	v, err := typed[T](e.value(db.space.Limits))
	if b := e.box(); err != nil || b != nil && (b.epoch == db.space.epoch || !db.space.Shared()) {
		return v, err
	}
	copied := v.Clone()
	db.write(e, key, db.space.boxContent(copied), e.usage(), e.deadline())
	return typed[T](copied)
}

// Put stores v at key in place of any value and deadline, and signals event.
// An empty v deletes the key, as the STORE commands do.
func (db *DB) Put(key []byte, v value.Value, event string) {
	if isEmpty(v) {
		db.Delete(key)
		return
	}
	oldType := db.TypeToOverwrite(key)
	db.store(key, db.space.boxContent(v), NoDeadline)
	db.Overwrote(key, oldType)
	db.signal(Changed, key, event)
}

// TypeToOverwrite returns what Overwrote needs to know of a key's value before it is replaced.
func (db *DB) TypeToOverwrite(key []byte) string {
	if !db.space.AnnounceOverwrites {
		return "none"
	}
	return db.Type(key)
}

// Overwrote announces that a value was replaced as a whole, if there was one.
func (db *DB) Overwrote(key []byte, oldType string) {
	if oldType == "none" {
		return
	}
	db.Announce(key, "overwritten")
	if db.For(KeepExpired).Type(key) != oldType {
		db.Announce(key, "type_changed")
	}
}

// Delete removes key, signals "del", and reports whether the key existed.
func (db *DB) Delete(key []byte) bool {
	existed := db.Remove(key)
	if existed {
		db.signal(Changed, key, "del")
	}
	return existed
}

// Unlink is Delete, and counts a value of many pieces as freed lazily.
func (db *DB) Unlink(key []byte) bool {
	const mostFreedAtOnce = 64
	if e := db.peek(key, toRead); e.exists() && e.box() != nil && pieces(e.box().value) > mostFreedAtOnce {
		db.space.Stats.LazyFreed++
	}
	return db.Delete(key)
}

// pieces estimates the number of allocations in a value.
func pieces(v value.Value) int64 {
	const nodeSize = 8 << 10
	collection, isCollection := v.(interface{ Len() int })
	if !isCollection {
		return 1
	}
	if encoding := v.Encoding(); encoding == "hashtable" || encoding == "skiplist" {
		return int64(collection.Len())
	}
	return v.Size() / nodeSize
}

// Remove is Delete without the signal.
func (db *DB) Remove(key []byte) bool {
	e := db.locate(key)
	// As in Redis, an expired key counts as existing where it was only hidden.
	if db.expireIfDue(key, &e, toRead) {
		e = db.locate(key)
	}
	if e.exists() {
		db.remove(key, &e)
	}
	return e.exists()
}

// Changed signals a write to key, under its name in keyspace notifications,
// or under none if event is empty. A value left empty is then deleted.
func (db *DB) Changed(key []byte, event string) {
	db.ChangedFields(key, event, Fields{})
}

// Updated is Changed for the writes that WATCH, blocked clients and tracking
// do not see, such as those to consumer groups.
func (db *DB) Updated(key []byte, event string) {
	db.account(key)
	db.signal(Updated, key, event)
}

// Announce sends a keyspace notification and nothing else.
func (db *DB) Announce(key []byte, event string) {
	db.signal(Announced, key, event)
}

// Flush removes every key. It takes constant time, apart from freeing Foreign values.
func (db *DB) Flush() {
	db.signal(Replacing, nil, "")
	db.space.Stats.LazyFreed += int64(db.Len())
	foreigners := db.Foreigners()
	db.contents = contents{keys: table.New(db.space.Limits.Seeds)}
	for v := range foreigners {
		v.Free()
	}
}

// Len counts the keys, with the expired ones that were not yet removed.
func (db *DB) Len() int {
	return db.keys.Len()
}

// Exists reports whether key exists, which is not a use of it.
func (db *DB) Exists(key []byte) bool {
	e := db.peek(key, toRead)
	return e.exists()
}

// Type returns the TYPE of key, which is not a use of it.
func (db *DB) Type(key []byte) string {
	item, found := db.Peek(key)
	if !found {
		return "none"
	}
	return item.Type()
}

// Touch counts as a read of key, and reports whether it exists.
func (db *DB) Touch(key []byte) bool {
	e := db.read(key)
	return e.exists()
}

// Use is Touch for a command that writes, which counts as no hit or miss.
func (db *DB) Use(key []byte) bool {
	e := db.use(key, toWrite)
	return e.exists()
}

func (db *DB) signal(kind EventKind, key []byte, name string) {
	db.emit(Event{DB: db, Key: key, Name: name, Kind: kind})
}

func (db *DB) emit(e Event) {
	k := db.space
	if k.Eviction.Policy.order == leastRecentlyModified && (e.Kind == Changed || e.Kind == Updated) {
		db.SetIdle(e.Key, 0)
	}
	outer := len(k.events)
	k.events = append(k.events, e)
	k.observe(&k.events[outer])
	k.events[outer].Key, k.events[outer].Fields.Words = nil, nil
	k.events = k.events[:outer]
}

// locate finds key, even past its deadline.
func (db *DB) locate(key []byte) entry {
	return entryAt(db.keys.Locate(packed.View(key)))
}

// peek looks key up and leaves no trace, unless the key has expired.
func (db *DB) peek(key []byte, why purpose) entry {
	e := db.locate(key)
	if e.volatile() && db.expireIfDue(key, &e, why) {
		return entry{}
	}
	return e
}

// use is peek, and records the use for eviction.
func (db *DB) use(key []byte, why purpose) entry {
	e := db.peek(key, why)
	// Under a snapshot, a record of use would make every read copy a key.
	if e.exists() && !db.space.Shared() {
		binary.LittleEndian.PutUint32(e.data[usageAt:], db.afterUse(&e))
	}
	return e
}

// read is use, and counts the hit or miss.
func (db *DB) read(key []byte) entry {
	e := db.use(key, toRead)
	db.space.NextUse()
	db.count(key, e.exists())
	return e
}

func (db *DB) count(key []byte, found bool) {
	if found {
		db.space.Stats.Hits++
		return
	}
	db.space.Stats.Misses++
	db.Announce(key, "keymiss")
}

// store gives key a value in place of any other. The deadline may be KeepDeadline.
func (db *DB) store(key []byte, c content, deadline int64) {
	db.disown(key)
	e := db.locate(key)
	if e.volatile() && db.expireIfDue(key, &e, toWrite) {
		// The new value must not inherit the deadline of a key that is only hidden.
		if hidden := db.locate(key); hidden.exists() {
			db.remove(key, &hidden)
		}
		e = db.locate(key)
	}
	if deadline == KeepDeadline {
		deadline = e.deadline()
	}
	db.write(&e, key, c, db.afterUse(&e), deadline)
	if foreign, isForeign := c.value.(Foreign); isForeign {
		db.adopt(key, foreign)
	}
	if e.exists() {
		return
	}
	if db.space.Slotted {
		db.index(key)
	}
	db.Announce(key, "new")
}

func (db *DB) remove(key []byte, e *entry) {
	if b := e.box(); b != nil {
		db.boxBytes -= b.size
	}
	db.rebin(e.sizeBin(), binOf(unsized, 0))
	db.keys.Remove(e.Place)
	if db.slots != nil {
		db.unindex(key)
	}
	db.disown(key)
}

// account brings the size of key's value, and the next deadline of its fields, up to date.
func (db *DB) account(key []byte) (emptied bool) {
	e := db.locate(key)
	if !e.exists() || e.box() == nil {
		return false
	}
	b := e.box()
	now := db.space.boxContent(b.value)
	db.boxBytes += now.size - b.size
	db.rebin(b.bin, now.bin)
	b.size, b.bin = now.size, now.bin
	db.keys.SetDueAt(e.Place, nextFieldDeadline(b.value))
	return isEmpty(b.value)
}

// isEmpty reports whether v is a collection that may not outlive its last
// element. A stream does, for the sake of its groups and its last ID.
func isEmpty(v value.Value) bool {
	collection, ok := v.(interface{ Len() int })
	return ok && collection.Len() == 0 && v.Type() != "stream"
}
