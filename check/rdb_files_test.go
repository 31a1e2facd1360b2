package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// storedKey is where a key lies in an RDB, and its bytes there, expiry included.
type storedKey struct {
	db, start, end int
	bytes          string
}

// storedKeys returns the keys of a valid RDB by name, each with a record for every database that has it.
func storedKeys(t testing.TB, data []byte) map[string][]storedKey {
	t.Helper()
	keys := map[string][]storedKey{}
	decoder, err := rdb.NewDecoder(bytes.NewReader(data))
	for err == nil {
		var r *rdb.Record
		if r, err = decoder.Next(); err == nil && r.Kind == rdb.KindKey {
			keys[string(r.Key)] = append(keys[string(r.Key)], storedKey{r.DB, int(r.Offset), int(r.End), string(data[r.Offset:r.End])})
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return keys
}

// encodeRDB writes databases, by their numbers, as a server does.
func encodeRDB(options rdb.EncoderOptions, databases ...[]rdb.Entry) []byte {
	var file bytes.Buffer
	encoder := rdb.NewEncoder(&file, options)
	encoder.Aux("redis-ver", "7.2.0")
	encoder.Aux("redis-bits", "64")
	for db, entries := range databases {
		expiring := 0
		for _, entry := range entries {
			if entry.HasExpiry {
				expiring++
			}
		}
		if len(entries) > 0 {
			encoder.Database(db, len(entries), expiring)
		}
		for _, entry := range entries {
			entry.DB = db
			_ = encoder.Key(entry)
		}
	}
	if err := encoder.Close(); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func stringEntry(key, value string) rdb.Entry {
	return rdb.Entry{Key: []byte(key), Value: rdb.String(value)}
}

func smallEntries(prefix string, n int) []rdb.Entry {
	entries := make([]rdb.Entry, n)
	for i := range entries {
		entries[i] = stringEntry(fmt.Sprintf("%s:%d", prefix, i), fmt.Sprintf("value:%d", i))
	}
	return entries
}

func randomBytes(random *rand.Rand, n int) string {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return string(data)
}

// mixedEntries returns keys of every type and encoding, with names in one of several styles.
func mixedEntries(random *rand.Rand, n int) []rdb.Entry {
	style, expiring := random.IntN(4), random.IntN(3)
	word := func(i int) string {
		return []string{fmt.Sprint(i), fmt.Sprint("field", i), fmt.Sprint(i, randomBytes(random, 9)), fmt.Sprintf("%070d", i)}[random.IntN(4)]
	}
	entries := make([]rdb.Entry, n)
	for i := range entries {
		name := []string{
			fmt.Sprint("key:", random.Uint32(), ":", i),
			fmt.Sprint([]string{"user:", "session:", "cart/", ""}[random.IntN(4)], random.Uint64()>>16),
			fmt.Sprintf("%016x", random.Uint64()),
			randomBytes(random, 16),
		}[style]
		var words []string
		for j := range []int{1, 2, 5, 12}[random.IntN(4)] {
			words = append(words, word(j))
		}
		entries[i] = rdb.Entry{Key: []byte(name), Value: mixedValue(random, words)}
		if random.IntN(2) < expiring {
			entries[i].ExpireAt, entries[i].HasExpiry = 4102444800000+random.Int64N(1e9), true
		}
	}
	return entries
}

func mixedValue(random *rand.Rand, words []string) rdb.Value {
	var (
		hash   rdb.Hash
		scored rdb.SortedSet
		stream rdb.Stream
	)
	for i, word := range words {
		hash = append(hash, rdb.Field{Name: word, Value: words[random.IntN(len(words))]})
		scored = append(scored, rdb.Member{Name: word, Score: float64(random.IntN(5)) / 2})
		stream.LastID, stream.EntriesAdded = rdb.StreamID{Ms: uint64(i + 1)}, uint64(i+1)
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: stream.LastID, Fields: []string{"f", word}})
	}
	values := []rdb.Value{rdb.String(words[0]), rdb.String(randomBytes(random, random.IntN(90))), rdb.List(words), rdb.Set(words), hash, scored, &stream}
	return values[random.IntN(len(values))]
}

func saveFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func checkPath(t testing.TB, path string) reports.Check {
	t.Helper()
	checks, err := check.Run(t.Context(), check.Input{Path: path}, check.Options{})
	if err != nil || len(checks) != 1 {
		t.Fatalf("got %+v, %v", checks, err)
	}
	return checks[0]
}

// repairDump returns the check of an RDB, with its Repair, and the directory of the copy.
func repairDump(t testing.TB, data []byte) (reports.Check, string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "fixed")
	checks, err := check.Repair(t.Context(), check.Input{Path: saveFile(t, "dump.rdb", data)}, out, check.RepairOptions{Keep: check.KeepSalvage})
	if err != nil {
		t.Fatal(err)
	}
	return checks[0], out
}
