package target

import (
	"context"
	"net"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/slots"
)

// Link describes a connection.
type Link = endpoint.Link

// Dial opens a guarded connection with the strict client. A command that the
// guard stops is not sent, and fails with a *guard.RefusedError.
func (t *Target) Dial(ctx context.Context, link Link) (*resp.Conn, error) {
	socket, err := t.dialGuarded(ctx, link)
	if err != nil {
		return nil, err
	}
	return resp.NewConn(socket, t.options.Timeout), nil
}

func (t *Target) dialGuarded(ctx context.Context, link Link) (net.Conn, error) {
	db := t.DB()
	if link.Bare {
		db = 0
	}
	return t.Connect(db, func() (net.Conn, error) { return t.DialAsTyped(ctx, link) })
}

// DialLoad opens a bare socket, a *net.TCPConn, *net.UnixConn or *tls.Conn, for
// a load generator. The guard sees the templates once in place of each request,
// so a patch must keep a key's prefix. Register the keys with Own.
func (t *Target) DialLoad(ctx context.Context, link Link, templates ...[]string) (net.Conn, error) {
	for _, template := range templates {
		if err := t.Check(template...); err != nil {
			return nil, err
		}
	}
	return t.DialAsTyped(ctx, link)
}

// DialAsTyped opens a connection without the guard. It is only for commands
// that the user typed.
func (t *Target) DialAsTyped(ctx context.Context, link Link) (net.Conn, error) {
	return t.endpoint.Dial(ctx, link)
}

// Auth returns the AUTH command for the target, or nil if it needs none. A
// caller needs it after RESET, and must not show it.
func (t *Target) Auth() []string {
	return t.endpoint.Auth()
}

// Login returns the user and password, for a server or library that has to log
// in too. The caller must not show them.
func (t *Target) Login() (user, password string) {
	return t.endpoint.User, t.endpoint.Password
}

// Layout fetches which node serves which slot, in a cluster or not, and perhaps their replicas.
func (t *Target) Layout(ctx context.Context, withReplicas bool) (slots.Map, error) {
	return t.nodes.Layout(ctx, withReplicas)
}

// HasSentinels reports whether the target is whichever primary its sentinels name.
func (t *Target) HasSentinels() bool {
	return t.endpoint.Sentinels != nil
}

// Primaries fetches the host:port of each node that serves slots. There are none outside a cluster.
func (t *Target) Primaries(ctx context.Context) ([]string, error) {
	primaries, err := t.nodes.Primaries(ctx)
	return primaries, t.Explain(err)
}

// Nodes returns the nodes that held keys when last asked. A single server is the node "".
func (t *Target) Nodes() []string {
	return t.nodes.Nodes()
}

// GoRedis returns options for a go-redis client whose connections are guarded
// and that sends each command once. Its Dialer also serves for a cluster client.
//
// As a method, it would make every package that uses a Target compile thousands
// of wrappers for go-redis's types, at three seconds each.
func GoRedis(t *Target, protocol int) *redis.Options {
	return &redis.Options{
		Network:  t.endpoint.Network,
		Addr:     t.endpoint.Addr,
		Username: t.endpoint.User,
		Password: t.endpoint.Password,
		DB:       t.endpoint.DB,
		Protocol: protocol,
		Dialer: func(ctx context.Context, _, addr string) (net.Conn, error) {
			return t.dialGuarded(ctx, Link{Node: addr, Bare: true})
		},
		MaxRetries:               -1,
		DialerRetries:            1,
		ReadTimeout:              t.options.Timeout,
		WriteTimeout:             t.options.Timeout,
		ContextTimeoutEnabled:    true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}
