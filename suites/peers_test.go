//go:build peers

package suites_test

import (
	"testing"

	"github.com/respgauge/respgauge/internal/peers"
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
