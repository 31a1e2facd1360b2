package sentinel

import (
	"cmp"
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// phase is how far a failover has come, as SENTINEL MASTER spells it.
type phase string

const (
	electing   phase = "wait_start"
	choosing   phase = "select_slave"
	ordering   phase = "send_slaveof_noone"
	promoting  phase = "wait_promotion"
	repointing phase = "reconf_slaves"
)

// The bits of SENTINEL SIMULATE-FAILURE.
const (
	crashAfterElection = 1 << iota
	crashAfterPromotion
)

// failover is this sentinel's attempt to replace a primary.
type failover struct {
	g      *group
	epoch  int64
	forced bool

	phase              phase
	startedAt, phaseAt time.Time
	chosen             *node
	orderedAt          time.Time
	// promoted says that chosen is a primary, so there is no way back.
	promoted bool
	moves    map[*node]*move
}

// move is one replica's way to the new primary.
type move struct {
	orderedAt time.Time
	// state is "sent", "inprog" or "done".
	state string
}

func (g *group) advanceFailover() {
	for f := g.failover; f != nil && f == g.failover; {
		before := f.phase
		f.advance()
		if f.phase == before {
			return
		}
	}
}

func (f *failover) advance() {
	switch f.phase {
	case electing:
		f.awaitVotes()
	case choosing:
		f.choose()
	case ordering:
		f.order()
	case promoting:
		f.awaitPromotion()
	case repointing:
		f.repoint()
	}
}

func (f *failover) enter(next phase) {
	f.phase, f.phaseAt = next, time.Now()
}

func (f *failover) abortAfter(limit time.Duration, event string) {
	if time.Since(f.phaseAt) >= limit {
		f.g.primary.alert(event)
		f.g.failover = nil
	}
}

func (f *failover) awaitVotes() {
	g := f.g
	if !f.forced && !f.elected() {
		f.abortAfter(min(g.s.periods.election, g.failoverTimeout), "-failover-abort-not-elected")
		return
	}
	g.primary.alert("+elected-leader")
	if f.crashes(crashAfterElection) {
		return
	}
	g.primary.alert("+failover-state-select-slave")
	f.enter(choosing)
}

// choose waits briefly for offsets that were read after the failover began,
// since older ones may favour a replica that has less.
func (f *failover) choose() {
	g := f.g
	awaited := func(n *node) bool { return n.reachable() && n.infoAt.Before(f.startedAt) }
	if slices.ContainsFunc(g.replicas, awaited) && time.Since(f.startedAt) < 2*g.s.periods.ping {
		return
	}
	if f.chosen = g.bestReplica(); f.chosen == nil {
		f.abortAfter(2*g.s.periods.ping, "-failover-abort-no-good-slave")
		return
	}
	f.chosen.alert("+selected-slave")
	f.chosen.emit("+failover-state-send-slaveof-noone")
	f.enter(ordering)
}

func (g *group) bestReplica() *node {
	fit := slices.DeleteFunc(slices.Clone(g.replicas), func(n *node) bool { return !n.promotable() })
	if len(fit) == 0 {
		return nil
	}
	return slices.MinFunc(fit, func(a, b *node) int {
		return cmp.Or(
			cmp.Compare(a.report.priority, b.report.priority),
			cmp.Compare(b.report.offset, a.report.offset),
			cmp.Compare(a.runID, b.runID))
	})
}

func (n *node) reachable() bool {
	return n.link.connected() && !n.down()
}

func (n *node) promotable() bool {
	const missedPings, missedInfos, staleFactor = 5, 3, 10
	g, r := n.g, n.report
	// A replica that lost its link long before the primary failed has old data.
	tolerated := staleFactor * g.downAfter
	if g.primary.down() {
		tolerated += time.Since(g.primary.downAt)
	}
	// One that has never had the data would wipe it from the others.
	empty := r.linkDownFor < 0 && r.offset <= 1
	heard := time.Since(n.aliveAt) < missedPings*g.s.periods.ping && time.Since(n.infoAt) < missedInfos*g.s.periods.info
	return n.reachable() && heard && r.priority != 0 && r.linkDownFor <= tolerated && !empty
}

func (f *failover) order() {
	if !f.chosen.replicate(nil) {
		f.abortAfter(f.g.failoverTimeout, "-failover-abort-slave-timeout")
		return
	}
	f.orderedAt = time.Now()
	f.chosen.emit("+failover-state-wait-promotion")
	f.enter(promoting)
}

func (f *failover) awaitPromotion() {
	g := f.g
	if f.chosen.report.role != primaryRole || f.chosen.infoAt.Before(f.phaseAt) {
		// The order may have been lost with the connection.
		if f.chosen.link.since.After(f.orderedAt) && f.chosen.replicate(nil) {
			f.orderedAt = time.Now()
		}
		f.abortAfter(g.failoverTimeout, "-failover-abort-slave-timeout")
		return
	}
	f.promoted, g.configEpoch = true, f.epoch
	_ = g.s.save() // The promotion is a fact, and must be told even so.
	f.chosen.alert("+promoted-slave")
	if f.crashes(crashAfterPromotion) {
		return
	}
	g.primary.alert("+failover-state-reconf-slaves")
	g.tellClients("leader", f.chosen)
	for _, n := range g.nodes() {
		n.helloSentAt = time.Time{}
	}
	f.enter(repointing)
}

// repoint moves the other replicas to the new primary, parallel-syncs at a time,
// or all at once when the time is up.
func (f *failover) repoint() {
	g := f.g
	late := time.Since(f.phaseAt) > g.failoverTimeout
	var waiting []*node
	var moving int64
	for _, n := range g.replicas {
		switch {
		case n == f.chosen || n.down():
		case f.moves[n] == nil:
			waiting = append(waiting, n)
		case !f.arrived(n):
			moving++
		}
	}
	finished := len(waiting) == 0 && moving == 0
	for _, n := range waiting {
		if (late || moving < g.parallelSyncs) && n.replicate(f.chosen) {
			f.moves[n] = &move{time.Now(), "sent"}
			moving++
			n.emit("+slave-reconf-sent")
		}
	}
	if late && !finished {
		g.primary.alert("+failover-end-for-timeout")
	}
	if late || finished {
		g.primary.alert("+failover-end")
		g.switchTo(f.chosen)
	}
}

// arrived follows a replica's move. One that ignores its order is given up, and
// corrected after the failover.
func (f *failover) arrived(n *node) bool {
	m := f.moves[n]
	if m.state == "sent" && n.follows(f.chosen) {
		m.state = "inprog"
		n.emit("+slave-reconf-inprog")
	}
	switch {
	case m.state == "inprog" && n.report.linkUp:
		m.state = "done"
		n.emit("+slave-reconf-done")
	case m.state == "sent" && time.Since(m.orderedAt) > f.g.s.periods.reconfigure:
		m.state = "done"
		n.emit("-slave-reconf-sent-timeout")
	}
	return m.state == "done"
}

// crashes stops the sentinel if SENTINEL SIMULATE-FAILURE asked for it at this point.
func (f *failover) crashes(point int) bool {
	s := f.g.s
	if s.crashAfter&point == 0 {
		return false
	}
	s.server.Log.Error("stopping, as SENTINEL SIMULATE-FAILURE asked")
	_ = s.server.Shutdown(engine.Shutdown{Now: true, Force: true}) // Forced, it cannot fail.
	return true
}
