package transport

import (
	"io"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/respgauge/respgauge/internal/ring"
)

// batcher makes the socket calls of many clients together.
type batcher struct {
	mu sync.Mutex
	// ring is opened for the first batch, since a server in a test seldom has one.
	ring     *ring.Ring
	isOpened bool
	room     [ring.Size]ring.Transfer
	sockets  [ring.Size]*polledSocket
}

// run needs the mutex. If the ring fails, what it has moved is unknown, so the sockets fail with it.
func (b *batcher) run(d ring.Direction, batch []ring.Transfer) {
	if !b.isOpened && len(batch) > 1 {
		b.ring, b.isOpened = ring.New(), true
	}
	if b.ring.Run(d, batch) == nil {
		return
	}
	b.close()
	for i, t := range batch {
		batch[i].N, batch[i].Errno = 0, unix.EIO
		_ = unix.Shutdown(t.FD, unix.SHUT_RDWR) // It can only have ended already.
	}
}

// close needs the mutex. Later batches take a system call for each socket.
func (b *batcher) close() {
	b.ring.Close()
	b.ring, b.isOpened = nil, true
}

// receive reads once from each socket that is ready for more. It is for the poller's goroutine.
func (b *batcher) receive(due []*polledSocket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for some := range slices.Chunk(due, ring.Size) {
		sockets, batch := b.sockets[:0], b.room[:0]
		for _, s := range some {
			// A socket that was woken as well is due twice.
			if s.state == watched && !s.conn.more && !slices.Contains(sockets, s) {
				sockets, batch = append(sockets, s), append(batch, ring.Transfer{FD: s.fd, Data: s.conn.Requests.Room()})
			}
		}
		b.run(ring.Receiving, batch)
		for i, t := range batch {
			sockets[i].conn.Requests.Filled(t.N)
			sockets[i].conn.noteRead(t.N, readError(t))
		}
		clear(sockets)
		clear(batch)
	}
}

func readError(t ring.Transfer) error {
	switch {
	case t.Errno == unix.EAGAIN, t.N > 0:
		return nil
	case t.Errno != 0:
		return t.Errno
	}
	return io.EOF
}

// send gives each polled socket the start of its delivery. Delivery.Send then finds little left to do.
func (b *batcher) send(deliveries []Delivery) {
	if len(deliveries) < 2 || !b.mu.TryLock() {
		return
	}
	defer b.mu.Unlock()
	for some := range slices.Chunk(deliveries, ring.Size) {
		sockets, batch := b.sockets[:0], b.room[:0]
		for _, d := range some {
			if s, isPolled := d.conn.conn.(*polledSocket); isPolled {
				if data := d.conn.out.claim(d.upTo); data != nil {
					sockets, batch = append(sockets, s), append(batch, ring.Transfer{FD: s.fd, Data: data})
				}
			}
		}
		// An outbox takes its socket's mutex under its own, so all are claimed before any socket is held.
		for i, s := range sockets {
			if s.mu.Lock(); s.released {
				batch[i].FD = -1
			}
		}
		b.run(ring.Sending, batch)
		for _, s := range sockets {
			s.mu.Unlock()
		}
		for i, s := range sockets {
			s.conn.out.wrote(batch[i].N)
		}
		clear(sockets)
		clear(batch)
	}
}
