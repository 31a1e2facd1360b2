package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

var latencyHeader = []string{"p50", "p99", "p99.9", "Max"}

func (l Latency) cells() []string {
	if l.Max == 0 {
		return slices.Repeat([]string{"-"}, len(latencyHeader))
	}
	return []string{display.Latency(l.P50), display.Latency(l.P99), display.Latency(l.P999), display.Latency(l.Max)}
}

// withLatency is a row, or a header, that ends in a latency's cells.
func withLatency(latency []string, cells ...string) []string {
	return append(cells, latency...)
}

// tables returns those tables of one target that have something to show.
func (v benchmarkView) tables() []page.Block {
	var blocks []page.Block
	for _, t := range []page.Table{
		v.figures(),
		v.costs(),
		v.traffic(),
		v.breakdown("Operation", func(b Benchmark) []Breakdown { return b.Operations }),
		v.breakdown("Node", func(b Benchmark) []Breakdown { return b.Nodes }),
		v.caches(),
		v.curves(),
	} {
		blocks = append(blocks, withoutBlankColumns(t).Under()...)
	}
	if len(v.inMode(ClosedLoop)) > 0 {
		blocks = append(blocks, page.Paragraph("A closed loop waits for the server, so its latency understates a stall. "+
			"A fixed rate is an open loop: latency counts from when a request was due, which corrects for coordinated omission."))
	}
	return blocks
}

// withoutBlankColumns drops the columns that have only "-".
func withoutBlankColumns(t page.Table) page.Table {
	for column := len(t.Header) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "-" }) {
			if column < t.Keys {
				t.Keys--
			}
			t.Header = slices.Delete(t.Header, column, column+1)
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	return t
}

// keyedTable returns a table whose rows are named by so many columns, and which fits a terminal.
func keyedTable(keys int, header ...string) page.Table {
	return page.Table{Header: header, Keys: keys}
}

// shownIf returns text, or else the blank cell.
func shownIf(applies bool, text string) string {
	if !applies {
		return "-"
	}
	return text
}

// unlessZero returns text, or the blank cell if n is 0.
func unlessZero[N int64 | float64](n N, text string) string {
	return shownIf(n != 0, text)
}

func describeBytes(n float64) string {
	return unlessZero(n, display.Bytes(int64(math.Round(n))))
}

func (s Server) describeHits() string {
	return unlessZero(s.Hits+s.Misses, fmt.Sprintf("%.1f%%", 100*s.HitRatio))
}

func (b Benchmark) describeSpread() string {
	if b.Interval == nil {
		return "-"
	}
	return fmt.Sprintf("±%.1f%%", 100*display.Ratio(b.Interval.High-b.Interval.Low, b.Interval.High+b.Interval.Low))
}

func (v benchmarkView) figures() page.Table {
	t := keyedTable(2, append(withLatency(latencyHeader, "Workload", "Load", "Ops/s", "95% CI"),
		"Errors", "Wrong", "Timeouts", "Unanswered", "Unsent", "Misses")...)
	for _, b := range v {
		row := withLatency(b.Latency.cells(), v.label(b), b.describeMode(), display.Rounded(b.OpsPerSec), b.describeSpread())
		row = append(row, display.Number(b.Errors), display.Number(b.Wrong))
		for _, n := range []int64{b.Timeouts, b.Unanswered, b.Unsent, b.Misses} {
			row = append(row, unlessZero(n, display.Number(n)))
		}
		t.Add(row...)
	}
	return t
}

func (v benchmarkView) costs() page.Table {
	t := keyedTable(2, "Workload", "Load", "Service p50", "Service p99", "Lag p99", "Generator CPU", "Server CPU", "Server memory")
	for _, b := range v {
		cpu := func(used float64) string {
			return unlessZero(used, fmt.Sprintf("%.0f%%", 100*display.Ratio(used, b.Seconds)))
		}
		t.Add(v.label(b), b.describeMode(), b.Service.cells()[0], b.Service.cells()[1], b.Lag.cells()[1],
			cpu(b.Generator.CPUSeconds), cpu(b.Server.CPUSeconds),
			unlessZero(b.Server.Memory, fmt.Sprintf("%.1f MiB", float64(b.Server.Memory)/(1<<20))))
	}
	return t
}

func (v benchmarkView) traffic() page.Table {
	t := keyedTable(2, "Workload", "Load", "Sent/s", "Received/s", "Hit ratio", "Memory/key", "Keys added")
	for _, b := range v {
		if s := b.Server; b.Traffic.Sent > 0 {
			t.Add(v.label(b), b.describeMode(), describeBytes(b.Traffic.SentPerSec), describeBytes(b.Traffic.ReceivedPerSec),
				s.describeHits(), describeBytes(s.BytesPerKey), unlessZero(s.KeysAdded, display.Number(s.KeysAdded)))
		}
	}
	return t
}

func (v benchmarkView) breakdown(by string, parts func(Benchmark) []Breakdown) page.Table {
	t := keyedTable(3, withLatency(latencyHeader, "Workload", "Load", by, "Ops/s", "Failures")...)
	for _, b := range v {
		for _, part := range parts(b) {
			t.Add(withLatency(part.Latency.cells(), v.label(b), b.describeMode(), part.Name,
				display.Rounded(display.Ratio(part.Ops, b.Seconds)), display.Number(part.Failures))...)
		}
	}
	return t
}

func (v benchmarkView) caches() page.Table {
	t := keyedTable(2, "Workload", "Load", "Policy", "Hit ratio", "Reads", "Stale reads", "Writes", "Lost writes", "Evicted keys")
	for _, b := range v {
		if c := b.Cache; c != nil {
			t.Add(v.label(b), b.describeMode(), b.Server.Identity["maxmemory_policy"], fmt.Sprintf("%.2f%%", 100*c.HitRatio),
				display.Number(c.Reads), display.Number(c.StaleReads), display.Number(c.Writes), display.Number(c.LostWrites), display.Number(b.Server.Evicted))
		}
	}
	return t
}

func (v benchmarkView) curves() page.Table {
	t := keyedTable(2, append(withLatency(latencyHeader, "Workload", "Offered/s", "Ops/s"), "Objective")...)
	for _, b := range v {
		if b.Search == nil {
			continue
		}
		for _, p := range b.Search.Curve {
			outcome := "missed"
			if p.Held {
				outcome = "held"
			}
			t.Add(append(withLatency(p.Latency.cells(), v.label(b), display.Rounded(p.Rate), display.Rounded(p.OpsPerSec)), outcome)...)
		}
	}
	return t
}

// series shows each second. Plain text gets it for a lone benchmark only.
func (v benchmarkView) series() []page.Block {
	var blocks []page.Block
	for _, b := range v {
		if len(b.Series) < 2 {
			continue
		}
		t := keyedTable(1, withLatency(latencyHeader, "Second", "Ops/s", "Failures")...)
		for n, s := range b.Series {
			t.Add(withLatency(s.Latency.cells(), strconv.Itoa(n+1), display.Rounded(display.Ratio(s.Ops, s.Seconds)), display.Number(s.Failures))...)
		}
		blocks = append(blocks, page.Details{
			Label: fmt.Sprintf("Each second of %s, %s", v.label(b), b.describeMode()),
			Body:  []page.Block{t},
		})
	}
	if len(v) > 1 && len(blocks) > 0 {
		return []page.Block{page.Either{HTML: folded("Each second", blocks)}}
	}
	return blocks
}
