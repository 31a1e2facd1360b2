//go:build peers && pace

package suites_test

import (
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/suites"
)

// TestPaceConformanceOnKvrocks times the default run on a server that hangs and crashes.
func TestPaceConformanceOnKvrocks(t *testing.T) {
	const mostSeconds = 60
	result := mustRun(t, suites.Config{Target: realservers.Arg(t, "kvrocks")})
	t.Logf("%v in %.1f s", result.Counts(), result.Seconds)
	if result.Stopped != "" || result.Seconds > mostSeconds {
		t.Errorf("want a whole run within %d s", mostSeconds)
	}
}

// TestPaceConformance times the default run on the profile with the most specs.
func TestPaceConformance(t *testing.T) {
	const mostSeconds = 10
	result := mustRun(t, suites.Config{Target: realservers.Arg(t, "redis-8.8", "--enable-debug-command", "local")})
	t.Logf("%v in %.1f s", result.Counts(), result.Seconds)
	if result.Failed() || result.Seconds > mostSeconds {
		t.Errorf("want a clean run within %d s", mostSeconds)
	}
}
