package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// Addrs returns the addresses that the server listens on: plain TCP, then TLS,
// then the Unix socket.
func (n *Network) Addrs() []string {
	var addrs []string
	for _, l := range n.tcp {
		addrs = append(addrs, l.Addr().String())
	}
	if l := n.unix; l != nil {
		addrs = append(addrs, l.Addr().String())
	}
	return addrs
}

// Listeners describes them as INFO does: one for each kind of connection that is served.
func (n *Network) Listeners() []string {
	cfg := n.config
	var listeners []string
	onPort := func(kind string, port int64) {
		if port != 0 {
			listeners = append(listeners, "name="+kind+",bind="+strings.Join(cfg.Bind, ",bind=")+",port="+strconv.FormatInt(port, 10))
		}
	}
	onPort("tcp", cfg.Port)
	if cfg.UnixSocket != "" {
		listeners = append(listeners, "name=unix,bind="+cfg.UnixSocket)
	}
	onPort("tls", cfg.TLSPort)
	return listeners
}

// Listen opens the ports and the Unix socket, and accepts clients.
func (n *Network) Listen() error {
	if err := n.fitMaxClients(); err != nil {
		return err
	}
	if err := n.startPoller(); err != nil {
		return err
	}
	if err := n.listenTCP(); err != nil {
		return err
	}
	n.FreePort, n.FreeTLSPort = false, false // From now on, zero closes a port.
	if name := n.config.UnixSocket; name != "" {
		if err := n.listenUnix(n.config.Path(name)); err != nil {
			return fmt.Errorf("unixsocket: %w", err)
		}
	}
	if len(n.Addrs()) == 0 {
		return errors.New("nothing to listen on: set port, tls-port or unixsocket, and bind to an address of this machine")
	}
	return nil
}

func (n *Network) relisten() error {
	n.closeTCP()
	return n.listenTCP()
}

func (n *Network) listenTCP() error {
	if err := n.loadTLS(); err != nil {
		return err
	}
	if n.config.Port != 0 || n.FreePort {
		if err := n.listenOn("port", n.config.Port); err != nil {
			return err
		}
	}
	if n.config.TLSPort == 0 && !n.FreeTLSPort {
		return nil
	}
	return n.listenOn("tls-port", n.config.TLSPort)
}

// Bind opens a port on one address of bind. If a leading "-" makes the address
// optional and the machine lacks it, there is neither a listener nor an error.
func (n *Network) Bind(host, port string) (net.Listener, error) {
	host, optional := strings.CutPrefix(host, "-")
	network := "tcp4"
	if strings.Contains(host, ":") {
		network = "tcp6"
	}
	l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(n.ctx, network, net.JoinHostPort(strings.TrimSuffix(host, "*"), port))
	if err != nil && optional && !errors.Is(err, syscall.EADDRINUSE) {
		return nil, nil
	}
	return l, err
}

// listenOn opens a port on each address of bind. If the system chooses it, the directive records which.
func (n *Network) listenOn(directive string, number int64) error {
	port := strconv.FormatInt(number, 10)
	for _, host := range n.config.Bind {
		l, err := n.Bind(host, port)
		if err != nil {
			return err
		}
		if l == nil {
			continue
		}
		n.tcp = append(n.tcp, l)
		n.workers.Go(func() { n.acceptClients(l, directive == "tls-port") })
		_, port, _ = net.SplitHostPort(l.Addr().String())
		_ = n.config.Set(directive, port) // It is a valid port.
	}
	return nil
}

func (n *Network) listenUnix(path string) error {
	// A socket that a crash left behind is in the way, but one in use is not ours to take.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := (&net.Dialer{}).DialContext(n.ctx, "unix", path); err == nil {
			_ = conn.Close()
		} else {
			_ = os.Remove(path)
		}
	}
	l, err := (&net.ListenConfig{}).Listen(n.ctx, "unix", path)
	if err != nil {
		return err
	}
	n.unix = l
	if mode, _ := strconv.ParseUint(n.config.UnixSocketPerm, 8, 32); mode != 0 {
		if err := os.Chmod(path, fs.FileMode(mode)); err != nil {
			return err
		}
	}
	n.workers.Go(func() { n.acceptClients(l, false) })
	return nil
}

// Accept hands each connection of another node to serve, until the listener is
// closed. It must be called without the lock.
func (n *Network) Accept(l net.Listener, serve func(net.Conn)) {
	n.accept(l, func(conn net.Conn) {
		if !isAmongHighest(descriptor(conn), keptForFiles) {
			serve(conn)
			return
		}
		_ = conn.Close()
		n.log.Warn("cannot accept a connection", "cause", errNoDescriptor)
	})
}

func (n *Network) accept(l net.Listener, serve func(net.Conn)) {
	const retryAfter = 100 * time.Millisecond
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Most likely there are no more file descriptors, until a client leaves.
			n.log.Warn("cannot accept a connection", "cause", err)
			time.Sleep(retryAfter)
			continue
		}
		idle := time.Duration(n.keepAlive.Load()) * time.Second
		if tcp, ok := conn.(*net.TCPConn); ok && idle > 0 {
			_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: idle, Interval: idle / 3, Count: 3})
		}
		serve(conn)
	}
}

func (n *Network) acceptClients(l net.Listener, secure bool) {
	n.accept(l, func(conn net.Conn) {
		var config *tls.Config
		if secure {
			config = n.tlsConfig.Load()
		} else if adopt := n.adopt; adopt != nil {
			conn = adopt(conn)
		}
		if isAmongHighest(descriptor(conn), keptFromClients+int(n.keptForNodes.Load())) {
			n.turnAway(conn, secure)
			return
		}
		n.Serve(conn, config)
	})
}

// turnAway frees a client's descriptor before the next is accepted, so there is no time for a TLS handshake.
func (n *Network) turnAway(conn net.Conn, secure bool) {
	if !secure {
		nonblockingWriter(conn)(resp.AppendLine(nil, resp.Error, ErrMaxClients))
	}
	_ = conn.Close()
	if polled, ok := conn.(polledConn); ok {
		polled.release()
	}
	n.executor.TurnedAway()
}

func (n *Network) closeTCP() {
	for _, l := range n.tcp {
		_ = l.Close()
	}
	n.tcp = nil
}

// StopListening leaves the connections open.
func (n *Network) StopListening() {
	n.closeTCP()
	if n.unix != nil {
		_ = n.unix.Close()
	}
}
