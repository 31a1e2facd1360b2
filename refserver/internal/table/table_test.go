package table

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func filled(keys int) *Table {
	var table Table
	for n := range keys {
		table.Set(strconv.Itoa(n), "")
	}
	return &table
}

// put marks the records with data of odd length.
func put(table *Table, key, data string) (added bool) {
	place := table.Locate(key)
	r, room := NewRecord(key, len(data))
	copy(room, data)
	if len(data)%3 == 0 {
		r = new(Holder).Hold(r)
	}
	table.Store(place, r, len(data)%2 == 1)
	return !place.Record.Exists()
}

func expectContents(t *testing.T, table *Table, model map[string]string) {
	t.Helper()
	got, size, slots := map[string]string{}, table.Overhead(), 0
	for r := range table.All() {
		key, data := r.Open()
		if got[key], size = string(data), size+r.Size(); table.Get(key) != r {
			t.Fatalf("Get(%q) misses its record", key)
		}
	}
	if table.Len() != len(model) || !maps.Equal(got, model) {
		t.Fatalf("the table has %d keys and differs from its model of %d", table.Len(), len(model))
	}
	for _, p := range table.pages {
		slots += len(p.hashes)
	}
	if size != table.Size() || slots != table.slots {
		t.Fatalf("the table counts %d bytes and %d slots, and has %d and %d", table.Size(), table.slots, size, slots)
	}
	maps.DeleteFunc(got, func(_, data string) bool { return len(data)%2 == 0 })
	var marked []string
	for cursor, calls := uint64(0), 0; cursor != 0 || calls == 0; calls++ {
		cursor = table.ScanMarked(cursor, 7, func(r Record) { marked = append(marked, r.Key()) })
	}
	if slices.Sort(marked); table.Marked() != len(got) || !slices.Equal(marked, slices.Sorted(maps.Keys(got))) {
		t.Fatalf("%d records are marked and %d were scanned, want %d", table.Marked(), len(marked), len(got))
	}
	if len(got) > 0 && got[table.RandomMarked(rand.New(rand.NewPCG(1, 2))).Key()] == "" {
		t.Fatal("RandomMarked gave a record without a mark")
	}
}

func TestTableAndItsClonesMatchMaps(t *testing.T) {
	for _, keys := range []int{5, 40, 900, 10_000} {
		random := rand.New(rand.NewPCG(1, uint64(keys)))
		tables := []*Table{{}, {}}
		models := []map[string]string{{}, {}}
		for round := range 12 {
			deleteChance := []float64{0.1, 0.5, 1, 1}[round%4]
			for range 2 * keys {
				which := min(random.IntN(8), 1)
				n := random.IntN(keys)
				key := strings.Repeat(strconv.Itoa(n)+" ", min(n, 1)+n%50/49*60)
				_, present := models[which][key]
				var sawPresent bool
				if random.Float64() < deleteChance {
					sawPresent = tables[which].Delete(key).Exists()
					delete(models[which], key)
				} else {
					models[which][key] = strings.Repeat("x", random.IntN(1+random.IntN(200)))
					sawPresent = !put(tables[which], key, models[which][key])
				}
				if sawPresent != present {
					t.Fatalf("key %s: present = %v, want %v", key, sawPresent, present)
				}
			}
			expectContents(t, tables[0], models[0])
			expectContents(t, tables[1], models[1])
			tables[0] = tables[1].Clone()
			models[0] = maps.Clone(models[1])
		}
	}
}

func TestScanVisitsLastingKeysOnceWhileTheTableResizes(t *testing.T) {
	const lasting, passing = 300, 6000
	table := filled(lasting)
	visits := map[string]int{}
	for cursor, calls := uint64(0), 0; cursor != 0 || calls == 0; calls++ {
		cursor = table.Scan(cursor, 50, func(r Record) { visits[r.Key()]++ })
		for n := lasting; n < passing; n++ {
			if calls%2 == 0 {
				table.Set(strconv.Itoa(n), "")
			} else {
				table.Delete(strconv.Itoa(n))
			}
		}
	}
	for n := range lasting {
		if got := visits[strconv.Itoa(n)]; got != 1 {
			t.Fatalf("key %d was visited %d times", n, got)
		}
	}
}

func TestRandomIsFairAfterMostKeysAreDeleted(t *testing.T) {
	const left, drawsEach = 1000, 200
	table := filled(50 * left)
	for n := left; n < 50*left; n++ {
		table.Delete(strconv.Itoa(n))
	}
	if len(table.pages) > 16 {
		t.Errorf("%d keys still take %d pages", left, len(table.pages))
	}
	random := rand.New(rand.NewPCG(1, 2))
	draws := make([]int, left)
	for range left * drawsEach {
		n, _ := strconv.Atoi(table.Random(random).Key())
		draws[n]++
	}
	if slices.Min(draws) < drawsEach/2 || slices.Max(draws) > drawsEach*3/2 {
		t.Errorf("keys were drawn %d to %d times, want about %d", slices.Min(draws), slices.Max(draws), drawsEach)
	}
}

func TestATableTakesLittleBesideItsRecords(t *testing.T) {
	var table Table
	for n := 1; n <= 100_000; n++ {
		table.Set(strconv.Itoa(n), "")
		if each := table.Overhead() / int64(n); n >= 10_000 && each > 21 {
			t.Fatalf("with %d keys the table takes %d bytes for each", n, each)
		}
	}
}

func TestRoomThatWasReservedInVainIsGivenUp(t *testing.T) {
	var table Table
	table.Reserve(100_000)
	model := map[string]string{"a": "1", "b": "22"}
	for key, data := range model {
		put(&table, key, data)
	}
	if table.Trim(); table.Overhead() > 1000 {
		t.Errorf("two keys take %d bytes", table.Overhead())
	}
	expectContents(t, &table, model)
}
