package table

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func key(n int) []byte { return []byte(strconv.Itoa(n)) }

func expectContents(t *testing.T, table *Table[int], model map[string]int) {
	t.Helper()
	if table.Len() != len(model) || !maps.Equal(maps.Collect(table.All()), model) {
		t.Fatalf("the table has %d keys and differs from its model of %d", table.Len(), len(model))
	}
	for k, want := range model {
		if got, found := table.Get([]byte(k)); !found || got != want {
			t.Fatalf("Get(%q) = %d, %v; want %d", k, got, found, want)
		}
	}
}

func TestTableAndItsClonesMatchMaps(t *testing.T) {
	for _, keys := range []int{5, 40, 900, 20_000} {
		random := rand.New(rand.NewPCG(1, uint64(keys)))
		tables := make([]Table[int], 2)
		models := []map[string]int{{}, {}}
		for round := range 12 {
			deleteChance := []float64{0.1, 0.5, 1, 1}[round%4]
			for step := range 2 * keys {
				which := min(random.IntN(8), 1)
				k := key(random.IntN(keys))
				_, present := models[which][string(k)]
				var sawPresent bool
				if random.Float64() < deleteChance {
					_, sawPresent = tables[which].Delete(k)
					delete(models[which], string(k))
				} else {
					sawPresent = !tables[which].Set(k, step)
					models[which][string(k)] = step
				}
				if sawPresent != present {
					t.Fatalf("key %s: present = %v, want %v", k, sawPresent, present)
				}
			}
			expectContents(t, &tables[0], models[0])
			expectContents(t, &tables[1], models[1])
			tables[0] = tables[1].Clone()
			models[0] = maps.Clone(models[1])
		}
	}
}

func TestEditLeavesACloneAlone(t *testing.T) {
	var table Table[int]
	table.Set(key(1), 1)
	clone := table.Clone()
	*table.Edit(key(1)) = 2
	expectContents(t, &table, map[string]int{"1": 2})
	expectContents(t, &clone, map[string]int{"1": 1})
}

func TestSmallTableKeepsInsertionOrder(t *testing.T) {
	var table Table[int]
	var want, got []int
	for n := range Ordered {
		table.Set(key(n), n)
	}
	for n := range Ordered {
		if n%3 == 0 {
			table.Delete(key(n))
		} else {
			want = append(want, n)
		}
	}
	for _, n := range table.All() {
		got = append(got, n)
	}
	if !slices.Equal(got, want) {
		t.Errorf("order = %v", got)
	}
}

func TestScanVisitsLastingKeysOnceWhileTheTableResizes(t *testing.T) {
	const lasting, passing = 300, 6000
	var table Table[int]
	for n := range lasting {
		table.Set(key(n), n)
	}
	visits := map[int]int{}
	for cursor, calls := uint64(0), 0; cursor != 0 || calls == 0; calls++ {
		cursor = table.Scan(cursor, 50, func(_ string, n int) { visits[n]++ })
		for n := lasting; n < passing; n++ {
			if calls%2 == 0 {
				table.Set(key(n), n)
			} else {
				table.Delete(key(n))
			}
		}
	}
	for n := range lasting {
		if visits[n] != 1 {
			t.Fatalf("key %d was visited %d times", n, visits[n])
		}
	}
}

func TestRandomIsFairAfterMostKeysAreDeleted(t *testing.T) {
	const left, drawsEach = 1000, 200
	var table Table[int]
	for n := range 50 * left {
		table.Set(key(n), n)
	}
	for n := left; n < 50*left; n++ {
		table.Delete(key(n))
	}
	if len(table.pages) > 16 {
		t.Errorf("%d keys still take %d pages", left, len(table.pages))
	}
	random := rand.New(rand.NewPCG(1, 2))
	draws := make([]int, left)
	for range left * drawsEach {
		_, n, _ := table.Random(random)
		draws[n]++
	}
	if slices.Min(draws) < drawsEach/2 || slices.Max(draws) > drawsEach*3/2 {
		t.Errorf("keys were drawn %d to %d times, want about %d", slices.Min(draws), slices.Max(draws), drawsEach)
	}
}

func TestWarmFindsTheValues(t *testing.T) {
	var table Table[int]
	for n := range 5000 {
		table.Set(key(n), n)
	}
	found := make([]*int, WarmBatch)
	table.Warm([][]byte{key(7), []byte("absent"), key(4999)}, found)
	// Warm goes by 32 bits of hash, so a key may be taken for another that shares them.
	for at, n := range map[int]int{0: 7, 2: 4999} {
		if found[at] == nil || hashBytes(key(*found[at])) != hashBytes(key(n)) {
			t.Errorf("key %d was not found", n)
		}
	}
}

func TestPagesSplitSteadilyAsTheTableGrows(t *testing.T) {
	var table Table[int]
	for n := 1; n <= 200_000; n++ {
		table.Set(key(n), n)
		if full := float64(n) / float64(len(table.pages)*pageCapacity); n >= 100_000 && (full < 0.6 || full > 0.8) {
			t.Fatalf("with %d keys the pages are %.0f%% full, want about 70%%", n, 100*full)
		}
	}
}
