package main

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

// benchmarks reads the results of a run with --format json.
func (r result) benchmarks(t *testing.T) []reports.Benchmark {
	t.Helper()
	document := r.document(t)
	if len(document.Benchmarks) == 0 {
		t.Fatalf("no benchmarks in %+v", r)
	}
	return document.Benchmarks
}

func TestBenchRefusesBadFlagsBeforeItOpensATarget(t *testing.T) {
	for line, cause := range map[string]string{
		"--nope":                 "unknown flag",
		"-t gte":                 `there is no workload "gte"`,
		"--mix get":              "NAME=WEIGHT",
		"--mix pubsub=1":         "cannot be part of a mix",
		"-n 0":                   "--requests must be above 0",
		"-c 0":                   "connections must be from 1",
		"-d 9-3":                 "write bytes",
		"-d 5kk":                 "write bytes",
		"--size-list 100":        "with their weights",
		"--size-list 100:0":      "the weight of a size",
		"--size-list 1:1 -d 5":   "either -d or",
		"-r -1":                  "keys must be from",
		"-d 512m":                "over 8 GiB",
		"--rate 10,000":          "a list 1000,2000,4000",
		"--rate 1-9 -n 5":        "a ramp goes from one rate to another",
		"--replay-speed 1":       "plays the log of --replay",
		"--rate NaN":             "the rate must be from",
		"--duration soon":        "write a time",
		"--slo 1ms":              "such as p99=1ms",
		"--slo p99=1ms --rate 5": "picks its own rates",
		"--max-regression 5":     "with its sign",
		"--max-regression 5%":    "needs --baseline",
		"--shard 4/4 -n 10":      "counted from 0",
		"--shard 0/2":            "shards cannot confer",
		"--start-at 12:00":       "with its zone",
		"--distribution pareto":  "there is no distribution",
		"-p 1":                   "not both",
		"get __rand_10th__":      "__rand_10th__ is not one of",
		"ping ; ; ping":          "a command is missing",
		"-- 0 ping":              "repeated from 1 to",
		"9000 ping ; 9000 ping":  "a sequence may have",
		"multi ; ping":           "needs its EXEC",
		"ping ; monitor":         "MONITOR cannot be benchmarked",
		"subscribe news":         "SUBSCRIBE cannot be benchmarked",
	} {
		respgauge(t, strings.Fields("bench ref "+line)...).wantRefusal(t, cause)
	}
}

func TestBenchTakesRedisBenchmarksCommandLine(t *testing.T) {
	addr := refserver.Test(t, "--requirepass", "s3cret").Addr()
	host, port, _ := net.SplitHostPort(addr)
	common := "bench -h " + host + " -p " + port + " -a s3cret --user default --dbnum 2 -3 -c 2 -n 6 -P 2 -r 1 -k 1 --threads 2 --seed 7 --precision 1 "

	got := respgaugeReading(t, "from stdin", strings.Fields(common+"-q -x -t get lpush l:__rand_int__ -1 --csv")...)
	if !regexp.MustCompile(`^lpush l:__rand_int__ -1 --csv from stdin: \d+\.\d\d requests per second, p50=\d+\.\d{3} msec\n$`).MatchString(got.stdout) || got.status != 0 {
		t.Errorf("got %+v", got)
	}
	client := redis.NewClient(&redis.Options{Addr: addr, Password: "s3cret", DB: 2})
	defer client.Close()
	if list := client.LRange(t.Context(), "l:000000000000", 0, -1).Val(); len(list) != 18 || list[0] != "from stdin" {
		t.Errorf("the list is %q", list)
	}

	got = respgauge(t, strings.Fields(common+"--csv -d 8 -t MSET,ping")...)
	row := `(,"\d+\.\d+"){7}\n`
	if !regexp.MustCompile(`^` + reports.ClassicCSVHeader + `\n"PING_INLINE"` + row + `"PING_MBULK"` + row + `"MSET \(10 keys\)"` + row + `$`).MatchString(got.stdout) {
		t.Errorf("got %+v", got)
	}

	got = respgauge(t, strings.Fields(common+"--format json echo s3cret")...)
	if got.benchmarks(t)[0].Settings.Seed != 7 || strings.Contains(got.stderr, "s3cret") || strings.Contains(got.benchmarks(t)[0].Workload, "s3cret") {
		t.Errorf("got %+v", got)
	}
	if got = respgauge(t, strings.Fields(common+"-q nosuchcommand")...); got.status != 1 || !strings.Contains(got.stderr, "errors: 6") {
		t.Errorf("got %+v", got)
	}
	if got = respgauge(t, strings.Fields(common+"-I --duration 0.01")...); got.status != 0 || got.stdout != "" {
		t.Errorf("got %+v", got)
	}
}

