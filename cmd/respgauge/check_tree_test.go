package main

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/respgauge/respgauge/fixtures"
)

const (
	xzStart = "\xfd7zXZ\x00\x00\x04\xe6\xd6"
	noise   = "\x93\x01\xfa\x00\x17\xc4\x02\x88"
	// linkTo begins the content of a file that is a link.
	linkTo = "-> "
)

// folder returns a new directory with these files.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if to, isLink := strings.CutPrefix(content, linkTo); isLink && err == nil {
			err = os.Symlink(to, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return packed.String()
}

// dataDirectory returns the files of a healthy server, with an RDB and a multi-part AOF.
func dataDirectory(t *testing.T) map[string]string {
	t.Helper()
	files, aof := map[string]string{"dump.rdb": string(fixtures.RDBs()["redis-7.2/common"])}, fixtures.AOFs()["redis-8.8/preamble"]
	names, _ := fs.Glob(aof, "appendonlydir/*")
	for _, name := range names {
		content, err := fs.ReadFile(aof, name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(content)
	}
	return files
}

func TestCheckNamesAllThatIsWrongOrUnexaminedInAFolder(t *testing.T) {
	sound := string(fixtures.RDBs()["redis-7.2/common"])
	cut := sound[:len(sound)/2]
	const damaged, unexamined = "damaged", "unsupported, not examined: "
	for _, c := range []struct{ name, content, verdict string }{
		{"monday/deeper/dump.rdb", cut, damaged},
		{".old/dump.rdb", cut, damaged},
		{"temp-copy/dump.rdb", cut, damaged},
		{"empty.rdb", "", damaged},
		{"2026-01-01", cut, damaged},
		{"misnamed.txt", cut, damaged},
		{"monday.gz", gzipped(cut), damaged},
		{"tuesday.gz", gzipped(sound)[:20], damaged},
		{"alone.rdb.bak", cut, damaged},
		{"log.1", setA + "*2\r", damaged},
		{"appendonlydir/dump.rdb", cut, damaged},
		{"dump.rdb.1", "", unexamined + "there is no data"},
		{"DUMP.RDB.GZ", "", unexamined + "there is no data"},
		{"6379-2027-01-02", "", unexamined + "there is no data"},
		{"redis-6379-20270101", strings.Repeat("\x00", 5000), unexamined + "this is neither"},
		{"dump-monday", "", unexamined + "there is no data"},
		{"monday.gz", gzipped(""), unexamined + "there is no data"},
		{"dump.rdb.xz", xzStart, damaged},
		{"monday", "\x04\x22\x4d\x18" + noise, damaged},
		{"packed.rdb", "BZh9" + noise, unexamined + "this is compressed with bzip2"},
		{"monday.tgz", gzipped(tarOf(t, fstest.MapFS{"redis.log": {}})), unexamined + "it is an archive without"},
		{"monday.xz", xzStart[:3], unexamined + "this is neither"},
		{"monday.gpg", noise, unexamined + "this is neither"},
		{"backup-monday", noise, unexamined + "this is neither"},
		{"dump.rdb-20260101", "<html>Access denied</html>", unexamined + "this is neither"},
		{"appendonlydir/other.aof.1.incr.aof", setA, unexamined + "it is a part of an AOF"},
		{"latest", linkTo + "gone", unexamined + "it cannot be read"},
		{"itself", linkTo + "itself", unexamined + "it cannot be read"},
		{"up", linkTo + "..", unexamined + "it is a link to a directory above"},
		{"null.rdb", linkTo + os.DevNull, unexamined + "it is a pipe"},
	} {
		files := dataDirectory(t)
		files[c.name] = c.content
		dir, status := folder(t, files), 2
		if c.verdict == damaged {
			status = 1
		}
		got := respgauge(t, "check", dir)
		if got.status != status || !strings.Contains(got.stdout, filepath.Join(dir, c.name)+": "+c.verdict) || strings.Count(got.stdout, ": ok, ") != 2 {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestCheckNamesWhatItMayNotRead(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may read everything")
	}
	for name, status := range map[string]int{"monday": 2, "tuesday": 2, "lost+found": 0, "redis.log": 0} {
		files := dataDirectory(t)
		maps.Copy(files, map[string]string{"monday/dump.rdb": files["dump.rdb"], "tuesday": files["dump.rdb"], "lost+found/#12": noise, "redis.log": ""})
		path := filepath.Join(folder(t, files), name)
		if err := os.Chmod(path, 0); err != nil {
			t.Fatal(err)
		}
		got := respgauge(t, "check", filepath.Dir(path))
		_ = os.Chmod(path, 0o700)
		if got.status != status || strings.Contains(got.stdout, path) != (status != 0) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCheckPassesAHealthyDataDirectory(t *testing.T) {
	files := dataDirectory(t)
	maps.Copy(files, map[string]string{
		"redis.conf": "port 6379\n", "nodes.conf": "vars currentEpoch 0\n", "nodes.conf.bak": "", "users.acl": "", "redis_6379.pid": "7\n",
		"redis.log": "", "redis.log.2.gz": gzipped("Ready\n"), "logs/backup.log-20260101.xz": xzStart, "redis.sock": linkTo + "gone",
		".backup-done": "", ".env": "REDIS_PORT=6379\n", "README": "Backups are elsewhere.\n", "dump.rdb.sha256": "00 dump.rdb\n", "backup.sh": "#!/bin/sh\n",
		"lost+found/#12": files["dump.rdb"][:50], "module.so": noise, "._dump.rdb": noise, ".respgauge-unfinished-1/dump.rdb": "",
	})
	if got := respgauge(t, "check", folder(t, files)); got.status != 0 || strings.Count(got.stdout, ": ok, ") != 2 || strings.Contains(got.stdout, "passed over") {
		t.Errorf("with its companions: got %+v", got)
	}
	if got := respgauge(t, "repair", folder(t, files), "--out", t.TempDir()); got.status != 0 {
		t.Errorf("a repair: got %+v", got)
	}
	leftovers := map[string]string{
		"dump.rdb.bak": "REDIS0011", "dump.rdb.2.bak": "", "temp-77.rdb": "REDIS0011", ".dump.rdb8271": "", "core": noise, "monday": "", "loop": linkTo + ".",
		"appendonlydir/appendonly.aof.2.incr.aof.bak": "*2\r", "appendonlydir/temp-appendonly.aof.manifest": "", "appendonlydir/appendonly.aof.2.base.rdb.gz": "",
	}
	maps.Copy(files, leftovers)
	got := respgauge(t, "check", folder(t, files))
	if got.status != 0 || !strings.Contains(got.stdout, "; passed over 10 other files") {
		t.Errorf("with leftovers: got %+v", got)
	}
	for name := range leftovers {
		if !strings.Contains(got.stdout, name+": passed over") {
			t.Errorf("%s is not named", name)
		}
	}
}

func TestCheckFollowsLinksOnce(t *testing.T) {
	sound := string(fixtures.RDBs()["redis-7.2/common"])
	elsewhere := folder(t, map[string]string{"dump.rdb": sound[:99]})
	got := respgauge(t, "check", folder(t, map[string]string{"latest": linkTo + "monday", "monday/dump.rdb": sound, "mounted": linkTo + elsewhere}))
	verdicts := regexp.MustCompile(`\w+/dump.rdb: (ok|damaged)`).FindAllString(got.stdout, -1)
	if got.status != 1 || strings.Join(verdicts, " ") != "monday/dump.rdb: ok mounted/dump.rdb: damaged" {
		t.Errorf("got %+v", got)
	}
}

func TestCheckTakesACompressedAppendonlydirAsOneAOF(t *testing.T) {
	files := map[string]string{}
	for name, content := range dataDirectory(t) {
		if !strings.HasSuffix(name, ".incr.aof") {
			files["monday/"+name+".gz"] = gzipped(content)
		}
	}
	if got := respgauge(t, "check", folder(t, files), "--format", "csv"); got.status != 1 || !strings.Contains(got.stdout, "part-missing") {
		t.Errorf("got %+v", got)
	}
}

func TestAnRDBInAnotherFolderIsNotOffered(t *testing.T) {
	dir := folder(t, map[string]string{"a/appendonly.aof": setA + "*2\r", "b/dump.rdb": string(fixtures.RDBs()["redis-7.2/common"])})
	if got := respgauge(t, "check", dir); got.status != 1 || strings.Contains(got.stdout, "the RDB beside it") {
		t.Errorf("got %+v", got)
	}
}

func TestRepairsKeepToTheDataDirectory(t *testing.T) {
	const torn = setA + "*2\r"
	dir, out := folder(t, map[string]string{"appendonly.aof": torn, "monday/appendonly.aof": torn, "dump.rdb.bz2": "BZh9"}), t.TempDir()
	copied, fixed := respgauge(t, "repair", dir, "--out", out), respgauge(t, "check", "--fix", "--yes", dir)
	written, _ := os.ReadDir(out)
	backup, _ := os.ReadFile(filepath.Join(dir, "monday", "appendonly.aof"))
	if copied.status != 0 || fixed.status != 0 || len(written) != 1 || string(backup) != torn {
		t.Errorf("got %+v with %v, and %+v with %q", copied, written, fixed, backup)
	}
}
