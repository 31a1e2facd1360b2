package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// benchmarkView shows each target's figures, and then how they compare.
type benchmarkView []Benchmark

// byTarget splits the view, in the order of the run.
func (v benchmarkView) byTarget() []benchmarkView {
	return lo.PartitionBy(v, func(b Benchmark) string { return b.Target })
}

func (v benchmarkView) summary() []page.Verdict {
	const mostFaults, mostPeaks = 3, 4
	var verdicts []page.Verdict
	for _, target := range v.byTarget() {
		var total Tally
		var faults, peaks []string
		for _, b := range target {
			total.Add(b.Tally)
			if b.Mode == ClosedLoop {
				peaks = append(peaks, target.label(b)+" "+display.Rounded(b.OpsPerSec)+"/s")
			}
			if found := b.Faults(); len(found) > 0 {
				faults = append(faults, b.Workload+" ("+strings.Join(found, ", ")+")")
			}
		}
		text := fmt.Sprintf("%s, %s, %s wrong", display.Count(total.Ops, "operation"), display.Count(total.Errors, "error"), display.Number(total.Wrong))
		if total.Misses > 0 {
			text += ", " + display.Number(total.Misses) + " missed"
		}
		if len(peaks) > 0 && len(peaks) <= mostPeaks {
			text += "; " + strings.Join(peaks, ", ")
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
	blocks := []page.Block{v.charts()}
	for _, target := range v.byTarget() {
		blocks = append(blocks, page.Heading(target[0].Target), page.Paragraph(target.setting()))
		blocks = append(blocks, target.machines()...)
		blocks = append(blocks, target.tables()...)
		blocks = append(blocks, target.remarks()...)
		blocks = append(blocks, target.series()...)
	}
	if slices.ContainsFunc(v, func(b Benchmark) bool { return b.Mode == ClosedLoop }) {
		blocks = append(blocks, page.Paragraph("A closed loop waits for the server, so its latency understates a stall. At a fixed rate, latency counts from when a request was due."))
	}
	return append(blocks, v.comparisonBlocks()...)
}

// setting says what the benchmarks of one target ran on and with.
func (v benchmarkView) setting() string {
	each := func(name string, value func(Settings) string) string {
		values := lo.Map(v, func(b Benchmark, _ int) string { return value(b.Settings) })
		return name + " " + strings.Join(lo.Uniq(values), "/")
	}
	return v[0].Server.Product + ": " + strings.Join([]string{
		each("connections", func(s Settings) string { return strconv.Itoa(s.Connections) }),
		each("pipeline", func(s Settings) string { return strconv.Itoa(s.Pipeline) }),
		each("threads", func(s Settings) string { return strconv.Itoa(s.Threads) }),
		each("keys", func(s Settings) string { return display.Number(s.Keys) + " " + s.Distribution }),
		each("value bytes", Settings.describeValues),
		each("seed", func(s Settings) string { return strconv.FormatUint(s.Seed, 10) }),
	}, ", ")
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
	const mostNamed = 3
	var clauses strings.Builder
	order, about := v.gather(Benchmark.warnings)
	for _, text := range order {
		labels := about[text]
		if len(labels) > mostNamed {
			labels = []string{display.Count(len(labels), "workload")}
		}
		fmt.Fprintf(&clauses, "; %s (%s)", text, strings.Join(labels, ", "))
	}
	return clauses.String()
}

// remarks gives each remark once, after the benchmarks that it is about.
func (v benchmarkView) remarks() []page.Block {
	var blocks []page.Block
	order, about := v.gather(Benchmark.Remarks)
	for _, remark := range order {
		blocks = append(blocks, page.Paragraph(strings.Join(about[remark], ", ")+": "+remark))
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
		p50_us p99_us p99.9_us max_us ops misses errors wrong timeouts unanswered unsent`)...)
	for _, b := range v {
		s, l := b.Settings, b.Latency
		row := []string{b.Target, b.Workload, string(b.Mode), strconv.Itoa(s.Connections), strconv.Itoa(s.Pipeline), s.ValueSize}
		for _, n := range []float64{s.Rate, b.Seconds, b.OpsPerSec, l.P50, l.P99, l.P999, l.Max} {
			row = append(row, display.Plain(n))
		}
		for _, n := range []int64{b.Ops, b.Misses, b.Errors, b.Wrong, b.Timeouts, b.Unanswered, b.Unsent} {
			row = append(row, strconv.FormatInt(n, 10))
		}
		t.Add(row...)
	}
	return t
}
