package lua

import (
	"slices"
	"sort"
)

var tableFunctions = map[string]Builtin{
	"concat":   concat,
	"foreach":  forEach,
	"foreachi": forEachInList,
	"getn":     func(c Call) []Value { return Values(Number(c.table(1).Len())) },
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
		text, isText := ToString(t.At(i))
		if !isText {
			c.Errorf("invalid value (%s) at index %d in table for 'concat'", TypeName(t.At(i)), i)
		}
		if out.Add(text); i < last {
			out.Add(separator)
		}
	}
	return Values(out.Value())
}

func forEach(c Call) []Value {
	t, visit := c.table(1), c.function(2)
	for e, _ := t.next(nil); e.key != nil; e, _ = t.next(e.key) {
		if result := nth(c.Call(visit, e.key, e.value), 0); result != nil {
			return Values(result)
		}
	}
	return nil
}

func forEachInList(c Call) []Value {
	t, visit := c.table(1), c.function(2)
	for i := range t.Len() {
		if result := nth(c.Call(visit, Number(i+1), t.At(i+1)), 0); result != nil {
			return Values(result)
		}
	}
	return nil
}

func insert(c Call) []Value {
	t := c.writableTable(1)
	place := t.Len() + 1
	if len(c.Args) == 3 {
		place = c.Int(2)
	} else if len(c.Args) != 2 {
		c.Errorf("wrong number of arguments to 'insert'")
	}
	for i := t.Len(); i >= place; i-- {
		c.Spend(1)
		t.Set(Number(i+1), t.At(i))
	}
	t.Set(Number(place), c.Args[len(c.Args)-1])
	return nil
}

func remove(c Call) []Value {
	t := c.writableTable(1)
	place := c.IntOr(2, t.Len())
	if place < 1 || place > t.Len() {
		return nil
	}
	c.Spend((t.Len() - place) / bytesPerStep)
	removed := t.At(place)
	t.list = slices.Delete(t.list, place-1, place)
	t.trim()
	return Values(removed)
}

func maxN(c Call) []Value {
	var greatest Number
	for key := range c.table(1).All() {
		c.Spend(1)
		if n, isNumber := key.(Number); isNumber {
			greatest = max(greatest, n)
		}
	}
	return Values(greatest)
}

// sortList sorts a copy, since the comparison may change the table.
func sortList(c Call) []Value {
	t, less := c.writableTable(1), c.less
	if c.Arg(2) != nil {
		before := c.function(2)
		less = func(a, b Value) bool { return Truth(nth(c.Call(before, a, b), 0)) }
	}
	sorted := slices.Clone(t.list)
	sort.Slice(sorted, func(i, j int) bool {
		c.Spend(1)
		return less(sorted[i], sorted[j])
	})
	for i, v := range sorted {
		t.Set(Number(i+1), v)
	}
	return nil
}
