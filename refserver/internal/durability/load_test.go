package durability

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/internal/filelock"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/reports"
)

const (
	manifestPath  = "appendonlydir/appendonly.aof.manifest"
	basePath      = "appendonlydir/appendonly.aof.1.base.aof"
	incrementPath = "appendonlydir/appendonly.aof.1.incr.aof"
	locked        = "locked by another server or a repair"
	twoParts      = "file appendonly.aof.1.base.aof seq 1 type b\nfile appendonly.aof.1.incr.aof seq 1 type i\n"
)

var whole = spellCommands("INCR counter", "INCR counter")

func TestTornTailIsSavedBesideTheFile(t *testing.T) {
	for _, tail := range []string{"*2\r\n$4\r\nIN", strings.Repeat("\x00", 5000), spellCommands("MULTI", "INCR counter") + "*1\r"} {
		dir := t.TempDir()
		writeFiles(t, disk.Real{}, dir, map[string]string{
			manifestPath: twoParts, basePath: "", incrementPath: whole + tail, incrementPath + ".torn-1.bak": "earlier",
		})
		dial(t, start(t, disk.Real{}, dir).addr).expect("GET counter", `bulk "2"`)
		files := readFiles(t, dir)
		if files[incrementPath] != whole || files[incrementPath+".torn-1.bak"] != "earlier" || files[incrementPath+".torn-2.bak"] != tail {
			t.Errorf("the tail %.20q leaves %.80q", tail, files)
		}
	}
}

func TestDamageStopsTheStartAndChangesNothing(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"damaged bytes at offset 0": {"appendonly.aof": "*2\r\n$4\r\nINCR\r\n$99999\r\ncounter\r\n" + whole},
		"manifest is missing":       {basePath: whole, incrementPath: whole},
		"names no file":             {manifestPath: "", incrementPath: whole},
		"no such file":              {manifestPath: twoParts, incrementPath: whole},
		"is not the last file":      {manifestPath: twoParts, basePath: whole + "*2", incrementPath: ""},
		"does not list it":          {manifestPath: twoParts, basePath: "", incrementPath: "", "appendonlydir/appendonly.aof.2.incr.aof": whole},
		"unknown command":           {"appendonly.aof": whole + spellCommands("INCX counter")},
		"cannot SELECT 16":          {"appendonly.aof": spellCommands("SELECT 16") + whole},
		"has no EXEC":               {"appendonly.aof": spellCommands("MULTI", "INCR a", "MULTI", "INCR b", "EXEC")},
	} {
		dir := t.TempDir()
		writeFiles(t, disk.Real{}, dir, files)
		_, err := tryStart(t, disk.Real{}, dir)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "respgauge repair "+dir) {
			t.Errorf("want %q and the line that repairs it, got %v", cause, err)
		}
		if left := readFiles(t, dir); !maps.Equal(left, files) {
			t.Errorf("%s: the files became %q", cause, left)
		}
	}
}

func TestFirstLogHoldsTheSnapshot(t *testing.T) {
	dir := t.TempDir()
	s := start(t, disk.Real{}, dir, "--appendonly", "no")
	dial(t, s.addr).must("SET key saved", "SAVE")
	s.Kill()
	for range 2 {
		s = start(t, disk.Real{}, dir)
		dial(t, s.addr).expect("GET key", `bulk "saved"`)
		s.Kill()
	}
}

func TestLogMovesWithDirAndLeavesNoOldFiles(t *testing.T) {
	dir := t.TempDir()
	s := start(t, disk.Real{}, t.TempDir(), "--enable-protected-configs", "yes")
	c := dial(t, s.addr)
	for _, line := range []string{"CONFIG SET dir " + dir, "BGREWRITEAOF"} {
		c.must("INCR counter", line, "INCR counter")
		c.awaitInfo("aof_rewrite_in_progress:0")
	}
	s.Kill()
	want := []string{"appendonlydir/appendonly.aof.2.base.rdb", "appendonlydir/appendonly.aof.2.incr.aof", manifestPath}
	if names := slices.Sorted(maps.Keys(readFiles(t, dir))); !slices.Equal(names, want) {
		t.Errorf("the files are %q", names)
	}
	dial(t, start(t, disk.Real{}, dir).addr).expect("GET counter", `bulk "4"`)
}

