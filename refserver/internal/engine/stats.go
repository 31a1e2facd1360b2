package engine

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Stats are the server's counters, since the start or CONFIG RESETSTAT.
type Stats struct {
	Commands, BytesIn                int64
	Connections, RejectedConnections int64
	QueryLimitDrops                  int64
	OutputLimitDrops                 int64
	EvictedClients                   int64
	PeakMemory                       int64
	Errors                           int64
	ErrorsByCode                     map[string]int64

	samples []sample // of the last two seconds or so
}

type sample struct {
	at                          time.Time
	commands, bytesIn, bytesOut int64
}

// Histogram holds a command's durations in nanoseconds.
type Histogram = hdrhistogram.Histogram

func (c *Stats) countError(err Error) {
	const maxCodes = 128 // Scripts can make up any number.
	c.Errors++
	if c.ErrorsByCode == nil {
		c.ErrorsByCode = map[string]int64{}
	}
	if code := err.Code(); len(c.ErrorsByCode) < maxCodes || c.ErrorsByCode[code] > 0 {
		c.ErrorsByCode[code]++
	}
}

func (s *Server) countCall(c *Call) {
	const longest, digits = time.Second, 2
	stats := &c.Command.Stats
	stats.Time += c.Duration
	if c.Client.Blocked() {
		return
	}
	s.Stats.Commands++
	stats.Calls++
	if c.Err != nil {
		stats.Failed++
	}
	if s.Config.LatencyMonitorThreshold > 0 {
		s.Latency.Record(c.Command.latencyEvent(), c.Duration)
	}
	if !s.Config.LatencyTracking {
		return
	}
	if stats.Latency == nil {
		stats.Latency = hdrhistogram.New(1, int64(longest), digits)
	}
	_ = stats.Latency.RecordValue(int64(min(max(c.Duration, 1), longest))) // It is within the range.
}

func (c *Command) latencyEvent() string {
	if c.Has("fast") {
		return "fast-command"
	}
	return "command"
}

func (c *Stats) sample(usedMemory, bytesOut int64) {
	const kept = 16
	c.PeakMemory = max(c.PeakMemory, usedMemory)
	c.samples = append(c.samples, sample{time.Now(), c.Commands, c.BytesIn, bytesOut})
	c.samples = c.samples[max(len(c.samples)-kept, 0):]
}

// Rates returns the recent commands, bytes read and bytes written per second.
func (c *Stats) Rates() (commands, bytesIn, bytesOut float64) {
	if len(c.samples) < 2 {
		return 0, 0, 0
	}
	first, last := c.samples[0], c.samples[len(c.samples)-1]
	seconds := last.at.Sub(first.at).Seconds()
	return float64(last.commands-first.commands) / seconds,
		float64(last.bytesIn-first.bytesIn) / seconds,
		float64(last.bytesOut-first.bytesOut) / seconds
}

// ResetStats is CONFIG RESETSTAT.
func (s *Server) ResetStats() {
	s.Stats = Stats{}
	s.Network.BytesOut.Store(0)
	s.Keys.Stats = keyspace.Stats{}
	for _, c := range s.Commands.All() {
		c.Stats = CommandStats{}
	}
	for _, reporter := range s.Reporters {
		reporter.ResetStats()
	}
}
