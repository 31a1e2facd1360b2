package lua

import (
	"iter"
	"slices"
)

// Table is Lua's one container. Its methods ignore metamethods and the
// read-only mark. The zero value is empty.
type Table struct {
	// list holds the keys from 1. It may have gaps, but never ends in nil.
	list []Value
	// entries holds the other keys in the order they came. One that was set to
	// nil keeps its place, so that a traversal can go on from it.
	entries []entry
	// index gives the place of each key, once there are too many to search.
	index    map[Value]int
	vacant   int
	meta     *Table
	readOnly bool
}

type entry struct {
	key, value Value
}

const searchedEntries = 8

// NewList returns a table of values, which it keeps.
func NewList(values ...Value) *Table {
	t := &Table{list: values}
	t.trim()
	return t
}

// NewRecord returns a table with one field.
func NewRecord(name string, v Value) *Table {
	t := &Table{}
	t.SetField(name, v)
	return t
}

// Len is the # operator.
func (t *Table) Len() int {
	return len(t.list)
}

// Count returns how many keys have a value.
func (t *Table) Count() (n int) {
	for range t.All() {
		n++
	}
	return n
}

// Get returns the value at a key.
func (t *Table) Get(key Value) Value {
	if i := position(key); i > 0 && i <= len(t.list) {
		return t.list[i-1]
	}
	if at := t.find(key); at >= 0 {
		return t.entries[at].value
	}
	return nil
}

// At is Get for an integer.
func (t *Table) At(i int) Value {
	return t.Get(Number(i))
}

// Field is Get for a string.
func (t *Table) Field(name string) Value {
	return t.Get(String(name))
}

// SetField is Set for a string.
func (t *Table) SetField(name string, v Value) {
	t.Set(String(name), v)
}

// Set stores a value at a key, which must be neither nil nor NaN.
func (t *Table) Set(key, v Value) {
	switch i := position(key); {
	case i > 0 && i <= len(t.list):
		t.list[i-1] = v
		t.trim()
	case i == len(t.list)+1 && v != nil:
		t.take(i)
		for ; v != nil; v = t.take(len(t.list) + 1) {
			t.list = append(t.list, v)
		}
	default:
		t.setEntry(key, v)
	}
}

// All yields every key and value.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		for e, at := t.from(0); e.key != nil && yield(e.key, e.value); {
			e, at = t.from(at + 1)
		}
	}
}

// Freeze makes the table read-only for scripts, with every table that it leads to.
func (t *Table) Freeze() {
	if t == nil || t.readOnly {
		return
	}
	t.readOnly = true
	t.meta.Freeze()
	for _, v := range t.All() {
		inner, _ := v.(*Table)
		inner.Freeze()
	}
}

// SetMetatable is setmetatable().
func (t *Table) SetMetatable(meta *Table) {
	t.meta = meta
}

// position returns a key that is an integer, and otherwise 0.
func position(key Value) int {
	if n, isNumber := key.(Number); isNumber && Number(int(n)) == n {
		return int(n)
	}
	return 0
}

func (t *Table) trim() {
	for len(t.list) > 0 && t.list[len(t.list)-1] == nil {
		t.list = t.list[:len(t.list)-1]
	}
}

func (t *Table) find(key Value) int {
	if t.index == nil {
		return slices.IndexFunc(t.entries, func(e entry) bool { return e.key == key })
	}
	if at, found := t.index[key]; found {
		return at
	}
	return -1
}

// take removes the entry of a key that is moving to the list.
func (t *Table) take(i int) Value {
	at := t.find(Number(i))
	if at < 0 {
		return nil
	}
	v := t.entries[at].value
	t.setEntry(Number(i), nil)
	t.entries[at].key = nil
	delete(t.index, Number(i))
	return v
}

func (t *Table) setEntry(key, v Value) {
	if at := t.find(key); at >= 0 {
		if t.entries[at].value == nil {
			t.vacant--
		}
		if t.entries[at].value = v; v == nil {
			t.vacant++
		}
		return
	}
	if v == nil {
		return
	}
	if t.vacant > len(t.entries)/2 {
		t.entries = slices.DeleteFunc(t.entries, func(e entry) bool { return e.value == nil })
		t.index, t.vacant = nil, 0
	}
	t.entries = append(t.entries, entry{key, v})
	if t.index != nil {
		t.index[key] = len(t.entries) - 1
	} else if len(t.entries) > searchedEntries {
		t.index = make(map[Value]int, len(t.entries))
		for at, e := range t.entries {
			t.index[e.key] = at
		}
	}
}

// from returns the first pair at or after a place, counted through the list and
// then the entries. Its key is nil at the end.
func (t *Table) from(place int) (entry, int) {
	for ; place < len(t.list); place++ {
		if t.list[place] != nil {
			return entry{Number(place + 1), t.list[place]}, place
		}
	}
	for ; place < len(t.list)+len(t.entries); place++ {
		if e := t.entries[place-len(t.list)]; e.value != nil {
			return e, place
		}
	}
	return entry{}, place
}

// next returns the pair after a key, or the first after nil.
func (t *Table) next(key Value) (e entry, known bool) {
	place := position(key)
	if key != nil && (place < 1 || place > len(t.list)) {
		at := t.find(key)
		// An unknown position is one that was trimmed during the traversal.
		if at < 0 && place < 1 {
			return entry{}, false
		}
		place = len(t.list) + at + 1
	}
	e, _ = t.from(place)
	return e, true
}
