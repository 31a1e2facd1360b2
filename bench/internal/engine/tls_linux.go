package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/ring"
)

// secureSocket is TLS over an epollSocket. Records are sealed and opened on the
// loop, so they share its system calls and wake no goroutine.
type secureSocket struct {
	conn    *tls.Conn
	records *records
}

// records is what TLS takes for its connection, and never waits.
type records struct {
	net.Conn // closed, and kept for its addresses
	socket   *epollSocket
	unread   []byte
}

func (r *records) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		// After a temporary error, TLS keeps the part of a record that it has.
		return 0, unix.EAGAIN
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *records) Write(data []byte) (int, error) {
	if err := r.socket.write(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (*records) SetWriteDeadline(time.Time) error { return nil }

func (p *epoll) attachSecure(l *link, conn *tls.Conn) (socket, error) {
	transport, ok := conn.NetConn().(*endpoint.Transport)
	if !ok {
		_ = conn.Close()
		return nil, fmt.Errorf("TLS over a %T cannot be polled", conn.NetConn())
	}
	plain, err := p.attachPlain(l, transport.Conn)
	if err != nil {
		return nil, err
	}
	plain.secure = &secureSocket{conn, &records{Conn: transport.Conn, socket: plain}}
	transport.Conn = plain.secure.records
	return plain.secure, nil
}

// received opens the records that have arrived, and hands over what they hold.
func (s *secureSocket) received(data []byte, now int64) {
	p, l := s.records.socket.poller, s.records.socket.link
	s.records.unread = data
	for l.socket == socket(s) {
		n, err := s.open(p.opened[:])
		if n > 0 {
			p.worker.received(l, p.opened[:n], now)
		}
		if errors.Is(err, unix.EAGAIN) {
			return
		}
		if err != nil && l.socket == socket(s) {
			p.worker.broken(l, err)
		}
	}
}

// open fills text, or else returns the error that stopped it.
func (s *secureSocket) open(text []byte) (n int, err error) {
	for n < len(text) && err == nil {
		var more int
		more, err = s.conn.Read(text[n:])
		n += more
	}
	return n, err
}

func (s *secureSocket) write(data []byte) error {
	_, err := s.conn.Write(data)
	return err
}

func (s *secureSocket) close() {
	plain := s.records.socket
	// The farewell must not take requests with it that were given up.
	if len(plain.unsent) == 0 && s.conn.CloseWrite() == nil && len(plain.unsent) > 0 {
		farewell := ring.Transfer{FD: plain.fd, Data: plain.unsent}
		farewell.Run(ring.Sending)
	}
	plain.close()
}
