// Package differ owns differential runs: it writes random episodes from the
// catalog's grammar, plays each on two servers, and shrinks those on which the
// servers part.
package differ

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Options bound a run. It ends at whichever limit it meets first, and zero is none.
type Options struct {
	Seed     uint64
	Commands int64
	Duration time.Duration
	// Progress, if set, is told the share that is done.
	Progress func(share float64)
}

type run struct {
	sides      [2]*side
	prefix     string
	repertoire *repertoire
	// lacking holds what a server does not have, and retired what has hung or
	// crashed one or, as a probe, would hide all that lies behind its fault.
	lacking, retired map[string]bool
	result           reports.Differential
	byCause          map[string]int
	// stopped is why the run cannot go on.
	stopped error
}

// Run compares two servers, which must have been opened with one key prefix. If
// ctx ends, it returns the result so far.
func Run(ctx context.Context, a, b *target.Target, options Options) (reports.Differential, error) {
	r := &run{
		sides:   [2]*side{{a, map[int]*resp.Conn{}}, {b, map[int]*resp.Conn{}}},
		lacking: map[string]bool{}, retired: map[string]bool{}, byCause: map[string]int{},
		result: reports.Differential{
			Targets: [2]string{a.Name, b.Name}, Servers: [2]string{a.Product(), b.Product()},
			Seed: options.Seed, LeftOut: map[string]int64{},
		},
	}
	defer r.sides[0].close()
	defer r.sides[1].close()
	if err := r.prepare(ctx); err != nil {
		return r.result, err
	}
	started := time.Now()
	for n, done := uint64(0), 0.0; done < 1 && r.stopped == nil; n++ {
		r.explore(ctx, r.admit(r.repertoire.episode(options.Seed, n)))
		done = max(share(r.result.Commands, options.Commands), share(time.Since(started), options.Duration))
		if options.Progress != nil {
			options.Progress(min(done, 1))
		}
	}
	r.result.Seconds = time.Since(started).Seconds()
	if r.stopped != nil && ctx.Err() == nil {
		r.result.Stopped = r.stopped.Error()
	}
	return r.result, nil
}

func share[N int64 | time.Duration](done, limit N) float64 {
	if limit == 0 {
		return 0
	}
	return float64(done) / float64(limit)
}

// prepare settles what both servers can be asked.
func (r *run) prepare(ctx context.Context) error {
	a, b := r.sides[0], r.sides[1]
	r.prefix = max(a.LocalPrefix, b.LocalPrefix)
	if a.Prefix != b.Prefix || a.Cluster && b.Cluster && a.LocalPrefix != b.LocalPrefix {
		return errors.New("the two servers cannot hold the same keys: give cluster nodes that own the same slots")
	}
	if err := r.checkApart(ctx); err != nil {
		return err
	}
	r.repertoire = newRepertoire(slices.MinFunc([]*catalog.Catalog{catalog.For(a.Profile()), catalog.For(b.Profile())},
		func(x, y *catalog.Catalog) int { return len(x.Commands) - len(y.Commands) }))
	for _, s := range r.sides {
		if _, err := s.conn(ctx, 3); errors.As(err, new(resp.ServerError)) {
			r.lacking["RESP3"] = true
		} else if err != nil {
			return s.Explain(err)
		}
	}
	return nil
}

// checkApart refuses two names for one keyspace, and a server that takes no writes.
func (r *run) checkApart(ctx context.Context) error {
	key := r.prefix + "witness"
	for _, s := range r.sides {
		conn, err := s.conn(ctx, 2)
		if err != nil {
			return s.Explain(err)
		}
		seen, err := conn.Must("GET", key)
		if err == nil && !seen.IsNull() {
			return errors.New("the two targets share their keys: give two servers, or two databases")
		}
		if _, err = conn.Must("SET", key, "1"); err != nil {
			return s.Explain(err)
		}
	}
	return nil
}

// admit takes out of an episode what cannot be played, and counts what a server lacks.
func (r *run) admit(e episode) episode {
	if r.lacking["RESP3"] {
		e.protocol = 2
	}
	e.steps = slices.DeleteFunc(e.steps, func(s step) bool {
		for _, c := range r.spell(s) {
			if r.lacking[c.name()] {
				r.result.LeftOut[c.name()]++
			}
		}
		return !r.playable(s)
	})
	return e
}

func (r *run) playable(s step) bool {
	return !slices.ContainsFunc(r.spell(s), func(c call) bool {
		request := c.request(r.prefix)
		return r.lacking[c.name()] || r.retired[c.name()] || c.leavesTheDatabase() || target.IsHuge(c.command, request) ||
			r.sides[0].Check(request...) != nil || r.sides[1].Check(request...) != nil
	})
}

// pace is how an episode is played.
type pace int

const (
	// swift is one pipeline, with the state read at its end.
	swift pace = iota
	// probing also reads the state after each step.
	probing
	// lockstep waits for each reply.
	lockstep
)

// play sends an episode to both servers, and returns where they part.
func (r *run) play(ctx context.Context, e episode, p pace) ([]line, []difference) {
	lines := r.script(e, p == probing)
	requests := make([][]byte, len(lines))
	for i, l := range lines {
		requests[i] = resp.AppendCommand(nil, l.request(r.prefix)...)
	}
	var (
		replies [2][]resp.Value
		losses  [2]error
		both    sync.WaitGroup
	)
	for i, s := range r.sides {
		both.Go(func() { replies[i], losses[i] = s.exchange(ctx, e.protocol, requests, p != lockstep) })
	}
	both.Wait()
	if r.stopped = cmp.Or(r.stopped, ctx.Err()); r.stopped != nil {
		return lines, nil
	}
	var lost []difference
	for i, loss := range losses {
		if loss == nil {
			continue
		}
		did, err := r.sides[i].recover(ctx, loss)
		r.stopped = cmp.Or(r.stopped, err)
		at := len(replies[i])
		d := difference{at: at, blamed: blameLoss(lines, at), how: reports.Sides[i] + " " + did, lost: true}
		if other := replies[1-i]; at < len(other) {
			d.replies[1-i] = other[at]
		}
		lost = append(lost, d)
	}
	if lost != nil {
		return lines, lost
	}
	return lines, r.differences(lines, replies)
}

// blameLoss returns the call at a line or, for a transaction of one call, that call.
func blameLoss(lines []line, at int) call {
	if lines[at].is("exec") && lines[at-2].is("multi") {
		return lines[at-1].call
	}
	return lines[at].call
}
