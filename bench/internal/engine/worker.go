package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/slots"
)

const (
	// choreGap is how often a worker looks for timeouts and cancellation.
	choreGap = int64(25 * time.Millisecond)
	// sendGrace is how long past the end a request that was due before it may
	// still be sent.
	sendGrace = int64(100 * time.Millisecond)
	// abortGrace is how long an interrupted run waits for its replies, so that
	// no write lands after the keys were removed.
	abortGrace = int64(time.Second)
	// redialGrace is how long past the timeout new connections get to bring a
	// reply, before the server is taken for dead.
	redialGrace = int64(time.Second)
)

// client is one user of the server, with up to Plan.Pipeline operations open.
type client struct {
	id        int32
	links     []*link // by node
	open      int
	ready     bool // it is in worker.ready, or has run dry
	freeSince int64
	idleTurns int // in a row, in which it began nothing that it waits for
}

// worker is one thread's event loop.
type worker struct {
	config     Config
	life       context.Context // ends when the engine closes
	poller     poller
	routes     routes
	clients    []client
	links      []*link
	buffers    [][]byte       // for links to write to
	mail       chan func()    // work from other goroutines
	errands    sync.WaitGroup // the goroutines that may send it
	errandsOut int            // those whose mail is unread
	inbox      inbox
	framer     framer
	epoch      time.Time
	stallAfter int64 // how long a node of a cluster may take for a reply

	runState
}

// runState is the part of a worker that lasts for one run.
type runState struct {
	ctx      context.Context
	plan     Plan
	source   Source
	schedule *schedule
	meter    *meter

	depth     int   // requests in a full pipeline
	held      int   // requests that links hold back
	quota     int64 // operations yet to begin
	end       int64 // no operation is due from here on
	giveUp    int64 // when an aborted run stops waiting
	lateness  int64 // how long after it was due the latest operation began
	open      int   // operations begun and not ended
	dry       int   // clients whose source has no more
	ready     queue[*client]
	parking   parking
	unflushed []*link
	scratch   Request

	failovers  failovers
	nextChores int64
	lastHeard  int64
	lastFault  error
}

func newWorker(life context.Context, config Config, thread int, slotMap slots.Map) (*worker, error) {
	w := &worker{config: config, life: life, mail: make(chan func(), 256), epoch: time.Now()}
	var err error
	if w.poller, err = newPoller(w, config.Portable); err != nil {
		return nil, fmt.Errorf("starting an event loop: %w", err)
	}
	w.routes = newRoutes(slotMap, config.Topology != nil)
	w.clients = make([]client, Share(int64(config.Clients), thread, config.Threads))
	for i := range w.clients {
		w.clients[i].id = int32(i)
		for node := range w.routes.nodes {
			w.linkTo(&w.clients[i], node)
		}
	}
	if config.Listeners != nil {
		w.listen(config.Listeners(thread))
	}
	return w, nil
}

func (w *worker) prepare(ctx context.Context, plan Plan, quota int64, s *schedule, c *collector) {
	thread := c.enrol()
	w.runState = runState{
		ctx:      ctx,
		plan:     plan,
		source:   plan.Sources[thread],
		schedule: s,
		meter:    newMeter(c, plan.Operations, s != nil),
		depth:    plan.Pipeline * plan.Sequence,
		quota:    quota,
		end:      never,
		giveUp:   never,
	}
	if plan.Requests == 0 {
		w.quota = never
	}
	if plan.Duration > 0 {
		w.end = int64(plan.Duration)
		w.meter.end = w.end
	}
	for i := range w.clients {
		c := &w.clients[i]
		c.open, c.idleTurns = 0, 0
		c.ready = false
		w.offer(c, 0)
	}
	for _, l := range w.links {
		l.retryAt = 0
	}
	w.routes.nextRefresh = 0
	w.inbox.lastDelivery = 0
}

// now is the time in nanoseconds since the run began.
func (w *worker) now() int64 {
	return int64(time.Since(w.epoch))
}

func (w *worker) run(start time.Time) error {
	w.epoch = start
	var err error
	now := w.now()
	for {
		if now >= w.nextChores {
			if err = w.chores(now); err != nil {
				break
			}
		}
		w.pump(now)
		if now >= w.giveUp || !w.hasMore(now) && w.open == 0 && w.inbox.awaited <= 0 {
			break
		}
		var idle time.Duration
		if idle, err = w.poller.wait(w.nextEvent(now)); err != nil {
			break
		}
		w.meter.idle += idle
		for len(w.mail) > 0 {
			w.errandsOut--
			(<-w.mail)()
		}
		now = w.now()
	}
	w.settle(w.now(), err != nil)
	return err
}

