package durability

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Each cut falls before one change to the disk, in a save of one kind or another.
func TestPowerCutsLeaveAWholeSnapshot(t *testing.T) {
	dir := t.TempDir()
	sim, chance := NewSimulated(dir), rand.New(rand.NewPCG(5, 6))
	type cut struct {
		disk  *Simulated
		saved int64 // the generation whose save had been acknowledged
	}
	var (
		cuts  []cut
		saved atomic.Int64
	)
	cutNow := func(Operation, string) error {
		for range max(*powerCuts/16, 1) {
			cuts = append(cuts, cut{sim.AfterPowerCut(chance), saved.Load()})
		}
		return nil
	}
	sim.Before = cutNow
	s := start(t, sim, dir, "--appendonly", "no")
	c := dial(t, s.addr)
	for _, save := range []string{"SAVE", "BGSAVE", "SAVE"} {
		c.must("INCR first", "INCR second", save)
		c.awaitInfo("rdb_changes_since_last_save:0")
		saved.Add(1)
	}
	c.must("INCR first", "INCR second")
	if err := s.Stop(engine.Shutdown{Save: true}); err != nil {
		t.Fatal(err)
	}
	saved.Add(1)
	_ = cutNow("", "")

	leftovers := 0
	isLeftover := func(name string) bool { return name != "dump.rdb" }
	for i, cut := range cuts {
		if names, _ := cut.disk.List(dir); slices.ContainsFunc(names, isLeftover) {
			leftovers++
		}
		s := start(t, cut.disk, dir, "--appendonly", "no")
		c := dial(t, s.addr)
		first, _ := resp.ParseInt(c.must("GET first").Text)
		second, _ := resp.ParseInt(c.must("GET second").Text)
		if first != second || first < cut.saved {
			t.Errorf("cut %d holds the generations %d and %d, after %d was saved", i, first, second, cut.saved)
		}
		if names, _ := cut.disk.List(dir); slices.ContainsFunc(names, isLeftover) {
			t.Errorf("after cut %d, a start leaves %v", i, names)
		}
		_ = c.Close()
		s.Kill()
	}
	if leftovers == 0 {
		t.Errorf("none of %d cuts fell within a save", len(cuts))
	}
}

func TestAStartRemovesOnlyAbandonedSaves(t *testing.T) {
	const abandoned = ".dump.rdb5577006791947779410"
	dir := t.TempDir()
	writeFiles(t, disk.Real{}, dir, map[string]string{
		abandoned: "REDIS", ".dump.rdb2024": "", ".dump.rdb.20240101120000": "", ".other.rdb5577006791947779410": "",
	})
	underWay, err := disk.NewPending(disk.Real{}, filepath.Join(dir, "dump.rdb"))
	if err != nil {
		t.Fatal(err)
	}
	defer underWay.Discard()
	want := readFiles(t, dir)
	delete(want, abandoned)
	start(t, disk.Real{}, dir, "--appendonly", "no")
	if got := readFiles(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASaveKeepsThePermissionsOfTheFile(t *testing.T) {
	dir := t.TempDir()
	c, path := dial(t, start(t, disk.Real{}, dir, "--appendonly", "no").addr), filepath.Join(dir, "dump.rdb")
	c.must("SAVE")
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
		c.must("SAVE")
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("the file had the mode %v, and is now %v, %v", mode, info, err)
		}
	}
}
