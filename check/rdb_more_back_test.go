package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// valueOf returns the value of the key "large", or nil.
func valueOf(t *testing.T, data []byte) (value rdb.Value) {
	t.Helper()
	decoder, err := rdb.NewDecoder(bytes.NewReader(data))
	for err == nil {
		var record *rdb.Record
		if record, err = decoder.Next(); err == nil && string(record.Key) == "large" {
			value = record.Value
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return value
}

// elementsOf returns the elements of the key "large", each as text.
func elementsOf(t *testing.T, data []byte) (elements []string) {
	t.Helper()
	switch value := valueOf(t, data).(type) {
	case rdb.List:
		elements = value
	case rdb.Set:
		elements = value
	case rdb.Hash:
		for _, field := range value {
			elements = append(elements, field.Name+"="+field.Value)
		}
	case rdb.SortedSet:
		for _, member := range value {
			elements = append(elements, member.Name+"="+rdb.FormatScore(member.Score))
		}
	case *rdb.Stream:
		for _, entry := range value.Entries {
			elements = append(elements, fmt.Sprint(entry))
		}
	}
	return elements
}

func TestALargeKeyWithAZeroedPageComesBackInPart(t *testing.T) {
	const n = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	var (
		names  []string
		hash   rdb.Hash
		scored rdb.SortedSet
		stream rdb.Stream
	)
	for i, number := range random.Perm(n) {
		name := fmt.Sprint("member:", number)
		names, hash = append(names, name), append(hash, rdb.Field{Name: name, Value: fmt.Sprint("value:", number)})
		scored = append(scored, rdb.Member{Name: fmt.Sprint("member:", i), Score: float64(i)})
		stream.LastID, stream.EntriesAdded = rdb.StreamID{Ms: uint64(i + 1)}, uint64(i+1)
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: stream.LastID, Fields: []string{"f", name}})
	}
	for _, value := range []rdb.Value{hash, rdb.Set(names), scored, rdb.List(names), &stream} {
		entries := smallEntries("key", 600)
		entries[300] = rdb.Entry{Key: []byte("large"), Value: value}
		original := encodeRDB(rdb.EncoderOptions{}, entries)
		key, want := storedKeys(t, original)["large"][0], map[string]int{}
		for i, element := range elementsOf(t, original) {
			want[element] = i + 1
		}
		for _, offset := range []int{key.start + 100 + random.IntN(len(key.bytes)-5000), key.end - 2000} {
			s := salvageRDB(t, fixtures.Zero(original, offset, fixtures.PageSize))
			got, last := elementsOf(t, s.output), 0
			for _, element := range got {
				if want[element] <= last {
					t.Fatalf("%T at %d: %q is wrong or out of order", value, offset, element)
				}
				last = want[element]
			}
			t.Logf("%T at %d: %d elements", value, offset, len(got))
			if len(got) < n*98/100 || !slices.Equal(s.account.PartialKeys, []reports.PartialKey{{Key: "large", Elements: int64(len(got))}}) {
				t.Errorf("%T at %d: %d elements, reported as %+v", value, offset, len(got), s.account.PartialKeys)
			}
		}
	}
}

// Compressed numbers are full of zeros and small bytes, so the rest of a torn node often parses as records.
func TestAStreamOfReadingsComesBackFromBehindAnyPage(t *testing.T) {
	const n = 30_000
	random := rand.New(rand.NewPCG(1, 1))
	stream := rdb.Stream{EntriesAdded: n}
	for i := range n {
		stream.LastID = rdb.StreamID{Ms: 1.7e12 + 7*uint64(i)}
		fields := []string{"sensor", fmt.Sprint(i % 100), "degrees", fmt.Sprint(float64(random.IntN(1000)) / 10), "status", "ok"}
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: stream.LastID, Fields: fields})
	}
	original := encodeRDB(rdb.EncoderOptions{}, []rdb.Entry{{Key: []byte("large"), Value: &stream}})
	for offset := fixtures.PageSize; offset < len(original)-2*fixtures.PageSize; offset += 2 * fixtures.PageSize {
		kept := salvageRDB(t, fixtures.Zero(original, offset, fixtures.PageSize)).account.PartialKeys
		if len(kept) != 1 || kept[0].Elements < n*98/100 {
			t.Errorf("the page at %d: got %+v", offset, kept)
		}
	}
}

