package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/respgauge/respgauge/internal/ring"
)

// epoll is the poller for Linux. A round trip costs a share of
// three system calls: one to wait, one to receive and one to send.
type epoll struct {
	worker  *worker
	fd      int
	wakeFD  int
	timer   timer
	sockets []*epollSocket // by descriptor
	events  [256]unix.EpollEvent

	ring      *ring.Ring
	batch     [ring.Size]ring.Transfer
	senders   []*epollSocket // those with output for the next send
	gathering bool           // a write may wait for that send

	// announceUntil is when sleep may again keep the scheduler in the dark.
	announceUntil time.Duration

	// The buffers come last, where the garbage collector need not look.
	// The odd size keeps the buffers from competing for the same lines of cache.
	buffers [ring.Size][readSize + 320]byte
	opened  [readSize]byte // what TLS has decrypted
}

// processStart is the zero of a clock that outlasts a run.
var processStart = time.Now()

func newPoller(w *worker, portable bool) (poller, error) {
	if portable {
		return newPortable(w)
	}
	p := &epoll{worker: w, ring: ring.New()}
	var errs [3]error
	p.fd, errs[0] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	p.wakeFD, errs[1] = unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	p.timer, errs[2] = newTimer()
	// Edge-triggered, these two need never be read.
	const edge = unix.EPOLLIN | unix.EPOLLET
	err := errors.Join(errs[:]...)
	if err == nil {
		err = errors.Join(p.control(unix.EPOLL_CTL_ADD, p.wakeFD, edge), p.control(unix.EPOLL_CTL_ADD, p.timer.fd, edge))
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *epoll) control(op, fd int, events uint32) error {
	return unix.EpollCtl(p.fd, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

func (p *epoll) attach(l *link, conn net.Conn) (socket, error) {
	if secure, isTLS := conn.(*tls.Conn); isTLS {
		return p.attachSecure(l, secure)
	}
	plain, err := p.attachPlain(l, conn)
	if err != nil {
		return nil, err
	}
	return plain, nil
}

// attachPlain keeps a copy of the descriptor and closes conn, which takes the socket
// out of Go's own poller. Left there, it would wake a second thread for each reply.
func (p *epoll) attachPlain(l *link, conn net.Conn) (*epollSocket, error) {
	defer func() { _ = conn.Close() }()
	plain, ok := conn.(syscall.Conn)
	if !ok {
		return nil, fmt.Errorf("a %T is not a plain socket", conn)
	}
	raw, err := plain.SyscallConn()
	if err != nil {
		return nil, err
	}
	var fd int
	var copyErr error
	err = raw.Control(func(original uintptr) { fd, copyErr = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, copyErr); err != nil {
		return nil, err
	}
	if err := p.control(unix.EPOLL_CTL_ADD, fd, unix.EPOLLIN); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	for len(p.sockets) <= fd {
		p.sockets = append(p.sockets, nil)
	}
	p.sockets[fd] = &epollSocket{poller: p, link: l, fd: fd}
	return p.sockets[fd], nil
}

func (p *epoll) wait(until int64) (time.Duration, error) {
	w := p.worker
	if err := p.timer.set(w.epoch.Add(time.Duration(until))); err != nil {
		return 0, err
	}
	n, idle, err := p.sleep()
	if err != nil {
		if errors.Is(err, unix.EINTR) {
			return idle, nil
		}
		return idle, err
	}
	for events := range slices.Chunk(p.events[:n], ring.Size) {
		if err := errors.Join(p.receive(events), p.send()); err != nil {
			return idle, err
		}
	}
	return idle, nil
}

// receive reads the sockets that have input, and leaves to send those with output.
func (p *epoll) receive(events []unix.EpollEvent) error {
	batch := p.batch[:0]
	for _, e := range events {
		fd := int(e.Fd)
		if fd >= len(p.sockets) || p.sockets[fd] == nil {
			continue
		}
		if e.Events&unix.EPOLLOUT != 0 {
			p.senders = append(p.senders, p.sockets[fd])
		}
		if e.Events&^unix.EPOLLOUT != 0 {
			batch = append(batch, ring.Transfer{FD: fd, Data: p.buffers[len(batch)][:]})
		}
	}
	if err := p.ring.Run(ring.Receiving, batch); err != nil {
		return err
	}
	// On a schedule each request leaves at once, so that its lag is exact.
	p.gathering = p.worker.schedule == nil
	for _, t := range batch {
		if s := p.sockets[t.FD]; s != nil {
			s.received(t)
		}
	}
	p.gathering = false
	return nil
}

func (p *epoll) send() error {
	open := slices.DeleteFunc(p.senders, func(s *epollSocket) bool { return p.sockets[s.fd] != s })
	p.senders = p.senders[:0]
	for senders := range slices.Chunk(open, ring.Size) {
		batch := p.batch[:len(senders)]
		for i, s := range senders {
			batch[i] = ring.Transfer{FD: s.fd, Data: s.unsent}
		}
		if err := p.ring.Run(ring.Sending, batch); err != nil {
			return err
		}
		for i, s := range senders {
			if n := batch[i].N; n < len(s.unsent) {
				s.unsent = s.unsent[n:]
			} else {
				s.unsent = s.unsent[:0]
			}
			if err := s.sent(batch[i].Errno); err != nil {
				p.worker.broken(s.link, err)
			}
		}
	}
	return nil
}

// sleep waits for events. While they come thick and fast, it does so without
// telling Go's scheduler, which would otherwise take the thread's processor
// away and hand it back, at the cost of several context switches each time.
// Other goroutines may then have to wait for the runtime to interrupt it, so it
// is never done while one works for the loop, nor soon after a long wait.
func (p *epoll) sleep() (events int, idle time.Duration, err error) {
	const long, penalty = 8 * time.Millisecond, 100 * time.Millisecond
	began := time.Since(processStart)
	unannounced := began >= p.announceUntil && p.worker.errandsOut == 0
	if unannounced {
		const forever = ^uintptr(0)
		n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.fd), uintptr(unsafe.Pointer(&p.events[0])), uintptr(len(p.events)), forever, 0, 0)
		if events = int(n); errno != 0 {
			err = errno
		}
	} else {
		events, err = unix.EpollWait(p.fd, p.events[:], -1)
	}
	now := time.Since(processStart)
	if idle = now - began; idle > long {
		p.announceUntil = now + penalty
	}
	return events, idle, err
}

func (p *epoll) wake() {
	one := [8]byte{1}
	_, _ = unix.Write(p.wakeFD, one[:])
}

func (p *epoll) close() {
	p.ring.Close()
	for _, fd := range []int{p.fd, p.wakeFD, p.timer.fd} {
		_ = unix.Close(fd)
	}
}

type epollSocket struct {
	poller *epoll
	link   *link
	fd     int
	secure *secureSocket // nil without TLS
	unsent []byte
	full   bool // the kernel had no room for unsent
}

func (s *epollSocket) received(t ring.Transfer) {
	switch w := s.poller.worker; {
	case t.Errno == unix.EAGAIN:
	case t.Errno != 0:
		w.broken(s.link, t.Errno)
	case t.N == 0:
		w.broken(s.link, io.EOF)
	case s.secure != nil:
		s.secure.received(t.Data[:t.N], w.now())
	default:
		w.received(s.link, t.Data[:t.N], w.now())
	}
}

func (s *epollSocket) write(data []byte) error {
	// Copying more than this would cost what a shared system call saves.
	const mostGathered = 8 << 10
	switch p := s.poller; {
	case len(s.unsent) > 0:
	case p.gathering && len(data) <= mostGathered:
		p.senders = append(p.senders, s)
	default:
		t := ring.Transfer{FD: s.fd, Data: data}
		t.Run(ring.Sending)
		s.unsent = append(s.unsent, data[t.N:]...)
		return s.sent(t.Errno)
	}
	s.unsent = append(s.unsent, data...)
	return nil
}

// sent follows a send, and has epoll watch for room as long as bytes are left.
func (s *epollSocket) sent(errno syscall.Errno) error {
	if errno != 0 && errno != unix.EAGAIN {
		return errno
	}
	if s.full == (len(s.unsent) > 0) {
		return nil
	}
	if s.full = !s.full; s.full {
		return s.poller.control(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN|unix.EPOLLOUT)
	}
	return s.poller.control(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN)
}

func (s *epollSocket) close() {
	s.poller.sockets[s.fd] = nil
	_ = unix.Close(s.fd)
}