// hasMore reports whether any operation is yet to begin.
func (w *worker) hasMore(now int64) bool {
	if w.quota == 0 || w.dry == len(w.clients) {
		return false
	}
	return !w.isOver(now) && (w.schedule == nil || w.schedule.due() < w.end)
}

// isOver reports whether the time for sending has passed.
func (w *worker) isOver(now int64) bool {
	if w.schedule == nil {
		return now >= w.end
	}
	return now-sendGrace >= w.end || w.giveUp != never
}

// nextEvent is when the loop must wake if no reply wakes it first.
func (w *worker) nextEvent(now int64) int64 {
	next := min(w.nextChores, w.parking.soonest())
	if w.schedule != nil && w.canBegin(now) {
		next = min(next, w.schedule.due())
	}
	return next
}

func (w *worker) canBegin(now int64) bool {
	return w.ready.len() > 0 && w.hasMore(now) && w.held < mostHeld && !w.inbox.full(len(w.clients)*w.plan.Pipeline)
}

// pump sends everything that may be sent now.
func (w *worker) pump(now int64) {
	for w.parking.soonest() <= now {
		w.parking.take(&w.scratch)
		w.dispatch(&w.scratch, now)
	}
	// A schedule that is far behind must leave time to read replies.
	for turns := 0; w.canBegin(now) && (w.schedule == nil || w.schedule.due() <= now && turns < len(w.clients)); turns++ {
		c := *w.ready.front()
		w.ready.pop()
		w.fill(c, now)
		w.flush()
		if w.ready.len() == 0 {
			break
		}
		// Writing took time, which the next client's requests must not be charged.
		now = w.now()
	}
	w.flush()
}

// fill begins as many operations as are due and c has room for.
func (w *worker) fill(c *client, now int64) {
	if w.open == 0 && w.lastFault == nil {
		w.lastHeard = now
	}
	if w.routes.owners != nil {
		w.fillAcrossNodes(c, now)
		return
	}
	// A request is built where it will wait if it goes out at once, as nearly all
	// do. Copying it there would cost as much as building it.
	l, room, source := c.links[0], w.room(c), w.source
	l.pending.reserve(room)
	w.touch(l)
	for ; room > 0 && w.quota > 0; room-- {
		due, isDue := w.nextDue(now)
		if !isDue {
			break
		}
		r := l.pending.vacancy()
		*r = Request{}
		r.Due, r.began, r.progress, r.Client = due, now, now, c.id
		if !source.Next(r) {
			w.dry++
			return
		}
		w.begin(c, r, now)
		if r.Wait == 0 {
			l.out = source.Append(l.out, r)
			l.pending.admit()
		} else {
			w.scratch = *r
			w.dispatch(&w.scratch, now)
		}
	}
	c.ready = false
	w.offer(c, now)
}

// room is how many more requests c may begin, in whole sequences.
func (w *worker) room(c *client) int {
	room := w.depth - c.open
	if w.plan.Sequence > 1 {
		room -= room % w.plan.Sequence
	}
	return room
}

// nextDue returns when the next operation is due, and whether that time has come.
func (w *worker) nextDue(now int64) (due int64, isDue bool) {
	if w.schedule == nil {
		return now, true
	}
	due = w.schedule.due()
	return due, due <= now && due < w.end
}

// begin books a new operation.
func (w *worker) begin(c *client, r *Request, now int64) {
	c.open++
	w.open++
	if !r.Upkeep {
		w.quota--
	}
	if w.schedule != nil {
		w.keepSchedule(c, r, now)
	} else if w.plan.Timed {
		w.lateness = now - r.Due
	}
}

// keepSchedule moves the schedule past r, and notes how late that began.
func (w *worker) keepSchedule(c *client, r *Request, now int64) {
	if r.Upkeep {
		return
	}
	w.schedule.skip(1)
	w.lateness = now - r.Due
	// Time spent waiting for a free client is the server's doing.
	w.meter.record(w.meter.lag, now-max(r.Due, c.freeSince), 1)
}

// offer queues c for more work if it has room. In a closed loop it has room
// only when its whole pipeline is answered.
func (w *worker) offer(c *client, now int64) {
	if c.ready || c.open+w.plan.Sequence > w.depth || w.schedule == nil && c.open > 0 {
		return
	}
	c.ready = true
	c.freeSince = now
	w.ready.push(c)
}

// dispatch queues the current round trip of r on the link that leads to its key.
func (w *worker) dispatch(r *Request, now int64) {
	if r.Wait > 0 {
		r.progress = now + int64(r.Wait)
		r.Wait = 0
		w.parking.add(r.progress, r)
		return
	}
	if w.routes.owners == nil {
		w.enqueue(w.clients[r.Client].links[0], r)
		return
	}
	w.enqueue(w.linkFor(r), r)
}