func TestAKeyWithAShortNameComesBackInPartWhenItIsTheOnlyOne(t *testing.T) {
	d := dataShape{Rand: rand.New(rand.NewPCG(1, 1))}
	original := encodeRDB(rdb.EncoderOptions{}, []rdb.Entry{{Key: []byte("h"), Value: d.hash(5000, d.name)}})
	for _, damaged := range [][]byte{fixtures.Zero(original, 40_960, 4096), fixtures.Overwrite(original, 40_960, 4096, 1)} {
		if kept := salvageRDB(t, damaged).account.PartialKeys; len(kept) != 1 || kept[0].Elements < 4700 {
			t.Errorf("got %+v", kept)
		}
	}
}

func TestAHashComesBackFromBetweenTwoHoles(t *testing.T) {
	const n = 20_000
	var hash rdb.Hash
	for _, number := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		hash = append(hash, rdb.Field{Name: fmt.Sprint("field:", number), Value: fmt.Sprint("value:", number)})
	}
	original := encodeRDB(rdb.EncoderOptions{}, append(smallEntries("key", 50), rdb.Entry{Key: []byte("large"), Value: hash}))
	for shift := 0; shift < 24; shift += 6 {
		got := elementsOf(t, salvageRDB(t, fixtures.Zero(fixtures.Zero(original, 100_000+shift, 4096), 300_000, 4096)).output)
		isWrong := slices.ContainsFunc(got, func(element string) bool {
			field, value, _ := strings.Cut(element, "=")
			return value != strings.Replace(field, "field:", "value:", 1) || value == field
		})
		if isWrong || len(got) < n*97/100 {
			t.Errorf("shift %d: %d fields, a wrong one among them: %t", shift, len(got), isWrong)
		}
	}
}

func TestAPartialStreamKeepsItsGroups(t *testing.T) {
	var stream rdb.Stream
	for i := range uint64(20_000) {
		stream.LastID, stream.EntriesAdded = rdb.StreamID{Ms: i + 1}, i+1
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: stream.LastID, Fields: []string{"n", fmt.Sprint(i * i)}})
	}
	stream.Groups = []rdb.Group{{
		Name: "workers", LastID: rdb.StreamID{Ms: 7}, EntriesRead: 7, Consumers: []rdb.Consumer{{Name: "first", SeenAt: 5e11, ActiveAt: 5e11}},
		Pending: []rdb.Pending{{ID: rdb.StreamID{Ms: 7}, Consumer: "first", DeliveredAt: 5e11, Deliveries: 1}},
	}}
	original := encodeRDB(rdb.EncoderOptions{}, append([]rdb.Entry{{Key: []byte("large"), Value: &stream}}, smallEntries("key", 50)...))
	got, _ := valueOf(t, salvageRDB(t, fixtures.Zero(original, 40_960, 4096)).output).(*rdb.Stream)
	if got == nil {
		t.Fatal("the stream is lost")
	}
	if len(got.Entries) < 19_000 || !reflect.DeepEqual(got.Groups, stream.Groups) {
		t.Errorf("%d entries are left, with the groups %+v", len(got.Entries), got.Groups)
	}
}

func TestARepeatedMemberIsDroppedFromAPackedCollection(t *testing.T) {
	for _, c := range []struct {
		stored string
		want   rdb.Value
	}{
		{"\x14\x05large\x10\x10\x00\x00\x00\x03\x00\x81a\x02\x81b\x02\x81a\x02\xff", rdb.Set{"a", "b"}},
		{"\x0b\x05large\x0e\x02\x00\x00\x00\x03\x00\x00\x00\x01\x00\x01\x00\x02\x00", rdb.Set{"1", "2"}},
		{"\x10\x05large\x13\x13\x00\x00\x00\x04\x00\x81a\x02\x81b\x02\x81a\x02\x81c\x02\xff", rdb.Hash{{Name: "a", Value: "b"}}},
	} {
		s := salvageRDB(t, sealed("REDIS0011\xfe\x00"+c.stored))
		if got := valueOf(t, s.output); !reflect.DeepEqual(got, c.want) || len(s.account.PartialKeys) != 1 {
			t.Errorf("got %v, want %v: %+v", got, c.want, s.account)
		}
	}
}

// repairWith returns the account and the directory of a plain repair with another file.
func repairWith(t *testing.T, damaged, other []byte) (*reports.Repair, string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "fixed")
	checks, err := check.Repair(t.Context(), check.Input{Path: saveFile(t, "dump.rdb", damaged)}, out,
		check.RepairOptions{With: []string{saveFile(t, "other.rdb", other)}})
	if err != nil {
		t.Fatal(err)
	}
	return checks[0].Repair, out
}

