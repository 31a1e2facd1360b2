package engine

import (
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/config"
)

// newTestServer has only ECHO, which panics half way through a reply of "panic".
func newTestServer(t *testing.T, args ...string) *Server {
	cfg := config.New()
	if err := cfg.ReadArgs(args, nil); err != nil {
		t.Fatal(err)
	}
	s, err := New(cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	s.AddCommand(catalog.For(catalog.Redis72).Lookup("echo"), Handlers{"echo": func(c *Call) error {
		if Is(c.Args[0], "panic") {
			c.Reply.Array(2)
			panic("in a handler")
		}
		c.Reply.Bulk(c.Args[0])
		return nil
	}})
	t.Cleanup(func() {
		_ = s.Stop(Shutdown{})
		s.Wait()
	})
	return s
}

// pipeFrom is a connection in memory that claims to come from an address.
type pipeFrom struct {
	net.Conn
	ip string
}

func (p pipeFrom) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(p.ip)} }

func connectFrom(s *Server, ip string) *resp.Conn {
	near, far := net.Pipe()
	s.Go(func() { s.serve(s.lastClientID.Add(1), pipeFrom{far, ip}, nil) })
	return resp.NewConn(near, 30*time.Second)
}

func expectEcho(t *testing.T, conn *resp.Conn, text, want string) {
	t.Helper()
	if reply, err := conn.Do("ECHO", text); err != nil || !strings.HasPrefix(reply.Text, want) {
		t.Errorf("ECHO %s: got %v, %v; want %q", text, reply, err, want)
	}
}

func TestTheCommandJustSentCanBeReplacedOrRemoved(t *testing.T) {
	for _, remove := range []func(*Server){func(s *Server) { s.RemoveCommand("echo") }, func(s *Server) { s.KeepCommands() }} {
		s := newTestServer(t)
		conn := connectFrom(s, "127.0.0.1")
		expectEcho(t, conn, "old", "old")
		s.lock()
		s.AddCommand(s.Command("echo").Command, Handlers{"echo": func(c *Call) error {
			c.Reply.Text("new")
			return nil
		}})
		s.unlock(nil)
		expectEcho(t, conn, "old", "new")
		s.lock()
		remove(s)
		s.unlock(nil)
		expectEcho(t, conn, "old", "ERR unknown command")
	}
}

func TestPanicHarmsNoOtherClient(t *testing.T) {
	s := newTestServer(t)
	s.Hooks.After = append(s.Hooks.After, func(c *Call) {
		if Is(c.Args[0], "hook") {
			panic("in a hook")
		}
	})
	unlucky, other := connectFrom(s, "127.0.0.1"), connectFrom(s, "127.0.0.1")
	expectEcho(t, unlucky, "panic", "ERR internal error")
	expectEcho(t, unlucky, "in step", "in step")
	if reply, err := unlucky.Do("ECHO", "hook"); err == nil {
		t.Errorf("got %v, want a closed connection", reply)
	}
	expectEcho(t, other, "alive", "alive")
}

func TestProtectedMode(t *testing.T) {
	const elsewhere = "192.0.2.1"
	s := newTestServer(t)
	if reply, _ := connectFrom(s, elsewhere).Receive(); !strings.HasPrefix(reply.Text, "DENIED") {
		t.Errorf("a stranger got %v", reply)
	}
	expectEcho(t, connectFrom(s, "::1"), "local", "local")
	expectEcho(t, connectFrom(newTestServer(t, "--protected-mode", "no"), elsewhere), "open", "open")
	s.Do(func() { s.Auth = loginRequired{} })
	expectEcho(t, connectFrom(s, elsewhere), "guarded", "NOAUTH")
}

type loginRequired struct{ noLogins }

func (loginRequired) Required() bool { return true }
