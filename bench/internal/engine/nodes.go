package engine

import "time"

// This file keeps one node of a cluster from holding up requests to the others.
//
// A link has at most a pipeline of requests in flight, and holds further ones
// back in order. On a schedule no client waits for a reply, so a request is
// late only if its own link is full. In a closed loop a client waits for its
// replies, except for those of a link that has stalled.

const (
	// A link has stalled once a reply has taken stallFactor times as long as the
	// quickest node's do, and longer than a busy host keeps a process waiting.
	stallFactor   = 4
	shortestStall = int64(20 * time.Millisecond)
	// firstStall applies until any node has answered. No network is slower.
	firstStall = int64(500 * time.Millisecond)
	// mostHeld keeps a worker's held requests within about 200 MB. Beyond it,
	// nothing more is begun.
	mostHeld = 1 << 20
	// mostIdleTurns is how often in a row a client finds work only for stalled
	// links before it rests until the next chores.
	mostIdleTurns = 32
)

// fillAcrossNodes is fill for a cluster.
func (w *worker) fillAcrossNodes(c *client, now int64) {
	for room := w.room(c); room > 0 && w.quota > 0; room-- {
		due, isDue := w.nextDue(now)
		if !isDue {
			break
		}
		r := &w.scratch
		*r = Request{Due: due, began: now, progress: now, Client: c.id}
		if !w.source.Next(r) {
			w.dry++
			return
		}
		l := w.linkFor(r)
		mustWait := r.Wait == 0 && (l.held.len() > 0 || !w.hasRoomFor(l, r))
		if mustWait && r.Optional && w.schedule == nil {
			w.meter.passedOver++
			continue
		}
		w.begin(c, r, now)
		if mustWait || l.stalled || w.schedule != nil {
			w.detach(r)
		}
		switch {
		case mustWait:
			l.held.push(*r)
			w.held++
		case r.Wait > 0:
			w.dispatch(r, now)
		default:
			w.enqueue(l, r)
		}
	}
	c.ready = false
	if c.idleTurns++; c.open > 0 || w.schedule != nil {
		c.idleTurns = 0
	}
	if c.idleTurns < mostIdleTurns {
		w.offer(c, now)
	}
}

// linkFor returns the link of the request's client that leads to its key.
func (w *worker) linkFor(r *Request) *link {
	node := w.routes.owner(w.source.Slot(r), r.Salt)
	if w.isForReplica(r) {
		node = w.routes.reader(node, r.Salt)
	}
	return w.linkTo(&w.clients[r.Client], node)
}

func (w *worker) isForReplica(r *Request) bool {
	return w.plan.Reads != nil && w.plan.Reads[r.Operation]
}

func (w *worker) hasRoomFor(l *link, r *Request) bool {
	return l.pending.len() < w.depth || r.InTransaction
}

// detach lets the client of r go on without its reply.
func (w *worker) detach(r *Request) {
	if !r.detached {
		r.detached = true
		w.clients[r.Client].open--
	}
}

// sendHeld sends as many of the held requests of l as it has room for.
func (w *worker) sendHeld(l *link, now int64) {
	for l.held.len() > 0 && w.hasRoomFor(l, l.held.front()) {
		r := w.takeHeld(l)
		if w.schedule == nil && !w.plan.Timed {
			r.Due = now
		}
		r.began, r.progress, w.lateness = now, now, now-r.Due
		w.enqueue(l, r)
	}
}

// takeHeld returns the oldest held request, which is valid until l holds another.
func (w *worker) takeHeld(l *link) *Request {
	r := l.held.front()
	l.held.pop()
	w.held--
	return r
}

// expireHeld times out what has waited too long behind a link that timed out.
func (w *worker) expireHeld(l *link, now int64) {
	for l.held.len() > 0 && now-l.held.front().progress > int64(w.config.Timeout) {
		w.abandonOn(l, w.takeHeld(l), &w.meter.Timeouts, now)
	}
}

// discardHeld ends the requests that the run has no more time for. In a closed
// loop they were never due, and do not count.
func (w *worker) discardHeld(l *link, now int64) {
	for l.held.len() > 0 {
		r := w.takeHeld(l)
		if w.schedule != nil && !r.Upkeep {
			w.abandonOn(l, r, &w.meter.Unsent, now)
			continue
		}
		w.source.Abandon(r)
		w.release(r, now)
	}
}

// noteRoundTrip learns how long the node of l takes.
func (w *worker) noteRoundTrip(l *link, took int64) {
	// The average follows about this many of the latest round trips.
	const memory = 16
	l.stalled = took > w.stallAfter && !w.routes.hasOneNode()
	if usual := &w.routes.roundTrips[l.node]; *usual == 0 {
		*usual = took
	} else {
		*usual += (took - *usual) / memory
	}
}

// watchNodes finds the links that have stalled, and frees their clients.
func (w *worker) watchNodes(now int64) {
	w.stallAfter = firstStall
	if quickest, known := w.routes.quickest(); known {
		w.stallAfter = max(shortestStall, stallFactor*quickest)
	}
	for _, l := range w.links {
		if w.isOver(now) {
			w.discardHeld(l, now)
		}
		w.sendHeld(l, now)
		if l.pending.len() == 0 || now-l.pending.front().progress <= w.stallAfter {
			continue
		}
		// A node that hangs breaks no connection, and may be replaced all the same.
		w.refreshRoutes(now)
		if w.routes.hasOneNode() {
			continue
		}
		l.stalled = true
		for i := range l.pending.len() {
			w.detach(l.pending.at(i))
		}
	}
	if w.config.Sentinels {
		w.refreshRoutes(now)
	}
	for i := range w.clients {
		w.clients[i].idleTurns = 0
		w.offer(&w.clients[i], now)
	}
}

// rerouteUnsent gives each request that has not gone out to the new owner of its slot.
func (w *worker) rerouteUnsent(now int64) {
	for _, l := range w.links {
		if l.socket == nil {
			w.reclaim(l)
			for range l.pending.len() {
				w.scratch = *l.pending.front()
				l.pending.pop()
				w.scratch.asking, w.scratch.progress = false, now
				w.enqueue(w.linkFor(&w.scratch), &w.scratch)
			}
		}
		for range l.held.len() {
			r := *l.held.front()
			l.held.pop()
			w.linkFor(&r).held.push(r)
		}
	}
	for _, l := range w.links {
		w.sendHeld(l, now)
	}
}
