// Package endpoint owns the way to a server: its address, TLS and login, the
// dialling, and what to tell a user when that fails. It guards nothing.
package endpoint

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/secret"
)

// Endpoint is how to reach a server and log in.
type Endpoint struct {
	// Network is "tcp" or "unix".
	Network, Addr  string
	TLS            *tls.Config
	DB             int
	User, Password string
	// PasswordIsOptional marks one from the environment, which may be meant for another server.
	PasswordIsOptional bool
	// Timeout bounds a connection attempt and each reply.
	Timeout time.Duration
	// Secrets are the passwords that the server may repeat.
	Secrets []string
	// Sentinels, unless nil, are asked for the server's address at each dial.
	Sentinels *Sentinels
}

// Link describes a connection. The zero value is RESP2 to the target itself,
// logged in and on the target's database.
type Link struct {
	// Protocol 3 sends HELLO 3. If the server refuses, the error is a resp.ServerError.
	Protocol int
	// Node is the host:port of another node of the same deployment.
	Node string
	// Bare sends nothing on connecting, not even the password.
	Bare bool
}

// Dial opens a socket that is ready for requests.
func (e *Endpoint) Dial(ctx context.Context, link Link) (net.Conn, error) {
	socket, err := e.socket(ctx, link.Node)
	if err != nil || link.Bare {
		return socket, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	if err := e.greet(socket, link.Protocol); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return socket, nil
}

func (e *Endpoint) socket(ctx context.Context, node string) (_ net.Conn, err error) {
	if node == "" {
		if node, err = e.Primary(ctx); err != nil {
			return nil, err
		}
	}
	network, addr := e.Network, e.Addr
	if node != addr {
		network, addr = "tcp", node
	}
	if e.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.Timeout)
		defer cancel()
	}
	plain, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil || e.TLS == nil {
		return plain, err
	}
	secure := tls.Client(&Transport{plain}, e.tlsFor(addr))
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
		return nil, err
	}
	return secure, nil
}

// Transport is the NetConn of every TLS connection. The connection's owner may
// replace what is in it, to move the records by an event loop of its own.
type Transport struct{ net.Conn }

func (e *Endpoint) greet(socket net.Conn, protocol int) error {
	conn := resp.NewConn(socket, e.Timeout)
	if auth := e.Auth(); auth != nil {
		reply, err := conn.Do(auth...)
		if err != nil {
			return err
		}
		if reply.IsError() {
			return fmt.Errorf("login refused: %w", resp.ServerError(secret.Hide(reply.Text, e.Secrets)))
		}
	}
	if protocol == 3 {
		if _, err := conn.Must("HELLO", "3"); err != nil {
			return fmt.Errorf("HELLO 3: %w", err)
		}
	}
	if db := e.DB; db != 0 {
		if _, err := conn.Must("SELECT", strconv.Itoa(db)); err != nil {
			return fmt.Errorf("cannot select database %d: %w", db, err)
		}
	}
	return socket.SetDeadline(time.Time{})
}

// Auth returns the AUTH command, or nil if none is needed.
func (e *Endpoint) Auth() []string {
	switch {
	case e.User != "":
		return []string{"AUTH", e.User, e.Password}
	case e.Password != "":
		return []string{"AUTH", e.Password}
	default:
		return nil
	}
}

// Control opens a connection for respgauge's own commands, which ends with ctx.
func (e *Endpoint) Control(ctx context.Context, node string) (*resp.Conn, error) {
	socket, err := e.Dial(ctx, Link{Node: node})
	if err != nil {
		return nil, err
	}
	return resp.NewConn(resp.Bind(ctx, socket), e.Timeout), nil
}

// Ask sends one request on a connection of its own.
func (e *Endpoint) Ask(ctx context.Context, node string, request ...string) (resp.Value, error) {
	conn, err := e.Control(ctx, node)
	if err != nil {
		return resp.Value{}, err
	}
	defer conn.Close()
	return conn.Do(request...)
}

// DropUnneededPassword forgets an optional password if the server answers without it.
func (e *Endpoint) DropUnneededPassword(ctx context.Context) error {
	if !e.PasswordIsOptional || e.Password == "" || e.User != "" {
		return nil
	}
	socket, err := e.socket(ctx, "")
	if err != nil {
		return err
	}
	conn := resp.NewConn(resp.Bind(ctx, socket), e.Timeout)
	defer conn.Close()
	reply, err := conn.Do("PING")
	if !reply.IsError() {
		e.Password = ""
	}
	return err
}

// Hint puts a failure to reach the server in the user's terms, or returns "".
func (e *Endpoint) Hint(err error) string {
	var (
		timeout  net.Error
		protocol resp.ProtocolError
		notTLS   tls.RecordHeaderError
		unknown  *tls.CertificateVerificationError
		lookup   *net.DNSError
		reply    resp.ServerError
	)
	tlsHint := " (if it uses TLS, the scheme is rediss://)"
	if e.TLS != nil {
		tlsHint = " (if it does not use TLS, the scheme is redis://)"
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused: nothing listens there"
	case errors.Is(err, syscall.ENOENT) && e.Network == "unix":
		return "no such socket: nothing listens there"
	case errors.As(err, &lookup):
		return "cannot find the host: " + lookup.Err
	case errors.As(err, &timeout) && timeout.Timeout():
		return fmt.Sprintf("no answer within %v%s", e.Timeout, tlsHint)
	case errors.As(err, &protocol):
		return "the server does not speak RESP: " + secret.Hide(string(protocol), e.Secrets)
	case errors.As(err, &notTLS):
		return "the server does not speak TLS" + tlsHint
	case errors.As(err, &unknown):
		return fmt.Sprintf("its TLS certificate is not trusted (see --cacert and --sni): %v", unknown.Err)
	case resp.HungUp(err):
		return "the server closed the connection without a reply" + tlsHint
	case errors.As(err, &reply) && reply.Code() == "NOAUTH":
		return "the server needs a password: set REDISCLI_AUTH, or pass -a PASSWORD"
	}
	return ""
}
