package spec

import (
	"sync"
	"time"

	"github.com/respgauge/respgauge/reports"
)

const (
	// specTimeouts is a whole spec's deadline, in reply timeouts.
	specTimeouts = 12
	// A command or topic that has used up someStalls timeouts gets the fraction 1/hurry
	// of the timeout from then on, and after manyStalls the fraction 1/rush.
	someStalls, hurry = 4, 5
	manyStalls, rush  = 12, 20
	// trustedMisses is how many awaited messages may fail to come before all are hurried.
	trustedMisses = 3
	// leastPatience leaves a busy machine the time to answer.
	leastPatience = 250 * time.Millisecond
)

// patience says how long to wait. It shortens the waits for what keeps timing out,
// which keeps a run short without leaving a spec out. A run's sessions share it.
type patience struct {
	timeout time.Duration

	mu sync.Mutex
	// stalls counts the timeouts that each command or topic has used up.
	stalls map[string]int
	misses int
}

func (p *patience) fraction(divisor time.Duration) time.Duration {
	return max(p.timeout/divisor, min(p.timeout, leastPatience))
}

// with returns the timeout for a command or topic.
func (p *patience) with(subject string) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch stalls := p.stalls[subject]; {
	case stalls >= manyStalls:
		return p.fraction(rush)
	case stalls >= someStalls:
		return p.fraction(hurry)
	default:
		return p.timeout
	}
}

// forEvent returns how long a spec waits for what an event should bring, such as a message.
func (p *patience) forEvent(subject string) time.Duration {
	limit := p.with(subject)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.misses >= trustedMisses {
		return min(limit, p.fraction(hurry))
	}
	return limit
}

func (p *patience) noteStall(subject string, timeouts int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalls[subject] += timeouts
}

func (p *patience) noteMiss(subject string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalls[subject]++
	p.misses++
}

// patienceWith returns the timeout for a command's reply. A rule that has hung in RESP2 is hurried in RESP3.
func (t *trial) patienceWith(command string) time.Duration {
	p := t.session.patience
	if t.inRESP2() == reports.Crash {
		return min(p.with(command), p.fraction(hurry))
	}
	return p.with(command)
}
