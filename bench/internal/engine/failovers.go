package engine

import (
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/slots"
)

// failoverTime is how long a primary that sentinels watch may be silent. By default they wait 30 s before they act.
const failoverTime = 2 * time.Minute

// Failover says that one node took the place of another. Its times count from the start of the run.
type Failover struct {
	From, To string
	// Learnt is when the slot map showed it.
	Learnt time.Duration
	// Stopped is the old primary's last correct reply, or 0 if it gave none. Resumed
	// is the new one's first, or else the end of the run.
	Stopped, Resumed time.Duration
}

// failovers is what one worker has seen of them.
type failovers struct {
	seen []Failover
	// serving has, by node, the latest span in which it gave correct replies as a primary.
	// A second without one ends a span.
	serving []span
}

type span struct{ first, last int64 }

func (f *failovers) of(node int) *span {
	for len(f.serving) <= node {
		f.serving = append(f.serving, span{})
	}
	return &f.serving[node]
}

// noteServing books a correct reply on l, unless it is one that a replica can give.
func (w *worker) noteServing(l *link, r *Request, now int64) {
	if w.isForReplica(r) {
		return
	}
	f := &w.failovers
	s := f.of(l.node)
	if s.last == 0 || now-s.last > int64(time.Second) {
		s.first = now
	}
	s.last = now
	for i := range f.seen {
		if at := &f.seen[i]; at.Resumed == 0 && at.To == w.routes.nodes[l.node] {
			at.Resumed = time.Duration(now)
		}
	}
}

// detect finds the primaries whose slots have all gone, to a node that had none.
func (f *failovers) detect(r *routes, next slots.Map, now int64) {
	before, after := r.latest.Primaries(), next.Primaries()
	for _, moved := range next.Ranges {
		if slices.Contains(before, moved.Node) {
			continue
		}
		from := r.latest.Owner(moved.First)
		if from == "" || slices.Contains(after, from) {
			continue
		}
		before = append(before, moved.Node)
		old, successor := *f.of(r.index(from)), *f.of(r.index(moved.Node))
		failover := Failover{From: from, To: moved.Node, Learnt: time.Duration(now), Stopped: time.Duration(old.last)}
		if successor.last > old.last {
			// A redirect led to it before the map did.
			failover.Resumed = time.Duration(successor.first)
		}
		f.seen = append(f.seen, failover)
	}
}

// until returns the failovers of a run that ends now.
func (f *failovers) until(now int64) []Failover {
	for i := range f.seen {
		if f.seen[i].Resumed == 0 {
			f.seen[i].Resumed = time.Duration(now)
		}
	}
	return f.seen
}

// mergeFailovers joins what two threads saw of the same ones.
func mergeFailovers(into, from []Failover) []Failover {
	// Threads learn of a failover within a few refreshes of each other.
	const together = 2 * time.Second
	for _, f := range from {
		i := slices.IndexFunc(into, func(known Failover) bool {
			return known.From == f.From && known.To == f.To && (known.Learnt-f.Learnt).Abs() < together
		})
		if i < 0 {
			into = append(into, f)
		} else {
			into[i].Stopped, into[i].Resumed = max(into[i].Stopped, f.Stopped), min(into[i].Resumed, f.Resumed)
		}
	}
	return into
}

// patience is how long the server may answer nothing before it is taken for dead.
func (c *Config) patience() int64 {
	if c.Sentinels {
		return int64(c.Timeout + failoverTime)
	}
	return int64(c.Timeout) + redialGrace
}
