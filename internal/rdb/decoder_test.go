package rdb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/respgauge/respgauge/fixtures"
)

func decodeAll(r io.Reader) ([]Entry, error) {
	decoder, err := NewDecoder(r)
	var entries []Entry
	for err == nil {
		var record *Record
		if record, err = decoder.Next(); err == nil && record.Kind == KindKey {
			entry := record.Entry
			entry.Key = bytes.Clone(entry.Key)
			entry.Value = sorted(entry.Value)
			entries = append(entries, entry)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}

func scanAll(data []byte) (keys int, err error) {
	header, err := ParseHeader(data)
	scanner := NewScanner(bytes.NewReader(data), int64(len(data)), header)
	for err == nil {
		var record *Record
		if record, err = scanner.Next(); err == nil && record.Kind == KindEnd {
			break
		} else if err == nil && record.Kind == KindKey {
			keys++
		}
	}
	return keys, err
}

func sorted(value Value) Value {
	switch value := value.(type) {
	case Set:
		slices.Sort(value)
	case SortedSet:
		slices.SortFunc(value, CompareMembers)
	case Hash:
		slices.SortFunc(value, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) })
	}
	return value
}

func valuesOf(t *testing.T, fixture string) map[string]Value {
	t.Helper()
	entries, err := decodeAll(iotest.OneByteReader(bytes.NewReader(fixtures.RDBs()[fixture])))
	if err != nil {
		t.Fatalf("%s: %v", fixture, err)
	}
	values := map[string]Value{}
	for _, entry := range entries {
		if entry.DB == 0 {
			values[string(entry.Key)] = entry.Value
		}
	}
	return values
}

func TestEveryServersEncodingsGiveTheSameValues(t *testing.T) {
	want := map[string]Value{
		"42":                    String("a number for a name"),
		"string:empty":          String{},
		"string:binary\x00\xff": String("\x00\xfe\xff\r\n"),
		"string:int8":           String("-7"),
		"string:int16":          String("1000"),
		"string:int32":          String("-70000"),
		"string:compressed":     String(strings.Repeat("a", 64) + "b"),
		"list:small":            List{"a", "1", "-200", "70000", "9000000", "5000000000", ""},
		"set:integers":          Set{"-1", "3", "70000"},
		"set:small":             Set{"7", "red"},
		"zset:small":            SortedSet{{"bottom", math.Inf(-1)}, {"bob", -2}, {"zero", 0}, {"ann", 1.5}, {"top", math.Inf(1)}},
		"hash:small":            Hash{{Name: "born", Value: "1815"}, {Name: "name", Value: "Ada"}},
	}
	for _, key := range []string{"list:long", "set:large", "zset:large", "hash:large"} {
		want[key] = valuesOf(t, "redis-7.2/raw")[key]
	}
	wantEntries := []StreamEntry{
		{StreamID{1, 1}, []string{"kind", "start"}},
		{StreamID{2, 0}, []string{"kind", "work"}},
		{StreamID{2, 1}, []string{"other", "fields", "and", "more"}},
	}
	for name := range fixtures.RDBs() {
		values := valuesOf(t, name)
		if strings.HasSuffix(name, "/cluster") || strings.HasSuffix(name, "/vectors") {
			continue
		}
		for key, value := range want {
			if value == nil || !reflect.DeepEqual(values[key], value) {
				t.Errorf("%s, %q: got %q, want %q", name, key, values[key], value)
			}
		}
		stream := values["stream:events"].(*Stream)
		if group := stream.Groups[0]; !reflect.DeepEqual(stream.Entries, wantEntries) || len(group.Pending) != 2 || group.Pending[0].Consumer != "first" {
			t.Errorf("%s: got the stream %+v", name, stream)
		}
	}
}

