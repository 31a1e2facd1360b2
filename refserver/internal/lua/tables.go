package lua

import "sort"

var tableFunctions = map[string]Builtin{
	"concat":   concat,
	"foreach":  forEach,
	"foreachi": forEachInList,
	"getn":     func(c Call) []Value { return c.Return(Number(c.table(1).Len())) },
	"insert":   insert,
	"maxn":     maxN,
	"remove":   remove,
	"sort":     sortList,
	"setn": func(c Call) []Value {
		c.Errorf("'setn' is obsolete")
		return nil
	},
}

func concat(c Call) []Value {
	t, separator, out := c.table(1), c.StringOr(2, ""), c.NewBuffer()
	for i, last := c.IntOr(3, 1), c.IntOr(4, t.Len()); i <= last; i++ {
		v := t.At(i)
		if c.Spend(1); !isText(v) {
			c.Errorf("invalid value (%s) at index %d in table for 'concat'", TypeName(v), i)
		}
		if out.addText(v); i < last {
			out.Add(separator)
		}
	}
	return c.Return(out.Value())
}

func forEach(c Call) []Value {
	t, visit := c.table(1), c.function(2)
	for k, v := range t.All() {
		if result := nth(c.Call(visit, k, v), 0); !result.IsNil() {
			return c.Return(result)
		}
	}
	return nil
}

func forEachInList(c Call) []Value {
	t, visit := c.table(1), c.function(2)
	for i := range t.Len() {
		if result := nth(c.Call(visit, Number(i+1), t.At(i+1)), 0); !result.IsNil() {
			return c.Return(result)
		}
	}
	return nil
}

func insert(c Call) []Value {
	t := c.writableTable(1)
	last := t.Len()
	place := last + 1
	if len(c.Args) == 3 {
		place = c.Int(2)
	} else if len(c.Args) != 2 {
		c.Errorf("wrong number of arguments to 'insert'")
	}
	c.move(t, place, last, +1)
	t.Set(Number(place), c.Args[len(c.Args)-1])
	return nil
}

func remove(c Call) []Value {
	t := c.writableTable(1)
	last := t.Len()
	place := c.IntOr(2, last)
	if place < 1 || place > last {
		return nil
	}
	removed := t.At(place)
	c.move(t, place+1, last, -1)
	t.Set(Number(last), Nil())
	return c.Return(removed)
}

// move shifts the values from first to last one place up or down.
func (m *Machine) move(t *Table, first, last, by int) {
	for ; first <= last; m.Spend(1) {
		switch {
		case min(first, first+by) >= 1 && max(last, last+by) <= len(t.array):
			m.Spend(copy(t.array[first-1+by:], t.array[first-1:last]) / bytesPerStep)
			return
		case by > 0:
			t.Set(Number(last+1), t.At(last))
			last--
		default:
			t.Set(Number(first-1), t.At(first))
			first++
		}
	}
}

func maxN(c Call) []Value {
	var greatest float64
	for key := range c.table(1).All() {
		c.Spend(1)
		if n, isNumber := key.AsNumber(); isNumber {
			greatest = max(greatest, n)
		}
	}
	return c.Return(Number(greatest))
}

// sorter orders values by a function or, if that is nil, by <.
type sorter struct {
	*Machine
	values []Value
	before Value
}

func (s *sorter) Len() int      { return len(s.values) }
func (s *sorter) Swap(i, j int) { s.values[i], s.values[j] = s.values[j], s.values[i] }

func (s *sorter) Less(i, j int) bool {
	if s.Spend(1); s.before.IsNil() {
		return s.less(s.values[i], s.values[j])
	}
	return Truth(nth(s.Call(s.before, s.values[i], s.values[j]), 0))
}

// sortList sorts a copy, since the comparison may change the table.
func sortList(c Call) []Value {
	t, s := c.writableTable(1), &sorter{Machine: c.Machine}
	if !c.Arg(2).IsNil() {
		s.before = c.function(2)
	}
	s.values = make([]Value, 0, len(t.array))
	for i := range t.Len() {
		c.Spend(1)
		s.values = append(s.values, t.At(i+1))
	}
	sort.Sort(s)
	for i, v := range s.values {
		t.Set(Number(i+1), v)
	}
	return nil
}
