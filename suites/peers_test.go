//go:build peers

package suites_test

import (
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/peers"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

func TestOracles(t *testing.T) {
	for _, oracle := range peers.Oracles {
		t.Run(oracle, func(t *testing.T) {
			var directives []string
			if oracle != "redis-6.2" {
				directives = []string{"--enable-debug-command", "local"}
			}
			expectConformance(t, suites.Config{
				Target:  peers.Arg(t, oracle, directives...),
				Options: suites.Options{Select: suites.Selection{Slow: true}},
			})
		})
	}
}

// These two differ from Redis, and can hang and crash.
func TestARunOutlastsOtherServers(t *testing.T) {
	for _, peer := range []string{"kvrocks", "miniredis"} {
		t.Run(peer, func(t *testing.T) {
			result := mustRun(t, suites.Config{Target: peers.Arg(t, peer), Timeout: time.Second})
			counts := result.Counts()
			t.Logf("%v in %.1f s", counts, result.Seconds)
			if result.Stopped != "" || counts[reports.Pass] < 1000 || counts[reports.Fail] < 20 || counts[reports.Crash] == 0 {
				t.Errorf("%v %s", counts, result.Stopped)
			}
		})
	}
}
