package memtier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/reports"
)

// Run is one run's result, with a histogram for each of its seconds.
type Run struct {
	reports.Benchmark
	Traffic     *workload.Traffic
	Interrupted bool
}

// section is one table of results: a run, or several added up.
type section struct {
	title string
	// rows has each command, and then the totals.
	rows        []row
	start       time.Time
	seconds     float64
	tally       reports.Tally
	interrupted bool
}

// row is the part of a section that fell to one command.
type row struct {
	name    string
	latency *hdrhistogram.Histogram
	flow    workload.Flow
	// series has the latencies second by second. Only a row with all the requests has them.
	series []reports.Second
}

const totals = "TOTAL"

// label is the plural by which the tables know a command, such as Sets.
func (r *row) label() string {
	return r.name[:1] + strings.ToLower(r.name[1:]) + "s"
}

func (r *row) volume() (sum workload.Volume) {
	for _, second := range r.flow.Seconds {
		sum.Add(second)
	}
	return sum
}

func (s *section) total() *row {
	return &s.rows[len(s.rows)-1]
}

func (s *section) perSecond(count int64) float64 {
	if s.seconds == 0 {
		return 0
	}
	return float64(count) / s.seconds
}

func (s *section) kilobytesPerSecond(bytes int64) float64 {
	return s.perSecond(bytes) / 1024
}

// decode returns an empty histogram for a latency of no requests.
func decode(l reports.Latency) *hdrhistogram.Histogram {
	if h, err := l.Decode(); err == nil {
		return h
	}
	return engine.NewHistogram(3)
}

func milliseconds[N int64 | float64](nanoseconds N) float64 {
	return float64(nanoseconds) / 1e6
}

func (c *Config) newSection(title string, runs ...Run) section {
	operations := c.Load.Operations()
	names := operations
	if c.commands == nil {
		names = []string{"SET", "GET", "WAIT"}
	}
	s := section{title: title, start: runs[0].Started}
	for _, name := range slices.Concat(names, []string{totals}) {
		s.rows = append(s.rows, row{name: name, latency: engine.NewHistogram(3)})
	}
	for _, run := range runs {
		s.seconds += run.Seconds
		s.tally.Add(run.Tally)
		s.interrupted = s.interrupted || run.Interrupted
		s.total().latency.Merge(decode(run.Latency))
		for _, part := range run.Operations {
			s.rows[slices.Index(names, part.Name)].latency.Merge(decode(part.Latency))
		}
		for i, name := range operations {
			flow := run.Traffic.Of(i)
			s.rows[slices.Index(names, name)].flow.Merge(flow)
			s.total().flow.Merge(flow)
		}
	}
	if len(runs) == 1 {
		s.total().series = runs[0].Series
	}
	if len(operations) == 1 {
		only := &s.rows[slices.Index(names, operations[0])]
		only.latency, only.series = s.total().latency, s.total().series
	}
	return s
}

func (c *Config) sections(runs []Run) []section {
	if len(runs) == 1 {
		return []section{c.newSection("ALL STATS", runs...)}
	}
	var sections []section
	if c.PrintAllRuns {
		for i, run := range runs {
			sections = append(sections, c.newSection(fmt.Sprintf("RUN #%d RESULTS", i+1), run))
		}
	}
	bySpeed := func(a, b Run) int { return cmp.Compare(a.OpsPerSec, b.OpsPerSec) }
	return append(sections,
		c.newSection("BEST RUN RESULTS", slices.MaxFunc(runs, bySpeed)),
		c.newSection("WORST RUN RESULTS", slices.MinFunc(runs, bySpeed)),
		c.newSection(fmt.Sprintf("AGGREGATED AVERAGE RESULTS (%d runs)", len(runs)), runs...),
	)
}

// extent is how long each client ran: a number and its unit.
func (c *Config) extent() (int64, string) {
	if c.Load.Requests > 0 {
		return c.Load.Requests, "Requests per client"
	}
	return int64(c.Load.Duration.Seconds()), "Seconds"
}

// ticks is how many points a distribution has each time that its tail halves.
const ticks = 10

func (r *row) distribution() []hdrhistogram.Bracket {
	if r.latency.TotalCount() == 0 {
		return nil
	}
	return r.latency.CumulativeDistributionWithTicks(ticks)
}
