package engine

import (
	"net"
	"sync"
	"time"
)

// readSize is the most that one read takes from a socket. A reply that takes
// several reads has to be copied together.
const readSize = 256 << 10

// poller moves bytes for one worker. All but wake are called on its thread.
type poller interface {
	// attach takes conn over, and closes it on failure.
	attach(l *link, conn net.Conn) (socket, error)
	// wait sleeps until something happens or the worker's clock reads until,
	// passes what happened to worker.received and worker.broken, and returns
	// how long it slept.
	wait(until int64) (time.Duration, error)
	// wake ends the current or the next wait.
	wake()
	close()
}

// socket is an attached connection.
type socket interface {
	// write takes all of data and does not block.
	write(data []byte) error
	close()
}

// portable is the poller for any net.Conn. Each has a goroutine that reads and
// one that writes, so a stalled server cannot stall the schedule.
type portable struct {
	worker *worker
	events chan event
	woken  chan struct{}
	alarm  *alarm
}

type event struct {
	socket *portableSocket
	data   []byte
	at     time.Time
	err    error
}

func newPortable(w *worker) (poller, error) {
	p := &portable{worker: w, events: make(chan event, 1024), woken: make(chan struct{}, 1)}
	var err error
	p.alarm, err = newAlarm(p.wake)
	return p, err
}

func (p *portable) attach(l *link, conn net.Conn) (socket, error) {
	s := &portableSocket{
		link:     l,
		conn:     conn,
		events:   p.events,
		consumed: make(chan struct{}, 1),
		filled:   make(chan struct{}, 1),
		closed:   make(chan struct{}),
	}
	go s.readLoop()
	go s.writeLoop()
	return s, nil
}

func (p *portable) wait(until int64) (time.Duration, error) {
	w := p.worker
	if err := p.alarm.set(w.epoch.Add(time.Duration(until))); err != nil {
		return 0, err
	}
	began := time.Now()
	select {
	case <-p.woken:
		return time.Since(began), nil
	case e := <-p.events:
		idle := time.Since(began)
		p.deliver(e)
		for range len(p.events) {
			p.deliver(<-p.events)
		}
		return idle, nil
	}
}

func (p *portable) deliver(e event) {
	l := e.socket.link
	switch {
	case l.socket != socket(e.socket):
	case e.err != nil:
		p.worker.broken(l, e.err)
	default:
		p.worker.received(l, e.data, max(0, int64(e.at.Sub(p.worker.epoch))))
		e.socket.consumed <- struct{}{}
	}
}

func (p *portable) wake() {
	signal(p.woken)
}

func (p *portable) close() {
	p.alarm.close()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

type portableSocket struct {
	link     *link
	conn     net.Conn
	events   chan<- event
	consumed chan struct{} // the read buffer is free again
	filled   chan struct{} // out has bytes
	closed   chan struct{}

	mu  sync.Mutex
	out []byte
}

func (s *portableSocket) write(data []byte) error {
	s.mu.Lock()
	s.out = append(s.out, data...)
	s.mu.Unlock()
	signal(s.filled)
	return nil
}

func (s *portableSocket) close() {
	close(s.closed)
	// Closing TLS writes a farewell, which a stalled server may not take.
	go func() { _ = s.conn.Close() }()
}

func (s *portableSocket) post(e event) {
	select {
	case s.events <- e:
	case <-s.closed:
	}
}

func (s *portableSocket) readLoop() {
	// The buffer starts small, for the sake of thousands of connections.
	buffer := make([]byte, 2<<10)
	for {
		n, err := s.conn.Read(buffer)
		if n > 0 {
			s.post(event{socket: s, data: buffer[:n], at: time.Now()})
			select {
			case <-s.consumed:
			case <-s.closed:
				return
			}
		}
		if err != nil {
			s.post(event{socket: s, err: err})
			return
		}
		if n == len(buffer) && n < readSize {
			buffer = make([]byte, 2*n)
		}
	}
}

func (s *portableSocket) writeLoop() {
	var sending []byte
	for {
		select {
		case <-s.filled:
		case <-s.closed:
			return
		}
		s.mu.Lock()
		sending, s.out = s.out, sending[:0]
		s.mu.Unlock()
		if _, err := s.conn.Write(sending); err != nil {
			s.post(event{socket: s, err: err})
			return
		}
	}
}
