// Package engine sends requests and times their replies. It owns connections,
// pacing, cluster routing and counting, and knows no command: a Source says
// what to send and whether the answer is right.
//
// Each thread is a worker that shares nothing with the others. A worker has
// clients, and a client has one link, a connection, to each node.
package engine

import (
	"context"
	"errors"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/slots"
)

// Config describes the connections of an Engine.
type Config struct {
	// Dial returns a connection that is ready for requests.
	Dial func(ctx context.Context, node string) (net.Conn, error)
	// Topology fetches the slot map, with the replicas that are to be read from.
	// It is nil for a single server, which is dialled as the node "".
	Topology func(ctx context.Context) (slots.Map, error)
	// Sentinels says that no redirect tells of a failover, so that Topology has
	// to be polled, and that the only primary may be silent until one is over.
	Sentinels bool
	// Listeners returns the connections on which a thread receives what it
	// sends. It is nil unless the workload delivers messages.
	Listeners func(thread int) []Listener

	Clients int
	Threads int
	// Timeout is how long a request may go unanswered.
	Timeout time.Duration
	// Portable uses goroutines over net.Conn even where epoll is to be had,
	// so that what other systems run can be tested on Linux.
	Portable bool
}

// Plan describes one run. It ends at Requests or Duration, whichever comes
// first, or when the sources run dry.
type Plan struct {
	// Sources has one Source for each thread.
	Sources []Source
	// Operations names the values of Request.Operation, if each is to be
	// reported apart.
	Operations []string
	// Reads says for each Request.Operation whether a replica may answer it. It may be nil.
	Reads []bool

	Requests int64
	Duration time.Duration
	Pipeline int
	// Sequence is how many requests in a row make a unit that one client sends
	// together, if more than one. Requests, Pipeline and Rate count those units.
	Sequence int
	// Rate is requests a second over all clients. Zero is a closed loop.
	Rate float64
	// RampTo, if set, is the rate that Rate changes to evenly over Duration.
	RampTo float64
	// Timed says that the sources set each request's Due, and its Wait until then.
	Timed   bool
	Poisson bool
	Seed    uint64
	// Phase, from 0 to 1, delays an even schedule by that share of one gap,
	// so that several processes take turns.
	Phase float64
	// Reconnect closes a connection whenever it has nothing in flight.
	Reconnect bool
	// Evicting says that the server may evict, so that a Lost verdict counts as
	// a miss for now. Otherwise it is a wrong reply.
	Evicting bool

	// OnSecond receives each second once every thread is past it. The
	// histogram is valid only during the call.
	OnSecond func(Second)
}

// Engine is a set of open connections. It runs one Plan at a time.
type Engine struct {
	workers []*worker
	clients int
	cancel  context.CancelFunc
}

// Open makes every connection, so that no run pays for one.
func Open(ctx context.Context, config Config) (*Engine, error) {
	var slotMap slots.Map
	if config.Topology != nil {
		var err error
		if slotMap, err = config.Topology(ctx); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	e := &Engine{clients: config.Clients, cancel: cancel}
	for thread := range config.Threads {
		w, err := newWorker(ctx, config, thread, slotMap)
		if err == nil {
			e.workers = append(e.workers, w)
			err = w.connectAll()
		}
		if err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

// Close closes every connection.
func (e *Engine) Close() {
	e.cancel()
	for _, w := range e.workers {
		w.close()
	}
}

// Run carries out plan. If ctx ends or the server dies, it returns what was
// measured until then, and the cause.
func (e *Engine) Run(ctx context.Context, plan Plan) (*Result, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	collect := newCollector(len(e.workers), plan.OnSecond)
	plan.Sequence = max(1, plan.Sequence)
	before := int64(0)
	for thread, w := range e.workers {
		// Work is shared out in proportion to clients.
		after := before + int64(len(w.clients))
		quota := plan.Requests*after/int64(e.clients) - plan.Requests*before/int64(e.clients)
		w.prepare(ctx, plan, quota*int64(plan.Sequence), newSchedule(plan, thread, len(e.workers)), collect)
		before = after
	}

	cpu := processCPU()
	start := time.Now()
	var running sync.WaitGroup
	for _, w := range e.workers {
		running.Go(func() {
			if err := w.run(start); err != nil {
				abort(err)
			}
		})
	}
	result := collect.wait(start)
	running.Wait()
	result.CPU = processCPU() - cpu
	var err error
	for _, w := range e.workers {
		result.add(w.meter)
		err = errors.Join(err, w.meter.err)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

// Share returns part's share of total when it is split into parts that differ
// by at most one.
func Share(total int64, part, parts int) int64 {
	share := total / int64(parts)
	if int64(part) < total%int64(parts) {
		share++
	}
	return share
}

// processCPU returns the user and system time that this process has used.
func processCPU() time.Duration {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
