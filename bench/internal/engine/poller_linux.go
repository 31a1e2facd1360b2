package engine

import (
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// epoll is the poller for plain sockets on Linux. A round trip costs one send,
// one receive and a share of one epoll_wait.
type epoll struct {
	worker  *worker
	fd      int
	wakeFD  int
	timer   timer
	sockets []*epollSocket // by descriptor
	events  [256]unix.EpollEvent
	buffer  [readSize]byte
	// announceUntil is when sleep may again keep the scheduler in the dark.
	announceUntil time.Duration
}

// processStart is the zero of a clock that outlasts a run.
var processStart = time.Now()

func newPoller(w *worker, portable bool) (poller, error) {
	if portable {
		return newPortable(w)
	}
	p := &epoll{worker: w}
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

// attach keeps a copy of the descriptor and closes conn, which takes the socket
// out of Go's own poller. Left there, it would wake a second thread for each reply.
func (p *epoll) attach(l *link, conn net.Conn) (socket, error) {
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
	for _, e := range p.events[:n] {
		if int(e.Fd) >= len(p.sockets) || p.sockets[e.Fd] == nil {
			continue
		}
		s := p.sockets[e.Fd]
		if err := s.serve(e.Events); err != nil {
			w.broken(s.link, err)
		}
	}
	return idle, nil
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
	for _, fd := range []int{p.fd, p.wakeFD, p.timer.fd} {
		_ = unix.Close(fd)
	}
}

type epollSocket struct {
	poller *epoll
	link   *link
	fd     int
	unsent []byte // what the kernel had no room for
}

func (s *epollSocket) serve(events uint32) error {
	if events&unix.EPOLLOUT != 0 {
		if err := s.drain(); err != nil {
			return err
		}
	}
	if events&^unix.EPOLLOUT == 0 {
		return nil
	}
	p := s.poller
	n, errno := transfer(unix.SYS_RECVFROM, s.fd, p.buffer[:], 0)
	switch {
	case errno == unix.EAGAIN:
	case errno != 0:
		return errno
	case n == 0:
		return io.EOF
	default:
		p.worker.received(s.link, p.buffer[:n], p.worker.now())
	}
	return nil
}

func (s *epollSocket) write(data []byte) error {
	if len(s.unsent) > 0 {
		s.unsent = append(s.unsent, data...)
		return nil
	}
	n, err := s.send(data)
	if err != nil || n == len(data) {
		return err
	}
	s.unsent = append(s.unsent, data[n:]...)
	return s.poller.control(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN|unix.EPOLLOUT)
}

func (s *epollSocket) drain() error {
	n, err := s.send(s.unsent)
	s.unsent = s.unsent[n:]
	if err != nil || len(s.unsent) > 0 {
		return err
	}
	return s.poller.control(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN)
}

func (s *epollSocket) send(data []byte) (int, error) {
	n, errno := transfer(unix.SYS_SENDTO, s.fd, data, unix.MSG_NOSIGNAL)
	switch errno {
	case 0:
		return n, nil
	case unix.EAGAIN:
		return 0, nil
	default:
		return 0, errno
	}
}

func (s *epollSocket) close() {
	s.poller.sockets[s.fd] = nil
	_ = unix.Close(s.fd)
}

// transfer sends or receives. The socket never blocks, so Go's scheduler need
// not be told, and these calls skip the file layer that read and write go through.
func transfer(call uintptr, fd int, data []byte, flags uintptr) (int, syscall.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), flags, 0, 0)
	return int(n), errno
}
