package engine

import (
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Stats are the server's counters, since the start or CONFIG RESETSTAT.
type Stats struct {
	Counters
	// BytesOut needs no lock.
	BytesOut atomic.Int64
}

// Counters are the Stats that need the lock.
type Counters struct {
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

func (c *Counters) countError(err Error) {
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
		s.RecordLatency(c.Command.latencyEvent(), c.Duration)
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

func (s *Server) sampleStats() {
	const kept = 16
	stats := &s.Stats
	stats.PeakMemory = max(stats.PeakMemory, s.UsedMemory())
	stats.samples = append(stats.samples, sample{time.Now(), stats.Commands, stats.BytesIn, stats.BytesOut.Load()})
	stats.samples = stats.samples[max(len(stats.samples)-kept, 0):]
}

// Rates returns the recent commands, bytes read and bytes written per second.
func (c *Counters) Rates() (commands, bytesIn, bytesOut float64) {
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
	s.Stats.Counters = Counters{}
	s.Stats.BytesOut.Store(0)
	s.Keys.Stats = keyspace.Stats{}
	for _, c := range s.AllCommands() {
		c.Stats = CommandStats{}
	}
	for _, hook := range s.Hooks.ResetStats {
		hook()
	}
}

// Spikes are the times that one kind of event passed latency-monitor-threshold.
type Spikes struct {
	// Recent has the worst of each second, the oldest first.
	Recent []Spike
	Worst  time.Duration
}

// Spike is one slow event.
type Spike struct {
	Unix     int64
	Duration time.Duration
}

// RecordLatency notes an event for LATENCY, if it was slow enough.
func (s *Server) RecordLatency(event string, d time.Duration) {
	const kept = 160
	if threshold := s.Config.LatencyMonitorThreshold; threshold == 0 || d.Milliseconds() < threshold {
		return
	}
	spikes := s.Spikes()[event]
	if spikes == nil {
		spikes = &Spikes{}
		s.spikes[event] = spikes
	}
	spikes.Worst = max(spikes.Worst, d)
	now, last := s.Now().Unix(), len(spikes.Recent)-1
	if last >= 0 && spikes.Recent[last].Unix == now {
		spikes.Recent[last].Duration = max(spikes.Recent[last].Duration, d)
		return
	}
	spikes.Recent = append(spikes.Recent[max(last+2-kept, 0):], Spike{now, d})
}

// Spikes returns the slow events by name. The caller may delete from it.
func (s *Server) Spikes() map[string]*Spikes {
	return s.spikes
}
