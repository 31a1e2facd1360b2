package memtier

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// column is a figure of the summary's table.
type column struct {
	title           string
	width, decimals int
	// figure reports false where it does not apply.
	figure func(*row) (float64, bool)
}

// Summary returns memtier_benchmark's tables for one run or more.
func (c *Config) Summary(runs []Run) string {
	var out strings.Builder
	extent, unit := c.extent()
	fmt.Fprintf(&out, "%-9d Threads\n%-9d Connections per thread\n%-9d %s\n", c.Threads, c.Clients, extent, unit)
	for _, s := range c.sections(runs) {
		s.writeTable(&out, c.columns(&s))
		if !c.HideHistogram {
			s.writeDistribution(&out, c.commands != nil)
		}
	}
	return out.String()
}

func (c *Config) columns(s *section) []column {
	rate := func(title string, figure func(*row) (float64, bool)) column { return column{title, 12, 2, figure} }
	latency := func(title string, nanoseconds func(*row) float64) column {
		return column{title + " Latency", 15, 5, func(r *row) (float64, bool) {
			return milliseconds(nanoseconds(r)), r.latency.TotalCount() > 0 || c.commands != nil || r == s.total()
		}}
	}
	hasHits := func(r *row) bool { return r.name == "GET" || r == s.total() }

	columns := []column{rate("Ops/sec", func(r *row) (float64, bool) { return s.perSecond(r.volume().Requests), true })}
	if c.commands == nil {
		columns = append(columns,
			rate("Hits/sec", func(r *row) (float64, bool) { return s.perSecond(r.flow.Hits), hasHits(r) }),
			rate("Misses/sec", func(r *row) (float64, bool) { return s.perSecond(r.flow.Misses), hasHits(r) }),
		)
	}
	if c.Cluster {
		// The engine counts redirects of both kinds together, over all commands.
		columns = append(columns,
			rate("MOVED/sec", func(r *row) (float64, bool) { return s.perSecond(s.tally.Redirects), r == s.total() }),
			rate("ASK/sec", func(*row) (float64, bool) { return 0, s.tally.Redirects == 0 }),
		)
	}
	columns = append(columns, latency("Avg.", func(r *row) float64 { return r.latency.Mean() }))
	for _, percentile := range c.Percentiles {
		title := "p" + strconv.FormatFloat(percentile, 'f', -1, 64)
		columns = append(columns, latency(title, func(r *row) float64 { return float64(r.latency.ValueAtPercentile(percentile)) }))
	}
	return append(columns, rate("KB/sec", func(r *row) (float64, bool) {
		volume := r.volume()
		return s.kilobytesPerSecond(volume.Sent + volume.Received), r.name != "WAIT" || c.commands != nil
	}))
}

func (s *section) writeTable(out *strings.Builder, columns []column) {
	labels := lo.Map(s.rows, func(r row, _ int) string { return display.Printable(r.label()) })
	labelWidth := 1 + max(len("Totals"), lo.Max(lo.Map(s.rows, func(r row, _ int) int { return len(r.name) })))
	width := labelWidth + 1 + lo.SumBy(columns, func(c column) int { return c.width + 1 })
	line := func(label string, cell func(column) string) {
		fmt.Fprintf(out, "%-*s ", labelWidth, label)
		for _, c := range columns {
			fmt.Fprintf(out, "%*s ", c.width, cell(c))
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(out, "\n\n%s\n%s\n", s.title, strings.Repeat("=", width))
	line("Type", func(c column) string { return c.title })
	fmt.Fprintln(out, strings.Repeat("-", width))
	for i, label := range labels {
		line(label, func(c column) string {
			if figure, applies := c.figure(&s.rows[i]); applies {
				return strconv.FormatFloat(figure, 'f', c.decimals, 64)
			}
			return "---"
		})
	}
}

// writeDistribution puts a rule between commands, and after the last if they were typed.
func (s *section) writeDistribution(out *strings.Builder, areTyped bool) {
	fmt.Fprintf(out, "\n\nRequest Latency Distribution\n%-6s %12s %12s\n%s\n", "Type", "<= msec   ", "Percent", strings.Repeat("-", 72))
	commands := s.rows[:len(s.rows)-1]
	for i, r := range commands {
		for _, point := range r.distribution() {
			fmt.Fprintf(out, "%-6s %8.3f %12.3f\n", display.Printable(r.name), milliseconds(point.ValueAt), point.Quantile)
		}
		if areTyped || i < len(commands)-1 {
			out.WriteString("---\n")
		}
	}
}