func (w *worker) enqueue(l *link, r *Request) {
	w.touch(l)
	if r.asking {
		l.out = append(l.out, asking...)
	}
	l.out = w.source.Append(l.out, r)
	l.pending.push(*r)
}

// release gives the place of an ended operation back to its client.
func (w *worker) release(r *Request, now int64) {
	c := &w.clients[r.Client]
	if !r.detached {
		c.open--
	}
	w.open--
	w.offer(c, now)
}

// abandon ends an operation that got no answer, and adds it to count. The time
// that it waited is a lower bound on its latency, and is recorded as such.
func (w *worker) abandon(r *Request, count *int64, now int64) {
	*count++
	if !r.Upkeep {
		w.meter.record(w.meter.latency, now-r.Due, 1)
	}
	w.source.Abandon(r)
	w.release(r, now)
}

// abandonOn is abandon for a request on l, whose node is charged with it too.
func (w *worker) abandonOn(l *link, r *Request, count *int64, now int64) {
	if w.routes.owners != nil && !r.Upkeep {
		node := w.meter.node(l.node)
		node.Waits++
		if count != &w.meter.Unsent {
			node.Failures++
		}
		w.meter.record(node.Latency, now-r.Due, 1)
	}
	w.abandon(r, count, now)
}

// chores does what need not be done for each request. It returns an error if
// the server is dead.
func (w *worker) chores(now int64) error {
	w.nextChores = now + choreGap
	w.meter.advance(now)
	if w.ctx.Err() != nil && w.giveUp == never {
		w.end = min(w.end, now)
		w.giveUp = now + abortGrace
	}
	timeout := int64(w.config.Timeout)
	for _, l := range w.links {
		if l.pending.len() > 0 && now-l.pending.front().progress > timeout {
			w.lastFault = fmt.Errorf("no reply for %v", w.config.Timeout)
			w.meter.problem("timed out: no reply for " + w.config.Timeout.String())
			w.drop(l, &w.meter.Timeouts, now)
			w.expireHeld(l, now)
		}
		if l.listener != nil || l.pending.len() > 0 {
			w.redial(l, now)
		}
	}
	if w.routes.owners != nil {
		w.watchNodes(now)
	}
	w.expireDeliveries(now)
	if w.lastFault != nil && w.open > 0 && now-w.lastHeard > w.config.patience() {
		return fmt.Errorf("the server stopped answering: %w", w.lastFault)
	}
	return nil
}

// settle accounts for whatever the run leaves undone.
func (w *worker) settle(now int64, died bool) {
	for _, l := range w.links {
		if l.pending.len() > 0 {
			w.drop(l, &w.meter.Unanswered, now)
		}
		w.discardHeld(l, now)
	}
	for len(w.parking) > 0 {
		w.parking.take(&w.scratch)
		w.abandon(&w.scratch, &w.meter.Unanswered, max(now, w.scratch.Due))
	}
	w.meter.Undelivered += max(0, w.inbox.awaited)
	if w.inbox.awaited < 0 && w.meter.Failures() == 0 {
		w.meter.Wrong -= w.inbox.awaited
		w.meter.problem("more messages were delivered than were sent")
	}
	w.inbox.awaited = 0
	if w.quota == 0 || w.dry == len(w.clients) {
		w.meter.behind = time.Duration(max(0, w.lateness-sendGrace))
	}
	if w.schedule != nil && w.dry < len(w.clients) {
		w.schedule.backlog(min(w.end, now), w.quota, func(due, n int64) {
			w.meter.Unsent += n
			w.meter.record(w.meter.latency, now-due, n)
		})
		// A schedule spans its whole duration, though its last request is earlier.
		if w.end != never && w.quota > 0 && !died {
			now = max(now, w.end)
		}
	}
	w.meter.failovers = w.failovers.until(now)
	w.meter.finish(now, w.routes.nodes)
}

func (w *worker) close() {
	done := make(chan struct{})
	go func() {
		w.errands.Wait()
		close(done)
	}()
	// Mail may hold connections, which see that the engine is closed.
	for waiting := true; waiting || len(w.mail) > 0; {
		select {
		case letter := <-w.mail:
			letter()
		case <-done:
			waiting = false
		}
	}
	for _, l := range w.links {
		w.disconnect(l)
	}
	w.poller.close()
}

// errand runs slow work off the loop, and then what it returns on the loop.
func (w *worker) errand(work func() (then func())) {
	w.errandsOut++
	w.errands.Go(func() {
		w.mail <- work()
		w.poller.wake()
	})
}
