package bench_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/refserver"
)

func TestTheFirstMeasurementKnowsTheLengthOfTheRun(t *testing.T) {
	t.Parallel()
	const each = 20 * time.Second
	suite := suiteText("", tenKeys, "--test-time 20 --command PING", "--test-time 5 --command PING")
	for name, c := range map[string]struct {
		options      bench.Options
		measurements int
	}{
		"rounds":  {bench.Options{Workloads: only("get", "set"), Keys: 10, Duration: each, Rounds: 3}, 6},
		"a count": {bench.Options{Workloads: only("get"), Keys: 10, Requests: 2000, Rate: 100}, 1},
		"phases":  {bench.Options{Workloads: only("get"), Keys: 10, Phase: each, Warmup: time.Millisecond}, 2},
		"search":  {bench.Options{Workloads: only("get"), Keys: 10, Duration: each, Objective: bench.Objective{Percentile: 99, Limit: time.Second}}, 11},
		"suites":  {bench.Options{Suite: suiteFolder(t, suite, suite), Rounds: 2}, 4},
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		var first *bench.Status
		c.options.Connections = lo.Ternary(c.options.Suite == "", []int{1}, nil)
		c.options.Progress = func(status bench.Status) {
			if status.Activity == bench.Measuring && status.IsLeftKnown && status.Workload != "0.yml (client 2)" && first == nil {
				first = &status
				interrupt()
			}
		}
		_, _ = runOn(ctx, c.options, disposable(t, refserver.Test(t).Addr()))
		interrupt()
		if want := time.Duration(c.measurements) * each; first == nil || (first.Left-want).Abs() > each/2 {
			t.Errorf("%s: got %+v, want %v left", name, first, want)
		}
	}
}

func TestMetricsAndTrafficAddUpToTheResult(t *testing.T) {
	t.Parallel()
	var metrics bench.Metrics
	options := bench.Options{Command: []string{"PING"}, Requests: 300, Rounds: 2, Progress: metrics.Observe}
	options.Access.Names = []string{`a"b`}
	results, err := bench.Run(t.Context(), options, refserver.Test(t).Addr())
	if err != nil {
		t.Fatal(err)
	}
	b := results[0]
	if b.Traffic.Sent != 600*int64(len("*1\r\n$4\r\nPING\r\n")) || b.Traffic.Received != 600*int64(len("+PONG\r\n")) || b.Traffic.SentPerSec != float64(b.Traffic.Sent)/b.Seconds {
		t.Errorf("the traffic is %+v", b.Traffic)
	}
	scraped := httptest.NewRecorder()
	metrics.ServeHTTP(scraped, nil)
	const labels = `\{target="a\\"b",workload="PING"`
	wantLines(t, scraped.Body.String(), "respgauge_operations_total"+labels+"} 600", "respgauge_failures_total"+labels+"} 0",
		"respgauge_latency_seconds_bucket"+labels+`,le="10"} 600`, "respgauge_latency_seconds_count"+labels+"} 600")
}
