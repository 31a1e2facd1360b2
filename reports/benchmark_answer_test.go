package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
)

// flatOut is a closed loop's result, which its rounds set against each earlier one within ±5%.
func flatOut(workload, target string, opsPerSec float64, earlier ...Benchmark) Benchmark {
	b := Benchmark{Target: target, Workload: workload, Mode: ClosedLoop, OpsPerSec: opsPerSec, Tally: Tally{Ops: 1}}
	for _, other := range earlier {
		ratio := opsPerSec / other.OpsPerSec
		c := Comparison{Against: other.Target, Metric: Throughput, Change: ratio - 1, Interval: &Interval{0.95*ratio - 1, 1.05*ratio - 1, 0.99}, Verdict: NoDifference}
		if c.Interval.Low > 0 {
			c.Verdict = Better
		} else if c.Interval.High < 0 {
			c.Verdict = Worse
		}
		b.Comparisons = append(b.Comparisons, c)
	}
	return b
}

// race has the targets a, b and so on reach these throughputs.
func race(workload string, speeds ...float64) (v benchmarkView) {
	for i, speed := range speeds {
		v = append(v, flatOut(workload, string(rune('a'+i)), speed, v...))
	}
	return v
}

func TestTheAnswerNamesAWinnerOnlyWhereTheRoundsDo(t *testing.T) {
	failed, limited := race("get", 100, 200, 900), race("get", 100, 200)
	failed[2].Wrong, limited[1].Generator.Limiting = 1, true
	for want, view := range map[string]benchmarkView{
		"b has the highest throughput in get: +100.0% against a (99% interval +90.0% to +110.0%).":                                                                         failed,
		"a has the highest throughput in get: +100.0% against c (99% interval +90.5% to +110.5%).":                                                                         race("get", 200, 50, 100),
		"The rounds show no significant difference in throughput between a and b in get: b is +2.0% against a (99% interval -3.1% to +7.1%).":                              race("get", 100, 102),
		"b and c have the highest throughput in get, with no significant difference: c is +2.0% against b (99% interval -3.1% to +7.1%).":                                  race("get", 10, 100, 102),
		"b has the highest throughput in get and set: +20.0% to +50.0% against a (each significant at 99%).":                                                               append(race("get", 100, 150), race("set", 100, 120)...),
		"It takes more rounds to confirm that b has the highest throughput in get: +1.0% against a (not compared in rounds, so with no interval).":                         {flatOut("get", "a", 100), flatOut("get", "b", 101)},
		"b has the highest throughput in get: +100.0% against a (99% interval +90.0% to +110.0%). The generator was the limit, so this may not be the servers' own order.": limited,
		"The throughput of a is 100/s in get and 2,000/s in set.":                                                                                                          {flatOut("get", "a", 100), flatOut("set", "a", 2000)},
	} {
		if got := strings.Join(view.answer(ClosedLoop), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLatencyIsRankedAtOneRateOnly(t *testing.T) {
	at := func(target string, rate, p99 float64) Benchmark {
		return Benchmark{Target: target, Workload: "get", Mode: FixedRate, Settings: Settings{Rate: rate}, Latency: Latency{P99: p99}}
	}
	got := strings.Join(benchmarkView{at("a", 100, 400), at("b", 100, 300), at("c", 5, 1)}.answer(FixedRate), " ")
	if !strings.HasPrefix(got, "It takes more rounds to confirm that b has the lowest p99 latency in get at 100/s: -25.0% against a") || strings.Contains(got, "c ") {
		t.Errorf("got %s", got)
	}
}

func TestEveryFormLeadsWithTheAnswerUnlessSomethingFailed(t *testing.T) {
	d := &Document{Benchmarks: race("get", 100, 200)}
	for _, wrong := range []int64{0, 1} {
		d.Benchmarks = append(d.Benchmarks[:2], flatOut("get", "c", 1))
		d.Benchmarks[2].Wrong = wrong
		for _, format := range []Format{Markdown, HTML} {
			out := rendered(t, d, format)
			if answer := strings.Index(out, "b has the highest"); answer < 0 || (answer < strings.Index(out, d.headline())) != (wrong == 0) {
				t.Errorf("%d wrong:\n%s", wrong, out)
			}
		}
	}
}

func TestBenchmarkTablesFitATerminalAndLoseNoFigure(t *testing.T) {
	d := loaded(t, "benchmarks.json")
	d.Benchmarks = append(d.Benchmarks, loaded(t, "comparison.json").Benchmarks...)
	figures := strings.Fields("99.67% 127.0.0.1:7000 900,000 27.0 regression")
	for _, name := range []string{"", "memtier_benchmark-1Mkeys-load-hash-5-fields-with-1000B-values-pipeline-10", strings.Repeat("緑", 60)} {
		long := *d
		long.Benchmarks = edited(d.Benchmarks, func(b *Benchmark) { b.Target, b.Workload = b.Target+name, b.Workload+name })
		var out strings.Builder
		if err := long.WriteVerbose(&out, Table); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(out.String()) {
			if strings.ContainsRune(line, '│') && runewidth.StringWidth(strings.TrimSpace(line)) > 80 {
				t.Errorf("too wide: %s", line)
			}
		}
		for _, figure := range figures {
			if !strings.Contains(out.String(), " "+figure+" ") {
				t.Errorf("no %s in\n%s", figure, &out)
			}
		}
	}
}

func TestASweepAndAnObjectiveAreDrawn(t *testing.T) {
	var v benchmarkView
	for _, depth := range []int{16, 1} {
		v = append(v, edited(race("get", float64(depth), float64(2*depth)), func(b *Benchmark) { b.Settings.Pipeline = depth })...)
	}
	if charts := v.sweepCharts(); len(charts) != 1 || fmt.Sprint(charts[0].Series) != "[{a 0 [{1 1} {16 16}]} {b 1 [{1 2} {16 32}]}]" {
		t.Errorf("got %+v", charts)
	}
	search := &Search{Percentile: 99.9, Limit: 900, Further: []Objective{{50, 70}}, Curve: []Probe{{Rate: 1, Measured: 5, Further: []float64{2}}, {Rate: 2, Measured: 8, Further: []float64{3}}}}
	charts := benchmarkView{{Target: "a", Workload: "get", Mode: RateSearch, Search: search}}.latencyCharts()
	if len(charts) != 2 || charts[0].Limit.Value != 900 || charts[1].Limit.Value != 70 || fmt.Sprint(charts[1].Series[0].Points) != "[{1 2} {2 3}]" {
		t.Errorf("got %+v", charts)
	}
}
