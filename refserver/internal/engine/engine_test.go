package engine

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/config"
)

// newTestServer has only ECHO, which panics half way through a reply of "panic".
func newTestServer(t *testing.T, args ...string) *Server {
	return newTestServerIn(t, Environment{}, args...)
}

func newTestServerIn(t *testing.T, env Environment, args ...string) *Server {
	env.Config = config.New()
	if err := env.Config.ReadArgs(args, nil); err != nil {
		t.Fatal(err)
	}
	s := New(env)
	err := s.Assemble(Parts{Handlers: Handlers{"echo": func(c *Call) error {
		if Is(c.Args[0], "panic") {
			c.Reply.Array(2)
			panic("in a handler")
		}
		c.Reply.Bulk(c.Args[0])
		return nil
	}}})
	if err != nil {
		t.Fatal(err)
	}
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
	s.Network.Serve(pipeFrom{far, ip}, nil)
	return resp.NewConn(near, 30*time.Second)
}

func expectEcho(t *testing.T, conn *resp.Conn, text, want string) {
	t.Helper()
	if reply, err := conn.Do("ECHO", text); err != nil || !strings.HasPrefix(reply.Text, want) {
		t.Errorf("ECHO %s: got %v, %v; want %q", text, reply, err, want)
	}
}

func TestTheCommandJustSentCanBeReplacedOrRemoved(t *testing.T) {
	s := newTestServer(t)
	conn := connectFrom(s, "127.0.0.1")
	expectEcho(t, conn, "old", "old")
	s.Do(func() {
		s.Commands.Add(s.Commands.Find("echo").Command, Handlers{"echo": func(*Call) error { return Error("NEW") }})
	})
	expectEcho(t, conn, "old", "NEW")
	s.Do(func() { s.Commands.Remove("echo") })
	expectEcho(t, conn, "old", "ERR unknown command")
}

func TestEachClockMovesOnlyItsOwnTime(t *testing.T) {
	var dataAhead, networkAhead int64
	s := newTestServerIn(t, Environment{
		DataClock:    func(actual int64) int64 { return actual + dataAhead },
		NetworkClock: func(actual int64) int64 { return actual + networkAhead },
	}, "--timeout", "3600")
	conn := connectFrom(s, "127.0.0.1")
	expectEcho(t, conn, "first", "first")
	for _, step := range []struct {
		ahead   *int64
		clients int
	}{{&dataAhead, 1}, {&networkAhead, 0}} {
		s.Do(func() { *step.ahead = int64(24 * time.Hour) })
		s.Do(func() {
			(&housekeeper{Server: s}).tick()
			if hours := time.Until(time.UnixMilli(s.Keys.Now)).Round(time.Hour).Hours(); hours != 24 || len(s.Clients.All()) != step.clients {
				t.Errorf("the keys are %v hours ahead, with %d clients; want 24 and %d", hours, len(s.Clients.All()), step.clients)
			}
		})
	}
}

func TestTheSeedFixesIDsAndChoices(t *testing.T) {
	draw := func(seed byte) string {
		s := newTestServerIn(t, Environment{Seed: [32]byte{seed}})
		return fmt.Sprint(s.RunID, s.NewID(), s.Keys.Rand.Uint64())
	}
	if first := draw(1); first != draw(1) || first == draw(2) {
		t.Error("one seed gives two runs, or two seeds give one")
	}
	if first := draw(0); first == draw(0) {
		t.Error("two servers without a seed are alike")
	}
}

// faultyObserver panics after an ECHO of "observer".
type faultyObserver struct{}

func (faultyObserver) BeforeCall(*Call) {}
func (faultyObserver) Settled()         {}
func (faultyObserver) AfterCall(c *Call) {
	if Is(c.Args[0], "observer") {
		panic("in an observer")
	}
}

func TestPanicHarmsNoOtherClient(t *testing.T) {
	s := newTestServer(t)
	s.CallObservers = []CallObserver{faultyObserver{}}
	unlucky, other := connectFrom(s, "127.0.0.1"), connectFrom(s, "127.0.0.1")
	expectEcho(t, unlucky, "panic", "ERR internal error")
	expectEcho(t, unlucky, "in step", "in step")
	if reply, err := unlucky.Do("ECHO", "observer"); err == nil {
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
	s.Do(func() { s.Users = loginRequired{} })
	expectEcho(t, connectFrom(s, elsewhere), "guarded", "NOAUTH")
}

type loginRequired struct{ noLogins }

func (loginRequired) Required() bool { return true }
