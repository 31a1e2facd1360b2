package bench

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// The rounds have 3% of noise on a machine whose speed drifts by half.
func TestComparisonsRarelyCryWolfAndSeeARealChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	verdicts := func(factor float64) map[reports.Judgement]int {
		counts := map[reports.Judgement]int{}
		for range 500 {
			pair := []reports.Benchmark{{Target: "a", Mode: reports.ClosedLoop}, {Target: "b", Mode: reports.ClosedLoop}}
			for round := range 6 {
				for i, speed := range []float64{1, factor} {
					measured := speed * float64(10+round) * math.Exp(0.03*random.NormFloat64())
					pair[i].Rounds = append(pair[i].Rounds, reports.Round{OpsPerSec: measured})
					pair[i].OpsPerSec += measured / 6
				}
			}
			compareTargets(pair)
			counts[pair[1].Comparisons[0].Verdict]++
		}
		return counts
	}
	if same, slower, faster := verdicts(1), verdicts(0.8), verdicts(1.25); same[reports.NoDifference] < 495 || slower[reports.Worse] < 495 || faster[reports.Better] < 495 {
		t.Errorf("the same: %v; slower: %v; faster: %v", same, slower, faster)
	}
}

// paced has the p50 of each round, and that of all together. Its p99 is steady.
func paced(target string, p50 float64, rounds ...float64) reports.Benchmark {
	b := reports.Benchmark{Target: target, Workload: "set", Mode: reports.FixedRate, Tally: reports.Tally{Ops: 1}, Latency: reports.Latency{P50: p50, P99: 9000}}
	for _, round := range rounds {
		b.Rounds = append(b.Rounds, reports.Round{P50: round, P99: 9000})
	}
	return b
}

func TestTheSummaryAndTheChangeAgreeWithTheFigures(t *testing.T) {
	for name, c := range map[string]struct {
		other        reports.Benchmark
		change, want string
	}{
		"one wild round":             {paced("b", 166, 141, 4522, 137, 137), "+8.5%", "no significant difference in 2 of 2 comparisons"},
		"steadily slower":            {paced("b", 306, 304, 330, 282, 304), "+100.0%", "worse in set p50 latency (+100.0%); no significant difference in 1 of 2 comparisons"},
		"rounds against their total": {paced("b", 150, 304, 330, 282, 304), "-2.0%", "no significant difference in 2 of 2 comparisons"},
	} {
		d := reports.Document{Benchmarks: []reports.Benchmark{paced("a", 153, 152, 165, 141, 152), c.other}}
		compareTargets(d.Benchmarks)
		if got := d.Benchmarks[1].Comparisons[0]; got.From != 153 || got.To != c.other.Latency.P50 || display.Change(got.Change) != c.change {
			t.Errorf("%s: the comparison is %+v", name, got)
		}
		var out strings.Builder
		if err := d.Write(&out, reports.Table); err != nil || !strings.Contains(out.String(), "-     Benchmarks, b against a: "+c.want+"\n") {
			t.Errorf("%s: %v in\n%s", name, err, &out)
		}
	}
}

// inRounds is a result whose throughput or, at a fixed rate, whose p99 had these figures.
func inRounds(mode reports.Mode, figures ...float64) []reports.Benchmark {
	b := reports.Benchmark{Target: "t", Workload: "get", Mode: mode, Tally: reports.Tally{Ops: 1}}
	for _, figure := range figures {
		round := reports.Round{OpsPerSec: figure, P99: 900}
		if mode == reports.FixedRate {
			round = reports.Round{OpsPerSec: 100, P99: figure}
		}
		b.Rounds = append(b.Rounds, round)
		b.OpsPerSec += round.OpsPerSec / float64(len(figures))
		b.Latency.P99 += round.P99 / float64(len(figures))
	}
	return []reports.Benchmark{b}
}

func TestTheBaselineGatesByItsInterval(t *testing.T) {
	steady := []float64{100, 100.2, 99.8, 100}
	for _, c := range []struct {
		mode        reports.Mode
		before, now []float64
		want        reports.Judgement
	}{
		{reports.ClosedLoop, steady, []float64{96, 96.2, 95.8}, reports.WithinLimit},
		{reports.ClosedLoop, steady, []float64{94, 94.2, 93.8}, reports.Regression},
		{reports.ClosedLoop, steady, []float64{60, 110, 70}, reports.Inconclusive},
		{reports.ClosedLoop, []float64{70, 130, 100}, []float64{80, 80, 80}, reports.Inconclusive},
		{reports.ClosedLoop, []float64{100}, []float64{90, 90.2, 89.8}, reports.Regression},
		{reports.ClosedLoop, []float64{100}, []float64{50}, reports.Inconclusive},
		{reports.FixedRate, steady, []float64{104, 104.1, 103.9}, reports.WithinLimit},
		{reports.FixedRate, steady, []float64{106, 106.1, 105.9}, reports.Regression},
	} {
		d := reports.Document{Benchmarks: inRounds(c.mode, c.now...)}
		err := CompareWithBaseline(d.Benchmarks, inRounds(c.mode, c.before...), 0.05)
		var out strings.Builder
		if err := errors.Join(err, d.Write(&out, reports.Table)); err != nil {
			t.Fatal(err)
		}
		advised := strings.Contains(out.String(), "more --rounds may decide")
		if !strings.Contains(out.String(), "t against baseline: "+string(c.want)) || advised != (c.want == reports.Inconclusive) ||
			(d.Outcome() == reports.Findings) != (c.want == reports.Regression) {
			t.Errorf("%+v: outcome %d of\n%s", c, d.Outcome(), &out)
		}
	}
	if err := CompareWithBaseline(inRounds(reports.ClosedLoop, 1), inRounds(reports.FixedRate, 1), 0.05); err == nil {
		t.Error("a baseline with another load lets the run pass")
	}
}

