package keyspace

import (
	"iter"
	"maps"

	"github.com/respgauge/respgauge/internal/catalog"
)

// slotIndex has the names of the keys in each hash slot. It shares their bytes
// with the table of keys.
type slotIndex [catalog.Slots]map[string]struct{}

// indexOverhead is what the index adds to the memory of a key, in bytes.
const indexOverhead = 28

func (db *DB) index(key string) {
	if db.slots == nil {
		db.slots = &slotIndex{}
	}
	keys := &db.slots[catalog.Slot(key)]
	if *keys == nil {
		*keys = map[string]struct{}{}
	}
	(*keys)[key] = struct{}{}
	db.size += indexOverhead
}

func (db *DB) unindex(key []byte) {
	keys := &db.slots[catalog.Slot(key)]
	if delete(*keys, string(key)); len(*keys) == 0 {
		*keys = nil // A map never shrinks.
	}
	db.size -= indexOverhead
}

func (db *DB) inSlot(slot int) map[string]struct{} {
	if db.slots == nil {
		return nil
	}
	return db.slots[slot]
}

// SlotLen is Len for one hash slot of a Slotted keyspace.
func (db *DB) SlotLen(slot int) int {
	return len(db.inSlot(slot))
}

// SlotKeys yields the keys that SlotLen counts, in no order.
func (db *DB) SlotKeys(slot int) iter.Seq[string] {
	return maps.Keys(db.inSlot(slot))
}

// DropSlot removes the keys of a hash slot, as the server's own doing.
func (db *DB) DropSlot(slot int) {
	for name := range db.SlotKeys(slot) {
		key := []byte(name)
		e, _ := db.keys.Get(key)
		db.remove(key, e)
		db.signal(Dropped, key, "")
	}
}
