//go:build peers && pace

package bench_test

import (
	"context"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/wait"
	"github.com/respgauge/respgauge/reports"
)

// keepBusy has two processes for each core come and go, until the test ends.
func keepBusy(t *testing.T) {
	t.Helper()
	const longest = 5 * time.Second
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range 2 * runtime.NumCPU() {
		running.Go(func() {
			for t.Context().Err() == nil {
				ctx, stop := context.WithTimeout(t.Context(), rand.N(longest))
				_ = exec.CommandContext(ctx, "sh", "-c", "while :; do :; done").Run() // It ends by being killed.
				stop()
				wait.For(t.Context(), rand.N(longest))
			}
		})
	}
}

func logVerdict(t *testing.T, b reports.Benchmark) reports.Judgement {
	t.Helper()
	c := b.Comparisons[0]
	t.Logf("%+.1f%% (%+.1f%% to %+.1f%%): %s, with crowding %.2f", 100*c.Change, 100*c.Interval.Low, 100*c.Interval.High, c.Verdict, b.Generator.Crowding)
	return c.Verdict
}

// Each run is the baseline of the next.
func TestGateBusyPassesAServerAgainstItself(t *testing.T) {
	const trials, mostAlarms = 20, 1
	opened := disposable(t, realservers.Start(t, "redis-8.8").Addr())
	keepBusy(t)
	options := bench.Options{Workloads: only("get"), Keys: 1000, Duration: 500 * time.Millisecond, Rounds: 5, MaxRegression: 0.05}
	options.Baseline = run(t, options, opened)
	alarms := 0
	for range trials {
		options.Baseline = run(t, options, opened)
		if logVerdict(t, options.Baseline[0]) == reports.Regression {
			alarms++
		}
	}
	if alarms > mostAlarms {
		t.Errorf("the gate failed %d times in %d", alarms, trials)
	}
}

// Nearly all of the server's time goes to the loop, so a ninth more turns is a tenth less throughput.
func TestGateIdleCatchesATenthLessThroughput(t *testing.T) {
	const trials, turns = 5, 450_000
	addr := realservers.Start(t, "redis-8.8").Addr()
	for range trials {
		options := bench.Options{Command: spinning, Connections: []int{4}, Duration: time.Second, Rounds: 6, MaxRegression: 0.05}
		setTurns(t, addr, turns)
		options.Baseline = run(t, options, disposable(t, addr))
		setTurns(t, addr, turns+turns/9)
		if logVerdict(t, run(t, options, disposable(t, addr))[0]) != reports.Regression {
			t.Error("the slowdown was not caught")
		}
	}
}
