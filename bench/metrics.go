package bench

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/display"
)

// bucketBounds are the upper bounds of the latency histogram, in seconds.
var bucketBounds = [...]float64{25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10}

// Metrics serves a run's figures so far in Prometheus's text format. Its zero
// value is ready, and Observe can be the Progress of [Options].
type Metrics struct {
	mu     sync.Mutex
	latest Status
	// totals are kept by their labels.
	totals map[string]*totals
}

// totals add up the measured seconds of one workload on one target.
type totals struct {
	ops, failures, timed int64
	seconds              float64
	// within counts the latencies up to each of bucketBounds.
	within [len(bucketBounds)]int64
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func labelValue(text string) string {
	return `"` + labelEscapes.Replace(display.Printable(text)) + `"`
}

// Observe adds the status's second, if that was measured.
func (m *Metrics) Observe(status Status) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = status
	if status.Activity != Measuring {
		return
	}
	if m.totals == nil {
		m.totals = map[string]*totals{}
	}
	labels := "target=" + labelValue(status.Target) + ",workload=" + labelValue(status.Workload)
	if m.totals[labels] == nil {
		m.totals[labels] = &totals{}
	}
	m.totals[labels].add(status)
}

func (t *totals) add(status Status) {
	t.ops += status.Second.Ops
	t.failures += status.Second.Failures
	if status.histogram == nil {
		return
	}
	latency := status.Second.Latency
	t.timed += latency.Count
	t.seconds += latency.Mean / 1e6 * float64(latency.Count)
	for _, bar := range status.histogram.Distribution() {
		for i := len(bucketBounds) - 1; bar.Count > 0 && i >= 0 && float64(bar.From)/1e9 <= bucketBounds[i]; i-- {
			t.within[i] += bar.Count
		}
	}
}

// ServeHTTP answers a scrape.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, m.text()) // A scraper that hangs up asks again.
}

// text is made apart from sending it, so that a slow scraper cannot hold up the run.
func (m *Metrics) text() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var out strings.Builder
	family := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP respgauge_%s %s\n# TYPE respgauge_%[1]s %[3]s\n", name, help, kind)
	}
	sample := func(name, labels string, value float64) {
		fmt.Fprintf(&out, "respgauge_%s{%s} %s\n", name, labels, display.Plain(value))
	}
	series := slices.Sorted(maps.Keys(m.totals))
	family("operations_total", "counter", "Correct replies.")
	for _, labels := range series {
		sample("operations_total", labels, float64(m.totals[labels].ops))
	}
	family("failures_total", "counter", "Errors, wrong replies, timeouts and unanswered requests.")
	for _, labels := range series {
		sample("failures_total", labels, float64(m.totals[labels].failures))
	}
	family("latency_seconds", "histogram", "Time from when a request was due until its reply.")
	for _, labels := range series {
		t := m.totals[labels]
		for i, bound := range bucketBounds {
			sample("latency_seconds_bucket", labels+",le="+labelValue(display.Plain(bound)), float64(t.within[i]))
		}
		sample("latency_seconds_bucket", labels+`,le="+Inf"`, float64(t.timed))
		sample("latency_seconds_sum", labels, t.seconds)
		sample("latency_seconds_count", labels, float64(t.timed))
	}
	if m.latest.IsLeftKnown {
		family("time_left_seconds", "gauge", "Expected time until the run ends.")
		fmt.Fprintf(&out, "respgauge_time_left_seconds %.0f\n", m.latest.Left.Seconds())
	}
	return out.String()
}
