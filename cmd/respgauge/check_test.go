package main

import (
	"archive/tar"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/respgauge/respgauge/fixtures"
)

const (
	setA = "*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\n1\r\n"
	setB = "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$1\r\n2\r\n"
)

func dataFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tarOf(t *testing.T, files fs.FS) string {
	t.Helper()
	var archive strings.Builder
	writer := tar.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(files), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestCheckStatusAndOutput(t *testing.T) {
	sound := fixtures.RDBs()["redis-7.2/common"]
	soundPath := dataFile(t, "dump.rdb", string(sound))
	damaged := dataFile(t, "it's.rdb", string(fixtures.Flip(sound, 1000, 1)))
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{soundPath}, 0, "Loads in redis-7.2, redis-7.4, redis-8.6, redis-8.8, valkey-9.1."},
		{[]string{"-", "--stats"}, 0, "Largest keys"},
		{[]string{soundPath, damaged}, 1, `it'\''s.rdb' --out fixed`},
		{[]string{damaged, "--format", "junit"}, 1, "likely cause: flipped byte"},
		{[]string{damaged, "--format", "csv"}, 1, ",damage,flipped-byte,"},
		{[]string{dataFile(t, "notes.txt", "hello")}, 2, "neither an RDB nor an AOF"},
		{[]string{dataFile(t, "backup.tar", tarOf(t, fixtures.AOFs()["redis-8.8/preamble"]))}, 0, "backup.tar/appendonlydir: ok"},
		{[]string{"--profile", "redis-7.0", soundPath}, 1, "failed, 24 keys; redis-7.0 refuses the header"},
		{[]string{"--min-keys", "25", soundPath}, 1, "the minimum is 25"},
		{[]string{"--max-age", "1s", soundPath}, 1, "more than 1s ago"},
		{[]string{soundPath + ".missing", soundPath}, 2, "ok, 24 keys"},
	} {
		got := respgaugeReading(t, string(sound), append([]string{"check"}, c.args...)...)
		if got.status != c.status || !strings.Contains(got.stdout, c.want) {
			t.Errorf("%q: got %+v, want status %d and %q", c.args, got, c.status, c.want)
		}
	}
}

func TestCheckFetchesALiveSnapshot(t *testing.T) {
	got := respgauge(t, "check", "ref", "--format", "json")
	if got.status != 0 || got.document(t).Checks[0].Format != "RDB 11" {
		t.Errorf("got %+v", got)
	}
}

func TestFileCommandsRefuseBadInput(t *testing.T) {
	path := dataFile(t, "appendonly.aof", setA)
	out := filepath.Join(t.TempDir(), "fixed")
	for cause, args := range map[string][]string{
		"usage: respgauge check": {"check"},
		"no such file":           {"check", path + ".missing"},
		"holds no RDB":           {"check", t.TempDir()},
		"go with --fix":          {"check", "--yes", path},
		"in place":               {"check", "--fix", "-"},
		"needs --out":            {"repair", path},
		"neither Unix seconds":   {"repair", path, "--out", out, "--truncate-to-timestamp", ""},
		"timestamps":             {"repair", path, "--out", out, "--truncate-to-timestamp", "100"},
		"the formats are":        {"export", path, "--to", "xml"},
	} {
		respgauge(t, args...).wantRefusal(t, cause)
	}
}

