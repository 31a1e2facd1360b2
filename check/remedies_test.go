package check_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/shell"
)

func logOfSets(n int) (log []byte) {
	for i := range n {
		log = append(log, logOf(fmt.Sprintf("SET key:%d value", i))...)
	}
	return log
}

func TestARepairThatNeedsAChoiceOffersItsOwnOptions(t *testing.T) {
	both := fixtures.Zero(logOfSets(1000), 20_000, 512)
	path, other := saveFile(t, "a.aof", fixtures.Zero(both, 4096, 512)), saveFile(t, "b.aof", both)
	out := filepath.Join(t.TempDir(), "my copy")
	checks, err := check.Repair(t.Context(), check.Input{Path: path}, out, check.RepairOptions{With: []string{other}})
	if !errors.As(err, new(*check.ChoiceError)) || len(checks[0].Remedies) != 2 {
		t.Fatal(checks, err)
	}
	for _, remedy := range checks[0].Remedies {
		want := shell.Join("respgauge", "repair", path, "--out", out, "--keep", remedy.Keep, "--with", other)
		if remedy.Command != want || !strings.Contains(err.Error(), remedy.Outcome) {
			t.Errorf("got %+v, want %s and an outcome of: %v", remedy, want, err)
		}
	}
}

func TestTheRemediesOfTwoFilesWriteToTwoDirectories(t *testing.T) {
	dir := filepath.Dir(saveFile(t, "appendonly.aof", fixtures.Zero(logOfSets(1000), 4096, 512)))
	dump := fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 900)), 4096, 512)
	if err := os.WriteFile(filepath.Join(dir, "dump.rdb"), dump, 0o600); err != nil {
		t.Fatal(err)
	}
	checks, err := check.Run(t.Context(), check.Input{Path: dir}, check.Options{})
	if err != nil || len(checks) != 2 {
		t.Fatal(checks, err)
	}
	for i, out := range []string{" --out fixed ", " --out fixed-2 "} {
		if command := checks[i].Remedies[0].Command; !strings.Contains(command+" ", out) {
			t.Errorf("%s lacks%s", command, out)
		}
	}
}
