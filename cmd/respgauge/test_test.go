package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver"
)

func TestTestListsTheChosenSpecs(t *testing.T) {
	got := respgauge(t, "test", "--list", "--id", "string/setnx/only-creates")
	if want := "string/setnx/only-creates  # resp2\nstring/setnx/only-creates/resp3  # resp3\n"; got.stdout != want || got.status != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTestRefusesBadFlagsBeforeItConnects(t *testing.T) {
	respgauge(t, "test", "--area", "strnig").wantRefusal(t, `no spec has the area "strnig"`)
	respgauge(t, "test", "--update").wantRefusal(t, "--update needs --known-failures")
	respgauge(t, "test", "--known-failures", filepath.Join(t.TempDir(), "absent")).wantRefusal(t, "cannot read the known failures")
	respgauge(t, "test", "--known-failures", "known.txt", "ref", "ref").wantRefusal(t, "give one target")
}

// Judged as Redis 6.2, the reference server words errors differently and accepts SET NX GET.
func TestTestGroupsFindingsAndExcusesKnownOnes(t *testing.T) {
	args := []string{"test", refserver.Test(t).Addr(), "--profile", "redis-6.2", "--command", "SET"}
	known := []string{"--known-failures", filepath.Join(t.TempDir(), "known.txt")}
	for _, run := range []struct {
		flags  []string
		status int
		shows  string
	}{
		{nil, 1, "1. fail: SET accepts what it must refuse (1 rule)"},
		{[]string{"--format", "junit"}, 1, `<failure message="SET accepts what it must refuse">`},
		{append(known, "--update"), 0, "known failures: 1"},
		{append(known, "--profile", "redis-7.2"), 1, "stale entries: 2"},
	} {
		if got := respgauge(t, append(args, run.flags...)...); got.status != run.status || !strings.Contains(got.stdout, run.shows) {
			t.Errorf("with %q, want status %d and %q, got %+v", run.flags, run.status, run.shows, got)
		}
	}
}

func TestTestSavesTheReportFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "report")
	got := respgauge(t, "test", refserver.Test(t).Addr(), "--command", "SETNX", "--out", dir)
	if files, _ := filepath.Glob(filepath.Join(dir, "*")); got.status != 0 || len(files) != 4 || !strings.Contains(got.stdout, "Nothing wrong") {
		t.Errorf("wrote %q, and %+v", files, got)
	}
}
