package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// listeners are the sockets that accept clients.
type listeners struct {
	tcp      []net.Listener // the plain ones first
	unix     net.Listener
	freePort bool
	// adopt hands a plain connection to the poller, if there is one.
	adopt      func(net.Conn) net.Conn
	stopPoller func()

	// The accepting goroutines read these without the lock.
	tls          atomic.Pointer[tls.Config]
	keepAlive    atomic.Int64
	keptForNodes atomic.Int64
}

// UseFreePort makes Start let the system choose the port. Call it before.
func (s *Server) UseFreePort() {
	s.listeners.freePort = true
}

// Addrs returns the addresses that the server listens on: plain TCP, then TLS,
// then the Unix socket.
func (s *Server) Addrs() []string {
	var addrs []string
	for _, l := range s.listeners.tcp {
		addrs = append(addrs, l.Addr().String())
	}
	if l := s.listeners.unix; l != nil {
		addrs = append(addrs, l.Addr().String())
	}
	return addrs
}

// Path resolves a file's name against the dir directive.
func (s *Server) Path(name string) string {
	return s.Config.Path(name)
}

func (s *Server) listen() error {
	if err := s.fitMaxClients(); err != nil {
		return err
	}
	if err := s.startPoller(); err != nil {
		return err
	}
	if err := s.listenTCP(); err != nil {
		return err
	}
	if name := s.Config.UnixSocket; name != "" {
		if err := s.listenUnix(s.Path(name)); err != nil {
			return fmt.Errorf("unixsocket: %w", err)
		}
	}
	if len(s.Addrs()) == 0 {
		return errors.New("nothing to listen on: set port, tls-port or unixsocket, and bind to an address of this machine")
	}
	return nil
}

func (s *Server) relisten() error {
	s.closeTCP()
	return s.listenTCP()
}

func (s *Server) listenTCP() error {
	if err := s.loadTLS(); err != nil {
		return err
	}
	if s.Config.Port != 0 || s.listeners.freePort {
		if err := s.listenOn("port", s.Config.Port); err != nil {
			return err
		}
	}
	if s.Config.TLSPort == 0 {
		return nil
	}
	return s.listenOn("tls-port", s.Config.TLSPort)
}

// Bind opens a port on one address of bind. If a leading "-" makes the address
// optional and the machine lacks it, there is neither a listener nor an error.
func (s *Server) Bind(host, port string) (net.Listener, error) {
	host, optional := strings.CutPrefix(host, "-")
	network := "tcp4"
	if strings.Contains(host, ":") {
		network = "tcp6"
	}
	l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(s.ctx, network, net.JoinHostPort(strings.TrimSuffix(host, "*"), port))
	if err != nil && optional && !errors.Is(err, syscall.EADDRINUSE) {
		return nil, nil
	}
	return l, err
}

// listenOn opens a port on each address of bind. If the system chooses it, the directive records which.
func (s *Server) listenOn(directive string, number int64) error {
	port := strconv.FormatInt(number, 10)
	for _, host := range s.Config.Bind {
		l, err := s.Bind(host, port)
		if err != nil {
			return err
		}
		if l == nil {
			continue
		}
		s.listeners.tcp, s.listeners.freePort = append(s.listeners.tcp, l), false
		s.Go(func() { s.acceptClients(l, directive == "tls-port") })
		_, port, _ = net.SplitHostPort(l.Addr().String())
		_ = s.Config.Set(directive, port) // It is a valid port.
	}
	return nil
}

func (s *Server) listenUnix(path string) error {
	// A socket that a crash left behind is in the way, but one in use is not ours to take.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := (&net.Dialer{}).DialContext(s.ctx, "unix", path); err == nil {
			_ = conn.Close()
		} else {
			_ = os.Remove(path)
		}
	}
	l, err := (&net.ListenConfig{}).Listen(s.ctx, "unix", path)
	if err != nil {
		return err
	}
	s.listeners.unix = l
	if mode, _ := strconv.ParseUint(s.Config.UnixSocketPerm, 8, 32); mode != 0 {
		if err := os.Chmod(path, fs.FileMode(mode)); err != nil {
			return err
		}
	}
	s.Go(func() { s.acceptClients(l, false) })
	return nil
}

// Accept hands each connection of another node to serve, until the listener is
// closed. It must be called without the lock.
func (s *Server) Accept(l net.Listener, serve func(net.Conn)) {
	s.accept(l, func(conn net.Conn) {
		if !isAmongHighest(descriptor(conn), keptForFiles) {
			serve(conn)
			return
		}
		_ = conn.Close()
		s.Log.Warn("cannot accept a connection", "cause", errNoDescriptor)
	})
}

func (s *Server) accept(l net.Listener, serve func(net.Conn)) {
	const retryAfter = 100 * time.Millisecond
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Most likely there are no more file descriptors, until a client leaves.
			s.Log.Warn("cannot accept a connection", "cause", err)
			time.Sleep(retryAfter)
			continue
		}
		idle := time.Duration(s.listeners.keepAlive.Load()) * time.Second
		if tcp, ok := conn.(*net.TCPConn); ok && idle > 0 {
			_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: idle, Interval: idle / 3, Count: 3})
		}
		serve(conn)
	}
}

func (s *Server) acceptClients(l net.Listener, secure bool) {
	s.accept(l, func(conn net.Conn) {
		var config *tls.Config
		if secure {
			config = s.listeners.tls.Load()
		} else if adopt := s.listeners.adopt; adopt != nil {
			conn = adopt(conn)
		}
		if isAmongHighest(descriptor(conn), keptFromClients+int(s.listeners.keptForNodes.Load())) {
			s.turnAway(conn, secure)
			return
		}
		id := s.lastClientID.Add(1) // here, so that IDs are in the order of arrival
		s.Go(func() { s.serve(id, conn, config) })
	})
}

// turnAway frees a client's descriptor before the next is accepted, so there is no time for a TLS handshake.
func (s *Server) turnAway(conn net.Conn, secure bool) {
	if !secure {
		nonblockingWriter(conn)(resp.AppendLine(nil, resp.Error, errMaxClients))
	}
	_ = conn.Close()
	if polled, ok := conn.(polledConn); ok {
		polled.release()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Stats.RejectedConnections++
}

func (s *Server) closeTCP() {
	for _, l := range s.listeners.tcp {
		_ = l.Close()
	}
	s.listeners.tcp = nil
}

func (s *Server) closeListeners() {
	s.closeTCP()
	if s.listeners.unix != nil {
		_ = s.listeners.unix.Close()
	}
}
