package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// benchmarkView opens with who is faster, draws the curves, and folds the details away.
type benchmarkView []Benchmark

// byTarget splits the view, in the order of the run.
func (v benchmarkView) byTarget() []benchmarkView {
	return lo.PartitionBy(v, func(b Benchmark) string { return b.Target })
}

func (v benchmarkView) summary() []page.Verdict {
	const mostFaults = 3
	var verdicts []page.Verdict
	for _, target := range v.byTarget() {
		var total Tally
		var faults []string
		for _, b := range target {
			total.Add(b.Tally)
			if found := b.Faults(); len(found) > 0 {
				faults = append(faults, b.Workload+" ("+strings.Join(found, ", ")+")")
			}
		}
		text := fmt.Sprintf("%s, %s, %s wrong", display.Count(total.Ops, "operation"), display.Count(total.Errors, "error"), display.Number(total.Wrong))
		if total.Misses > 0 {
			text += ", " + display.Number(total.Misses) + " missed"
		}
		if len(faults) > mostFaults {
			faults = append(faults[:mostFaults], fmt.Sprintf("and %d more", len(faults)-mostFaults))
		}
		if len(faults) > 0 {
			text += "; " + strings.Join(faults, "; ")
		}
		verdict := worst(target).verdict(target[0].Target, text+target.warnings())
		if len(faults) == 0 && slices.ContainsFunc(target, Benchmark.wasInterrupted) {
			verdict.Mark = unmarked
		}
		verdicts = append(verdicts, verdict)
	}
	return append(verdicts, v.comparisonVerdicts()...)
}

// label names a benchmark by its workload, and by whatever the view sweeps.
func (v benchmarkView) label(b Benchmark) string {
	var connections, pipeline, size bool
	for _, other := range v {
		if other.Workload == b.Workload {
			connections = connections || other.Settings.Connections != b.Settings.Connections
			pipeline = pipeline || other.Settings.Pipeline != b.Settings.Pipeline
			size = size || other.Settings.ValueSize != b.Settings.ValueSize
		}
	}
	label := b.Workload
	if connections {
		label += fmt.Sprint(" -c ", b.Settings.Connections)
	}
	if pipeline {
		label += fmt.Sprint(" -P ", b.Settings.Pipeline)
	}
	if size {
		label += " -d " + b.Settings.ValueSize
	}
	return label
}

// labelWithRate is label, and then the rate if the benchmark had one.
func (v benchmarkView) labelWithRate(b Benchmark) string {
	if b.Settings.Rate == 0 {
		return v.label(b)
	}
	return v.label(b) + " " + b.describeMode()
}

// labelAlone is for where no load is shown: it has the rate if several were asked for.
func (v benchmarkView) labelAlone(b Benchmark) string {
	isAsked := func(b Benchmark) bool { return b.Mode == FixedRate && b.Settings.Share == 0 }
	atAnotherRate := func(other Benchmark) bool {
		return isAsked(other) && other.Workload == b.Workload && other.Settings.Rate != b.Settings.Rate
	}
	if isAsked(b) && slices.ContainsFunc(v, atAnotherRate) {
		return v.labelWithRate(b)
	}
	return v.label(b)
}

func (v benchmarkView) blocks() []page.Block {
	_, more := v.charts()
	return slices.Concat(v.remarks(), v.details(), []page.Block{page.Either{HTML: append(folded("Figures", v.overview()), more...)}})
}

// inBrief is the opening in a run that asked more than how fast. Plain text has only the answers.
func (v benchmarkView) inBrief() []page.Block {
	var text []page.Block
	if answers := v.answers(); len(answers) > 0 {
		text = append(text, page.Paragraph(strings.Join(slices.Concat(answers...), " ")))
	}
	return []page.Block{page.Either{HTML: v.opening(), Text: text}}
}

