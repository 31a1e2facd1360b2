package check_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// sealed returns an RDB of these bytes, with an end marker and the right checksum.
func sealed(body string) []byte {
	data := []byte(body + "\xff")
	return binary.LittleEndian.AppendUint64(data, rdb.Checksum(0, data))
}

func TestEveryRDBFixtureIsSound(t *testing.T) {
	for name, data := range fixtures.RDBs() {
		got := checkPath(t, saveFile(t, "any name", data))
		keys := 0
		for _, records := range storedKeys(t, data) {
			keys += len(records)
		}
		server, _, _ := strings.Cut(name, "-")
		if got.Status != reports.CheckOK || got.Keys != int64(keys) || !strings.HasPrefix(strings.ToLower(got.Writer), server) {
			t.Errorf("%s: got %+v, want %d keys", name, got, keys)
		}
	}
}

func TestRDBVerdicts(t *testing.T) {
	const key = "\x00\x03key\x01v"
	for _, c := range []struct {
		name   string
		data   []byte
		status reports.CheckStatus
		code   string
	}{
		{"newer version", sealed("REDIS0016" + key), reports.CheckUnsupported, "unsupported"},
		{"newer Valkey, cut", []byte("VALKEY082" + key), reports.CheckUnsupported, "unsupported"},
		{"a vendor's type", sealed("REDIS0011" + key + "\x40\x01kxyz"), reports.CheckUnsupported, "unsupported"},
		{"a vendor's type, no checksum", []byte("REDIS0009" + key + "\xc8\x01k\xff\x00\x00\x00\x00\x00\x00\x00\x00"), reports.CheckUnsupported, "unsupported"},
		{"a version made newer by damage", fixtures.Flip(sealed("REDIS0011"+key), 7, 2), reports.CheckDamaged, "flipped-byte"},
		{"duplicate key", sealed("REDIS0011" + key + key), reports.CheckDamaged, "duplicate-key"},
		{"duplicate member", sealed("REDIS0011\x02\x01s\x02\x01a\x01a" + key), reports.CheckDamaged, "bad-record"},
		{"empty file", nil, reports.CheckDamaged, "torn-tail"},
		{"header alone", []byte("REDIS0011"), reports.CheckDamaged, "torn-tail"},
		{"half a checksum", sealed("REDIS0011" + key)[:20], reports.CheckDamaged, "torn-tail"},
		{"padding", append(sealed("REDIS0011"+key), make([]byte, 100)...), reports.CheckOK, "trailing-bytes"},
		{"many databases", sealed("REDIS0011\xfe\x10" + key), reports.CheckOK, "databases"},
		{"a module's data", sealed("REDIS0011\xf7\x05\x02\x01\x00"), reports.CheckOK, "module"},
	} {
		got := checkPath(t, saveFile(t, "dump.rdb", c.data))
		if got.Status != c.status || len(got.Findings) != 1 || got.Findings[0].Code != c.code {
			t.Errorf("%s: got %s with %+v", c.name, got.Status, got.Findings)
		}
	}
}

func TestWhatAServerWroteWrongIsCutOutExactly(t *testing.T) {
	got, out := repairDump(t, sealed("REDIS0011\x00\x01a\x011\x02\x01s\x02\x01m\x01m\x00\x01b\x012\x00\x01a\x013"))
	want := sealed("REDIS0011\xfe\x00\xfb\x03\x00\x02\x01s\x01\x01m\x00\x01b\x012\x00\x01a\x013")
	if copied := loadFile(t, out, "dump.rdb"); !bytes.Equal(copied, want) {
		t.Errorf("got %q, want %q", copied, want)
	}
	if r := got.Repair; !slices.Equal(r.PartialKeys, []reports.PartialKey{{Key: "s", Elements: 1}}) || !slices.Equal(r.DoubtfulKeys, []string{"a"}) {
		t.Errorf("got %+v", r)
	}
}