func TestWhatAStreamRemembersOfItsProducers(t *testing.T) {
	want := []Sent{{"producer", "second", StreamID{4102444800000, 2}}}
	for _, name := range []string{"redis-8.6/full", "redis-8.8/full"} {
		got := valuesOf(t, name)["stream:once"].(*Stream).Idempotence
		if got.Seconds != 86400 || got.MaxSize != 50 || !slices.Equal(got.Sent, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFieldExpiriesOfBothFamilies(t *testing.T) {
	want := Hash{{"goes", "2", 4102444800002}, {"stays", "1", 0}}
	for _, name := range []string{"redis-7.4/full", "redis-8.8/full", "valkey-9.1/full"} {
		values := valuesOf(t, name)
		if got := values["hash:ttl"]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
		if got := values["hash:large-ttl"].(Hash)[:2]; got[0].ExpireAt != 4102444800003 || got[1].ExpireAt != 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// file returns an RDB of version 14 around records, without a checksum.
func file(records ...string) []byte {
	return []byte("REDIS0014" + strings.Join(records, "") + "\xff\x00\x00\x00\x00\x00\x00\x00\x00")
}

func str(s string) string {
	return string(AppendLength(nil, uint64(len(s)))) + s
}

func pack(elements ...string) string {
	var e Encoder
	e.listpack(elements)
	return string(e.pack)
}

func TestLayoutsThatNoCurrentServerWrites(t *testing.T) {
	for _, c := range []struct {
		name, record string
		want         Value
	}{
		{"linked list", "\x01\x01k\x02\x01a\xc0\x07", List{"a", "7"}},
		{"scores as text", "\x03\x01k\x02\x01a\x031.5\x01b\xfe", SortedSet{{"a", 1.5}, {"b", math.Inf(1)}}},
		{"zipmap", "\x09\x01k" + str("\x01\x01f\x01\x02v..\xff"), Hash{{Name: "f", Value: "v"}}},
		{"one ziplist", "\x0a\x01k" + str("\x10\x00\x00\x00\x0d\x00\x00\x00\x02\x00\x00\x01a\x03\xf3\xff"), List{"a", "2"}},
		{"early field expiries", "\x16\x01k\x01\x09\x01f\x01v", Hash{{"f", "v", 9}}},
		{"early packed field expiries", "\x17\x01k" + str(pack("f", "v", "9")), Hash{{"f", "v", 9}}},
		{"expiry in seconds", "\xfd\x01\x00\x00\x00\x00\x01k\x01v", String("v")},
		{"key metadata", "\xf3\x01abcd\x02\x07\x00\x00\x01k\x01v", String("v")},
		{"module data", "\xf7\x05\x02\x01\x05\x01x\x00\x07\x01k\x05\x03\x00\x00\x80\x3f\x00", &Module{ID: 5, Fields: []ModuleField{{Tag: ModuleFloat, Number: 0x3f800000}}}},
	} {
		entries, err := decodeAll(bytes.NewReader(file(c.record)))
		if err != nil || len(entries) != 1 || !reflect.DeepEqual(entries[0].Value, c.want) {
			t.Errorf("%s: got %+v, %v", c.name, entries, err)
		}
	}
}

func TestFaultsInsideValues(t *testing.T) {
	nan := string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.NaN())))
	stream := func(lastID, groups string, elements ...string) string {
		return "\x0f\x01k\x01" + str(strings.Repeat("\x00", 15)+"\x05") + str(pack(elements...)) + "\x01" + lastID + groups
	}
	entry := []string{"1", "0", "1", "f", "0", "2", "0", "0", "v", "4"}
	pending := strings.Repeat("\x00", 15) + "\x05" + strings.Repeat("\x00", 8) + "\x01"
	for want, record := range map[string]string{
		"":                                 stream("\x00\x05", "\x00", entry...),
		"occurs twice":                     "\x02\x01k\x02\x017\xc0\x07",
		"field occurs twice":               "\x10\x01k" + str(pack("f", "1", "f", "2")),
		"score is not a number":            "\x05\x01k\x01\x01m" + nan,
		"a score is not a number":          "\x11\x01k" + str(pack("m", "nan")),
		"ends in the middle of an item":    "\x10\x01k" + str(pack("f")),
		"listpack has a wrong count":       "\x14\x01k" + str("\x0a\x00\x00\x00\x02\x00\x81a\x02\xff"),
		"listpack has a malformed entry":   "\x14\x01k" + str("\x0a\x00\x00\x00\x01\x00\x81a\x03\xff"),
		"ziplist has a wrong tail offset":  "\x0a\x01k" + str("\x0e\x00\x00\x00\x0b\x00\x00\x00\x01\x00\x00\x01a\xff"),
		"zipmap has a malformed entry":     "\x09\x01k" + str("\x01\x09f\xff"),
		"intset is not in rising order":    "\x0b\x01k" + str("\x02\x00\x00\x00\x02\x00\x00\x00\x02\x00\x01\x00"),
		"does not expand to its length":    "\x00\x01k\xc3\x04\x04\x02abc",
		"unknown type or opcode 99":        "\x63\x01k",
		"no key follows an expiry":         "\xfc\x00\x00\x00\x00\x00\x00\x00\x00",
		"last ID is below its last entry":  stream("\x00\x04", "\x00", entry...),
		"counts disagree with its entries": stream("\x00\x05", "\x00", append([]string{"2"}, entry[1:]...)...),
		"belongs to no consumer":           stream("\x00\x05", "\x01\x01g\x00\x05\x01"+pending+"\x00", entry...),
	} {
		_, decodeErr := decodeAll(bytes.NewReader(file(record)))
		_, scanErr := scanAll(file(record))
		for _, err := range []error{decodeErr, scanErr} {
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestAClaimedLengthCostsNoMemory(t *testing.T) {
	const huge = "\x80\x7f\xff\xff\xff"
	for _, record := range []string{"\x00" + huge, "\x00\x01k" + huge, "\x02\x01k" + huge, "\x10\x01k" + huge, "\x00\x01k\xc3\x80\x02\x00\x00\x00" + huge} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, decodeErr := decodeAll(bytes.NewReader(file(record)))
		_, scanErr := scanAll(file(record))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; decodeErr == nil || scanErr == nil || used > 1<<20 {
			t.Errorf("%q: %d bytes were allocated, with %v and %v", record, used, decodeErr, scanErr)
		}
	}
}

func TestFlipsFindNarrowDamage(t *testing.T) {
	if got := Checksum(0, []byte("123456789")); got != 0xe9c6d914c4b8d9ca {
		t.Fatalf("the check value is %x", got)
	}
	data := fixtures.RDBs()["redis-7.2/common"]
	body := len(data) - ChecksumSize
	for _, offset := range []int{0, 1000, body - 3, body, len(data) - 3} {
		for _, mask := range []uint64{0x01, 0xff, 0x800010} {
			damaged := fixtures.Flip(fixtures.Flip(data, offset, byte(mask)), offset+2, byte(mask>>16))
			got := Flips(Checksum(0, damaged[:body]), binary.LittleEndian.Uint64(damaged[body:]), int64(body))
			if want := []Flip{{int64(offset), mask}}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	}
}

func FuzzScannerAgreesWithDecoder(f *testing.F) {
	for _, data := range fixtures.RDBs() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, decodeErr := decodeAll(bytes.NewReader(data))
		if fault := AsError(decodeErr); fault != nil && fault.Problem == BadChecksum {
			decodeErr = nil
		}
		if keys, scanErr := scanAll(data); keys != len(entries) || (scanErr == nil) != (decodeErr == nil) {
			t.Errorf("scanned %d keys with %v, decoded %d with %v", keys, scanErr, len(entries), decodeErr)
		}
	})
}
