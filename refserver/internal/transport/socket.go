package transport

import (
	"net"
	"syscall"
)

// polledConn is a connection that a poller reads, in place of its own goroutine.
type polledConn interface {
	net.Conn
	// converse is Conn.converse.
	converse(*Conn)
	// wake is Conn.Wake.
	wake()
	tryWrite([]byte) int
	control(use func(fd int))
	// release frees the descriptor, which Close does not, after converse.
	release()
}

// rawConn returns nil unless conn is a bare socket in Go's own poller.
func rawConn(conn net.Conn) syscall.RawConn {
	if socket, ok := conn.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}

// control calls use with a socket's descriptor, unless it has none or is closed.
func control(socket net.Conn, use func(fd int)) {
	if polled, ok := socket.(polledConn); ok {
		polled.control(use)
	} else if raw := rawConn(socket); raw != nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// descriptor returns a socket's file descriptor, or -1.
func descriptor(socket net.Conn) int {
	number := -1
	control(socket, func(fd int) { number = fd })
	return number
}

// nonblockingWriter returns a function that writes as much as the socket takes
// at once, or nil if conn is not a bare socket. An error counts as nothing
// written, and is left for a blocking write to find.
func nonblockingWriter(conn net.Conn) func([]byte) int {
	if polled, ok := conn.(polledConn); ok {
		return polled.tryWrite
	}
	raw := rawConn(conn)
	if raw == nil {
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
