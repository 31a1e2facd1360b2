//go:build peers

package bench_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
)

// spinning is a command that keeps the server busy for as many turns of a loop as setTurns says.
var spinning = only("EVAL", "for i = 1, redis.call('GET', KEYS[1]) do end return 1", "1", "turns")

func setTurns(t *testing.T, addr string, turns int) {
	t.Helper()
	ask(t, addr, "SET", "turns", strconv.Itoa(turns))
}

func TestABaselineShowsAGreatSlowdown(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	options := bench.Options{Command: spinning, Requests: 10, Connections: []int{1}, Pipelines: []int{10}, Rounds: 12, MaxRegression: 0.05}
	setTurns(t, addr, 1)
	options.Baseline = runClean(t, options, disposable(t, addr))
	setTurns(t, addr, 2_000_000)
	b := run(t, options, disposable(t, addr))[0]
	// Where other programs have nearly all of the machine, they can explain any slowdown.
	excused := b.Generator.Crowding > 0.8 && b.Comparisons[0].Verdict == reports.Inconclusive
	if c := b.Comparisons[0]; c.Change > -0.5 || c.Verdict != reports.Regression && !excused {
		t.Errorf("got %+v in %+v", c, c.Interval)
	}
}

func TestABaselineOfOtherWorkIsRefused(t *testing.T) {
	t.Parallel()
	opened := disposable(t, realservers.Start(t, "redis-8.8").Addr())
	file := func(text string) bench.Options { return bench.Options{File: writeFile(t, text)} }
	log := func(text string) bench.Options { return bench.Options{Replay: writeFile(t, text)} }
	typed := func(end string) bench.Options {
		return bench.Options{Command: only("ECHO", strings.Repeat("long", 100)+end)}
	}
	const mix = "operation a 1\nGET a\noperation b 9\nINCR b"
	for _, c := range []struct {
		before, now bench.Options
		cause       string
	}{
		{file(mix), file("# A note\r\noperation a 1.0\r\n  get a\r\n\r\noperation b 9\r\nINCR \"b\"\r\n"), ""},
		{file(mix), file(strings.Replace(mix, "9", "2", 1)), "digest"},
		{file(mix), file(strings.Replace(mix, "GET", "DEL", 1)), "digest"},
		{log(`1.0 [0 a] "GET" "a"`), log(`2.0 [0 b] "GET" "a"`), ""},
		{log(`1.0 [0 a] "GET" "a"`), log(`1.0 [0 a] "GET" "b"`), "digest"},
		{typed("1"), typed("2"), "digest"},
		{bench.Options{Mix: "get=1"}, bench.Options{Mix: "get=1", NoLoad: true}, "--no-load"},
		{bench.Options{Mix: "set=1"}, bench.Options{Mix: "set=1", CompressionRatio: 2}, "compression"},
		{bench.Options{Mix: "set=1"}, bench.Options{Mix: "set=1", RESP3: true}, "protocol"},
		{bench.Options{Workloads: only("write_back")}, bench.Options{Workloads: only("write_back"), CacheWrites: 0.5}, "writes"},
	} {
		for _, options := range []*bench.Options{&c.before, &c.now} {
			options.Requests, options.Keys, options.Connections, options.Rounds = 5, 5, []int{1}, 1
		}
		c.now.Baseline = run(t, c.before, opened)
		if _, err := runOn(t.Context(), c.now, opened); (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: want %q, got %v", c.now.Baseline[0].Workload, c.cause, err)
		}
	}
	options := file(mix)
	options.Requests = 5
	if held := run(t, options, opened)[0].Commands; len(held) != 2 || held["INCR"] != 1 {
		t.Errorf("the file is recorded as %v", held)
	}
}

func TestAnInterruptedRunFindsNoFault(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	for _, options := range []bench.Options{
		{Workloads: only("set")},
		{Workloads: only("set"), Rate: 1000},
		{Workloads: only("set"), Objective: bench.Objective{Percentile: 99, Limit: time.Second}},
		{Command: only("BLPOP", "nothing", "0")},
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		options.Duration, options.Timeout, options.Connections = time.Minute, time.Minute, []int{2}
		options.Progress = func(status bench.Status) {
			if status.Activity == bench.Measuring {
				time.AfterFunc(300*time.Millisecond, interrupt)
			}
		}
		results, err := runOn(ctx, options, disposable(t, addr))
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		for _, b := range results {
			if len(b.Faults()) > 0 {
				t.Errorf("%s, %s: %q", b.Workload, b.DescribeLoad(), b.Faults())
			}
		}
	}
}

func TestEachWorkloadsOwnRateIsInItsChart(t *testing.T) {
	t.Parallel()
	options := bench.Options{Workloads: only("get", "lrange_600"), Keys: 10, Connections: []int{2}, Phase: 200 * time.Millisecond, Warmup: time.Millisecond}
	document := reports.Document{Benchmarks: run(t, options, disposable(t, realservers.Start(t, "redis-8.8").Addr()))}
	var page strings.Builder
	if err := document.Write(&page, reports.HTML); err != nil {
		t.Fatal(err)
	}
	charts, _, _ := strings.Cut(page.String(), "connections 2")
	for _, b := range document.Benchmarks {
		if rate, _, _ := strings.Cut(b.DescribeLoad(), ", -c"); b.Mode == reports.FixedRate && !strings.Contains(charts, rate) {
			t.Errorf("no chart says that %s ran %s", b.Workload, rate)
		}
	}
}
