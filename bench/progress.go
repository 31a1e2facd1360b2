package bench

import (
	"cmp"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/bench/internal/suite"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// Activity is what a run does at one time.
type Activity string

// The activities, in their order. Only Measuring gives results.
const (
	Loading   Activity = "loading"
	Waiting   Activity = "waiting"
	WarmingUp Activity = "warming up"
	Measuring Activity = "measuring"
	Checking  Activity = "checking"
)

// Status is the state of a run, when an activity begins and after each second of it.
type Status struct {
	Target, Workload string
	Activity         Activity
	// Second has the figures of the second that just ended. Its Seconds is 0 when an activity begins.
	Second reports.Second
	// Left is the time until the whole run ends. It is a lower bound unless IsLeftKnown,
	// since a load or a count of requests has no length before one was seen.
	Left        time.Duration
	IsLeftKnown bool

	// histogram is that of Second, and is valid only while the status is shown.
	histogram *hdrhistogram.Histogram
}

// progress passes each status on with the time left. The clients of a suite use it at the same time.
type progress struct {
	show func(Status)

	mu       sync.Mutex
	forecast forecast
}

// nextTrial moves the forecast on, past any steps that the last trial left out.
func (p *progress) nextTrial() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forecast.nextTrial(time.Now())
}

// begin starts a step, which is planned to last so long unless that is 0.
func (p *progress) begin(status Status, length time.Duration) {
	p.mu.Lock()
	p.forecast.begin(step{status.Activity, length}, time.Now())
	p.mu.Unlock()
	p.tell(status)
}

// advance notes the share of the current step's requests that is done.
func (p *progress) advance(share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forecast.share = share
}

func (p *progress) tell(status Status) {
	if p.show == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	status.Left, status.IsLeftKnown = p.forecast.left(time.Now())
	p.show(status)
}

// begin shows the session's next activity.
func (s *session) begin(activity Activity, length time.Duration) {
	s.status = Status{Target: s.target.Name, Workload: s.trial.workload.Name, Activity: activity}
	if s.isFollower {
		s.meter.tell(s.status)
	} else {
		s.meter.begin(s.status, length)
	}
}

// watched returns the plan with each of its seconds shown. That is done on the
// engine's collector, so the threads that send requests pay nothing for it.
func (s *session) watched(plan engine.Plan) engine.Plan {
	if s.meter.show == nil {
		return plan
	}
	record, requests := plan.OnSecond, plan.Requests*int64(max(1, plan.Sequence))
	var done int64
	plan.OnSecond = func(second engine.Second) {
		if record != nil {
			record(second)
		}
		done += second.Ops + second.Failures
		if !s.isFollower {
			s.meter.advance(display.Ratio(done, requests))
		}
		status := s.status
		status.Second = reports.Second{Seconds: second.Length.Seconds(), Ops: second.Ops, Failures: second.Failures, Latency: percentiles(second.Latency)}
		status.histogram = second.Latency
		s.meter.tell(status)
	}
	return plan
}

// length is how long the load lasts at most, or 0 if only the server's speed tells.
func (l load) length() time.Duration {
	paced := time.Duration(display.Ratio(l.requests, l.rate) * float64(time.Second))
	if paced > 0 && (l.duration == 0 || paced < l.duration) {
		return paced
	}
	return l.duration
}

// agendaOf lists the steps of a trial on all targets.
func (r *run) agendaOf(t trial) agenda {
	each := load{requests: r.Requests, duration: r.Duration, rate: t.inRequests(t.rate)}.length()
	if r.automatic() {
		each = r.Phase / time.Duration(r.Rounds)
	}
	targets := len(r.targets)
	steps := agenda{{Loading, 0}: targets, {Measuring, each}: targets * r.measurementsPerTrial(), {Checking, 0}: targets * r.measurementsPerTrial()}
	if r.Warmup > 0 {
		steps[step{WarmingUp, r.Warmup}] = targets
	}
	return steps
}

// agendaOfSuite lists the steps of a suite on all targets.
func (r *run) agendaOfSuite(s *suite.Suite) agenda {
	if s.Skip != nil {
		return nil
	}
	var longest time.Duration
	for _, client := range s.Clients {
		longest = max(longest, cmp.Or(r.Duration, client.Load.Duration))
	}
	loads, measurements := len(r.targets), len(r.targets)*r.Rounds
	if s.ChangesData() {
		loads = measurements
	}
	return agenda{{Loading, 0}: loads, {Measuring, longest}: measurements, {Checking, 0}: measurements}
}
