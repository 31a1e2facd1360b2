package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
)

// dataShape makes the keys of one random data set.
type dataShape struct {
	*rand.Rand
	nameStyle int
}

var nameStyles = []func(dataShape) string{
	func(d dataShape) string { return fmt.Sprint("user:", d.IntN(1e9)) },
	func(d dataShape) string { return fmt.Sprintf("%016x", d.Uint64()) },
	func(d dataShape) string { return randomBytes(d.Rand, 8) },
	func(d dataShape) string { return strconv.Itoa(d.IntN(2e9)) },
	func(d dataShape) string { return fmt.Sprintf("café:{%d}:größe", d.IntN(1e7)) },
	func(d dataShape) string { return fmt.Sprintf("tenant/%d/orders/2031/%d", d.IntN(50), d.IntN(1e6)) },
}

func (d dataShape) name() string {
	return nameStyles[d.nameStyle](d)
}

func (d dataShape) names(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = d.name()
	}
	slices.Sort(names)
	names = slices.Compact(names)
	d.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

func (d dataShape) hash(n int, value func() string) (hash rdb.Hash) {
	for _, name := range d.names(n) {
		hash = append(hash, rdb.Field{Name: name, Value: value()})
	}
	return hash
}

func (d dataShape) sortedSet(n int) (members rdb.SortedSet) {
	for _, name := range d.names(n) {
		members = append(members, rdb.Member{Name: name, Score: float64(d.IntN(4))})
	}
	return members
}

// innerRDB returns an RDB whose keys are named like the data set's own.
func (d dataShape) innerRDB() []byte {
	var entries []rdb.Entry
	for _, name := range d.names(5 + d.IntN(40)) {
		entries = append(entries, stringEntry(name, "inner"))
	}
	return encodeRDB(rdb.EncoderOptions{}, entries)
}

var smallValues = []func(dataShape) rdb.Value{
	func(d dataShape) rdb.Value { return rdb.String(fmt.Sprint("value:", d.IntN(1e6))) },
	func(dataShape) rdb.Value { return rdb.String("") },
	func(d dataShape) rdb.Value { return rdb.String(randomBytes(d.Rand, d.IntN(200))) },
	func(d dataShape) rdb.Value { return rdb.String(strings.Repeat(d.name(), 1+d.IntN(20))) },
	func(d dataShape) rdb.Value { return mixedValue(d.Rand, d.names(1+d.IntN(8))) },
	func(d dataShape) rdb.Value { return rdb.String(strconv.Itoa(d.IntN(70_000))) },
	func(d dataShape) rdb.Value { return rdb.String(fmt.Sprintf(`{"id":%q,"n":%d}`, d.name(), d.IntN(99))) },
	func(d dataShape) rdb.Value {
		payload, _ := rdb.Dump(rdb.String(d.name())) // A string can always be dumped.
		return rdb.String(payload)
	},
}

var largeValues = []func(dataShape) rdb.Value{
	func(d dataShape) rdb.Value {
		return d.hash(600, func() string { return []string{"", "ok"}[d.IntN(2)] })
	},
	func(d dataShape) rdb.Value { return d.hash(600, d.name) },
	func(d dataShape) rdb.Value { return rdb.Set(d.names(700)) },
	func(d dataShape) rdb.Value { return d.sortedSet(400) },
	func(d dataShape) rdb.Value { return rdb.List(d.names(1500)) },
	func(d dataShape) rdb.Value { return rdb.String(randomBytes(d.Rand, 9000)) },
	func(d dataShape) rdb.Value { return rdb.String(d.innerRDB()) },
	func(d dataShape) rdb.Value {
		return d.hash(550, func() string { return randomBytes(d.Rand, d.IntN(12)) })
	},
	func(d dataShape) rdb.Value { return mixedValue(d.Rand, d.names(600)) },
	func(d dataShape) rdb.Value {
		bitmap := make(rdb.String, 6000)
		for range 200 {
			bitmap[d.IntN(len(bitmap))] = 1 << d.IntN(8)
		}
		return bitmap
	},
}

// expireFields gives some or all fields of a hash an expiry.
func (d dataShape) expireFields(hash rdb.Hash) {
	oneIn := 1 << d.IntN(5)
	for i := range hash {
		if d.IntN(oneIn) == 0 {
			hash[i].ExpireAt = 4102444800000 + d.Int64N(1e9)
		}
	}
}

