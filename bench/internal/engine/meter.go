package engine

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/reports"
)

// mostProblems bounds the distinct messages kept. Counts are never cut.
const mostProblems = 8

// Part is the share of a run that fell to one operation or one node.
type Part struct {
	Name     string
	Failures int64
	// Latency has one value for each correct reply, and Waits more for requests
	// that had none.
	Waits   int64
	Latency *hdrhistogram.Histogram
}

// NewPart returns an empty part.
func NewPart(name string) Part {
	// Two digits keep a hundred nodes on each thread within a few megabytes.
	return Part{Name: name, Latency: NewHistogram(2)}
}

// meter is one worker's measurements.
type meter struct {
	reports.Tally
	traffic    reports.Traffic
	latency    *hdrhistogram.Histogram // of the current second
	service    *hdrhistogram.Histogram
	lag        *hdrhistogram.Histogram
	operations []Part
	nodes      []Part
	problems   map[string]*int64
	idle       time.Duration
	elapsed    time.Duration
	err        error
	// These are as in Result.
	failovers  []Failover
	passedOver int64
	lost       int64
	behind     time.Duration

	// A pipeline's replies arrive together and took the same time, so equal
	// values in a row are recorded at once.
	streak struct{ latency, service, count int64 }

	paced     bool
	collector *collector
	second    int
	secondEnd int64
	end       int64
	reported  reports.Tally // as it stood when the second began
}

func newMeter(c *collector, operations []string, paced bool) *meter {
	m := &meter{
		latency:   c.histogram(),
		service:   c.histogram(),
		lag:       c.histogram(),
		problems:  map[string]*int64{},
		paced:     paced,
		collector: c,
		secondEnd: int64(time.Second),
		end:       never,
	}
	for _, name := range operations {
		m.operations = append(m.operations, NewPart(name))
	}
	return m
}

func (m *meter) record(h *hdrhistogram.Histogram, nanoseconds, count int64) {
	if err := h.RecordValues(nanoseconds, count); err != nil {
		m.err = err
	}
}

// time notes correct operations. commit must follow.
func (m *meter) time(latency, service, count int64) {
	if latency != m.streak.latency || service != m.streak.service {
		m.commit()
		m.streak.latency = latency
		m.streak.service = service
	}
	m.streak.count += count
}

func (m *meter) commit() {
	if m.streak.count == 0 {
		return
	}
	m.record(m.latency, m.streak.latency, m.streak.count)
	if m.paced {
		m.record(m.service, m.streak.service, m.streak.count)
	}
	m.streak.count = 0
}

func (m *meter) missed(verdict Verdict) {
	m.Misses++
	if verdict == Lost {
		m.lost++
	}
}

func (m *meter) node(index int) *Part {
	for len(m.nodes) <= index {
		m.nodes = append(m.nodes, NewPart(""))
	}
	return &m.nodes[index]
}

func (m *meter) wantsExample() bool {
	return len(m.problems) < mostProblems
}

func (m *meter) problem(text string) {
	if m.problems[text] == nil {
		if !m.wantsExample() {
			return
		}
		m.problems[text] = new(int64)
	}
	*m.problems[text]++
}

// serverError is problem for a text that may come with every reply.
func (m *meter) serverError(text []byte) {
	const longest = 200
	text = text[:min(len(text), longest)]
	if count := m.problems[string(text)]; count != nil {
		*count++
	} else if m.wantsExample() {
		m.problem(string(text))
	}
}

// advance hands over each second that ended before now. The replies that come
// after the end of a run belong to its last second.
func (m *meter) advance(now int64) {
	for now >= m.secondEnd && m.secondEnd < m.end {
		m.handOver(m.secondEnd, false)
		m.latency = m.collector.histogram()
		m.second++
		m.secondEnd += int64(time.Second)
	}
}

func (m *meter) handOver(end int64, last bool) {
	m.collector.slices <- slice{last: last, Second: Second{
		Index:    m.second,
		Length:   time.Duration(end) - time.Duration(m.second)*time.Second,
		Ops:      m.Ops - m.reported.Ops,
		Failures: m.Failures() - m.reported.Failures(),
		Latency:  m.latency,
	}}
	m.reported = m.Tally
}

func (m *meter) finish(now int64, nodes []string) {
	m.advance(now)
	m.elapsed = time.Duration(now)
	for i := range m.nodes {
		m.nodes[i].Name = nodes[i]
	}
	m.handOver(now, true)
}
