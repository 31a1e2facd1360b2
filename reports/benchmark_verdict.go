package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
)

// Outcome is Findings if the benchmark has any [Benchmark.Faults].
func (b Benchmark) Outcome() Outcome { return cleanUnless(len(b.Faults()) > 0, Findings) }

// Faults returns what makes the benchmark a finding, or nothing.
func (b Benchmark) Faults() []string {
	if b.wasInterrupted() && b.Disconnects == 0 {
		// These were cut off by the user, not by the server.
		b.Unanswered = 0
	}
	var faults []string
	for _, kind := range []struct {
		count int64
		name  string
	}{
		{b.Errors, "errors"},
		{b.Wrong, "wrong replies"},
		{b.Timeouts, "timeouts"},
		{b.Unanswered, "unanswered"},
		{b.Undelivered, "undelivered"},
	} {
		if kind.count > 0 {
			faults = append(faults, kind.name+": "+display.Number(kind.count))
		}
	}
	if b.wasInterrupted() {
		return faults
	}
	// A rate that respgauge chose, in a search or as a share, was not asked for.
	if shortfall := b.shortfall(); shortfall != "" && b.Mode == FixedRate && b.Settings.Share == 0 {
		faults = append(faults, "the rate was not kept up: "+shortfall)
	}
	if b.Incomplete != "" {
		faults = append(faults, "ended early: "+b.Incomplete)
	}
	if b.Ops == 0 && len(faults) == 0 {
		faults = append(faults, "no operation was completed")
	}
	if b.Search != nil && b.Search.Rate == 0 {
		faults = append(faults, "no rate held "+b.Search.objective())
	}
	for _, c := range b.Comparisons {
		if c.Verdict == Regression {
			faults = append(faults, fmt.Sprintf("regression: %s is %s against the baseline", c.Metric.label(), display.Change(c.Change)))
		}
	}
	return faults
}

// wasInterrupted reports whether the user ended the run, which says nothing of the server.
func (b Benchmark) wasInterrupted() bool {
	return b.Incomplete == "interrupted"
}

// isInconclusive reports whether its rounds leave open how it compares with the baseline.
func (b Benchmark) isInconclusive() bool {
	return slices.ContainsFunc(b.Comparisons, func(c Comparison) bool { return c.Verdict == Inconclusive })
}

// shortfall says by how much a fixed rate was missed, if by over 1%.
func (b Benchmark) shortfall() string {
	const tolerated = 0.01
	due := float64(b.Ops + b.Failures() + b.Unsent)
	switch {
	case float64(b.Unsent) > tolerated*due:
		return fmt.Sprintf("%s unsent (%.1f%%)", display.Count(b.Unsent, "request"), 100*float64(b.Unsent)/due)
	case b.Behind > tolerated*b.Seconds:
		return fmt.Sprintf("the last request was sent over %s late", display.Latency(b.Behind*1e6))
	}
	return ""
}

// warnings returns what is no fault, and yet belongs in the verdict.
func (b Benchmark) warnings() []string {
	warnings := slices.Clone(b.Caveats)
	add := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	add(b.Settings.Share > 0 && b.shortfall() != "", "the rate at which latency is measured was not kept up")
	add(b.wasInterrupted(), "the run was interrupted")
	add(len(b.Search.missedBelow()) > 0, "the rate found is not reliable")
	add(b.Disconnects > 0 && b.Failures() == 0, "connections were lost")
	for _, f := range b.Failovers {
		warnings = append(warnings, "there was a failover"+f.describeOutage())
	}
	add(b.Generator.Limiting, "the generator was the limit")
	return warnings
}

