package engine

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"
)

// redialGap is the pause after a failed attempt to connect.
const redialGap = int64(50 * time.Millisecond)

// link is a connection to one node. It outlives its socket: requests queue on
// a link that is down, and go out once it is up again.
type link struct {
	node     int
	listener *Listener // nil for a client's link
	socket   socket    // nil while down
	dialling bool
	retryAt  int64

	pending   queue[Request]
	held      queue[Request] // in a cluster, those that wait for room in pending
	stalled   bool           // in a cluster, its latest reply was or is overdue
	out       []byte         // not yet handed to the socket
	partial   []byte         // the start of a reply
	unflushed bool
}

func (w *worker) linkTo(c *client, node int) *link {
	for len(c.links) <= node {
		l := &link{node: len(c.links)}
		c.links = append(c.links, l)
		w.links = append(w.links, l)
	}
	return c.links[node]
}

// connectAll brings up every link, a few at a time so as not to overflow the
// server's listen queue.
func (w *worker) connectAll() error {
	const atOnce = 32
	for from := 0; from < len(w.links); from += atOnce {
		batch := w.links[from:min(from+atOnce, len(w.links))]
		conns := make([]net.Conn, len(batch))
		errs := make([]error, len(batch))
		var dialling sync.WaitGroup
		for i, l := range batch {
			dialling.Go(func() { conns[i], errs[i] = w.dial(w.routes.nodes[l.node], l.listener) })
		}
		dialling.Wait()
		var failure error
		for i, l := range batch {
			if errs[i] == nil {
				errs[i] = w.attach(l, conns[i])
			}
			if errs[i] != nil && failure == nil {
				failure = fmt.Errorf("opening connection %d: %w", from+i+1, errs[i])
			}
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

func (w *worker) dial(node string, listener *Listener) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(w.life, w.config.Timeout)
	defer cancel()
	conn, err := w.config.Dial(ctx, node)
	if err != nil || listener == nil {
		return conn, err
	}
	if err := greet(conn, listener, w.config.Timeout); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (w *worker) attach(l *link, conn net.Conn) error {
	if err := w.life.Err(); err != nil {
		_ = conn.Close()
		return err
	}
	var err error
	l.socket, err = w.poller.attach(l, conn)
	return err
}

// redial starts to connect l, if it is down and may be tried again.
func (w *worker) redial(l *link, now int64) {
	if l.socket != nil || l.dialling || now < l.retryAt {
		return
	}
	if l.listener != nil {
		l.node = w.routes.owner(l.listener.Slot, 0)
	}
	l.dialling = true
	node := w.routes.nodes[l.node]
	w.errand(func() func() {
		conn, err := w.dial(node, l.listener)
		return func() { w.dialled(l, conn, err) }
	})
}

func (w *worker) dialled(l *link, conn net.Conn, err error) {
	l.dialling = false
	if err == nil {
		err = w.attach(l, conn)
	}
	if w.life.Err() != nil {
		return
	}
	if err == nil {
		w.touch(l)
		return
	}
	now := w.now()
	w.lastFault = err
	w.meter.problem("could not reconnect: " + err.Error())
	l.retryAt = now + redialGap
	// Its requests wait, since a failover may yet give them another node.
	w.refreshRoutes(now)
	if l.pending.len() == 0 {
		w.reclaim(l)
	}
}

// retry sends a round trip again at a later time, unless it has timed out.
func (w *worker) retry(r *Request, at, now int64) {
	if now-r.progress > int64(w.config.Timeout) {
		w.abandon(r, &w.meter.Timeouts, now)
		return
	}
	r.asking = false
	r.hops = 0
	w.parking.add(at, r)
}

// touch notes that l is about to get output, and lends it a buffer. Links that
// take turns get the same one, which so stays in the processor's cache.
func (w *worker) touch(l *link) {
	if !l.unflushed {
		l.unflushed = true
		w.unflushed = append(w.unflushed, l)
	}
	if last := len(w.buffers) - 1; l.out == nil && last >= 0 {
		l.out, w.buffers = w.buffers[last], w.buffers[:last]
	}
}

// reclaim empties the output of l, and takes its buffer back.
func (w *worker) reclaim(l *link) {
	if l.out != nil {
		w.buffers = append(w.buffers, l.out[:0])
		l.out = nil
	}
}

func (w *worker) flush() {
	for _, l := range w.unflushed {
		l.unflushed = false
		if len(l.out) == 0 {
			w.reclaim(l)
			continue
		}
		if l.socket != nil {
			w.write(l)
		} else {
			w.redial(l, w.now())
		}
	}
	w.unflushed = w.unflushed[:0]
}

func (w *worker) write(l *link) {
	w.meter.traffic.Sent += int64(len(l.out))
	if err := l.socket.write(l.out); err != nil {
		w.broken(l, err)
		return
	}
	w.reclaim(l)
}

// broken records that the connection of l was lost. Its requests are not sent
// again, because the server may have run them.
func (w *worker) broken(l *link, err error) {
	now := w.now()
	w.meter.Disconnects++
	w.lastFault = fmt.Errorf("connection lost: %w", err)
	w.meter.problem("connection lost")
	w.drop(l, &w.meter.Unanswered, now)
	w.refreshRoutes(now)
}

// drop closes the connection of l, and adds its requests to count.
func (w *worker) drop(l *link, count *int64, now int64) {
	w.disconnect(l)
	for ; l.pending.len() > 0; l.pending.pop() {
		w.abandonOn(l, l.pending.front(), count, now)
	}
}

func (w *worker) disconnect(l *link) {
	if l.socket != nil {
		l.socket.close()
		l.socket = nil
	}
	w.reclaim(l)
	l.partial = l.partial[:0]
}
