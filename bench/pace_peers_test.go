//go:build peers

package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
)

func TestRatesAndObjectives(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	base := bench.Options{Workloads: only("get"), Keys: 100, Connections: []int{4}}

	t.Run("each rate of a list is measured, and compared at that rate", func(t *testing.T) {
		options := base
		options.Rates, options.Duration, options.Rounds = []float64{200, 1000}, 100*time.Millisecond, 2
		results := runClean(t, options, disposable(t, addr), disposable(t, addr))
		for i, b := range results {
			rate := options.Rates[i/2]
			if b.Settings.Rate != rate || b.Ops+b.Unsent != int64(rate/5) {
				t.Errorf("result %d is at %v a second with %+v", i, b.Settings.Rate, b.Tally)
			}
		}
		if len(results[2].Comparisons) > 0 || results[3].Comparisons[0].From != results[2].Latency.P50 {
			t.Errorf("at the second rate there are %+v and %+v", results[2].Comparisons, results[3].Comparisons)
		}
		if err := bench.CompareWithBaseline(results, slices.Clone(results), 0.05); err != nil {
			t.Error(err)
		}
	})

	t.Run("a ramp sends the mean of its ends, and most of it late", func(t *testing.T) {
		options := base
		options.Rate, options.RampTo, options.Duration = 100, 1900, 2*time.Second
		b := runClean(t, options, disposable(t, addr))[0]
		if b.Ops+b.Unsent != 2000 || b.Series[0].Ops > 550 || !strings.Contains(b.DescribeLoad(), "100-1,900/s") {
			t.Errorf("%s: %+v, and %d in the first second", b.DescribeLoad(), b.Tally, b.Series[0].Ops)
		}
	})

	t.Run("a rate has to hold every objective", func(t *testing.T) {
		options := base
		options.Duration, options.Warmup = 50*time.Millisecond, time.Millisecond
		options.Objective = bench.Objective{Percentile: 50, Limit: time.Minute}
		options.FurtherObjectives = []bench.Objective{{Percentile: 99, Limit: time.Nanosecond}}
		b := run(t, options, disposable(t, addr))[0]
		if faults := strings.Join(b.Faults(), ""); !strings.Contains(faults, "no rate held p50") || !strings.Contains(faults, "and p99") {
			t.Errorf("got %q", faults)
		}
		if probe := b.Search.Curve[0]; probe.Measured != probe.Latency.P50 || probe.Further[0] != probe.Latency.P99 {
			t.Errorf("got %+v", probe)
		}
	})
}

func TestAReplayKeepsItsTimingAndReportsByCommand(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	var log strings.Builder
	for i := range 10 {
		// Five commands at once, and five more two seconds later.
		fmt.Fprintf(&log, "%d.500000 [0 127.0.0.1:1] \"rpush\" \"order\" \"%d\"\n", 1700000000+i/5*2, i)
	}
	log.WriteString(`1700000002.600000 [0 127.0.0.1:2] "XADD" "when" "*" "f" "v"`)
	options := bench.Options{Replay: writeFile(t, log.String()), ReplaySpeed: 2, Pipelines: []int{8}}
	b := runClean(t, options, disposable(t, addr))[0]

	var arrived int64
	_, _ = fmt.Sscanf(ask(t, addr, "XRANGE", "when", "-", "+").Items[0].Items[0].Text, "%d-", &arrived)
	if after := arrived - b.Started.UnixMilli(); after < 1049 || b.Mode != reports.FixedRate || b.Latency.Min > 900e3 {
		t.Errorf("the last command came after %d ms, %s, with %+v", after, b.DescribeLoad(), b.Latency)
	}
	if order := strings.Join(ask(t, addr, "LRANGE", "order", "0", "-1").Texts(), ""); order != "0123456789" {
		t.Errorf("the order was %s", order)
	}
	counts := map[string]int64{}
	for _, part := range b.Operations {
		counts[part.Name] = part.Ops
	}
	if len(counts) != 2 || counts["RPUSH"] != 10 || counts["XADD"] != 1 {
		t.Errorf("got %v", counts)
	}
}

func TestALaunchedServerStartsFromACopyOfADump(t *testing.T) {
	t.Parallel()
	origin := realservers.Start(t, "redis-7.2")
	ask(t, origin.Addr(), "SET", "stock", "5")
	ask(t, origin.Addr(), "SAVE")
	dump := filepath.Join(origin.Dir, "dump.rdb")
	before, _ := os.ReadFile(dump)

	options := bench.Options{Dump: dump, Command: strings.Fields("getdel stock ; save"), Requests: 4, Connections: []int{1}}
	results, err := bench.Run(t.Context(), options, realservers.Arg(t, "valkey-9.1", "--dbfilename", "other.rdb"))
	if err != nil || results[0].Ops != 4 || results[0].Misses != 1 || results[0].Settings.Dump == "" {
		t.Fatalf("got %+v, %v", results, err)
	}
	if after, _ := os.ReadFile(dump); !bytes.Equal(before, after) {
		t.Error("the dump was changed")
	}
	for arg, want := range map[string]string{
		origin.Addr(): "needs a server that respgauge launches",
		realservers.Arg(t, "redis-8.8", "--appendonly", "yes"): "it has no keys",
	} {
		if _, err := bench.Run(t.Context(), options, arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}