func TestBackupsAndPipesAreRead(t *testing.T) {
	data := fixtures.RDBs()["redis-8.8/common"]
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(data)
	encoder, err := zstd.NewWriter(nil)
	if err := errors.Join(err, zipper.Close()); err != nil {
		t.Fatal(err)
	}
	for name, backup := range map[string][]byte{"dump.rdb": data, "dump.rdb.gz": zipped.Bytes(), "dump.rdb.zst": encoder.EncodeAll(data, nil)} {
		for _, in := range []check.Input{{Path: saveFile(t, name, backup)}, {Path: "-", Stream: bytes.NewReader(backup)}} {
			out := filepath.Join(t.TempDir(), "fixed")
			checks, err := check.Repair(t.Context(), in, out, check.RepairOptions{})
			if err != nil || checks[0].Status != reports.CheckOK || !bytes.Equal(loadFile(t, out, "dump.rdb"), data) {
				t.Errorf("%s as %s: got %+v, %v", name, in.Path, checks, err)
			}
		}
	}
	if got := checkPath(t, saveFile(t, "dump.rdb.gz", zipped.Bytes()[:zipped.Len()-3])); got.Status != reports.CheckDamaged {
		t.Errorf("a cut backup is %s", got.Status)
	}
}

func TestKeyStats(t *testing.T) {
	expiring := stringEntry("session:1", "x")
	expiring.ExpireAt, expiring.HasExpiry = 1, true
	data := encodeRDB(rdb.EncoderOptions{}, smallEntries("user", 2), []rdb.Entry{expiring, {Key: []byte("q"), Value: rdb.List{"a", "b"}}})
	checks, err := check.Run(t.Context(), check.Input{Stream: bytes.NewReader(data)}, check.Options{Stats: true})
	if err != nil {
		t.Fatal(err)
	}
	const want = "{redis-7.2  [{0 2 32 128} {1 2 41 128}] [{string 3 54 192} {list 1 19 64}] [{user: 2 32 128} {session: 1 22 64} {(no prefix) 1 19 64}] " +
		"[{expired 1 22 64} {never 3 51 192}] [{1 session:1 string 1 22 64} {1 q list 2 19 64} {0 user:0 string 1 16 64} {0 user:1 string 1 16 64}]}"
	if got := fmt.Sprint(*checks[0].Stats); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestStatsNameModuleTypes(t *testing.T) {
	file := bytes.NewReader(fixtures.RDBs()["redis-8.8/vectors"])
	checks, err := check.Run(t.Context(), check.Input{Stream: file}, check.Options{Stats: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(*checks[0].Stats); !strings.Contains(got, "{vectorset 1 71 ") {
		t.Errorf("got %s", got)
	}
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestARefusedRepairLeavesNothingBehind(t *testing.T) {
	sound := fixtures.RDBs()["redis-7.2/common"]
	lossy := fixtures.Cut(sound, len(sound)-100)
	for want, c := range map[string]struct {
		data    []byte
		options check.RepairOptions
		inPlace bool
	}{
		"is not empty":       {data: lossy, inPlace: true},
		"cannot be repaired": {data: sealed("REDIS0099")},
		"no earlier state":   {data: lossy, options: check.RepairOptions{Keep: check.KeepPrefix}},
		"needs your choice":  {data: lossy, options: check.RepairOptions{OnlyExact: true}},
		"would start empty":  {data: make([]byte, 5000)},
		"is no AOF":          {data: sound, options: check.RepairOptions{TruncateTo: time.Unix(1, 0)}},
		"the choices are":    {data: sound, options: check.RepairOptions{Keep: "all"}},
	} {
		path := saveFile(t, "dump.rdb", c.data)
		out := filepath.Dir(path)
		if !c.inPlace {
			out = filepath.Join(out, "fixed")
		}
		if _, err := check.Repair(t.Context(), check.Input{Path: path}, out, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if names := namesIn(t, filepath.Dir(path)); len(names) != 1 || !bytes.Equal(loadFile(t, path), c.data) {
			t.Errorf("%s: the directory holds %q, or the input changed", want, names)
		}
	}
}

func TestAnEmptyOutputDirectoryStaysTheSameDirectory(t *testing.T) {
	out := t.TempDir()
	before, _ := os.Stat(out)
	_, err := check.Repair(t.Context(), check.Input{Stream: bytes.NewReader(fixtures.RDBs()["redis-7.2/common"])}, out, check.RepairOptions{})
	if after, _ := os.Stat(out); err != nil || !os.SameFile(before, after) || !slices.Equal(namesIn(t, out), []string{"dump.rdb"}) {
		t.Errorf("got %q, %v", namesIn(t, out), err)
	}
}

func TestFixKeepsEveryOriginal(t *testing.T) {
	sound := fixtures.RDBs()["redis-7.2/common"]
	path := saveFile(t, "dump.rdb", sound)
	fix := func(answer bool) error {
		_, err := check.Fix(t.Context(), filepath.Dir(path), check.RepairOptions{OnlyExact: true}, func(reports.Check, []check.Change) bool { return answer })
		return err
	}
	for i, backup := range []string{".bak", ".2.bak"} {
		damaged := fixtures.Flip(sound, 500+i, 1)
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := fix(false); !errors.Is(err, check.ErrDeclined) || !bytes.Equal(loadFile(t, path), damaged) {
			t.Fatalf("declined, with %v", err)
		}
		if err := fix(true); err != nil || !bytes.Equal(loadFile(t, path), sound) || !bytes.Equal(loadFile(t, path+backup), damaged) {
			t.Fatalf("confirmed, with %v", err)
		}
	}
	if err := fix(true); err != nil || !reflect.DeepEqual(namesIn(t, filepath.Dir(path)), []string{"dump.rdb", "dump.rdb.2.bak", "dump.rdb.bak"}) {
		t.Errorf("a sound file gives %v and %q", err, namesIn(t, filepath.Dir(path)))
	}
}

func TestExportOfAnRDB(t *testing.T) {
	for _, want := range []string{
		`{"function":"#!lua name=greetings\nredis.register_function('hello', function() return 'hi' end)"}`,
		`{"db":0,"key":{"base64":"c3RyaW5nOmJpbmFyeQD/"},"type":"string","value":{"base64":"AP7/DQo="}}`,
		`{"db":0,"key":"string:expiring","type":"string","expire_at":4102444800000,"value":"soon"}`,
		`"value":[{"member":"bottom","score":"-inf"},{"member":"bob","score":-2},`,
		`{"field":"goes","value":"2","expire_at":4102444800002}`,
		`"value":{"elements":[{"index":0,"value":"a"},{"index":1,"value":"b"}],"last_insert":1}`,
		`{"db":3,"key":"list:small","type":"list","value":["z"]}`,
	} {
		var out strings.Builder
		err := check.Export(t.Context(), check.Input{Stream: bytes.NewReader(fixtures.RDBs()["redis-8.8/full"])}, &out, check.JSONL)
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s is missing, with %v", want, err)
		}
	}
}

func TestExportWritesNothingUnlessItCanWriteAll(t *testing.T) {
	for want, data := range map[string][]byte{
		"module type vectorset": fixtures.RDBs()["redis-8.8/vectors"],
		"only valid files":      fixtures.Flip(fixtures.RDBs()["redis-8.8/full"], 5000, 1),
	} {
		var out bytes.Buffer
		err := check.Export(t.Context(), check.Input{Stream: bytes.NewReader(data)}, &out, check.RESP)
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v after %d bytes, want %q", err, out.Len(), want)
		}
	}
	if err := check.Export(t.Context(), check.Input{}, io.Discard, "xml"); err == nil {
		t.Error("xml was accepted")
	}
}

func TestALargeFileIsReadOnSeveralCoresWithTheSameResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	entries := smallEntries("key", 5000)
	for i := range entries {
		entries[i].Value = rdb.String(strings.Repeat("v", 500))
	}
	// Readers that start inside this value find keys that are none.
	backup := stringEntry("backup", string(encodeRDB(rdb.EncoderOptions{NoCompression: true}, entries)))
	data := encodeRDB(rdb.EncoderOptions{NoCompression: true}, append(entries[:5000:5000], backup), append(entries[:5000:5000], entries[10]))
	got := checkPath(t, saveFile(t, "dump.rdb", data))
	if got.Keys != 10_001 || len(got.Findings) != 1 || got.Findings[0].Key != "key:10" || !strings.Contains(got.Findings[0].Message, "database 1") {
		t.Errorf("got %+v", got)
	}
}