// overviewIfVerbose makes up for what inBrief leaves out.
func (v benchmarkView) overviewIfVerbose() []page.Block {
	return []page.Block{page.Either{Text: []page.Block{page.Extra(v.overview())}}}
}

func (v benchmarkView) details() []page.Block {
	return slices.Concat(
		v.comparisons(true).Under(page.Heading("Against the baseline")),
		v.servers(),
		folded("Every pair compared", v.comparisons(false).Under(page.Paragraph(comparisonLegend))),
		lo.FlatMap(v.byTarget(), func(target benchmarkView, _ int) []page.Block {
			return folded("All figures of "+target[0].Target, slices.Concat(target.machines(), target.tables(), target.series()))
		}),
	)
}

// servers says what was measured and how, since a comparison is fair only between like settings.
func (v benchmarkView) servers() []page.Block {
	t := keyedTable(1, "Target", "Server", "Persistence and threads")
	for _, target := range v.byTarget() {
		// Each suite can bring settings of its own.
		settings := lo.Compact(lo.Uniq(lo.Map(target, func(b Benchmark, _ int) string { return b.Server.describeSettings() })))
		t.Add(target[0].Target, cmp.Or(target[0].Server.Product, "unidentified"), cmp.Or(strings.Join(settings, "; or "), "-"))
	}
	if !v.compares() {
		return []page.Block{page.Paragraph("Server: " + strings.Join(lo.Without(t.Rows[0][1:], "-"), ", ") + ". " + v.setting())}
	}
	return []page.Block{withoutBlankColumns(t), page.Paragraph(v.setting())}
}

func (s Server) describeSettings() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(s.Settings)) {
		value := s.Settings[name]
		if value == "" || strings.Contains(value, " ") {
			value = `"` + value + `"`
		}
		// Without an AOF, how it would be synced does not matter.
		if name != "appendfsync" || s.Settings["appendonly"] != "no" {
			settings = append(settings, name+" "+value)
		}
	}
	return strings.Join(settings, ", ")
}

// setting says what the benchmarks ran with.
func (v benchmarkView) setting() string {
	each := func(name string, value func(Settings) string) string {
		values := lo.Map(v, func(b Benchmark, _ int) string { return value(b.Settings) })
		return name + " " + strings.Join(lo.Uniq(values), "/")
	}
	return "Load: " + strings.Join([]string{
		each("connections", func(s Settings) string { return strconv.Itoa(s.Connections) }),
		each("pipeline", func(s Settings) string { return strconv.Itoa(s.Pipeline) }),
		each("threads", func(s Settings) string { return strconv.Itoa(s.Threads) }),
		each("keys", func(s Settings) string { return display.Number(s.Keys) + " " + s.Distribution }),
		each("value bytes", Settings.describeValues),
		each("seed", func(s Settings) string { return strconv.FormatUint(s.Seed, 10) }),
	}, ", ") + "."
}

func (s Settings) describeValues() string {
	if s.Compression > 1 {
		return s.ValueSize + " (compressible " + display.Plain(s.Compression) + ":1)"
	}
	return s.ValueSize
}

