package check_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// fileOf returns an RDB in the format of a server.
func fileOf(t *testing.T, server rdb.Servers, entries ...rdb.Entry) string {
	t.Helper()
	var file bytes.Buffer
	encoder := rdb.NewEncoder(&file, rdb.EncoderOptions{Format: server.Header()})
	for _, entry := range entries {
		_ = encoder.Key(entry) // Close repeats the error.
	}
	if err := encoder.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func diffOf(t *testing.T, a, b string) reports.DataDiff {
	t.Helper()
	diff, err := check.Diff(t.Context(), check.DiffConfig{Inputs: [2]check.Input{textInput("a", a), textInput("b", b)}})
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(i))
	}
	return names
}

func TestEncodingAndOrderAreNoDifference(t *testing.T) {
	entries := func(order func([]string), zero float64) (entries []rdb.Entry) {
		for _, size := range []int{3, 3000} {
			names := numbered(size)
			order(names)
			var members rdb.SortedSet
			var fields rdb.Hash
			for _, name := range names {
				members, fields = append(members, rdb.Member{Name: name, Score: zero}), append(fields, rdb.Field{Name: name, Value: name})
			}
			for _, value := range []rdb.Value{rdb.Set(names), members, fields, rdb.List(numbered(size))} {
				entries = append(entries, rdb.Entry{Key: fmt.Append(nil, len(entries)), Value: value})
			}
		}
		return entries
	}
	a, b := entries(func([]string) {}, 0), entries(slices.Reverse, math.Copysign(0, -1))
	slices.Reverse(b)
	if diff := diffOf(t, fileOf(t, rdb.Redis62, a...), fileOf(t, rdb.Valkey91, b...)); diff.Outcome() != reports.Clean || diff.Keys != [2]int64{8, 8} {
		t.Errorf("%+v", diff)
	}
}

func TestEachDifferenceIsToldWithItsKey(t *testing.T) {
	const stream = "XADD k 1 f v;XADD k 2 f v;XGROUP CREATE k g 0"
	for _, c := range []struct{ a, b, want string }{
		{"SET k v", "SET l v;DEL l", "only-in-a: only in A"},
		{"SET l v;DEL l", "SET k v PXAT 1000", "only-in-b: only in B, with expiry 1970-01-01T00:00:01.000Z"},
		{"SET k v", "SELECT 1;SET k v", "only-in-a: only in A|only-in-b: only in B"},
		{"SADD k v", "RPUSH k v", "type: type set in A, list in B"},
		{"SET k v", "SET k v PXAT 1", "expiry: expiry none in A, 1970-01-01T00:00:00.001Z in B"},
		{"SET k 1", "SET k 01", "value: the content differs; length 1 in A, 2 in B"},
		{"RPUSH k a b c", "RPUSH k a c b", "value: 2 elements differ (first: index 1)"},
		{"RPUSH k ab c", "RPUSH k a bc", "value: 2 elements differ (first: index 0)"},
		{"SADD k a b", "SADD k b c", "value: 1 member is only in A (a); 1 member is only in B (c)"},
		{"ZADD k 1 a 2 b", "ZADD k 2 a 1 b", "value: 2 members differ (first: a)"},
		{"HSET k a 1 b 2", "HSET k a 2 b 1", "value: 2 fields differ (first: a)"},
		{"HSET k a b", "HSET k b a", "value: 1 field is only in A (a); 1 field is only in B (b)"},
		{"HSET k a 1", "HSETEX k PXAT 9 FIELDS 1 a 1", "value: 1 field expiry is only in B (a)"},
		{"ARSET k 1 a", "ARSET k 1 a;ARSEEK k 5", "value: the index of the last insert differs"},
		{"XADD k 1 a 1 b 2", "XADD k 1 b 2 a 1", "value: 1 entry differs (1-0)"},
		{stream, stream + ";XSETID k 9", "value: the last ID differs"},
		{stream, stream + ";XSETID k 2 ENTRIESADDED 7", "value: entries added 2 in A, 7 in B"},
		{stream, stream + ";XGROUP SETID k g 1", "value: 1 group differs (g)"},
		{stream, stream + ";XCLAIM k g c 0 1 TIME 5 FORCE", "value: 1 consumer is only in B (c of g); 1 pending entry is only in B (1-0 of g)"},
		{"VADD k VALUES 1 1 e", "VADD k VALUES 1 2 e", "not-comparable: only a server that loads the AOF can work out its value"},
	} {
		diff := diffOf(t, logOf(strings.Split(c.a, ";")...), logOf(strings.Split(c.b, ";")...))
		var got []string
		for _, d := range diff.Differences {
			got = append(got, fmt.Sprintf("%s: %s", d.Kind, d.Detail))
			if d.Key != "k" {
				t.Errorf("%+v", d)
			}
		}
		if strings.Join(got, "|") != c.want || diff.Outcome() == reports.Clean {
			t.Errorf("%s against %s: got %q", c.a, c.b, got)
		}
	}
	if got := diffOf(t, libraryLine, strings.Replace(libraryLine, "1", "2", 1)).Differences; len(got) != 1 || got[0].Detail != "the source differs" {
		t.Errorf("%+v", got)
	}
}