func TestAGateWithoutRoundsCanFail(t *testing.T) {
	for name, limit := range map[string]func(*reports.Benchmark){
		"a search": func(b *reports.Benchmark) { b.Mode, b.Search = reports.RateSearch, &reports.Search{Rate: b.OpsPerSec} },
		"a shard":  func(b *reports.Benchmark) { b.Settings.Shards = 2 },
	} {
		for opsPerSec, fails := range map[float64]bool{50: true, 97: false, 200: false} {
			baseline, d := inRounds(reports.ClosedLoop, 100), reports.Document{Benchmarks: inRounds(reports.ClosedLoop, opsPerSec)}
			limit(&baseline[0])
			limit(&d.Benchmarks[0])
			if err := CompareWithBaseline(d.Benchmarks, baseline, 0.05); (err != nil) != fails || fails && !strings.Contains(err.Error(), "-50.0%") {
				t.Errorf("%s at %v: got %v", name, opsPerSec, err)
			}
			var out strings.Builder
			if err := d.Write(&out, reports.Table); err != nil || strings.Contains(out.String(), "--rounds may decide") {
				t.Errorf("%s cannot have more rounds: got %v and\n%s", name, err, &out)
			}
		}
	}
}

func TestABaselineOfAnotherLoadNamesTheSetting(t *testing.T) {
	for want, settings := range map[string]reports.Settings{
		"connections was 1, and is now 2":  {Connections: 2, Pipeline: 1, ValueSize: "3"},
		"pipeline was 1, and is now 2":     {Connections: 1, Pipeline: 2, ValueSize: "3"},
		"value size was 3, and is now 100": {Connections: 1, Pipeline: 1, ValueSize: "100"},
		"shards was 1, and is now 2":       {Connections: 9, Pipeline: 1, ValueSize: "3", Shards: 2},
	} {
		sweep, now := append(inRounds(reports.ClosedLoop, 1), inRounds(reports.ClosedLoop, 1)...), inRounds(reports.ClosedLoop, 1)
		sweep[0].Settings = reports.Settings{Connections: 1, Pipeline: 1, ValueSize: "3"}
		sweep[1].Settings = reports.Settings{Connections: 9, Pipeline: 1, ValueSize: "3"}
		now[0].Settings = settings
		if err := CompareWithBaseline(now, sweep, 0.05); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestABusyMachineExplainsOnlyWhatItCanHaveCost(t *testing.T) {
	for _, c := range []struct {
		before, now, opsPerSec float64
		want                   reports.Judgement
	}{
		{0, 0.5, 60, reports.Inconclusive},
		{0, 0.5, 40, reports.Regression},
		{0.5, 0, 100, reports.Inconclusive},
		{0.1, 0.1, 90, reports.Regression},
	} {
		baseline, now := inRounds(reports.ClosedLoop, 100, 100), inRounds(reports.ClosedLoop, c.opsPerSec, c.opsPerSec)
		baseline[0].Generator.Crowding, now[0].Generator.Crowding = c.before, c.now
		if err := CompareWithBaseline(now, baseline, 0.05); err != nil || now[0].Comparisons[0].Verdict != c.want {
			t.Errorf("%+v: got %+v, %v", c, now[0].Comparisons, err)
		}
	}
}

func TestABaselineWithoutADigestIsComparedWithACaveat(t *testing.T) {
	now := inRounds(reports.ClosedLoop, 50, 50)
	now[0].Settings.Compression, now[0].Settings.Digest = 1, "0123"
	if err := CompareWithBaseline(now, inRounds(reports.ClosedLoop, 100, 100), 0.05); err != nil || len(now[0].Faults()) != 1 || len(now[0].Caveats) != 1 {
		t.Errorf("got %v with %+v", err, now[0])
	}
}

func TestEveryPairAtOneRateIsCompared(t *testing.T) {
	results := []reports.Benchmark{paced("a", 100, 99, 101), paced("b", 200, 198, 202), paced("c", 400, 396, 404), paced("d", 9, 9, 9)}
	results[3].Settings.Rate = 5
	compareTargets(results)
	var got []string
	for _, b := range results {
		for _, c := range b.Comparisons {
			if c.Metric == reports.MedianLatency {
				got = append(got, b.Target+c.Against+display.Change(c.Change))
			}
		}
	}
	if want := "ba+100.0% ca+300.0% cb+100.0%"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
