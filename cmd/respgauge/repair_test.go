package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/fixtures"
)

func TestRepairNeedsConsentToHideDamageOrWriteNoKey(t *testing.T) {
	sound := string(fixtures.RDBs()["redis-7.2/common"])
	for _, c := range []struct{ content, outcome string }{
		{sound[:len(sound)-8] + "no match", "with the damage still in them"},
		{sound[:20], "would start empty"},
		{"", "would start empty"},
	} {
		path, out := dataFile(t, "dump.rdb", c.content), filepath.Join(t.TempDir(), "fixed")
		if got := respgauge(t, "check", path); !strings.Contains(got.stdout, "--out fixed --keep salvage") {
			t.Errorf("%s: the remedy lacks its flag: %+v", c.outcome, got)
		}
		got := respgauge(t, "repair", path, "--out", out)
		if _, err := os.Stat(filepath.Join(out, "dump.rdb")); got.status != 2 || err == nil || !strings.Contains(got.stderr, c.outcome) {
			t.Errorf("%s: got %+v and %v", c.outcome, got, err)
		}
		if got := respgauge(t, "repair", path, "--out", out, "--keep", "salvage"); got.status != 0 {
			t.Errorf("%s: with consent, got %+v", c.outcome, got)
		}
	}
}

func TestOnePartOfAnAOFStandsForTheWhole(t *testing.T) {
	const manifest = "file a.1.base.aof seq 1 type b\nfile a.1.incr.aof seq 1 type i\n"
	base := dataFile(t, "a.1.base.aof", setA+"*2\r")
	dir := filepath.Dir(base)
	if got := respgauge(t, "repair", base, "--out", t.TempDir()); got.status != 0 {
		t.Errorf("alone, its tail is torn, but got %+v", got)
	}
	for _, file := range [][2]string{{"a.1.incr.aof", setB}, {"a.manifest", manifest}} {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := respgauge(t, "check", "--fix", "--yes", base); got.status != 2 {
			t.Errorf("with %s, the cut is a hole, but got %+v", file[0], got)
		}
		out := t.TempDir()
		respgauge(t, "repair", base, "--out", out, "--keep", "salvage")
		if got := respgauge(t, "check", out); got.status != 0 || !strings.Contains(got.stdout, "ok, 2 commands") {
			t.Errorf("with %s, the copy is not the whole: %+v", file[0], got)
		}
	}
}
