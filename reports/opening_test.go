package reports

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/samber/lo"
)

// wantOrder checks that each format for people has all the texts, in this order.
func wantOrder(t *testing.T, d *Document, formats []Format, texts ...string) {
	t.Helper()
	for _, format := range formats {
		out := rendered(t, d, format)
		places := lo.Map(texts, func(text string, _ int) int { return strings.Index(out, text) })
		if places[0] < 0 || !slices.IsSorted(places) {
			t.Errorf("%s has %q at %d:\n%s", format, texts, places, out)
		}
	}
}

var forPeople = []Format{Table, Markdown, HTML}

// passingRun is as large as what respgauge run finds on a good server.
func passingRun() *Document {
	run := Conformance{Target: "ref", Profile: "redis-8.8", Coverage: &Coverage{Commands: 400, Options: 400}}
	for i := range 2000 {
		run.Specs = append(run.Specs, Spec{ID: fmt.Sprint(i), Area: fmt.Sprint(i % 30), Kind: []Kind{ValidUse, ErrorsAndLimits}[i%2], Verdict: Pass})
	}
	run.Specs = append(run.Specs, Spec{ID: "skipped", Verdict: Skipped, Gap: Unmet, Reason: "needs the Lua debugger"})
	run.Applications = slices.Repeat([]Application{{Name: "celery", Answer: Yes}}, 5)
	d := &Document{Conformance: []Conformance{run}, Checks: []Check{{Source: "ref", Status: CheckOK, Format: "RDB 12", Keys: 14}}}
	for _, workload := range []string{"set", "get", "lpush", "zadd"} {
		b := flatOut(workload, "ref", 120_000)
		b.Generator.Limiting = true
		paced := b
		paced.Mode, paced.Settings, paced.Latency = FixedRate, Settings{Rate: 60_000, Share: 0.5}, Latency{P99: 1500, Max: 2000}
		d.Benchmarks = append(d.Benchmarks, b, paced)
	}
	return d
}

func TestAPassingRunFitsOneScreenAndVerboseHasTheRest(t *testing.T) {
	const columns, rows = 80, 24
	// The command adds a line on the target and one on the report.
	d, used := passingRun(), 2
	short := rendered(t, d, Table)
	for line := range strings.Lines(short) {
		used += max(1, (utf8.RuneCountInString(line)-1+columns-1)/columns)
	}
	if used > rows {
		t.Errorf("%d rows:\n%s", used, short)
	}
	var verbose strings.Builder
	if err := d.WriteVerbose(&verbose, Table); err != nil {
		t.Fatal(err)
	}
	for _, detail := range []string{"celery", "Lua debugger", "400 commands", "Ops/s", "RDB 12"} {
		if strings.Contains(short, detail) || !strings.Contains(verbose.String(), detail) || !strings.Contains(rendered(t, d, HTML), detail) {
			t.Errorf("%q is not in just the details:\n%s", detail, &verbose)
		}
	}
	wantOrder(t, d, forPeople, "ref meets every rule", "5 of 5", "The throughput of ref", "No fault was found")
}

func TestAFaultOfALaterStepComesBeforeTheScorecard(t *testing.T) {
	for fault, plant := range map[string]func(*Document){
		"wrong replies: 1": func(d *Document) { d.Benchmarks[0].Wrong = 1 },
		"damaged, 14 keys": func(d *Document) { d.Checks[0].Status = CheckDamaged },
		"no SYNC":          func(d *Document) { d.Omissions = []Omission{{Reason: "no SYNC", Failed: true}} },
		"was interrupted":  func(d *Document) { d.Interrupted = true },
	} {
		d := passingRun()
		plant(d)
		wantOrder(t, d, []Format{Markdown, HTML}, fault, "ref meets every rule")
	}
}

func TestAFileReportOpensWithWhatSurvivesAndTheCommand(t *testing.T) {
	wantOrder(t, loaded(t, "checks.json"), forPeople, "a.aof is damaged. A repair keeps 20 commands.", "respgauge repair a.aof", "dump.rdb", "512 zero bytes", "Part of the run")
	wantOrder(t, loaded(t, "repair.json"), forPeople, "The repair of a.aof wrote fixed with 3 keys", "Commands were lost.", "512 zero bytes")
}

func TestAComparisonOfRunsOpensWithWhatBroke(t *testing.T) {
	broke := Change{Item: "a/b", Verdict: Worse, Cause: "GET errs"}
	inRESP3, fixed := broke, Change{Item: "a/c", Verdict: Better}
	inRESP3.Item += "/resp3"
	for want, changes := range map[string][]Change{
		"Nothing changed.":                                     {},
		"Nothing broke. 1 result got better.":                  {fixed},
		"1 rule broke, from 1 cause. 1 result got better.":     {fixed, broke, inRESP3},
		"1 rule broke, from 1 cause. 1 other result got worse": {broke, {Item: "status", Verdict: Worse}},
	} {
		wantOrder(t, &Document{Changes: changes}, forPeople, want, "the second run")
	}
}

func TestAComparisonSaysHowFarBehindTheOthersAre(t *testing.T) {
	v := append(race("get", 100, 101, 50), race("set", 101, 100, 20.2)...)
	if got, want := v.trailing(), "Against the best throughput, c is -80.0% to -50.5%."; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTheMemoryChartNamesATargetThatDoesNotTell(t *testing.T) {
	v := append(race("get", 1, 2, 3), race("ping", 1, 2, 3)...)
	v[1].Server.BytesPerKey, v[2].Server.BytesPerKey = 200, 100
	charts := v.memoryBars()
	if got := fmt.Sprint(charts[0].Bars); len(charts) != 1 || got != "[{c 100 B 2 100 0 0} {b 200 B 1 200 0 0} {a not measured 0 0 0 0}]" {
		t.Errorf("got %s of %d charts", got, len(charts))
	}
}

func TestASweepIsDrawnFromOneModeOnly(t *testing.T) {
	v := race("get", 100, 200)
	searched := v[0]
	searched.Mode, searched.Search = RateSearch, &Search{}
	v = append(v, searched)
	for i := range v {
		v[i].Settings.Connections = 50
	}
	if charts := v.sweepCharts(); len(charts) != 0 {
		t.Errorf("nothing was swept, but there is the chart %q", charts[0].Title)
	}
}
