// Package transport owns the server's sockets: listening, TLS, dialling other nodes,
// reading requests and sending replies. It runs no command, and leaves that to an Executor.
//
// The methods that read the configuration need the executor's lock, which is all
// of Network's unless a comment says otherwise.
package transport

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/config"
)

// Executor runs what connections receive. Its methods, and a Session's, are called without its lock.
type Executor interface {
	// Connect begins a session, if only to refuse the client.
	Connect(*Conn) Session
	// TurnedAway counts a client for which there was no descriptor.
	TurnedAway()
	// HungUp hears that a client's input ends with what has arrived. It returns the connection
	// unless that is the end of the client, and whether its last commands could run now.
	HungUp(id int64) (conn *Conn, canRun bool)
	// Deliver sends replies, for which it may wait on a disk. It returns deliveries emptied.
	Deliver(deliveries []Delivery) []Delivery
}

// Session is the executor's side of one connection.
type Session interface {
	// Serve runs the requests that have arrived, of which so many bytes are new, and adds the
	// replies to turn. It reports whether it stopped only to let others run, or for good.
	Serve(received int, ended bool, turn *Turn) (more, closing bool)
	// Warm prepares for the first requests of connections, this one first, that are about to be served.
	Warm([]*Conn)
	Close()
}

// Turn gathers the replies of the sessions that one goroutine serves before it sends any.
type Turn struct {
	Deliveries []Delivery
	// AwaitsDisk says that delivering them will wait for a sync.
	AwaitsDisk bool
	// ServeOthers, if the goroutine has other connections, lets a long command give them a turn.
	ServeOthers func()
}

// Output counts what clients were sent. It needs no lock.
type Output struct {
	Bytes, Writes atomic.Int64
}

// Network is one server's listeners and connections.
type Network struct {
	// FreePort and FreeTLSPort let the system choose those ports. Set them before Listen.
	FreePort, FreeTLSPort bool
	// SpareProcessor lets the poller keep one of Go's processors to itself. Set it before Listen.
	SpareProcessor bool
	Output         Output

	ctx      context.Context
	config   *config.Config
	log      *slog.Logger
	executor Executor
	workers  sync.WaitGroup

	tcp  []net.Listener // the plain ones first
	unix net.Listener
	// adopt hands a plain connection to the poller, if there is one.
	adopt        func(net.Conn) net.Conn
	stopPoller   func()
	sendTogether func([]Delivery) // nil without a poller
	hangUps      *hangUps

	// The accepting goroutines read these without the lock.
	tlsConfig                       atomic.Pointer[tls.Config]
	keepAlive, keptForNodes, lastID atomic.Int64
}

// New returns a Network that opens nothing before Listen. The end of ctx closes its connections.
func New(ctx context.Context, cfg *config.Config, log *slog.Logger, executor Executor) *Network {
	n := &Network{ctx: ctx, config: cfg, log: log, executor: executor}
	cfg.OnChange(n.checkMaxClients, "maxclients")
	cfg.OnChange(n.logging(n.loadTLS, errTLSSettings), tlsDirectives...)
	cfg.OnChange(n.logging(n.relisten, errPort), "port", "tls-port")
	cfg.OnChange(n.logging(n.relisten, errBind), "bind")
	cfg.Follow(func() { n.keepAlive.Store(int64(cfg.TCPKeepAlive)) }, "tcp-keepalive")
	return n
}

// The refusals of CONFIG SET, in Redis's words.
const (
	errTLSSettings = resp.ServerError("Unable to update TLS configuration. Check server logs.")
	errPort        = resp.ServerError("Unable to listen on this port. Check server logs.")
	errBind        = resp.ServerError("Failed to bind to specified addresses.")
)

// logging returns an apply that logs the cause of its failure, and returns refusal in its place.
func (n *Network) logging(apply func() error, refusal error) func() error {
	return func() error {
		if err := apply(); err != nil {
			n.log.Warn("cannot change a setting of the network", "cause", err)
			return refusal
		}
		return nil
	}
}

// Wait returns once every connection has ended. It must be called without the lock.
func (n *Network) Wait() {
	n.workers.Wait()
	if n.stopPoller != nil {
		n.stopPoller()
	}
}