func TestALogHasOneWriter(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := start(t, disk.Real{}, dir)
	c := dial(t, first.addr)
	c.must("SET k v", "BGREWRITEAOF")
	c.awaitInfo("aof_rewrite_in_progress:0")
	before := readFiles(t, dir)

	if _, err := tryStart(t, disk.Real{}, dir); err == nil || !strings.Contains(err.Error(), locked) {
		t.Errorf("a second server starts with %v", err)
	}
	late := dial(t, start(t, disk.Real{}, dir, "--appendonly", "no", "--enable-debug-command", "yes").addr)
	if reply := late.do("CONFIG SET appendonly yes"); !strings.Contains(reply.Text, locked) {
		t.Errorf("turning the log on in a second server gives %v", reply)
	}
	late.expect("BGREWRITEAOF", "error")
	late.expect("DEBUG LOADAOF", "error")
	if after := readFiles(t, dir); !maps.Equal(before, after) {
		t.Errorf("the files went from %q to %q", before, after)
	}

	start(t, disk.Real{}, dir, "--appenddirname", "other")
	c.must("CONFIG SET appendonly no")
	dial(t, start(t, disk.Real{}, dir).addr).expect("EXISTS k", "integer 1")
}

// watchedDisk tells of each file that is opened.
type watchedDisk struct {
	disk.Real
	opening func(path string)
}

func (d watchedDisk) Open(path string, flag int) (disk.File, error) {
	d.opening(path)
	return d.Real.Open(path, flag)
}

func TestNoFileOfALogIsTouchedWithoutItsLock(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"no log":        nil,
		"a log":         {manifestPath: twoParts, basePath: whole, incrementPath: whole},
		"a single file": {"appendonly.aof": whole},
	} {
		dir := t.TempDir()
		writeFiles(t, disk.Real{}, dir, files)
		expectLocked := func(when string) {
			if release, err := filelock.Dir(filepath.Join(dir, "appendonlydir"), filelock.Shared); !errors.Is(err, filelock.ErrHeld) {
				t.Errorf("%s, %s: taking the lock gives %v", name, when, err)
				if err == nil {
					release()
				}
			}
		}
		s := start(t, watchedDisk{opening: expectLocked}, dir)
		s.Do(func() {
			if err := s.keeper.Restart(func() error { expectLocked("between two logs"); return nil }); err != nil {
				t.Error(err)
			}
		})
		s.Kill()
	}
}

func TestRepairsAndServersExcludeEachOther(t *testing.T) {
	t.Parallel()
	cut := check.RepairOptions{BeforeCommand: "FLUSHALL"}
	dir := t.TempDir()
	writeFiles(t, disk.Real{}, dir, map[string]string{"appendonly.aof": whole + spellCommands("FLUSHALL")})
	_, err := check.Fix(t.Context(), dir, cut, func(reports.Check, []check.Change) bool {
		if _, err := tryStart(t, disk.Real{}, dir); err == nil || !strings.Contains(err.Error(), locked) {
			t.Errorf("during a repair, a server starts with %v", err)
		}
		return true
	})
	if err != nil {
		t.Fatal(err)
	}

	dial(t, start(t, disk.Real{}, dir).addr).must("FLUSHALL")
	before := readFiles(t, dir)
	_, err = check.Fix(t.Context(), dir, cut, func(reports.Check, []check.Change) bool { return true })
	if err == nil || !strings.Contains(err.Error(), "stop the server") {
		t.Errorf("a repair under a server gives %v", err)
	}
	if after := readFiles(t, dir); !maps.Equal(before, after) {
		t.Errorf("the files went from %q to %q", before, after)
	}
}

func TestAFailedFirstRewriteDoesNotLockOutTheNext(t *testing.T) {
	dir := t.TempDir()
	obstacle := filepath.Join(dir, "appendonlydir/temp-appendonly.aof.1.base.rdb")
	if err := os.MkdirAll(filepath.Join(obstacle, "content"), 0o755); err != nil {
		t.Fatal(err)
	}
	c := dial(t, start(t, disk.Real{}, dir, "--appendonly", "no").addr)
	c.must("CONFIG SET appendonly yes")
	c.awaitInfo("aof_last_bgrewrite_status:err")
	if err := os.RemoveAll(obstacle); err != nil {
		t.Fatal(err)
	}
	c.do("BGREWRITEAOF") // The server may be trying again already.
	c.awaitInfo("aof_last_bgrewrite_status:ok")
}
