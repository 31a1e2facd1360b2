package engine

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/config"
)

// LatencyMonitor keeps the slow events that LATENCY shows.
type LatencyMonitor struct {
	// Events are by name. The caller may delete from it.
	Events map[string]*Spikes

	config *config.Config
	time   *Timekeeper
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

// Record notes an event for LATENCY, if it was slow enough.
func (m *LatencyMonitor) Record(event string, d time.Duration) {
	const kept = 160
	if threshold := m.config.LatencyMonitorThreshold; threshold == 0 || d.Milliseconds() < threshold {
		return
	}
	spikes := m.Events[event]
	if spikes == nil {
		spikes = &Spikes{}
		m.Events[event] = spikes
	}
	spikes.Worst = max(spikes.Worst, d)
	now, last := m.time.Data().Unix(), len(spikes.Recent)-1
	if last >= 0 && spikes.Recent[last].Unix == now {
		spikes.Recent[last].Duration = max(spikes.Recent[last].Duration, d)
		return
	}
	spikes.Recent = append(spikes.Recent[max(last+2-kept, 0):], Spike{now, d})
}