// Remarks returns what a reader of the benchmark's figures has to know.
func (b Benchmark) Remarks() []string {
	remarks := slices.Clone(b.Notes)
	for _, caveat := range b.Caveats {
		remarks = append(remarks, "Note that "+caveat+".")
	}
	add := func(format string, count int64) {
		if count > 0 {
			remarks = append(remarks, fmt.Sprintf(format, display.Number(count)))
		}
	}
	switch {
	case b.Generator.Limiting && b.Mode == ClosedLoop:
		remarks = append(remarks, "The generator was the limit, so the server may be faster. Give it more --threads, cores or shards.")
	case b.Generator.Limiting:
		remarks = append(remarks, "The generator was the limit: its own lag is much of this latency. Give it more --threads, cores or shards.")
	}
	if b.wasInterrupted() {
		remarks = append(remarks, "The run was interrupted, so these figures are partial.")
	} else {
		add("The rate was not kept up: %s requests were still unsent at the end. Their wait so far counts as latency.", b.Unsent)
	}
	if b.isInconclusive() {
		remarks = append(remarks, "The comparison with the baseline is inconclusive. "+b.adviceForTheGate())
	}
	if missed := b.Search.missedBelow(); len(missed) > 0 {
		remarks = append(remarks, "The objective was missed at lower rates too ("+strings.Join(missed, " and ")+
			" a second), so the rate found is not reliable. Repeat with a longer --duration.")
	}
	for _, f := range b.Failovers {
		remarks = append(remarks, fmt.Sprintf("After %.1f s there was a failover from %s to %s%s.", f.At, f.From, f.To, f.describeOutage()))
	}
	add("Connections lost and redialled: %s.", b.Disconnects)
	add("Redirects followed: %s.", b.Redirects)
	add("Latency runs until a message is received. Deliveries: %s.", b.Deliveries)
	if b.Upkeep*1000 > b.Ops {
		add("The server also ran %s untimed requests that trim, refill or flush.", b.Upkeep)
	}
	if b.Settings.Shards > 1 {
		remarks = append(remarks, fmt.Sprintf("This is shard %d of %d: merge them with respgauge report.", b.Settings.Shard, b.Settings.Shards))
	}
	for _, text := range slices.Sorted(maps.Keys(b.Problems)) {
		remarks = append(remarks, display.Number(b.Problems[text])+" × "+text)
	}
	return remarks
}

func (f Failover) describeOutage() string {
	if f.Outage == 0 {
		return ""
	}
	return " with an outage of " + display.Latency(f.Outage*1e6)
}

// TakesRounds reports whether its kind of run can be measured in rounds, as a search and a shard cannot.
func (b Benchmark) TakesRounds() bool {
	return b.Search == nil && b.Settings.Shards <= 1
}

func (b Benchmark) adviceForTheGate() string {
	if !b.TakesRounds() {
		return "It needs rounds, which neither --slo nor --shard has."
	}
	const noticeable = 0.1
	if crowding := b.Generator.Crowding; crowding > noticeable {
		return fmt.Sprintf("Other programs took %.0f%% of the machine. Give both runs a quieter one, and more --rounds.", 100*crowding)
	}
	return "Give both runs more --rounds, or a quieter machine."
}

// missedBelow returns the rates that missed the objective although a higher one held it.
func (s *Search) missedBelow() []string {
	if s == nil {
		return nil
	}
	var rates []string
	for _, probe := range s.Curve {
		if !probe.Held && probe.Rate < s.Rate {
			rates = append(rates, display.Rounded(probe.Rate))
		}
	}
	return rates
}

func (s *Search) objective() string {
	var limits []string
	for _, o := range s.Objectives() {
		limits = append(limits, "p"+display.Plain(o.Percentile)+" ≤ "+display.Latency(o.Limit))
	}
	return strings.Join(limits, " and ")
}

func (m Metric) label() string {
	if m == Throughput {
		return "throughput"
	}
	return string(m) + " latency"
}

// describeMode says how the load was offered.
func (b Benchmark) describeMode() string {
	switch {
	case b.Mode == ClosedLoop:
		return "closed loop"
	case b.Mode == "":
		return "-"
	case b.Settings.ReplaySpeed > 0:
		return "timed at " + display.Plain(b.Settings.ReplaySpeed) + "×"
	case b.Settings.Poisson:
		return "Poisson " + b.Settings.DescribeRate()
	}
	return "at " + b.Settings.DescribeRate()
}

// DescribeRate gives the rate, or both ends of a ramp.
func (s Settings) DescribeRate() string {
	if s.RampTo > 0 {
		return display.Rounded(s.Rate) + "-" + display.Rounded(s.RampTo) + "/s"
	}
	return display.Rounded(s.Rate) + "/s"
}

// DescribeLoad says how the load was offered, and with which of the settings that can be swept.
func (b Benchmark) DescribeLoad() string {
	s := b.Settings
	return fmt.Sprintf("%s, -c %d -P %d -d %s", b.describeMode(), s.Connections, s.Pipeline, s.ValueSize)
}
