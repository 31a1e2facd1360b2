package admin

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var latencyCommands = engine.Handlers{
	"latency|latest":    latencyLatest,
	"latency|history":   latencyHistory,
	"latency|reset":     latencyReset,
	"latency|graph":     latencyGraph,
	"latency|doctor":    latencyDoctor,
	"latency|histogram": latencyHistogram,
	"latency|help": engine.Help(
		"DOCTOR: A summary of the events that passed latency-monitor-threshold.",
		"GRAPH <event>: A bar for each spike of an event.",
		"HISTOGRAM [<command> ...]: How many calls took up to each power of two of microseconds.",
		"HISTORY <event>: The time and length of each spike of an event.",
		"LATEST: The last and the worst spike of each event.",
		"RESET [<event> ...]: Forgets the spikes of some events, or of all.",
	),
}

func latencyLatest(c *engine.Call) error {
	events := c.Server.Latency.Events
	c.Reply.Array(len(events))
	for _, event := range slices.Sorted(maps.Keys(events)) {
		spikes := events[event]
		last := spikes.Recent[len(spikes.Recent)-1]
		c.Reply.Array(4)
		c.Reply.Text(event)
		c.Reply.Int(last.Unix)
		c.Reply.Int(last.Duration.Milliseconds())
		c.Reply.Int(spikes.Worst.Milliseconds())
	}
	return nil
}

func latencyHistory(c *engine.Call) error {
	spikes := c.Server.Latency.Events[string(c.Args[0])]
	if spikes == nil {
		c.Reply.EmptyArray()
		return nil
	}
	c.Reply.Array(len(spikes.Recent))
	for _, spike := range spikes.Recent {
		c.Reply.Array(2)
		c.Reply.Int(spike.Unix)
		c.Reply.Int(spike.Duration.Milliseconds())
	}
	return nil
}

func latencyReset(c *engine.Call) error {
	events := c.Server.Latency.Events
	before := len(events)
	if len(c.Args) == 0 {
		clear(events)
	}
	for _, event := range c.Args {
		delete(events, string(event))
	}
	c.Reply.Count(before - len(events))
	return nil
}

func latencyGraph(c *engine.Call) error {
	const width = 50
	spikes := c.Server.Latency.Events[string(c.Args[0])]
	if spikes == nil {
		return engine.Errorf("No samples available for event '%s'", c.Args[0])
	}
	var bars strings.Builder
	high, low := spikes.Recent[0].Duration, spikes.Recent[0].Duration
	for _, spike := range spikes.Recent {
		high, low = max(high, spike.Duration), min(low, spike.Duration)
		fmt.Fprintf(&bars, "%6d s ago %6d ms %s\n", c.Server.Time.Data().Unix()-spike.Unix, spike.Duration.Milliseconds(),
			strings.Repeat("#", 1+int(width*spike.Duration/spikes.Worst)))
	}
	c.Reply.Verbatim(fmt.Sprintf("%s - high %d ms, low %d ms (all time high %d ms)\n%s",
		c.Args[0], high.Milliseconds(), low.Milliseconds(), spikes.Worst.Milliseconds(), &bars))
	return nil
}

func latencyDoctor(c *engine.Call) error {
	events := c.Server.Latency.Events
	switch {
	case len(events) == 0 && c.Server.Config.LatencyMonitorThreshold == 0:
		c.Reply.Verbatim("Latency monitoring is disabled. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n")
		return nil
	case len(events) == 0:
		c.Reply.Verbatim("No event has passed latency-monitor-threshold.\n")
		return nil
	}
	var report strings.Builder
	for _, event := range slices.Sorted(maps.Keys(events)) {
		spikes := events[event]
		fmt.Fprintf(&report, "%s: %d recent spikes, the worst ever %d ms.\n", event, len(spikes.Recent), spikes.Worst.Milliseconds())
	}
	c.Reply.Verbatim(report.String() + "SLOWLOG GET names the slow commands.\n")
	return nil
}

func latencyHistogram(c *engine.Call) error {
	reply := c.Reply.OpenMap()
	for _, named := range knownCommands(c) {
		for _, command := range append([]*engine.Command{named}, named.Children()...) {
			if command.Stats.Latency != nil {
				describeLatency(reply.Field(command.Name), command.Stats.Latency)
			}
		}
	}
	reply.Close()
	return nil
}

// describeLatency gives cumulative counts, at the bounds where they rise.
func describeLatency(r *engine.Reply, histogram *engine.Histogram) {
	const firstBound = 1024 // nanoseconds
	counts := map[int64]int64{}
	for _, bar := range histogram.Distribution() {
		if bar.Count > 0 {
			counts[firstBound<<bits.Len64(uint64(bar.To/firstBound))] += bar.Count
		}
	}
	r.Map(2)
	r.Field("calls").Int(histogram.TotalCount())
	r.Field("histogram_usec").Map(len(counts))
	var total int64
	for _, bound := range slices.Sorted(maps.Keys(counts)) {
		total += counts[bound]
		r.Int(bound / 1000)
		r.Int(total)
	}
}