func TestRepairInPlaceActsAsRedisCheckAOF(t *testing.T) {
	const torn, timed, holed = setA + "*2\r", "#TS:100\r\n" + setA + "#TS:200\r\n" + setB, setA + "\x00\x00\x00\x00" + setB + setB + setB
	for _, c := range []struct {
		before, stdin, flags string
		status               int
		after, says          string
	}{
		{torn, "y\n", "--fix", 0, setA, "from 30 bytes, with 3 bytes, to 27 bytes\nContinue? [y/N]: Successfully truncated AOF"},
		{torn, "n\n", "--fix", 1, torn, "Continue? [y/N]: Aborting..."},
		{torn, "", "--fix", 1, torn, "Aborting..."},
		{torn, "", "--fix --yes", 0, setA, "The repair checks clean."},
		{torn + strings.Repeat("\x00", 70_000), "", "--fix --yes", 2, torn + strings.Repeat("\x00", 70_000), ""},
		{setA, "", "--fix", 0, setA, "Nothing wrong"},
		{holed, "", "--fix --yes", 2, holed, "--keep prefix"},
		{holed, "y\n", "--fix", 2, holed, "--keep salvage"},
		{holed, "", "--fix --yes --keep prefix", 0, setA, "Successfully"},
		{timed, "", "--truncate-to-timestamp 150", 0, "#TS:100\r\n" + setA, "Successfully truncated AOF"},
		{timed, "", "--truncate-to-timestamp 50", 1, timed, ""},
	} {
		path := dataFile(t, "appendonly.aof", c.before)
		got := respgaugeReading(t, c.stdin, append([]string{"check", path}, strings.Fields(c.flags)...)...)
		after, _ := os.ReadFile(path)
		tail, _ := os.ReadFile(fmt.Sprintf("%s.cut-%d.bak", path, len(after)))
		if got.status != c.status || string(after) != c.after || !strings.Contains(got.stdout, c.says) {
			t.Errorf("%s on %q: got %+v and %q", c.flags, c.before, got, after)
		}
		if string(after)+string(tail) != c.before {
			t.Errorf("%s on %q: the saved tail is %q", c.flags, c.before, tail)
		}
	}
}

func TestRepairInPlaceOfADataDirectory(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fixtures.AOFs()["redis-8.8/preamble"]); err != nil {
		t.Fatal(err)
	}
	base := filepath.Join(dir, "appendonlydir", "appendonly.aof.2.base.rdb")
	sound, _ := os.ReadFile(base)
	if err := errors.Join(
		os.WriteFile(base, fixtures.Flip(sound, 150, 4), 0o600),
		os.Remove(filepath.Join(dir, "appendonlydir", "appendonly.aof.manifest")),
		os.WriteFile(filepath.Join(dir, "dump.rdb"), fixtures.Flip(sound, 20, 4), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	if got := respgauge(t, "check", "--fix", "--yes", dir); got.status != 0 {
		t.Fatalf("got %+v", got)
	}
	if got := respgauge(t, "check", dir); got.status != 0 || strings.Count(got.stdout, ": ok, ") != 2 {
		t.Errorf("afterwards, got %+v", got)
	}
}

func TestASoundRDBBesideADamagedAOFIsOffered(t *testing.T) {
	sound := fixtures.RDBs()["redis-7.2/common"]
	offer := regexp.MustCompile(`dump.rdb is valid: 24 keys, written 20\d\d-.* UTC(?s).*appendonly yes ignores it.*--appendonly no,`)
	for name, c := range map[string]struct {
		dump     []byte
		lostBase bool
		want     bool
	}{
		"a lost base":   {sound, true, true},
		"both damaged":  {fixtures.Flip(sound, 1000, 1), true, false},
		"neither is so": {sound, false, false},
	} {
		dir := filepath.Dir(dataFile(t, "dump.rdb", string(c.dump)))
		manifest := "file a.1.incr.aof seq 1 type i\n"
		if c.lostBase {
			manifest = "file a.1.base.rdb seq 1 type b\n" + manifest
		}
		aof := filepath.Join(dir, "appendonlydir")
		if err := os.CopyFS(aof, fstest.MapFS{"a.manifest": {Data: []byte(manifest)}, "a.1.incr.aof": {Data: []byte(setA)}}); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{
			{"check", dir}, {"check", aof}, {"check", filepath.Join(aof, "a.1.incr.aof")}, {"repair", dir, "--out", t.TempDir()},
		} {
			if got := respgaugeReading(t, "", args...); offer.MatchString(got.stdout) != c.want {
				t.Errorf("%s, %q: got %+v", name, args, got)
			}
		}
	}
}
