package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/progress"
	"github.com/respgauge/respgauge/reports"
)

// liveView shows a benchmark while it runs: in one line of a terminal, or else
// in a line of the log for each second.
type liveView struct {
	*progress.Line
	// log is nil if only a terminal is to show anything.
	log          io.Writer
	namesTargets bool
	lastShown    time.Time
}

func newLiveView(stderr io.Writer, targets int) *liveView {
	return &liveView{Line: progress.NewLine(stderr), log: stderr, namesTargets: targets > 1, lastShown: time.Now()}
}

func (v *liveView) show(status bench.Status) {
	subject := status.Workload
	if v.namesTargets {
		subject += " on " + status.Target
	}
	subject = display.Printable(subject)
	// Other steps follow a measured second at once, and would wipe it out unread.
	isPreparing := status.Activity != bench.Measuring && status.Activity != bench.Checking
	switch isDue := v.isDue(status.Second); {
	case v.IsOnTerminal() && (isDue || isPreparing && status.Second.Seconds == 0):
		v.Set(subject, ": "+describeStatus(status))
	case isDue && v.log != nil:
		fmt.Fprintln(v.log, subject+": "+describeStatus(status))
	default:
		return
	}
	v.lastShown = time.Now()
}

// isDue takes each whole second. It takes part of one only after a second of
// silence, so that a run of many short steps is seen too.
func (v *liveView) isDue(second reports.Second) bool {
	// Less than a twentieth of a second tells no rate.
	const whole, shortest = 0.9, 0.05
	return second.Seconds >= whole || second.Seconds >= shortest && time.Since(v.lastShown) >= time.Second
}

// clearingFirst returns log, which now begins on a clean line.
func (v *liveView) clearingFirst(log func(string)) func(string) {
	return func(line string) {
		v.Clear()
		log(line)
	}
}

func describeStatus(status bench.Status) string {
	var parts []string
	if status.Activity != bench.Measuring {
		parts = append(parts, string(status.Activity))
	}
	second := status.Second
	if second.Seconds > 0 {
		parts = append(parts, display.Rounded(float64(second.Ops)/second.Seconds)+"/s")
	}
	if status.Activity == bench.Measuring && second.Latency.Count > 0 {
		parts = append(parts, "p50 "+display.Latency(second.Latency.P50), "p99 "+display.Latency(second.Latency.P99))
	}
	if status.Activity == bench.Measuring || second.Failures > 0 {
		parts = append(parts, display.Count(second.Failures, "error"))
	}
	if left := status.Left.Round(time.Second); status.IsLeftKnown {
		parts = append(parts, left.String()+" left")
	} else if left > 0 {
		parts = append(parts, "over "+left.String()+" left")
	}
	return strings.Join(parts, ", ")
}

// serveMetrics serves /metrics on PORT or HOST:PORT until stop is called. Without a host, it is loopback.
func serveMetrics(address string, metrics *bench.Metrics, stderr io.Writer) (stop func(), err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--prometheus takes PORT or HOST:PORT: %w", err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("--prometheus: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	// A scraper that says nothing must not keep its connection for the whole run.
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It returns once it is closed.
	fmt.Fprintf(stderr, "Metrics are at http://%s/metrics\n", listener.Addr())
	return func() { _ = server.Close() }, nil
}

// watch has the run shown and, if that was asked for, scraped.
func (f *benchFlags) watch(stderr io.Writer, targets int) (view *liveView, stop func(), err error) {
	view = newLiveView(stderr, targets)
	if f.quiet {
		view.log = nil
	}
	f.options.Access.Log = view.clearingFirst(f.options.Access.Log)
	var metrics bench.Metrics
	f.options.Progress = func(status bench.Status) {
		if !f.noProgress {
			view.show(status)
		}
		if f.prometheus != "" {
			metrics.Observe(status)
		}
	}
	if f.prometheus == "" {
		return view, func() {}, nil
	}
	stop, err = serveMetrics(f.prometheus, &metrics, stderr)
	return view, stop, err
}
