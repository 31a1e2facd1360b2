package lua

import (
	"maps"
	"strconv"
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
		// The model knows keys and values by their texts, which all differ.
		table, model := &Table{}, map[string]string{}
		for i, key := range rapid.SliceOfN(keys, 0, 120).Draw(t, "keys") {
			if rapid.IntRange(0, 2).Draw(t, "clear") == 0 {
				table.Set(key, Nil())
				delete(model, Describe(key))
			} else {
				table.Set(key, Number(i))
				model[Describe(key)] = strconv.Itoa(i)
			}
			if n := table.Len(); n > 0 && model[strconv.Itoa(n)] == "" || model[strconv.Itoa(n+1)] != "" {
				t.Fatalf("%d is no border of %v", n, model)
			}
		}
		got := map[string]string{}
		for key, v := range table.All() {
			got[Describe(key)] = Describe(v)
		}
		if !maps.Equal(got, model) {
			t.Fatalf("holds %v, want %v", got, model)
		}
		// Clearing during a traversal must neither skip nor repeat a key.
		for key, _, _ := table.from(0); !key.IsNil(); {
			if model[Describe(key)] != Describe(table.Get(key)) {
				t.Fatalf("next gave %s twice", Describe(key))
			}
			delete(model, Describe(key))
			table.Set(key, Nil())
			place, _ := table.after(keyOf(key))
			key, _, _ = table.from(place)
		}
		if len(model) > 0 {
			t.Fatalf("next skipped %v", model)
		}
	})
}
