package suites_test

import (
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// withoutHz launches a server that lacks the directive hz.
type withoutHz struct{}

func (withoutHz) Launch(port int, dir string, directives []string) (suites.Process, error) {
	if slices.Contains(directives, "--hz") {
		return nil, errors.New("unknown directive")
	}
	return inProcess{}.Launch(port, dir, directives)
}

func TestLaunchedServersNeedNoHzAndNoneIsLeft(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	result := mustRun(t, suites.Config{Launcher: withoutHz{}, Options: only("persistence/aof/holds-*")})
	if passed := result.Counts()[reports.Pass]; passed < 3 || passed != len(result.Specs) {
		t.Errorf("got %v", result.Counts())
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("servers are left: %v (%v)", left, err)
	}
}

func TestSkippingTheLabelLaunchStartsNoServer(t *testing.T) {
	launcher := &counting{}
	selection := suites.Selection{Areas: []string{"acl", "cluster", "modules", "persistence"}, Skip: []string{"launch", "resp3"}}
	result := mustRun(t, suites.Config{Launcher: launcher, Options: suites.Options{Select: selection, Jobs: 1}})
	if launches := launcher.launches.Load(); launches != 1 || result.Failed() {
		t.Errorf("%v after %d launches", result.Counts(), launches)
	}
}

type counting struct{ launches atomic.Int64 }

func (c *counting) Launch(port int, dir string, directives []string) (suites.Process, error) {
	c.launches.Add(1)
	return inProcess{}.Launch(port, dir, directives)
}