// machines says where the server and the generator ran, as far as that is known.
func (v benchmarkView) machines() []page.Block {
	var sentences []string
	if system := v[0].Server.Identity["os"]; system != "" {
		sentences = append(sentences, "Server: "+system+".")
	}
	for _, b := range v {
		for _, m := range b.Generator.Machines {
			sentences = append(sentences, fmt.Sprintf("Generator: %s/%s, %s, %s.", m.OS, m.Arch, cmp.Or(m.CPU, "unknown CPU"), display.Count(m.Cores, "core")))
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	return []page.Block{page.Paragraph(strings.Join(lo.Uniq(sentences), " "))}
}

// gather returns each text once, with the labels of the benchmarks that have it.
func (v benchmarkView) gather(texts func(Benchmark) []string) (order []string, about map[string][]string) {
	about = map[string][]string{}
	for _, b := range v {
		for _, text := range texts(b) {
			order = append(order, text)
			about[text] = lo.Uniq(append(about[text], v.labelAlone(b)))
		}
	}
	return lo.Uniq(order), about
}

// warnings returns the clauses that end a verdict.
func (v benchmarkView) warnings() string {
	var clauses strings.Builder
	order, about := v.gather(Benchmark.warnings)
	for _, text := range order {
		fmt.Fprintf(&clauses, "; %s (%s)", text, named(about[text]))
	}
	return clauses.String()
}

// named lists a few workloads, and counts more.
func named(labels []string) string {
	const mostNamed = 3
	if len(labels) > mostNamed {
		return display.Count(len(labels), "workload")
	}
	return strings.Join(labels, ", ")
}

// remarks gives each remark once, after what it is about. Caveats are in the verdict already.
func (v benchmarkView) remarks() []page.Block {
	var blocks []page.Block
	remarksOf := func(b Benchmark) []string {
		b.Caveats = nil
		return b.Remarks()
	}
	order, about := v.gather(remarksOf)
	for _, remark := range order {
		subject := named(about[remark])
		if v.compares() {
			targets := lo.FilterMap(v, func(b Benchmark, _ int) (string, bool) { return b.Target, slices.Contains(remarksOf(b), remark) })
			targets = lo.Uniq(targets)
			subject += " on " + lo.Ternary(len(targets) == len(v.byTarget()), "every target", listed(targets))
		}
		blocks = append(blocks, page.Paragraph(subject+": "+remark))
	}
	return blocks
}

func (v benchmarkView) junit() []junit.Suite {
	var suites []junit.Suite
	for _, target := range v.byTarget() {
		suite := junit.Suite{Name: "benchmarks: " + target[0].Target}
		for _, b := range target {
			c := b.Outcome().testCase(b.Target, target.labelAlone(b)+" "+string(b.Mode), strings.Join(b.Faults(), ", "), strings.Join(b.Remarks(), "\n"))
			c.Seconds = junit.Seconds(b.Seconds)
			c.Output = fmt.Sprintf("%s: %s ops/s, p50 %s, p99 %s", b.DescribeLoad(), display.Rounded(b.OpsPerSec), display.Latency(b.Latency.P50), display.Latency(b.Latency.P99))
			suite.Add(c)
		}
		suites = append(suites, suite)
	}
	return suites
}

func (v benchmarkView) records() page.Table {
	t := page.NewTable(strings.Fields(`target workload mode connections pipeline value_size rate seconds ops_per_sec
		p50_us p99_us p99.9_us max_us ops misses errors wrong timeouts unanswered unsent
		sent_bytes_per_sec received_bytes_per_sec hit_ratio bytes_per_key`)...)
	for _, b := range v {
		s, l := b.Settings, b.Latency
		row := []string{b.Target, b.Workload, string(b.Mode), strconv.Itoa(s.Connections), strconv.Itoa(s.Pipeline), s.ValueSize}
		for _, n := range []float64{s.Rate, b.Seconds, b.OpsPerSec, l.P50, l.P99, l.P999, l.Max} {
			row = append(row, display.Plain(n))
		}
		for _, n := range []int64{b.Ops, b.Misses, b.Errors, b.Wrong, b.Timeouts, b.Unanswered, b.Unsent} {
			row = append(row, strconv.FormatInt(n, 10))
		}
		// A figure that was not measured is left empty, which is not 0.
		t.Add(append(row, plainIf(b.Traffic.Sent > 0, b.Traffic.SentPerSec), plainIf(b.Traffic.Sent > 0, b.Traffic.ReceivedPerSec),
			plainIf(b.Server.Hits+b.Server.Misses > 0, b.Server.HitRatio), plainIf(b.Server.KeysAdded > 0, b.Server.BytesPerKey))...)
	}
	return t
}

func plainIf(isMeasured bool, n float64) string {
	if !isMeasured {
		return ""
	}
	return display.Plain(n)
}
