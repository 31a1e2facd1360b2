package engine

import (
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/reports"
)

// NewHistogram returns a histogram of nanoseconds that is exact to so many
// digits. It reaches to thirteen days, so that no latency is clamped.
func NewHistogram(digits int) *hdrhistogram.Histogram {
	return hdrhistogram.New(1, 1<<50, digits)
}

// Histograms are the times that a run measured.
type Histograms struct {
	// Latency counts from when a request was due.
	Latency *hdrhistogram.Histogram
	// Service counts from when it was sent. It is empty where that is the same.
	Service *hdrhistogram.Histogram
	// Lag is how late the engine sent requests that it was free to send.
	Lag *hdrhistogram.Histogram

	Operations []Part
	Nodes      []Part
}

// NewHistograms returns empty ones.
func NewHistograms() Histograms {
	return Histograms{Latency: NewHistogram(3), Service: NewHistogram(3), Lag: NewHistogram(3)}
}

// Merge adds other to h, which may keep and change its parts.
func (h *Histograms) Merge(other Histograms) {
	h.Latency.Merge(other.Latency)
	h.Service.Merge(other.Service)
	h.Lag.Merge(other.Lag)
	h.Operations = mergeParts(h.Operations, other.Operations)
	h.Nodes = mergeParts(h.Nodes, other.Nodes)
}

// Result is what a run measured.
type Result struct {
	reports.Tally
	Histograms
	Traffic reports.Traffic
	// Lost counts the misses that are correct only if the server has evicted.
	Lost int64
	// PassedOver counts the operations that were drawn for a stalled node, and replaced.
	PassedOver int64
	Failovers  []Failover
	Start      time.Time
	Elapsed    time.Duration
	// Behind is how late the last request of a count or a log was sent, beyond
	// the grace that the last requests of a duration get.
	Behind   time.Duration
	Problems map[string]int64
	// CPU is the whole process's, where the system tells it.
	CPU time.Duration
	// Busiest is the largest share of its time that a thread did not wait.
	Busiest float64
}

func (r *Result) add(m *meter) {
	r.Add(m.Tally)
	r.Traffic.Add(m.traffic)
	r.Lost += m.lost
	r.Failovers = mergeFailovers(r.Failovers, m.failovers)
	r.PassedOver += m.passedOver
	r.Behind = max(r.Behind, m.behind)
	r.Elapsed = max(r.Elapsed, m.elapsed)
	r.Busiest = max(r.Busiest, 1-float64(m.idle)/float64(max(1, m.elapsed)))
	r.Service.Merge(m.service)
	r.Lag.Merge(m.lag)
	r.Operations = mergeParts(r.Operations, m.operations)
	r.Nodes = mergeParts(r.Nodes, m.nodes)
	for text, count := range m.problems {
		r.Problems[text] += *count
	}
}

func mergeParts(into, from []Part) []Part {
	for _, part := range from {
		if part.Failures == 0 && part.Latency.TotalCount() == 0 {
			continue
		}
		i := slices.IndexFunc(into, func(p Part) bool { return p.Name == part.Name })
		if i < 0 {
			into = append(into, part)
			continue
		}
		into[i].Failures += part.Failures
		into[i].Waits += part.Waits
		into[i].Latency.Merge(part.Latency)
	}
	return into
}

// Second is one second of a run, or what there was of the last.
type Second struct {
	Index    int
	Start    time.Time
	Length   time.Duration
	Ops      int64
	Failures int64
	Latency  *hdrhistogram.Histogram
}

// slice is one worker's part of a second. The collector fills in its Start.
type slice struct {
	Second
	last bool
}

// collector joins the workers' seconds, off their threads. Histograms go round
// between it and them, so memory does not grow with the length of a run.
type collector struct {
	slices   chan slice
	spare    chan *hdrhistogram.Histogram
	onSecond func(Second)
	workers  int
}

func newCollector(workers int, onSecond func(Second)) *collector {
	return &collector{
		slices:   make(chan slice, 16*workers),
		spare:    make(chan *hdrhistogram.Histogram, 2*workers),
		onSecond: onSecond,
	}
}

// enrol adds a worker and returns its number.
func (c *collector) enrol() int {
	c.workers++
	c.recycle(NewHistogram(3))
	return c.workers - 1
}

func (c *collector) histogram() *hdrhistogram.Histogram {
	select {
	case h := <-c.spare:
		return h
	default:
		return NewHistogram(3)
	}
}

func (c *collector) recycle(h *hdrhistogram.Histogram) {
	h.Reset()
	select {
	case c.spare <- h:
	default:
	}
}

// wait collects until every worker has finished.
func (c *collector) wait(start time.Time) *Result {
	result := &Result{Start: start, Histograms: NewHistograms(), Problems: map[string]int64{}}
	early := map[int][]slice{}
	for second, running := 0, c.workers; running > 0; second++ {
		for len(early[second]) < running {
			s := <-c.slices
			early[s.Index] = append(early[s.Index], s)
		}
		whole := Second{Index: second, Start: start.Add(time.Duration(second) * time.Second), Latency: early[second][0].Latency}
		for i, s := range early[second] {
			whole.Length = max(whole.Length, s.Length)
			whole.Ops += s.Ops
			whole.Failures += s.Failures
			if i > 0 {
				whole.Latency.Merge(s.Latency)
				c.recycle(s.Latency)
			}
			if s.last {
				running--
			}
		}
		delete(early, second)
		result.Latency.Merge(whole.Latency)
		if c.onSecond != nil {
			c.onSecond(whole)
		}
		c.recycle(whole.Latency)
	}
	return result
}
