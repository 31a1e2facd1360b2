package engine

import (
	"net"
	"syscall"
)

// polledConn is a connection that a poller reads, in place of its own goroutine.
type polledConn interface {
	net.Conn
	// converse is Server.converse.
	converse(*Client)
	// wake is link.wake.
	wake()
	tryWrite([]byte) int
	// release frees the descriptor, which Close does not, after converse.
	release()
}

// nonblockingWriter returns a function that writes as much as the socket takes
// at once, or nil if conn is not a bare socket. An error counts as nothing
// written, and is left for a blocking write to find.
func nonblockingWriter(conn net.Conn) func([]byte) int {
	if polled, ok := conn.(polledConn); ok {
		return polled.tryWrite
	}
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return nil
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil
	}
	// One closure for the life of the connection, so that no write allocates.
	var data []byte
	var written int
	write := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(p []byte) int {
		data, written = p, 0
		_ = raw.Write(write)
		data = nil
		return max(written, 0)
	}
}
