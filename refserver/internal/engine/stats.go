package engine

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Stats are the server's counters, since the start or CONFIG RESETSTAT.
type Stats struct {
	Commands                         int64
	Input                            Input
	Connections, RejectedConnections int64
	QueryLimitDrops                  int64
	OutputLimitDrops                 int64
	EvictedClients                   int64
	PayloadsChecked                  int64
	Slow                             SlowCalls
	Expiry                           ActiveExpiry
	Errors                           int64
	ErrorsByCode                     map[string]int64

	PeakMemory   int64
	PeakMemoryAt time.Time
	// OverMemory is how long maxmemory was exceeded, before the period that began at OverMemorySince, if any.
	OverMemory      time.Duration
	OverMemorySince time.Time

	CommandRate, InputRate, OutputRate Rate
}

// Input counts what was received from one client, or from all.
type Input struct {
	Bytes, Reads int64
	// Batches are the runs of pipelined requests.
	Batches, Requests int64
}

func (in *Input) countRead(bytes int) {
	in.Reads++
	in.Bytes += int64(bytes)
}

func (in *Input) countBatch(requests int) {
	in.Batches++
	in.Requests += int64(requests)
}

// SlowCalls counts the calls that went to the slow log.
type SlowCalls struct {
	Count          int64
	Total, Longest time.Duration
}

// Add counts one.
func (s *SlowCalls) Add(d time.Duration) {
	*s = SlowCalls{s.Count + 1, s.Total + d, max(s.Longest, d)}
}

// ActiveExpiry counts the work of dropping the expired keys that no command meets.
type ActiveExpiry struct {
	Keys int64
	Time time.Duration
	// OutOfTime counts the ticks that ended with more to drop.
	OutOfTime int64
	// StaleShare is a moving average of the share of expired keys among those that were looked at.
	StaleShare float64
}

// Histogram holds a command's durations in nanoseconds.
type Histogram = hdrhistogram.Histogram

// CountError counts an error reply. Scripts can make up any number of codes,
// so when there are too many, as in Redis, a single one takes the place of all.
func (c *Stats) CountError(err error) {
	const maxCodes, disabled = 128, "ERRORSTATS_DISABLED"
	c.Errors++
	switch code := asReply(err).Code(); {
	case c.ErrorsByCode == nil:
		c.ErrorsByCode = map[string]int64{code: 1}
	case c.ErrorsByCode[disabled] > 0:
	case c.ErrorsByCode[code] == 0 && len(c.ErrorsByCode) == maxCodes:
		c.ErrorsByCode = map[string]int64{disabled: 1}
	default:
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
	c.Client.Principal().commands++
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

// NotePeak returns the memory in use, and records it if it is the most so far.
func (s *Server) NotePeak() int64 {
	used := s.UsedMemory()
	if used > s.Stats.PeakMemory {
		s.Stats.PeakMemory, s.Stats.PeakMemoryAt = used, s.Time.Data()
	}
	return used
}

func (s *Server) sampleStats() {
	s.NotePeak()
	s.Stats.CommandRate.Sample(s.Stats.Commands)
	s.Stats.InputRate.Sample(s.Stats.Input.Bytes)
	s.Stats.OutputRate.Sample(s.Network.Output.Bytes.Load())
}

// ResetStats is CONFIG RESETSTAT.
func (s *Server) ResetStats() {
	s.Stats = Stats{}
	s.Network.Output.Bytes.Store(0)
	s.Network.Output.Writes.Store(0)
	s.Keys.Stats = keyspace.Stats{}
	for _, c := range s.Commands.All() {
		c.Stats = CommandStats{}
	}
	for _, reporter := range s.Reporters {
		reporter.ResetStats()
	}
}
