package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

// suiteText returns a suite with these entries in its dbconfig. It may have no preload.
func suiteText(entries, preload string, clients ...string) string {
	tool := func(arguments string) string {
		return fmt.Sprintf("{tool: memtier_benchmark, arguments: %q}", "-t 1 -c 1 "+arguments)
	}
	if preload != "" {
		entries = "preload_tool: " + tool(preload) + ", " + entries
	}
	text := "dbconfig: {" + entries + "}\nclientconfigs:\n"
	for _, client := range clients {
		text += "- " + tool(client) + "\n"
	}
	return text
}

// suiteFolder writes the suites as 0.yml and so on.
func suiteFolder(t *testing.T, suites ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i, text := range suites {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".yml")), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

const tenKeys = "--ratio 1:0 --key-pattern P:P -n allkeys --key-minimum 1 --key-maximum 10 -d 3"

func TestSuitesLeaveTheServerAsNewAndSayWhatWasLeftOut(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	ask(t, addr, "SET", "stale", "1")
	var document reports.Document
	options := bench.Options{Duration: 50 * time.Millisecond, Omit: document.Omit, Suite: suiteFolder(t,
		suiteText("configuration-parameters: {maxmemory-policy: allkeys-lru, no-such: 1}, check: {keyspacelen: 11}, init_lua: \"redis.call('set', 'a', 1)\"",
			tenKeys, "--test-time 600 --command 'INCR a'", "--test-time 600 --command PING"),
		suiteText("check: {keyspacelen: 11}", tenKeys, "-n 1"),
		suiteText("dataset: dump.rdb", "", "-n 1"),
		suiteText("init_commands: [CONFIG SET maxmemory 1gb, INCR]", "", "-n 1"),
		suiteText("resources: {requests: {memory: 1g}}, check: {keyspacelen: 0}", "", "-n 1"),
	)}
	results := runClean(t, options, disposable(t, addr))
	if len(results) != 3 || results[1].Workload != "0.yml (client 2)" || results[0].Loaded != 10 || results[0].Server.Identity["maxmemory_policy"] != "allkeys-lru" {
		t.Fatalf("got %+v", results)
	}
	if caveats := fmt.Sprint(results[0].Caveats); !strings.Contains(caveats, "lacks the suite's setting no-such") {
		t.Errorf("the caveats are %s", caveats)
	}
	var omissions []string
	for _, o := range document.Omissions {
		omissions = append(omissions, fmt.Sprintln(o.Step, o.Failed, o.Reason))
	}
	wantLines(t, strings.Join(omissions, ""), "suite 1.yml true its set-up left 10 keys, and it expects 11", "suite 2.yml false it needs a data set .*", "suite 3.yml true set-up command 2, INCR: .*")
	wantKeys(t, addr, 0)
	for name, want := range map[string]string{"maxmemory-policy": "noeviction", "maxmemory": "0"} {
		if got := ask(t, addr, "CONFIG", "GET", name).Texts(); got[1] != want {
			t.Errorf("the setting is %v", got)
		}
	}
}

func TestAPreloadOfTheDefaultLengthIsNamedAsTheCauseOfMissingKeys(t *testing.T) {
	t.Parallel()
	options := bench.Options{Suite: suiteFolder(t, suiteText("check: {keyspacelen: 20000}", "--ratio 1:0 --key-pattern P:P", "-n 1"))}
	_, err := runOn(t.Context(), options, disposable(t, refserver.Test(t).Addr()))
	if err == nil || !strings.Contains(err.Error(), "left 10,000 keys, and it expects 20,000: its preload has no -n") {
		t.Errorf("got %v", err)
	}
}

func TestSuitesAreRefusedBeforeTheyHarm(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	ask(t, addr, "SET", "mine", "1")
	folder := suiteFolder(t, suiteText("", "", "-n 1"))
	if _, err := runOn(t.Context(), bench.Options{Suite: folder}, shared(t, addr)); err == nil || !strings.Contains(err.Error(), "--disposable") {
		t.Errorf("on a shared server: %v", err)
	}
	for want, options := range map[string]bench.Options{
		"sets its own load": {Suite: folder, Pipelines: []int{2}},
		"1.yml: it is not":  {Suite: suiteFolder(t, suiteText("", "", "-n 1"), "a: b")},
		"0.yml was skipped": {Suite: suiteFolder(t, suiteText("dataset: dump.rdb", "", "-n 1"))},
	} {
		if _, err := runOn(t.Context(), options, disposable(t, addr)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantKeys(t, addr, 1)
}

func TestEachRoundOfASuiteThatWritesHasFreshData(t *testing.T) {
	t.Parallel()
	drain := suiteText("init_commands: RPUSH l a b c", "", "-n 3 --command 'LPOP l'")
	read := suiteText("", tenKeys, "-n 3 --ratio 0:1 --key-minimum 1 --key-maximum 10")
	results := runClean(t, bench.Options{Suite: suiteFolder(t, drain, read), Rounds: 2}, disposable(t, refserver.Test(t).Addr()), disposable(t, refserver.Test(t).Addr()))
	if len(results) != 4 || results[1].Ops != 6 || len(results[1].Comparisons) != 1 || results[3].Loaded != 10 {
		t.Errorf("got %+v", results)
	}
}

func TestASuiteChecksTheValuesThatItWrote(t *testing.T) {
	t.Parallel()
	damage := func(reply []byte) []byte { return []byte(strings.Replace(string(reply), "$3\r\nxxx", "$3\r\nxxy", 1)) }
	options := bench.Options{Suite: suiteFolder(t, suiteText("", tenKeys, "-n 5 --ratio 0:1 --key-minimum 1 --key-maximum 10"))}
	if b := run(t, options, disposable(t, proxy(t, refserver.Test(t).Addr(), damage)))[0]; b.Wrong != 5 {
		t.Errorf("got %+v", b.Tally)
	}
}

func TestABaselineOfASuiteWithOtherDataIsRefused(t *testing.T) {
	t.Parallel()
	server := disposable(t, refserver.Test(t).Addr())
	withPreload := func(preload string) string {
		return suiteFolder(t, suiteText("", preload, "-n 3 --command 'EXISTS a'"))
	}
	options := bench.Options{Suite: withPreload(tenKeys), Rounds: 2, MaxRegression: 1}
	options.Baseline = run(t, options, server)
	run(t, options, server)
	options.Suite = withPreload(tenKeys + " -R")
	if _, err := runOn(t.Context(), options, server); err == nil || !strings.Contains(err.Error(), "other work") {
		t.Errorf("got %v", err)
	}
}