func TestTwoDamagedCopiesGiveTheOriginal(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 9000))
	many := func(first int) []byte {
		data := original
		for offset := first; offset < len(data); offset += 3000 {
			data = fixtures.Overwrite(data, offset, 300, uint64(offset))
		}
		return data
	}
	for name, copies := range map[string][2][]byte{
		"neighbouring pages": {fixtures.Zero(original, 4096, 4096), fixtures.Zero(original, 8192, 4096)},
		"head and tail":      {fixtures.Overwrite(original, 0, 4096, 1), fixtures.Overwrite(original, len(original)-100, 100, 2)},
		"a cut":              {fixtures.Cut(original, 50_000), fixtures.Overwrite(original, 900, 3, 1)},
		"many holes":         {many(500), many(2000)},
	} {
		for i := range copies {
			if repair, out := repairWith(t, copies[i], copies[1-i]); !bytes.Equal(loadFile(t, out, "dump.rdb"), original) || len(repair.Doubts) > 0 {
				t.Errorf("%s, copy %d: got %.300v", name, i, repair.Actions)
			}
		}
	}
}

func TestThreeCopiesGiveTheOriginalWhereNoTwoDo(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 9000))
	for _, step := range []int{60_000, 6000} {
		var paths []string
		for intact := range 3 {
			data := original
			for place, offset := 0, 1000; offset < len(original)-1000; place, offset = place+1, offset+step/3 {
				if place%3 != intact {
					data = fixtures.Overwrite(data, offset+20*intact, 300, uint64(offset+intact))
				}
			}
			paths = append(paths, saveFile(t, "dump.rdb", data))
		}
		out := filepath.Join(t.TempDir(), "fixed")
		_, err := check.Repair(t.Context(), check.Input{Path: paths[0]}, out, check.RepairOptions{With: paths[1:]})
		if err != nil || !bytes.Equal(loadFile(t, out, "dump.rdb"), original) {
			t.Errorf("holes every %d bytes: the copy is not the original: %v", step, err)
		}
	}
}

func TestABackupIsNotTakenForACopyOnItsOwnChecksum(t *testing.T) {
	entries := smallEntries("key", 3000)
	backup := encodeRDB(rdb.EncoderOptions{}, entries)
	changed := func(from, to int) []byte {
		newer := slices.Clone(entries)
		for i := from; i < to; i++ {
			newer[i].Value = rdb.String(bytes.ToUpper(newer[i].Value.(rdb.String)))
		}
		return fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, newer), 0, fixtures.PageSize)
	}
	for name, damaged := range map[string][]byte{
		"every value is newer": changed(0, 3000),
		"and the tail is cut":  fixtures.Cut(changed(0, 3000), len(backup)-5000),
		"one value is newer":   fixtures.Cut(changed(1500, 1501), len(backup)-5000),
		"little is left":       fixtures.Cut(changed(2000, 3000), 2*fixtures.PageSize),
	} {
		// Unless the backup is taken for a copy, no key has a proved database, so the repair asks.
		opts := check.RepairOptions{With: []string{saveFile(t, "other.rdb", backup)}}
		if copied, _, _ := repairInto(t, t.TempDir(), name, damaged, opts); copied != nil {
			t.Errorf("%s: a copy was written; it is the backup: %t", name, bytes.Equal(copied, backup))
		}
	}
	if _, out := repairWith(t, fixtures.Cut(changed(0, 0), len(backup)-5000), backup); !bytes.Equal(loadFile(t, out, "dump.rdb"), backup) {
		t.Error("a true copy does not restore a file without head and tail")
	}
}

func TestAnOlderBackupSuppliesLostKeysButNoDeletedOne(t *testing.T) {
	entries := smallEntries("key", 3000)
	damaged := fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, entries), 8192, fixtures.PageSize)
	for i := range entries {
		entries[i].Value = rdb.String("old")
	}
	repair, out := repairWith(t, damaged, encodeRDB(rdb.EncoderOptions{}, entries))
	if older := bytes.Count(loadFile(t, out, "dump.rdb"), []byte("old")); repair.Keys != 3000 || older != len(repair.OlderKeys) || older > 250 {
		t.Errorf("%d keys, of which %d are older and %d are listed so", repair.Keys, older, len(repair.OlderKeys))
	}
	repair, out = repairWith(t, damaged, encodeRDB(rdb.EncoderOptions{}, append(entries, stringEntry("deleted", "old"))))
	copied, aside := storedKeys(t, loadFile(t, out, "dump.rdb")), storedKeys(t, loadFile(t, out, "dump.rdb.set-aside-older"))
	if copied["deleted"] != nil || len(copied)+len(aside) != 3001 {
		t.Errorf("%d keys in the copy and %d aside: %+v", len(copied), len(aside), repair.SetAside)
	}
}
