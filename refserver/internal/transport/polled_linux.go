package transport

import (
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/respgauge/respgauge/internal/ring"
)

// polledSocket is the polledConn of Linux.
type polledSocket struct {
	net.Conn // closed, and kept for its addresses
	poller   *poller
	fd       int
	done     chan struct{} // closed once the poller has dismissed it

	// These need the poller's mutex to be written.
	conn  *Conn
	woken bool

	// Only the poller's goroutine touches this.
	state socketState

	// mu keeps other goroutines from using fd once its number may be another file's.
	mu       sync.Mutex
	released bool
	file     *os.File // owns fd from the first write that has to wait
}

type socketState uint8

const (
	unwatched socketState = iota
	watched
	running
	dismissed
)

// adopt keeps a copy of the descriptor and closes conn, which takes the socket
// out of Go's own poller. Left there, it would wake a second thread for each
// request. With no descriptor to spare, it returns conn as it is.
func (p *poller) adopt(conn net.Conn) net.Conn {
	fd := -1
	control(conn, func(original int) { fd, _ = unix.FcntlInt(uintptr(original), unix.F_DUPFD_CLOEXEC, 0) })
	if fd < 0 {
		return conn
	}
	_ = conn.Close()
	return &polledSocket{Conn: conn, poller: p, fd: fd, done: make(chan struct{})}
}

func (s *polledSocket) converse(c *Conn) {
	s.poller.mu.Lock()
	s.conn = c
	s.poller.mu.Unlock()
	s.wake()
	<-s.done
}

func (s *polledSocket) wake() {
	s.poller.wake(s)
}

func (s *polledSocket) receive() {
	if s.state == watched {
		s.conn.receive()
	}
}

// Read is for the poller. It does not wait, and may return nothing.
func (s *polledSocket) Read(data []byte) (int, error) {
	t := ring.Transfer{FD: s.fd, Data: data}
	t.Run(ring.Receiving)
	return t.N, readError(t)
}

func (s *polledSocket) control(use func(fd int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.released {
		use(s.fd)
	}
}

func (s *polledSocket) tryWrite(data []byte) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.released {
		return 0
	}
	t := ring.Transfer{FD: s.fd, Data: data}
	t.Run(ring.Sending)
	return t.N
}

// Write leaves the waiting to Go's poller, so a slow reader holds up nobody.
func (s *polledSocket) Write(data []byte) (int, error) {
	s.mu.Lock()
	if s.file == nil && !s.released {
		s.file = os.NewFile(uintptr(s.fd), "socket")
	}
	file := s.file // A nil one refuses to write.
	s.mu.Unlock()
	return file.Write(data)
}

// Close ends the connection, which both the poller and a waiting Write notice.
func (s *polledSocket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.released {
		return net.ErrClosed
	}
	return unix.Shutdown(s.fd, unix.SHUT_RDWR)
}

func (s *polledSocket) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.released = true
	if s.file != nil {
		_ = s.file.Close()
	} else {
		_ = unix.Close(s.fd)
	}
}