func TestAllDifferencesAreCountedThoughFewerAreListed(t *testing.T) {
	var entries []rdb.Entry
	for _, name := range numbered(1500) {
		entries = append(entries, rdb.Entry{Key: []byte(name), Value: rdb.String{}})
	}
	if diff := diffOf(t, fileOf(t, rdb.Redis72, entries...), fileOf(t, rdb.Redis72)); len(diff.Differences) != 1000 || diff.Counts[reports.OnlyInA] != 1500 {
		t.Errorf("%d are listed of %v", len(diff.Differences), diff.Counts)
	}
}

func TestADamagedFileIsNotCompared(t *testing.T) {
	key := rdb.Entry{Key: []byte("k"), Value: rdb.String("a value")}
	valid := fileOf(t, rdb.Redis72, key)
	for _, damaged := range []string{string(fixtures.Flip([]byte(valid), len(valid)-11, 1)), valid[:len(valid)-3], fileOf(t, rdb.Redis72, key, key), "text"} {
		if diff, err := check.Diff(t.Context(), check.DiffConfig{Inputs: [2]check.Input{textInput("a", valid), textInput("b", damaged)}}); err == nil {
			t.Errorf("%q: %+v", damaged, diff)
		}
	}
}

// heapWatcher is a context that notes the largest live heap at the moments when a reader looks at it.
type heapWatcher struct {
	context.Context
	looks int
	peak  uint64
}

func (w *heapWatcher) Err() error {
	w.looks++
	if w.looks < 100 && w.looks%3 == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return w.Context.Err()
}

func TestAHugeKeyIsComparedInLittleMemory(t *testing.T) {
	const elements, size = 30_000, 2000
	var paths [2]string
	for side := range paths {
		fields := make(rdb.Hash, elements)
		padding := strings.Repeat("0123456789", size/10)
		for i := range fields {
			fields[i] = rdb.Field{Name: fmt.Sprint(i), Value: padding}
		}
		fields[12_345].Value = fmt.Sprint(side)
		paths[side] = saveFile(t, "dump.rdb", []byte(fileOf(t, rdb.Redis72, rdb.Entry{Key: []byte("k"), Value: fields})))
	}
	var before runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	watcher := &heapWatcher{Context: t.Context()}
	diff, err := check.Diff(watcher, check.DiffConfig{Inputs: [2]check.Input{{Path: paths[0]}, {Path: paths[1]}}})
	if err != nil || len(diff.Differences) != 1 || diff.Differences[0].Detail != "1 field differs (12345)" {
		t.Fatalf("%+v, %v", diff, err)
	}
	if watcher.peak == 0 || watcher.peak > before.HeapAlloc+elements*size/4 {
		t.Errorf("the heap went from %d to %d bytes for a key of %d", before.HeapAlloc, watcher.peak, elements*size)
	}
}
