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
	// lull is when a job counts as waiting and no longer as busy. Most take under a millisecond.
	lull = 25 * time.Millisecond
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

	busy := make(chan struct{}, busyPerCore*runtime.GOMAXPROCS(0))
	for _, next := range jobs {
		busy <- struct{}{}
		session := p.take()
		working.Go(func() {
			makeWay := sync.OnceFunc(func() { <-busy })
			defer makeWay()
			defer time.AfterFunc(lull, makeWay).Stop()
			do(session, next)
			p.idle <- session
		})
	}
	working.Wait()
	stopGrowth()
	growing.Wait()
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
