package lua

import (
	"iter"
	"math"
)

// Table is Lua's one container. Its methods ignore metamethods and the
// read-only mark. The zero value is empty.
//
// Scripts can see a table's layout, in the order of its keys and in the length
// of a list with gaps. So each key is kept where Redis's Lua would keep it.
type Table struct {
	// array holds the keys from 1, and may have nil anywhere.
	array []Value
	// nodes holds the other keys. Its length is 0 or a power of two.
	nodes []node
	meta  *Table
	// free is where the search for an unused node goes on, downwards.
	free     int32
	readOnly bool
}

// NewGrownList is a list of so many values, in an array of the size that it
// would have if they had been added one by one.
func NewGrownList(length int, value func() Value) *Table {
	t := newTable(ceilingPower(length), 0)
	for i := range length {
		t.array[i] = value()
	}
	return t
}

// NewRecord returns a table with one field.
func NewRecord(name string, v Value) Value {
	t := newTable(0, 1)
	t.add(keyOf(String(name)), v)
	return t.Value()
}

// tableWith allocates a table together with room for its contents.
type tableWith[Room any] struct {
	Table
	room Room
}

// newTable has an array of a size, and nodes for so many keys. A small table
// takes one allocation.
func newTable(size, keys int) *Table {
	var t *Table
	switch {
	case 0 < keys && keys <= 2:
		both := &tableWith[[2]node]{}
		t, both.nodes = &both.Table, both.room[:0]
	case 0 < keys && keys <= 4:
		both := &tableWith[[4]node]{}
		t, both.nodes = &both.Table, both.room[:0]
	case 0 < size && size <= 2:
		both := &tableWith[[2]Value]{}
		t, both.array = &both.Table, both.room[:size]
	default:
		t = &Table{}
	}
	if size > len(t.array) {
		t.array = make([]Value, size)
	}
	t.makeNodes(keys)
	return t
}

// Len is the # operator: an index that has a value while the next has none.
func (t *Table) Len() int {
	present, absent := 0, len(t.array)
	if absent > 0 && t.array[absent-1].IsNil() {
		for absent-present > 1 {
			if middle := (present + absent) >> 1; t.array[middle-1].IsNil() {
				absent = middle
			} else {
				present = middle
			}
		}
		return present
	}
	if len(t.nodes) == 0 {
		return len(t.array)
	}
	return t.lenBeyondArray()
}

func (t *Table) lenBeyondArray() int {
	present, absent := len(t.array), len(t.array)+1
	for !t.At(absent).IsNil() {
		if absent > math.MaxInt32/2 {
			return t.Prefix()
		}
		present, absent = absent, 2*absent
	}
	for absent-present > 1 {
		if middle := (present + absent) >> 1; t.At(middle).IsNil() {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

// Prefix returns how many values come before the first nil.
func (t *Table) Prefix() (n int) {
	for !t.At(n + 1).IsNil() {
		n++
	}
	return n
}

// Count returns how many keys have a value.
func (t *Table) Count() (n int) {
	for range t.All() {
		n++
	}
	return n
}

// element returns the place of a key in the array, or nil.
func (t *Table) element(k Value) *Value {
	if i := int(k.number()); k.isNumber() && float64(i) == k.number() && uint(i-1) < uint(len(t.array)) {
		return &t.array[i-1]
	}
	return nil
}

// Get returns the value at a key.
func (t *Table) Get(k Value) Value {
	if place := t.element(k); place != nil {
		return *place
	}
	if len(t.nodes) == 0 {
		return Nil()
	}
	return t.hashed(keyOf(k))
}

// At is Get for an integer.
func (t *Table) At(i int) Value {
	if uint(i-1) < uint(len(t.array)) {
		return t.array[i-1]
	}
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
func (t *Table) Set(k, v Value) {
	if place := t.element(k); place != nil {
		*place = v
	} else {
		t.setHashed(keyOf(k), v)
	}
}

// All yields every key and value.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(k, v Value) bool) {
		for k, v, rest := t.from(0); !k.IsNil() && yield(k, v); {
			k, v, rest = t.from(rest)
		}
	}
}

// from returns the first pair at or after a place, counted through the array and
// then the nodes, and the place after it. The key is nil at the end.
func (t *Table) from(place int) (k, v Value, rest int) {
	for ; place < len(t.array); place++ {
		if v := t.array[place]; !v.IsNil() {
			return Number(place + 1), v, place + 1
		}
	}
	for ; place < len(t.array)+len(t.nodes); place++ {
		if n := &t.nodes[place-len(t.array)]; !n.value.IsNil() {
			return n.key, n.value, place + 1
		}
	}
	return Nil(), Nil(), place
}

// keyAt returns the key at a place, or nil if the table has no such place.
func (t *Table) keyAt(place int) Value {
	switch {
	case place < 0 || place >= len(t.array)+len(t.nodes):
		return Nil()
	case place < len(t.array):
		return Number(place + 1)
	}
	return t.nodes[place-len(t.array)].key
}

// after returns the place that follows a key's, or the first for nil.
func (t *Table) after(k key) (place int, known bool) {
	if k.IsNil() {
		return 0, true
	}
	if t.element(k.Value) != nil {
		return int(k.number()), true
	}
	at := t.find(k)
	return len(t.array) + at + 1, at >= 0
}

// Freeze makes the table read-only for scripts, with every table that it leads to.
func (t *Table) Freeze() {
	if t == nil || t.readOnly {
		return
	}
	t.readOnly = true
	t.meta.Freeze()
	for _, v := range t.All() {
		v.Table().Freeze()
	}
}

// SetMetatable is setmetatable().
func (t *Table) SetMetatable(meta *Table) {
	t.meta = meta
}
