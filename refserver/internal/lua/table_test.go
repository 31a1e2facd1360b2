package lua

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

// LimitGrowth lets a test meet the memory limit without gigabytes.
func (m *Machine) LimitGrowth(bytes uint64) {
	m.growth = bytes
}

func TestTableBehavesAsAMap(t *testing.T) {
	keys := rapid.OneOf(
		rapid.Map(rapid.IntRange(-2, 12), func(n int) Value { return Number(n) }),
		rapid.Map(rapid.StringMatching("[a-m]"), func(s string) Value { return String(s) }),
	)
	rapid.Check(t, func(t *rapid.T) {
		table, model := &Table{}, map[Value]Value{}
		for i, key := range rapid.SliceOfN(keys, 0, 120).Draw(t, "keys") {
			if rapid.IntRange(0, 2).Draw(t, "clear") == 0 {
				table.Set(key, nil)
				delete(model, key)
			} else {
				table.Set(key, Number(i))
				model[key] = Number(i)
			}
			if n := table.Len(); n > 0 && model[Number(n)] == nil || model[Number(n+1)] != nil {
				t.Fatalf("%d is no border of %v", n, model)
			}
		}
		if got := maps.Collect(table.All()); !maps.Equal(got, model) {
			t.Fatalf("holds %v, want %v", got, model)
		}
		// Clearing during a traversal must neither skip nor repeat a key.
		for e, _ := table.next(nil); e.key != nil; e, _ = table.next(e.key) {
			if model[e.key] != table.Get(e.key) {
				t.Fatalf("next gave %v twice", e.key)
			}
			delete(model, e.key)
			table.Set(e.key, nil)
		}
		if len(model) > 0 {
			t.Fatalf("next skipped %v", model)
		}
	})
}