func TestBenchSavesItsFilesAndGatesOnThem(t *testing.T) {
	dir := t.TempDir()
	common := []string{"bench", refserver.Test(t).Addr(), "-c", "1", "-n", "20", "-r", "5"}
	bench := func(args ...string) result { return respgauge(t, append(common[:len(common):len(common)], args...)...) }
	if got := bench("-t", "get", "--out", dir, "--hgrm", dir, "--hdr-log", filepath.Join(dir, "log")); got.status != 0 || !strings.Contains(got.stdout, "closed loop") {
		t.Fatalf("got %+v", got)
	}
	for name, want := range map[string]string{"01-get-closed-loop.hgrm": "Total count    =           20", "log": "|get|closed-loop,"} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}

	quiet := t.TempDir()
	got := bench("-t", "get", "-q", "--out", quiet)
	if _, err := os.Stat(filepath.Join(quiet, "results.json")); err != nil || got.status != 0 {
		t.Errorf("with -q: %v, %+v", err, got)
	}

	baseline := filepath.Join(dir, "results.json")
	saved, _ := os.ReadFile(baseline)
	for earlier, want := range map[string]int{"0.001": 0, "1e30": 1} {
		if err := os.WriteFile(baseline, regexp.MustCompile(`"ops_per_sec": [^,]+`).ReplaceAll(saved, []byte(`"ops_per_sec": `+earlier)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := bench("-t", "get", "--baseline", baseline, "--max-regression", "5%"); got.status != want {
			t.Errorf("against %s a second: %+v", earlier, got)
		}
	}
	if got := bench("-t", "set", "--baseline", baseline); got.status != 2 || !strings.Contains(got.stderr, "the baseline has no run") {
		t.Errorf("got %+v", got)
	}
}

func TestBenchTakesZeroForOneAsRedisBenchmarkDoes(t *testing.T) {
	got := respgauge(t, strings.Fields("bench ref --dbnum 3 -t get -c 1 -n 5 -d 0 -r 0 -P 0 --format json")...)
	if s := got.benchmarks(t)[0].Settings; got.status != 0 || s.ValueSize != "1" || s.Keys != 1 || s.Pipeline != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestBenchShowsNoPasswordOfATypedCommand(t *testing.T) {
	addr := refserver.Test(t).Addr()
	for _, command := range []string{
		"ACL SETUSER ann on >hunter2",
		"config set MasterAuth hunter2",
		"MIGRATE 127.0.0.1 0 absent 0 1 AUTH hunter2",
		"MIGRATE 127.0.0.1 0 absent 0 1 AUTH2 ann hunter2",
	} {
		got := respgauge(t, append([]string{"bench", addr, "-n", "5", "-c", "1", "--format", "json"}, strings.Fields(command)...)...)
		if got.benchmarks(t)[0].Ops != 5 || strings.Contains(got.stdout+got.stderr, "hunter2") {
			t.Errorf("%s:\n%s%s", command, got.stdout, got.stderr)
		}
	}
}

func TestBenchSaysWhatItLeftOut(t *testing.T) {
	common := "bench " + refserver.Test(t).Addr() + " -n 1 -r 1 -c 1 --receivers 1 "
	for line, want := range map[string]string{
		"-t all":              "workload script",
		"-q -t get,set ping":  "-t get,set was left out",
		"-t get --no-load":    "1 missed",
		"-q -t get --no-load": "--no-load left the keys out",
	} {
		if got := respgauge(t, strings.Fields(common+line)...); got.status != 0 || !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestBenchThatMeasuresNothingLeavesFilesAsTheyWere(t *testing.T) {
	dir, addr := t.TempDir(), refserver.Test(t).Addr()
	log, tables := filepath.Join(dir, "log"), filepath.Join(dir, "tables")
	if err := os.WriteFile(log, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, status := range map[string]int{"unix://" + dir + "/none": 2, addr + " --cluster": 2, addr + " -I --duration 0.01": 0} {
		got := respgauge(t, append(strings.Fields("bench -t get -c 1 "+line), "--hdr-log", log, "--hgrm", tables)...)
		text, _ := os.ReadFile(log)
		if _, err := os.Stat(tables); got.status != status || string(text) != "earlier" || err == nil {
			t.Errorf("%s: the log is %q, the tables give %v, got %+v", line, text, err, got)
		}
	}
	respgauge(t, "bench", addr, "-t", "get", "--hdr-log", filepath.Join(dir, "none", "log")).wantFailure(t, "no such file")
}

func TestBenchLoopShowsAPassThatCannotBeSavedOnce(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "results.json"), 0o700); err != nil {
		t.Fatal(err)
	}
	got := respgauge(t, "bench", refserver.Test(t).Addr(), "-t", "get", "-c", "1", "-n", "5", "-r", "5", "-l", "--out", dir, "--format", "json")
	if got.status != 2 || len(got.benchmarks(t)) != 1 {
		t.Errorf("got %+v", got)
	}
}