// randomRDB returns a data set of up to four databases, each with a few kinds of small and of large values.
// With hasFieldExpiries it is of RDB 12, and half of its hashes have fields that expire.
func randomRDB(random *rand.Rand, hasFieldExpiries bool) []byte {
	options := rdb.EncoderOptions{NoCompression: random.IntN(2) == 0}
	if hasFieldExpiries {
		options.Format = rdb.Header{Version: 12}
	}
	databases := make([][]rdb.Entry, 6)
	for i := range 1 + random.IntN(2)*random.IntN(4) {
		d := dataShape{random, random.IntN(len(nameStyles))}
		kinds, expiring, large := random.Perm(len(smallValues))[:1+random.IntN(3)], random.IntN(3), random.IntN(5)
		var entries []rdb.Entry
		for j, name := range d.names(100 + random.IntN(1500)) {
			value := smallValues[kinds[random.IntN(len(kinds))]]
			if j < large {
				value = largeValues[random.IntN(len(largeValues))]
			}
			entry := rdb.Entry{Key: []byte(name), Value: value(d)}
			if hash, isHash := entry.Value.(rdb.Hash); isHash && hasFieldExpiries && random.IntN(2) == 0 {
				d.expireFields(hash)
			}
			if random.IntN(2) < expiring {
				entry.ExpireAt, entry.HasExpiry = 4102444800000+random.Int64N(1e9), true
			}
			entries = append(entries, entry)
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		databases[min(i+random.IntN(2), 1)*random.IntN(len(databases))] = entries
	}
	return encodeRDB(options, databases...)
}

// punch makes one to a hundred holes of zeros or noise, of 16 bytes to a page, aligned or not. The more
// there are, the smaller they get, so that some of the file is left.
func punch(random *rand.Rand, original []byte) []byte {
	data, holes, kinds := original, int(math.Pow(101, random.Float64())), random.IntN(3)
	for range holes {
		size := 16 << random.IntN(9)
		for size > 64 && size*holes > len(data) {
			size /= 2
		}
		offset := random.IntN(len(data))
		if random.IntN(2) == 0 {
			offset -= offset % size
		}
		if kinds == 0 || kinds == 1 && random.IntN(2) == 0 {
			data = fixtures.Zero(data, offset, size)
		} else {
			data = fixtures.Overwrite(data, offset, size, random.Uint64())
		}
	}
	return data
}

// trialScore adds up what plain repairs made of damaged files.
type trialScore struct {
	trials, refused int
	// wrong counts the keys in copies that are invented, misplaced or altered, and failed the trials with any.
	wrong, failed int
	// inValue counts altered keys whose damage lies wholly inside their value.
	inValue               int
	intact, copied, aside int
}

func (s trialScore) String() string {
	share := func(n int) float64 { return 100 * float64(n) / float64(s.intact) }
	return fmt.Sprintf("%d trials, %d without a copy; %d wrong keys in %d trials, and %d with damage wholly inside the value; "+
		"of %d intact keys, %.2f%% in the copy and %.2f%% in it or the side file",
		s.trials, s.refused, s.wrong, s.failed, s.inValue, s.intact, share(s.copied), share(s.copied+s.aside))
}

// isAlteredInValue reports whether a key of the copy is the original's but for damage inside its value.
func isAlteredInValue(name string, got, want storedKey, damaged []byte) bool {
	head := strings.Index(want.bytes, name) + len(name)
	if head < len(name) || head > len(name)+12 { // The name is stored as a number, or compressed.
		head = min(len(want.bytes), 6+9*strings.Count(want.bytes[:1], "\xfc"))
	}
	return got.db == want.db && got.bytes == string(damaged[want.start:want.end]) && strings.HasPrefix(got.bytes, want.bytes[:head])
}

// repairInto returns the copy that a repair writes, which is nil if it asks for a choice, and the keys of the
// copy and of the side file.
func repairInto(t testing.TB, dir, label string, damaged []byte, opts check.RepairOptions) (copied []byte, kept, aside map[string][]storedKey) {
	t.Helper()
	out := filepath.Join(dir, "fixed")
	_, err := check.Repair(t.Context(), check.Input{Path: "dump.rdb", Stream: bytes.NewReader(damaged)}, out, opts)
	if err != nil && !errors.As(err, new(*check.ChoiceError)) {
		t.Errorf("%s: %v", label, err)
	}
	read := func(name string) (data []byte, keys map[string][]storedKey) {
		data, err := os.ReadFile(filepath.Join(out, name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return data, storedKeys(t, data)
	}
	copied, kept = read("dump.rdb")
	if _, aside = read("dump.rdb.set-aside"); copied == nil {
		_, aside = read("dump.rdb.set-aside-all")
	}
	if err := os.RemoveAll(out); err != nil {
		t.Fatal(err)
	}
	return copied, kept, aside
}

// add repairs a damaged file without flags, and compares the result with the original. It returns the copy,
// which is nil if the repair wrote none.
func (s *trialScore) add(t testing.TB, dir, label string, original, damaged []byte) []byte {
	t.Helper()
	copied, got, aside := repairInto(t, dir, label, damaged, check.RepairOptions{})
	if s.trials++; copied == nil {
		s.refused++
	} else if len(got) == 0 {
		t.Errorf("%s: a plain repair wrote a copy without keys", label)
	}
	want, wrongBefore := storedKeys(t, original), s.wrong
	for name, keys := range got {
		for _, key := range keys {
			switch {
			case slices.ContainsFunc(want[name], func(w storedKey) bool { return w.db == key.db && w.bytes == key.bytes }):
			case slices.ContainsFunc(want[name], func(w storedKey) bool { return isAlteredInValue(name, key, w, damaged) }):
				s.inValue++
			default:
				if s.wrong++; s.wrong == wrongBefore+1 {
					s.failed++
					t.Errorf("%s: database %d has %.70q, from offset %d; the original has it %d times",
						label, key.db, key.bytes, bytes.Index(damaged, []byte(key.bytes)), len(want[name]))
				}
			}
		}
	}
	for name, keys := range want {
		for _, key := range keys {
			if string(damaged[key.start:key.end]) != key.bytes {
				continue
			}
			s.intact++
			isSame := func(other storedKey) bool { return other.bytes == key.bytes }
			isInPlace := func(other storedKey) bool { return other.db == key.db && isSame(other) }
			switch {
			case slices.ContainsFunc(got[name], isInPlace):
				s.copied++
			case slices.ContainsFunc(aside[name], isSame):
				s.aside++
			}
		}
	}
	return copied
}

func (s trialScore) judge(t testing.TB) {
	t.Helper()
	if t.Log(s); 100*(s.copied+s.aside) < 99*s.intact {
		t.Error("less than 99% of the intact keys came back")
	}
}

func TestRandomHolesInRandomData(t *testing.T) {
	var score trialScore
	dir := t.TempDir()
	for seed := range uint64(*rdbTrials) {
		random := rand.New(rand.NewPCG(seed, 1))
		original := randomRDB(random, seed%3 == 0)
		score.add(t, dir, fmt.Sprint("seed ", seed), original, punch(random, original))
	}
	score.judge(t)
}
