package keyspace

import (
	"iter"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// slotIndex has the names of the keys in each hash slot.
type slotIndex struct {
	names [catalog.Slots]table.Table
	bytes int64
}

func (s *slotIndex) size() int64 {
	if s == nil {
		return 0
	}
	return s.bytes
}

func (db *DB) index(key []byte) {
	if db.slots == nil {
		db.slots = &slotIndex{}
	}
	names := &db.slots.names[catalog.Slot(key)]
	if names.Len() == 0 {
		*names = *table.New(db.space.Limits.Seeds)
	}
	before := names.Size()
	names.Set(packed.View(key), "")
	db.slots.bytes += names.Size() - before
}

func (db *DB) unindex(key []byte) {
	names := &db.slots.names[catalog.Slot(key)]
	before := names.Size()
	if names.Delete(packed.View(key)); names.Len() == 0 {
		*names = table.Table{}
	}
	db.slots.bytes += names.Size() - before
}

func (db *DB) inSlot(slot int) *table.Table {
	if db.slots == nil {
		return &table.Table{}
	}
	return &db.slots.names[slot]
}

// SlotLen is Len for one hash slot of a Slotted keyspace.
func (db *DB) SlotLen(slot int) int {
	return db.inSlot(slot).Len()
}

// SlotKeys yields the keys that SlotLen counts, in no order. The database must not change meanwhile.
func (db *DB) SlotKeys(slot int) iter.Seq[string] {
	return func(yield func(string) bool) {
		db.inSlot(slot).All()(func(r table.Record) bool { return yield(r.Key()) })
	}
}

// DropSlot removes the keys of a hash slot, as the server's own doing.
func (db *DB) DropSlot(slot int) {
	for r := range db.inSlot(slot).Clone().All() {
		key := []byte(r.Key())
		if e := db.locate(key); e.exists() {
			db.remove(key, &e)
			db.signal(Dropped, key, "")
		}
	}
}
