package transport

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxUnsyncedTurns is how far commands may run ahead of a slow disk.
const maxUnsyncedTurns = 64

// warmBatch is how many clients are warmed at a time.
const warmBatch = 16

// poller serves all plain sockets from one goroutine, in turns: it reads what
// every client has sent, runs the commands, and then sends all the replies.
// Beside a goroutine for each, that saves every request a read that finds nothing
// and a trip through Go's scheduler, and wakes a client of many connections once.
type poller struct {
	network  *Network
	epoll    int
	bell     int // an eventfd that ends a wait
	hangUps  hangUps
	stopping atomic.Bool
	unsynced chan []Delivery
	working  sync.WaitGroup
	// Any goroutine may send, so that has a ring of its own.
	reads, writes batcher

	// Only the poller's goroutine touches these.
	sockets map[int32]*polledSocket
	events  [256]unix.EpollEvent
	due     []*polledSocket // in this turn
	served  int             // how many of those
	warming [warmBatch]*Conn
	current Turn

	mu    sync.Mutex
	woken []*polledSocket
}

func (n *Network) startPoller() error {
	p := &poller{network: n, sockets: map[int32]*polledSocket{}, unsynced: make(chan []Delivery, maxUnsyncedTurns)}
	var errs [4]error
	p.epoll, errs[0] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	p.bell, errs[1] = unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	errs[2] = p.watch(p.bell, unix.EPOLLIN|unix.EPOLLET) // Edge-triggered, it need never be read.
	p.hangUps.epoll, errs[3] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err := errors.Join(errs[:]...); err != nil {
		p.close()
		return os.NewSyscallError("epoll", err)
	}
	p.current.ServeOthers = func() { p.turn(p.poll(0)) }
	n.adopt, n.hangUps, n.sendTogether = p.adopt, &p.hangUps, p.writes.send
	n.stopPoller = sync.OnceFunc(p.stop)
	p.working.Go(p.run)
	p.working.Go(p.deliverSynced)
	return nil
}

func (p *poller) watch(fd int, events uint32) error {
	return unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

func (p *poller) run() {
	defer close(p.unsynced)
	defer p.close()
	var patience time.Duration
	if p.network.SpareProcessor {
		patience = 10 * time.Millisecond
	}
	for !p.stopping.Load() {
		events := p.poll(patience)
		if len(events) == 0 {
			n, _ := unix.EpollWait(p.epoll, p.events[:], -1) // Only a signal can make it fail.
			events = p.events[:max(n, 0)]
		}
		p.turn(events)
	}
}

func (p *poller) poll(patience time.Duration) []unix.EpollEvent {
	return pollEvents(p.epoll, p.events[:], patience)
}

// pollEvents waits without telling Go's scheduler, which might lend the processor to
// the collector and be slow to get it back.
func pollEvents(epoll int, room []unix.EpollEvent, patience time.Duration) []unix.EpollEvent {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&room[0])), uintptr(len(room)),
		uintptr(patience.Milliseconds()), 0, 0)
	if errno != 0 {
		return nil
	}
	return room[:n]
}

// turn may be entered again by a handler that yields. The inner turn then
// finishes the work of the outer.
func (p *poller) turn(events []unix.EpollEvent) {
	earlier := len(p.due)
	for _, e := range events {
		if int(e.Fd) == p.bell {
			p.takeWoken()
		} else {
			p.due = append(p.due, p.sockets[e.Fd])
		}
	}
	p.reads.receive(p.due[earlier:])
	p.network.finishDeparted(nil, p.finish)
	for p.served < len(p.due) {
		if p.served%warmBatch == 0 {
			p.warm(p.due[p.served:min(p.served+warmBatch, len(p.due))])
		}
		p.served++
		p.serve(p.due[p.served-1])
	}
	clear(p.due)
	p.due, p.served = p.due[:0], 0
	if p.current.AwaitsDisk {
		p.unsynced <- p.current.Deliveries
		p.current.Deliveries = nil
	} else {
		p.current.Deliveries = p.network.executor.Deliver(p.current.Deliveries)
	}
}

// finish runs the last commands of a client that has hung up, unless they take more than a turn.
func (p *poller) finish(c *Conn) {
	socket, polled := c.conn.(*polledSocket)
	if !polled {
		awaitDeparture(c)
		return
	}
	for progress := true; progress && socket.state == watched && !c.more; {
		socket.receive()
		progress = c.received > 0
		p.serve(socket)
	}
}

// warm lets the executor fetch the keys of the next few clients together.
func (p *poller) warm(sockets []*polledSocket) {
	if len(sockets) < 2 {
		return
	}
	for i, socket := range sockets {
		p.warming[i] = socket.conn
	}
	sockets[0].conn.session.Warm(p.warming[:len(sockets)])
	clear(p.warming[:])
}

// deliverSynced sends the replies that wait for the disk, so that commands go on
// running meanwhile. All the turns that end during one sync share the next.
func (p *poller) deliverSynced() {
	for deliveries := range p.unsynced {
		for range len(p.unsynced) {
			deliveries = append(deliveries, <-p.unsynced...)
		}
		p.network.executor.Deliver(deliveries)
	}
}

func (p *poller) takeWoken() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, socket := range p.woken {
		socket.woken = false
		if socket.state == unwatched {
			p.admit(socket)
		}
	}
	p.due = append(p.due, p.woken...)
	p.woken = nil
}

func (p *poller) admit(socket *polledSocket) {
	socket.state, p.sockets[int32(socket.fd)] = watched, socket
	if err := p.watch(socket.fd, unix.EPOLLIN); err != nil {
		p.network.log.Warn("cannot serve a connection", "cause", err)
		p.dismiss(socket)
	}
}

func (p *poller) dismiss(socket *polledSocket) {
	_ = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_DEL, socket.fd, nil) // It fails only if admit did.
	delete(p.sockets, int32(socket.fd))
	socket.state = dismissed
	close(socket.done)
}

func (p *poller) serve(socket *polledSocket) {
	if socket.state != watched {
		return
	}
	socket.state = running
	closing := socket.conn.serve(&p.current)
	socket.state = watched
	switch {
	case closing:
		p.dismiss(socket)
	case socket.conn.more:
		p.wake(socket)
	}
}

// wake gives a socket a place in the next turn. Any goroutine may call it.
func (p *poller) wake(socket *polledSocket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if socket.woken || socket.conn == nil || p.stopping.Load() {
		return
	}
	socket.woken = true
	if p.woken = append(p.woken, socket); len(p.woken) == 1 {
		p.ring()
	}
}

func (p *poller) ring() {
	one := [8]byte{1}
	_, _ = unix.Write(p.bell, one[:]) // The count cannot overflow in a lifetime.
}

// stop is called once every connection has ended, without the lock, which the last turn may need.
func (p *poller) stop() {
	p.mu.Lock()
	p.stopping.Store(true)
	p.ring()
	p.mu.Unlock()
	p.working.Wait()
}

func (p *poller) close() {
	for _, b := range []*batcher{&p.reads, &p.writes} {
		b.mu.Lock()
		b.close()
		b.mu.Unlock()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = unix.Close(p.epoll)
	_ = unix.Close(p.bell)
	_ = unix.Close(p.hangUps.epoll)
}
