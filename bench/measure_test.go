package bench

import (
	"testing"

	"github.com/respgauge/respgauge/reports"
)

func TestTheGeneratorIsBlamedOnlyWhenItWasTheLimit(t *testing.T) {
	for name, c := range map[string]struct {
		busy, lag, latency float64
		want               bool
	}{
		"it never waited":             {0.97, 0, 500, true},
		"it waited for the server":    {0.6, 0, 500, false},
		"it sent late":                {0.2, 4000, 5000, true},
		"the server stalled":          {0.2, 4000, 900_000, false},
		"it took a moment to wake up": {0.2, 60, 100, false},
	} {
		b := reports.Benchmark{Seconds: 1, Generator: reports.Generator{Busy: c.busy}}
		b.Lag.P99, b.Latency.P99 = c.lag, c.latency
		if generatorLimits(&b) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
