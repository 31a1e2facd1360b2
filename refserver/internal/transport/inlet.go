package transport

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// inlet is the socket of a connection that has a goroutine of its own. It shows
// how far that goroutine has come, since the end of a TLS stream is a record
// that only it can read. A nil inlet shows nothing.
type inlet struct {
	net.Conn
	raw   syscall.RawConn
	state atomic.Int32 // an inletState

	// These are the arguments and results of readOnce, kept here so that no read allocates.
	readOnce func(fd uintptr) bool
	data     []byte
	n        int
	err      error
}

type inletState int32

const (
	// holding is input that waits for the execution lock.
	holding inletState = iota
	// idle has dealt with all that it has read.
	idle
	// reading has taken bytes from the socket, and does not yet know what they are.
	reading
	ended
)

// newInlet returns nil if the goroutine has no socket to read.
func newInlet(socket net.Conn) *inlet {
	raw := rawConn(socket)
	if raw == nil {
		return nil
	}
	in := &inlet{Conn: socket, raw: raw}
	in.readOnce = func(fd uintptr) bool {
		in.set(reading)
		in.n, in.err = syscall.Read(int(fd), in.data)
		if errors.Is(in.err, syscall.EAGAIN) {
			in.set(idle)
			return false
		}
		return true
	}
	return in
}

func (in *inlet) SyscallConn() (syscall.RawConn, error) {
	return in.raw, nil
}

func (in *inlet) Read(data []byte) (int, error) {
	in.data = data
	err := in.raw.Read(in.readOnce)
	in.data = nil
	switch {
	case err != nil:
		return 0, err
	case in.err != nil:
		return 0, in.err
	case in.n == 0 && len(data) > 0:
		return 0, io.EOF
	}
	return in.n, nil
}

func (in *inlet) set(state inletState) {
	if in != nil {
		in.state.Store(int32(state))
	}
}

// CaughtUp says, under the executor's lock, that all the input so far has been dealt with.
func (c *Conn) CaughtUp() {
	c.in.set(idle)
}

// HasEnded reports whether the client's stream is at its end. If bytes have just
// arrived, it waits for the goroutine to read them, which takes no lock.
func (c *Conn) HasEnded() bool {
	in := c.in
	if in == nil {
		return false
	}
	for start := time.Now(); time.Since(start) < departurePatience; time.Sleep(10 * time.Microsecond) {
		unread := in.isReadable() // This comes first, since a read changes the state before it empties the socket.
		if state := inletState(in.state.Load()); state == ended || state == holding || state == idle && !unread {
			return state == ended
		}
	}
	return false
}

func (in *inlet) isReadable() bool {
	var err error
	control(in, func(fd int) { _, _, err = syscall.Recvfrom(fd, make([]byte, 1), syscall.MSG_PEEK) })
	return !errors.Is(err, syscall.EAGAIN)
}
