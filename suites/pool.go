package suites

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// busyPerCore keeps a core at work while a reply is on its way.
	busyPerCore = 2
	// lull is when a job counts as waiting and no longer as busy. Most take
	// under a millisecond, and one that sleeps or listens for silence takes at least ten.
	lull = 8 * time.Millisecond
)

// pool runs jobs side by side, each in a session of its own. It
// starts with few, and opens another whenever the others are waiting.
type pool struct {
	open     func(context.Context) (*spec.Session, error)
	sessions []*spec.Session
	idle     chan *spec.Session
	// wanted asks for one more session. Nothing receives from it once there can be no more.
	wanted chan struct{}
}

// newPool takes the sessions that exist, and grows to a size.
func newPool(size int, open func(context.Context) (*spec.Session, error), sessions ...*spec.Session) *pool {
	p := &pool{open: open, sessions: sessions, idle: make(chan *spec.Session, size), wanted: make(chan struct{})}
	for _, session := range sessions {
		p.idle <- session
	}
	return p
}

// run returns once all jobs are done.
func (p *pool) run(ctx context.Context, jobs []job, do func(*spec.Session, job)) {
	var growing, working sync.WaitGroup
	growth, stopGrowth := context.WithCancel(ctx)
	growing.Go(func() { p.grow(growth) })

	queue := make(chan job, len(jobs))
	for _, next := range jobs {
		queue <- next
	}
	close(queue)
	busy := make(chan struct{}, busyPerCore*runtime.GOMAXPROCS(0))
	for len(queue) > 0 {
		busy <- struct{}{}
		session := p.take()
		working.Go(func() {
			workUntilLull(queue, func(next job) { do(session, next) }, func() { <-busy })
			p.idle <- session
		})
	}
	working.Wait()
	stopGrowth()
	growing.Wait()
}

// workUntilLull does jobs until one has to wait or none is left, and makes way at that moment.
// Quick jobs thus stay on a few servers, which costs less than taking all in turn with cold caches.
func workUntilLull(queue <-chan job, do func(job), makeWay func()) {
	for next := range queue {
		timer := time.AfterFunc(lull, makeWay)
		do(next)
		if hasMadeWay := !timer.Stop(); hasMadeWay {
			return
		}
	}
	makeWay()
}

func (p *pool) closeAllBut(kept *spec.Session) {
	var closing sync.WaitGroup
	for _, session := range p.sessions {
		if session != kept {
			closing.Go(session.Close)
		}
	}
	closing.Wait()
}

func (p *pool) take() *spec.Session {
	if len(p.idle) == 0 {
		select {
		case session := <-p.idle:
			return session
		case p.wanted <- struct{}{}:
		}
	}
	return <-p.idle
}

// grow opens sessions as they are wanted. If one fails to open, the run does with those that it has.
func (p *pool) grow(ctx context.Context) {
	for len(p.sessions) < cap(p.idle) {
		select {
		case <-ctx.Done():
			return
		case <-p.wanted:
		}
		session, err := p.open(ctx)
		if err != nil {
			return
		}
		p.sessions = append(p.sessions, session)
		p.idle <- session
	}
}
