package main

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/bench"
)

func TestBenchLogsEachSecondBesideItsJSON(t *testing.T) {
	got := respgauge(t, strings.Fields("bench ref --name mine -t get -r 10 -c 1 --rate 50 --duration 2s --format json")...)
	seconds := regexp.MustCompile(`(?m)^get: [\d.]+/s, p50 \S+ \S?s, p99 \S+ \S?s, 0 errors, [01]s left$`).FindAllString(got.stderr, -1)
	if len(seconds) != 2 || got.benchmarks(t)[0].Target != "mine" {
		t.Errorf("got %+v", got)
	}
}

func TestNamesMustFitTheTargets(t *testing.T) {
	for line, cause := range map[string]string{
		"bench ref --name a,b":    "2 names for 1 target",
		"test ref ref --name a,a": `"a" twice`,
		"diff ref ref --name a,":  "an empty name",
		"run ref --name baseline": "--baseline",
	} {
		respgauge(t, strings.Fields(line)...).wantRefusal(t, cause)
	}
	if got := respgauge(t, strings.Fields("diff ref ref -n 10 --name old,new --format json")...); got.document(t).Differentials[0].Targets != [2]string{"old", "new"} {
		t.Errorf("got %+v", got)
	}
}

func TestMetricsAreServedOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for _, address := range []string{"0", ":0"} {
		var said strings.Builder
		stop, err := serveMetrics(address, &bench.Metrics{}, &said)
		if err != nil {
			t.Fatal(err)
		}
		defer stop()
		reply, err := http.Get(regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(said.String()))
		if err != nil {
			t.Fatalf("%v after %q", err, &said)
		}
		defer reply.Body.Close()
		if body, _ := io.ReadAll(reply.Body); !strings.Contains(string(body), "# TYPE respgauge_operations_total counter") {
			t.Errorf("got %q", body)
		}
	}
}
