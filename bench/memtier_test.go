package bench_test

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

func memtier(t *testing.T, addr, line string) (summary string, results []reports.Benchmark) {
	t.Helper()
	host, port, _ := net.SplitHostPort(addr)
	args, _ := shell.Split("-s " + host + " -p " + port + " " + line)
	var out strings.Builder
	results, err := bench.Memtier{Args: args, Output: &out}.Run(t.Context())
	if err != nil || len(results) == 0 {
		t.Fatalf("%s: %d results, and %v", line, len(results), err)
	}
	return out.String(), results
}

func wantLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern + " *$").MatchString(text) {
			t.Errorf("no line is %s in:\n%s", pattern, text)
		}
	}
}

func TestMemtierTakesTheBudgetThatARefusalAdvises(t *testing.T) {
	t.Parallel()
	const load = "-t 1 -c 1 -n 200 -d 10000 --ratio 1:0 --budget "
	addr := refserver.Test(t).Addr()
	args := strings.Fields("-u redis://" + addr + " " + load + "1m")
	if _, err := (bench.Memtier{Args: args, Output: &strings.Builder{}}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "--budget") {
		t.Errorf("2 MB in a budget of 1 MiB: got %v", err)
	}
	wantKeys(t, addr, 0)
	memtier(t, addr, load+"64m")
	wantKeys(t, addr, 200)
}

func TestMemtierKeepsItsKeysAndWritesItsResults(t *testing.T) {
	t.Parallel()
	addr, path := refserver.Test(t).Addr(), filepath.Join(t.TempDir(), "out.json")
	summary, _ := memtier(t, addr, "-t 2 -c 2 -n 30 -d 1 --ratio 1:2 --key-pattern S:S --key-prefix k --key-minimum 10 --print-percentiles 50,99.999 --json-out-file "+path+" --hdr-file-prefix "+path)
	wantKeys(t, addr, 10)
	wantLines(t, summary, "2         Threads", "30        Requests per client", "ALL STATS", "={108}",
		"Type         Ops/sec     Hits/sec   Misses/sec    Avg. Latency     p50 Latency p99.999 Latency       KB/sec",
		`Sets +\d+\.\d\d +--- +---( +\d+\.\d{5}){3} +\d+\.\d\d`, `Waits +0\.00( +---){6}`, `Totals( +[\d.]+){7}`, `GET +[\d.]+ +100\.000`)

	table, _ := os.ReadFile(path + "_GET_command_run_1.txt")
	wantLines(t, string(table), `#\[Max .* Total count += +80\]`)
	log, _ := os.ReadFile(path + "_FULL_RUN_1.hgrm")
	if h, err := hdrhistogram.NewHistogramLogReader(bytes.NewReader(log)).NextIntervalHistogram(); err != nil || h.TotalCount() != 120 {
		t.Errorf("the log is %s: %v", log, err)
	}

	type row struct {
		Count       int
		Hits        float64                       `json:"Hits/sec"`
		Ops         float64                       `json:"Ops/sec"`
		Percentiles map[string]json.RawMessage    `json:"Percentile Latencies"`
		Seconds     map[string]map[string]float64 `json:"Time-Serie"`
	}
	var document struct {
		Stats struct{ Sets, Gets, Totals row } `json:"ALL STATS"`
	}
	text, _ := os.ReadFile(path)
	if err := json.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	sets, gets, totals := document.Stats.Sets, document.Stats.Gets, document.Stats.Totals
	if sets.Count != 40 || gets.Count != 80 || totals.Count != 120 || gets.Hits <= 0 || gets.Hits >= gets.Ops || gets.Percentiles["p99.99"] == nil {
		t.Errorf("got %s", text)
	}
	if first := sets.Seconds["0"]; first["Bytes TX"] != first["Count"]*float64(len("*3\r\n$3\r\nSET\r\n$3\r\nk10\r\n$1\r\nx\r\n")) || first["Bytes RX"] != 5*first["Count"] {
		t.Errorf("the first second is %v", first)
	}
}

func TestMemtierFollowsCursorsInEachRun(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	memtier(t, addr, "-t 1 -c 1 -n 500 --ratio 1:0 --key-pattern S:S")
	summary, results := memtier(t, addr, "-t 1 -c 2 -n 9 -x 2 --command 'SCAN 0 COUNT 1' --scan-incremental-iteration --scan-incremental-max-iterations 2")
	wantLines(t, summary, "BEST RUN RESULTS", "WORST RUN RESULTS", `AGGREGATED AVERAGE RESULTS \(2 runs\)`, "Scan <cursor>s .*")
	for _, b := range results {
		if parts := b.Operations; len(parts) != 2 || parts[0].Ops != 6 || parts[1].Ops != 12 {
			t.Errorf("got %+v", parts)
		}
	}
}

func TestMemtierLimitsEachConnection(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	_, results := memtier(t, addr, "-t 1 -c 3 --pipeline 2 --test-time 1 --rate-limiting 7 --command 'INCR n'")
	if b := results[0]; b.Ops == 0 || b.Ops > 21 || b.Seconds < 1 || ask(t, addr, "GET", "n").Text != strconv.FormatInt(b.Ops, 10) || len(b.Faults()) > 0 {
		t.Errorf("got %+v", b)
	}
}

func TestMemtierKeepsATransactionInOrderUnderALimit(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	_, results := memtier(t, addr, "-t 1 -c 2 -n 40 --pipeline 7 --rate-limiting 2000 --command MULTI --command 'SET __key__ 1' --command 'GET __key__' --command EXEC")
	if b := results[0]; b.Ops != 80 || b.Failures() > 0 {
		t.Errorf("got %+v: %v", b.Tally, b.Problems)
	}
}

func TestMemtierCountsErrorsAsFaults(t *testing.T) {
	t.Parallel()
	_, results := memtier(t, refserver.Test(t).Addr(), "-t 1 -c 1 -n 4 --command 'SET k __data__' --command 'INCR k'")
	if b := results[0]; b.Ops != 2 || b.Errors != 2 {
		t.Errorf("got %+v", b.Tally)
	}
}
