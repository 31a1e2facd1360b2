// Package differ owns differential runs: it writes random episodes from the
// catalog's grammar, plays each on two servers, and shrinks those on which the
// servers part.
package differ

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/guard"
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
	repertoire *repertoire
	// base and generation make up the prefix of keys.
	base       string
	generation int
	// lacking holds what a server does not have, and retired what has hung or
	// crashed one or, as a probe, would hide all that lies behind its fault.
	lacking, retired map[string]bool
	// grammars has both sides' version of each command of which one has more options.
	grammars map[string][]*catalog.Command
	// forms and knowns are the changes between the two releases, and met what the latest play showed of them.
	forms   []form
	knowns  []sidedKnown
	met     []meeting
	result  reports.Differential
	byCause map[string]int
	// clockGap is how far apart the servers' clocks may be.
	clockGap time.Duration
	// reached is how many lines of the latest script were compared.
	reached int
	// misfits counts the plays in a row for which a server had no room.
	misfits int
	// overdue reports whether the run's time is up.
	overdue func() bool
	// stopped is why the run cannot go on.
	stopped error
}

// Run compares two servers, which must have been opened with one key prefix. If
// ctx ends, it returns the result so far.
func Run(ctx context.Context, a, b *target.Target, options Options) (reports.Differential, error) {
	ctx, leave, err := target.Enter(ctx, a, b)
	if err != nil {
		return reports.Differential{}, err
	}
	result, err := compare(ctx, a, b, options)
	if stop := leave(nil); stop != nil && err == nil {
		result.Stopped = stop.Error()
	} else if stop != nil {
		err = stop
	}
	return result, err
}

func compare(ctx context.Context, a, b *target.Target, options Options) (reports.Differential, error) {
	r := &run{
		sides:   [2]*side{{Target: a, conns: map[int]*resp.Conn{}}, {Target: b, conns: map[int]*resp.Conn{}}},
		lacking: map[string]bool{}, retired: map[string]bool{}, byCause: map[string]int{}, grammars: map[string][]*catalog.Command{},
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
	r.overdue = func() bool { return display.Ratio(time.Since(started), options.Duration) >= 1 }
	for n, done := uint64(0), 0.0; done < 1 && r.stopped == nil; n++ {
		r.explore(ctx, r.admit(r.repertoire.episode(options.Seed, n)))
		done = max(display.Ratio(r.result.Commands, options.Commands), display.Ratio(time.Since(started), options.Duration))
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

// prepare settles what both servers can be asked.
func (r *run) prepare(ctx context.Context) error {
	a, b := r.sides[0], r.sides[1]
	r.base = max(a.LocalPrefix, b.LocalPrefix)
	if a.Prefix != b.Prefix || a.Cluster && b.Cluster && a.LocalPrefix != b.LocalPrefix {
		return errors.New("the two servers cannot hold the same keys: give cluster nodes that own the same slots")
	}
	asked := time.Now()
	r.clockGap = (a.ClockSkew(ctx) - b.ClockSkew(ctx)).Abs() + time.Since(asked)
	r.share()
	r.recallReleases()
	r.result.NotSent = lo.Uniq(r.result.NotSent)
	if err := r.reserveRoom(); err != nil {
		return err
	}
	if err := r.checkApart(ctx); err != nil {
		return err
	}
	for i, s := range r.sides {
		if why := s.OrdinaryOnly(); why != "" {
			r.result.OrdinaryOnly = reports.Sides[i] + ": " + why
			r.repertoire.admits = r.allows
		}
	}
	for i, s := range r.sides {
		if err := s.learnFence(ctx); err != nil {
			return s.Explain(fmt.Errorf("it must answer %s, if only with an error: %w", fenceRequest[0], err))
		}
		if err := r.offerRESP3(ctx, i); err != nil {
			return err
		}
	}
	if refusals := [2]resp.Value{a.helloRefusal, b.helloRefusal}; refusals[0].IsError() != refusals[1].IsError() && r.result.Differences == nil {
		r.recordLack(r.repertoire.call("HELLO", "3"), refusals, resp.Value.IsError)
	}
	return nil
}

// offerRESP3 keeps the run to RESP2 if a side refuses HELLO 3, or does not survive it.
func (r *run) offerRESP3(ctx context.Context, side int) error {
	_, err := r.sides[side].conn(ctx, 3)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	r.lacking["RESP3"] = true
	r.result.LeftOut["HELLO"] = 0
	if refusal := resp.ServerError(""); errors.As(err, &refusal) {
		r.sides[side].helloRefusal = resp.Value{Kind: resp.Error, Text: string(refusal)}
		return nil
	}
	r.sides[side].close()
	did, err := r.sides[side].recover(ctx, err)
	found := reports.Difference{Command: "HELLO", Cause: reports.Sides[side] + " " + did, Times: 1, Crash: true, Repro: []string{"HELLO 3"}}
	found.Steps = stepsOf([]call{r.repertoire.call("HELLO", "3")})
	found.Replies[side], found.Replies[1-side] = r.show(resp.Value{}), "not compared"
	r.result.Differences = append(r.result.Differences, found)
	return err
}

// checkApart refuses two names for one keyspace, and a server that takes no writes.
func (r *run) checkApart(ctx context.Context) error {
	key := r.base + "witness"
	for _, s := range r.sides {
		conn, err := s.conn(ctx, 2)
		if err != nil {
			return s.Explain(err)
		}
		// A reply that came late would be taken for the next one's, so a timeout ends the run.
		seen, err := conn.Do("GET", key)
		if err != nil {
			return s.Explain(err)
		}
		if !seen.IsError() && !seen.IsNull() {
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
	return !slices.ContainsFunc(r.spell(s), func(c call) bool { return r.lacking[c.name()] || r.retired[c.name()] || !r.allows(c) })
}

// allows reports whether both servers have a call, and whether it is safe to send to them.
func (r *run) allows(c call) bool {
	if !r.isShared(c) || c.leavesTheDatabase() || r.repertoire.isCautious() && !c.isCautious() {
		return false
	}
	request := c.request(r.base)
	return !guard.IsHuge(c.command, request) && !slices.ContainsFunc(r.sides[:], func(s *side) bool {
		return s.Check(request...) != nil || s.CheckOrdinary(request...) != nil
	}) && r.fits(request)
}
