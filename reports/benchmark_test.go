package reports

import (
	"bytes"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/reports/internal/page"
)

func TestABenchmarkRendersInEveryFormatAndReadsBack(t *testing.T) {
	b := loaded(t, "benchmarks.json").Benchmarks[0]
	b.Workload, b.Problems = "<xmp>|\x1b", map[string]int64{"<xmp>\x1b": 1}
	b.Search = &Search{Percentile: 99, Limit: 1000, Curve: []Probe{{Rate: 10}}}
	b.Cache, b.Nodes = &Cache{}, []Breakdown{{Name: "<xmp>"}}
	document := &Document{Benchmarks: []Benchmark{b, {}}}
	for _, format := range []Format{Table, Markdown, HTML, JUnit, CSV, JSON} {
		var out bytes.Buffer
		if err := document.Write(&out, format); err != nil || strings.Contains(out.String(), "\x1b") || format == HTML && strings.Contains(out.String(), "<xmp>") {
			t.Errorf("%s: %v\n%s", format, err, &out)
		}
		if read, err := Read(&out); format == JSON && (err != nil || read.Benchmarks[0].Latency != b.Latency) {
			t.Errorf("the histogram is lost: %v", err)
		}
	}
}

func TestASearchSaysWhenALowerRateMissed(t *testing.T) {
	search := Search{Rate: 3000, Curve: []Probe{{Rate: 1000}, {Rate: 3000, Held: true}, {Rate: 4000}}}
	b := Benchmark{Search: &search}
	if got := b.Remarks(); len(got) != 1 || !strings.Contains(got[0], "lower rates too (1,000 a second)") {
		t.Errorf("got %q", got)
	}
	search.Curve[0].Held = true
	if got := b.Remarks(); len(got) != 0 {
		t.Errorf("a steady curve got %q", got)
	}
}

func TestOnlyARateThatWasAskedForMustBeKeptUp(t *testing.T) {
	for _, c := range []struct {
		b       Benchmark
		outcome Outcome
		says    string
	}{
		{Benchmark{Mode: FixedRate, Tally: Tally{Ops: 990, Unsent: 10}}, Clean, ""},
		{Benchmark{Mode: FixedRate, Tally: Tally{Ops: 989, Unsent: 11}}, Findings, "11 requests unsent (1.1%)"},
		{Benchmark{Mode: FixedRate, Tally: Tally{Ops: 1}, Seconds: 10, Behind: 0.09}, Clean, ""},
		{Benchmark{Mode: FixedRate, Tally: Tally{Ops: 1}, Seconds: 10, Behind: 2}, Findings, "not kept up"},
		{Benchmark{Mode: FixedRate, Tally: Tally{Ops: 1, Unsent: 1}, Settings: Settings{Share: 0.5}}, Clean, "not kept up"},
		{Benchmark{Mode: RateSearch, Tally: Tally{Ops: 1, Unsent: 1}, Search: &Search{Rate: 1}}, Clean, ""},
		{Benchmark{Workload: "get", Tally: Tally{Ops: 2, Misses: 1}, Caveats: []string{"a reason"}}, Clean, "1 missed; a reason (get)"},
	} {
		if line := (benchmarkView{c.b}).summary()[0]; c.b.Outcome() != c.outcome || !strings.Contains(line.Text, c.says) {
			t.Errorf("%+v: got %+v", c.b.Tally, line)
		}
	}
}

func TestResultsAtDifferentRatesAreMarked(t *testing.T) {
	at := func(target, workload string, rate float64) Benchmark {
		b := loaded(t, "benchmarks.json").Benchmarks[0]
		b.Target, b.Workload, b.Mode, b.Settings = target, workload, FixedRate, Settings{Rate: rate}
		return b
	}
	for want, view := range map[string]benchmarkView{
		": a|get at 100/s|set at 200/s":          {at("a", "get", 100), at("a", "set", 200)},
		": get|a at 100/s|b at 200/s|a at 300/s": {at("a", "get", 100), at("a", "get", 300), at("b", "get", 200)},
		": get (at 100/s)|a|b":                   {at("a", "get", 100), at("b", "get", 100)},
	} {
		chart := view.chartGroups()[0].percentiles()
		got := strings.TrimPrefix(chart.Title, "Latency at a fixed rate")
		for _, line := range chart.Series {
			got += "|" + line.Name
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	before, after := &Document{Benchmarks: []Benchmark{at("a", "get", 100)}}, &Document{Benchmarks: []Benchmark{at("a", "get", 200)}}
	after.Benchmarks[0].Latency.P99 *= 2
	for _, c := range Compare(before, after) {
		if c.Before != "-" && c.After != "-" {
			t.Errorf("two rates are compared in %+v", c)
		}
	}
}

func TestAnInterruptionIsNoFaultAndHidesNone(t *testing.T) {
	for tally, want := range map[Tally]string{
		{}: unmarked, {Ops: 1, Unanswered: 5, Unsent: 5}: unmarked, {Ops: 1, Wrong: 1}: "FAIL", {Unanswered: 1, Disconnects: 1}: "FAIL",
	} {
		view := benchmarkView{{Mode: FixedRate, Tally: tally, Incomplete: "interrupted", Search: &Search{}}}
		if got := view.summary()[0]; got.Mark != want || !strings.Contains(got.Text, "interrupted") {
			t.Errorf("%+v: got %+v", tally, got)
		}
	}
}

func TestAReportNamesEachKindOfMachineOnce(t *testing.T) {
	for cores, want := range map[int]page.Paragraph{
		2: "Server: Linux 6.1. Generator: linux/amd64, Xeon, 2 cores.",
		8: "Server: Linux 6.1. Generator: linux/amd64, Xeon, 2 cores. Generator: linux/amd64, Xeon, 8 cores.",
	} {
		view := make(benchmarkView, 2)
		view[0].Server.Identity = map[string]string{"os": "Linux 6.1"}
		view[0].Generator.Machines = []Machine{{"linux", "amd64", "Xeon", 2}}
		view[1].Generator.Machines = []Machine{{"linux", "amd64", "Xeon", cores}}
		if got := view.machines(); len(got) != 1 || got[0] != want {
			t.Errorf("got %q", got)
		}
	}
}
