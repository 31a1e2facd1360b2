package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/target"
)

// A measurement that is shrunk has from fewestRequests to manyRequests, or else no limit.
const fewestRequests, manyRequests = 1 << 8, 1 << 30

// fitter sizes trials to the room on each target that is not disposable.
type fitter struct {
	*run
	guarded []*target.Target
	// commands are those of the trials that will be run, and replies has the
	// longest reply of each target to a typed command.
	commands [][]string
	replies  map[*target.Target]int64
}

// lack is a trial's want of room on one target.
type lack struct {
	target *target.Target
	why    string
	refuse func(job string) error
}

// fitAll returns the trials as they will be run. It refuses now whatever a target would refuse later.
func (r *run) fitAll(ctx context.Context, trials []trial) (fitted []trial, err error) {
	f := fitter{run: r, guarded: slices.DeleteFunc(slices.Clone(r.targets), func(t *target.Target) bool { return t.Disposable })}
	if f.replies, err = r.measureReplies(ctx, f.guarded); err != nil {
		return nil, err
	}
	var leftOut []string
	var cause *lack
	for _, t := range trials {
		with := f
		if with.commands, err = f.commandsWith(t); err != nil {
			return nil, err
		}
		// Each command takes memory for good, so the default list of workloads shrinks too.
		if want := with.lackAtSmallest(append(slices.Clone(fitted), t)); want != nil && len(fitted) > 0 && !r.given.namesWork() && r.Shards == 1 {
			leftOut, cause = append(leftOut, t.workload.Name), want
			continue
		}
		f, fitted = with, append(fitted, t)
	}
	if cause != nil && r.Omit != nil {
		r.Omit(cause.target.Name, "workload "+strings.Join(slices.Compact(leftOut), ", "), cause.refuse("one more"), false)
	}
	for i := range fitted {
		if fitted[i], err = f.fit(fitted[i]); err != nil {
			return nil, err
		}
	}
	return fitted, nil
}

// commandsWith adds a trial's commands to the others, unless it cannot be built or a guard refuses it.
func (f fitter) commandsWith(t trial) ([][]string, error) {
	commands := f.commands
	for _, server := range f.targets {
		s, err := f.newSession(server, t)
		if err != nil {
			return nil, err
		}
		if err := s.checkAllowed(); err != nil {
			return nil, server.Explain(fmt.Errorf("%s %w", s.trial.workload.Name, err))
		}
		commands = slices.Concat(commands, s.instance.Samples)
	}
	return commands, nil
}

func (s *session) checkAllowed() (err error) {
	switch w := s.trial.workload; {
	case s.target.Disposable:
	case w.Unguarded != "":
		return errors.New("is only for a server that respgauge launches, such as ref, or a --disposable one: " + w.Unguarded)
	case !w.AsTyped:
		for _, sample := range s.instance.Samples {
			err = cmp.Or(err, s.target.Check(sample...))
		}
	}
	return err
}

// lackAtSmallest is nil at once if there is room for every trial as it was given.
func (f fitter) lackAtSmallest(trials []trial) *lack {
	if f.lack(trials[len(trials)-1], 0.5) == nil {
		return nil
	}
	for _, t := range trials {
		if want := f.lack(f.smallest(t), 1); want != nil {
			return want
		}
	}
	return nil
}

// fit returns the trial as it is if every target has room for it. Otherwise it
// shrinks what the user left to respgauge, or refuses.
func (f fitter) fit(whole trial) (trial, error) {
	want := f.lack(whole, 1)
	if want == nil {
		return whole, nil
	}
	t := f.smallest(whole)
	if still := f.lack(t, 1); still != nil {
		return whole, still.target.Explain(still.refuse(still.target.Redact(whole.workload.Name)))
	}
	unlimited := func(t *trial) bool {
		was := t.requests
		t.requests = 0
		return was != 0
	}
	// What changes a result most is given back first, and leaves a share for the rest.
	f.grow(&t, 0.5, unlimited)
	f.grow(&t, 0.75, func(t *trial) bool {
		was := t.connections
		t.connections = min(2*was, whole.connections)
		return t.connections != was
	})
	f.grow(&t, 1, unlimited)
	f.grow(&t, 1, func(t *trial) bool {
		t.requests *= 2
		return 0 < t.requests && t.requests <= manyRequests
	})
	f.grow(&t, 1, func(t *trial) bool {
		t.halvings--
		return t.halvings >= 0
	})
	t.notes = []string{"It was shrunk to " + t.changesFrom(whole) + ".", "The whole load has no room on " + want.target.Name + ", because " + want.why + "."}
	return t, nil
}

// smallest leaves a shard's trial as it was given, because shards cannot confer.
func (f fitter) smallest(t trial) trial {
	if f.Shards > 1 {
		return t
	}
	t.halvings = workload.MostHalvings
	if len(f.given.Connections) == 0 {
		t.connections = 1
	}
	if f.automatic() {
		t.requests = fewestRequests
	}
	return t
}

// grow takes steps while the trial stays within a share of the memory.
func (f fitter) grow(t *trial, share float64, step func(*trial) (changed bool)) {
	for next := *t; step(&next) && f.lack(next, share) == nil; {
		*t = next
	}
}

// lack finds a target on which a trial takes over a share of the memory, or too many connections.
func (f fitter) lack(t trial, share float64) *lack {
	for _, server := range f.guarded {
		s, err := f.newSession(server, t)
		if err != nil {
			return &lack{server, err.Error(), func(string) error { return err }}
		}
		p, allowance, room := s.instance.Params, server.Allowance(), server.Room(f.commands...)
		connections := int64(t.connections)
		if s.instance.Listeners != nil {
			connections += int64(p.Threads * p.Receivers * p.Shards)
		}
		if connections > allowance.Connections {
			return &lack{server, "of its maxclients", func(job string) error { return allowance.RefuseConnections(job, connections) }}
		}
		// What the user typed is bounded only by maxmemory or by the user's budget.
		if t.workload.AsTyped && room.IsAmple {
			room = allowance.BelowMaxmemory
		}
		inFlight := min(int64(t.connections)*int64(t.pipeline), p.Requests*int64(p.Shards))
		bytes := min(s.instance.Bytes, 1<<42) * int64(f.Shards)
		if t.workload.AsTyped {
			bytes += inFlight * f.replies[server]
		}
		if float64(bytes) > share*float64(room.Bytes) {
			return &lack{server, room.Why, func(job string) error { return room.Refuse(job, bytes) }}
		}
	}
	return nil
}

func (t trial) changesFrom(whole trial) string {
	var changes []string
	if t.connections != whole.connections {
		changes = append(changes, display.Count(t.connections, "connection"))
	}
	if t.halvings > 0 {
		changes = append(changes, "1/"+display.Number(1<<t.halvings)+" of the default data")
	}
	if t.requests > 0 {
		changes = append(changes, display.Count(t.requests, "request")+" at most")
	}
	return strings.Join(changes, " and ")
}

// receivers shrinks the default along with the connections.
func (r *run) receivers(t trial) int {
	if r.given.Receivers == 0 && len(r.given.Connections) == 0 {
		return min(r.Receivers, t.connections)
	}
	return r.Receivers
}
