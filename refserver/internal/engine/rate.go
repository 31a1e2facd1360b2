package engine

import "time"

// Rate tells how fast a counter has grown over its last samples, which at the default hz span about two seconds.
type Rate struct {
	samples []sample
}

type sample struct {
	at    time.Time
	total int64
}

// Sample records the counter. Call it on each tick.
func (r *Rate) Sample(total int64) {
	const kept = 16
	r.samples = append(r.samples[max(len(r.samples)+1-kept, 0):], sample{time.Now(), total})
}

// PerSecond returns the rate.
func (r *Rate) PerSecond() float64 {
	if len(r.samples) < 2 {
		return 0
	}
	first, last := r.samples[0], r.samples[len(r.samples)-1]
	return float64(last.total-first.total) / last.at.Sub(first.at).Seconds()
}
