package sentinel

import (
	"context"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

const (
	// maxPending is how many requests may wait on a node that does not answer.
	maxPending  = 100
	dialTimeout = 5 * time.Second
)

// link is the state of a node's command connection.
type link struct {
	// stop ends the node's goroutines. It is nil until they run.
	stop context.CancelFunc
	// queue is nil while there is no connection, and dies with it, so that no
	// order is carried out long after it was given.
	queue   chan request
	hangUp  func()
	pending int
	since   time.Time
	localIP string
}

// request is commands that are sent in one write.
type request struct {
	commands [][]string
	// handle, if set, gets the last reply under the lock.
	handle func(resp.Value)
}

func (l *link) connected() bool {
	return l.queue != nil
}

// close ends the connections. The next poll of the node opens new ones.
func (l *link) close() {
	if l.stop != nil {
		l.stop()
	}
	*l = link{}
}

// send reports whether the commands were queued.
func (n *node) send(handle func(resp.Value), commands ...[]string) bool {
	select {
	case n.link.queue <- request{commands, handle}:
		n.link.pending++
		return true
	default:
		return false
	}
}

// connect starts the node's goroutines, unless they run.
func (n *node) connect() {
	if n.link.stop != nil {
		return
	}
	server := n.g.s.server
	ctx, stop := context.WithCancel(server.Context())
	n.link.stop = stop
	server.Go(func() { n.redial(ctx, n.carryCommands) })
	if n.role != sentinelRole {
		server.Go(func() { n.redial(ctx, n.listenForHellos) })
	}
}

// locked runs work under the lock, unless the link was closed meanwhile.
func (n *node) locked(ctx context.Context, work func()) {
	n.g.s.server.Do(func() {
		if ctx.Err() == nil {
			work()
		}
	})
}

// redial gives use one connection after another, at most two in a ping period.
func (n *node) redial(ctx context.Context, use func(context.Context, net.Conn)) {
	for ctx.Err() == nil {
		var next time.Time
		var addr string
		n.locked(ctx, func() {
			next = time.Now().Add(n.pingPeriod() / 2)
			addr = net.JoinHostPort(n.addr.host, n.addr.port)
		})
		attempt, cancel := context.WithTimeout(ctx, dialTimeout)
		socket, err := n.g.s.dial(attempt, addr)
		cancel()
		if err == nil {
			release := context.AfterFunc(ctx, func() { _ = socket.Close() })
			use(ctx, socket)
			release()
			_ = socket.Close()
		}
		engine.Sleep(ctx, time.Until(next))
	}
}

func (n *node) carryCommands(ctx context.Context, socket net.Conn) {
	queue := make(chan request, maxPending)
	n.locked(ctx, func() { n.opened(socket, queue) })
	defer n.locked(ctx, n.lost)
	for conn := resp.NewConn(socket, 0); ; {
		select {
		case <-ctx.Done():
			return
		case next := <-queue:
			reply, err := exchange(conn, next.commands)
			if err != nil {
				return
			}
			n.locked(ctx, func() {
				n.link.pending--
				if next.handle != nil {
					next.handle(reply)
				}
			})
		}
	}
}

func (n *node) opened(socket net.Conn, queue chan request) {
	l := &n.link
	l.queue, l.since, l.hangUp = queue, time.Now(), func() { _ = socket.Close() }
	l.localIP, _, _ = net.SplitHostPort(socket.LocalAddr().String())
	n.addr.ip, _, _ = net.SplitHostPort(socket.RemoteAddr().String())
	n.send(nil, n.greeting("cmd")...)
	n.pingedAt, n.infoAskedAt, n.helloSentAt = time.Time{}, time.Time{}, time.Time{}
	n.poll()
}

func (n *node) lost() {
	n.link.queue, n.link.pending = nil, 0
	if n.owingSince.IsZero() {
		n.owingSince = time.Now()
	}
}

func (n *node) listenForHellos(ctx context.Context, socket net.Conn) {
	// This sentinel's own hellos come back here, so silence means a dead link.
	const missedHellos = 3
	conn := resp.NewConn(socket, 0)
	var commands [][]string
	n.locked(ctx, func() {
		conn.Timeout = max(missedHellos*n.g.s.periods.hello, dialTimeout)
		commands = append(n.greeting("pubsub"), n.command("SUBSCRIBE", helloChannel))
	})
	message, err := exchange(conn, commands)
	for ; err == nil && !message.IsError(); message, err = conn.Receive() {
		if words := message.Texts(); len(words) == 3 && words[0] == "message" {
			n.locked(ctx, func() { n.g.s.hear(words[2]) })
		}
	}
}

// greeting logs in and names the connection.
func (n *node) greeting(purpose string) [][]string {
	s := n.g.s
	user, password := n.g.user, n.g.password
	if n.role == sentinelRole {
		if user, password = s.settings.user, s.settings.password; password == "" {
			user, password = "", s.server.Config.RequirePass
		}
	}
	commands := append(transport.LoginCommands(user, password), []string{"CLIENT", "SETNAME", "sentinel-" + s.id[:8] + "-" + purpose})
	for i, words := range commands {
		commands[i] = n.command(words...)
	}
	return commands
}

// exchange returns the reply to the last command.
func exchange(conn *resp.Conn, commands [][]string) (reply resp.Value, err error) {
	var wire []byte
	for _, command := range commands {
		wire = resp.AppendCommand(wire, command...)
	}
	_, err = conn.Write(wire)
	for i := 0; i < len(commands) && err == nil; i++ {
		reply, err = conn.Receive()
	}
	return reply, err
}
