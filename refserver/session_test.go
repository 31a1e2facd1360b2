package refserver

import (
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/modulehost"
)

// patience is long, so that a loaded machine fails no test.
const patience = 30 * time.Second

// session is a connection whose failures fail the test.
type session struct {
	*resp.Conn
	t      *testing.T
	socket net.Conn
}

func connect(t *testing.T, addr string) *session {
	t.Helper()
	network := "tcp"
	if strings.HasPrefix(addr, "/") {
		network = "unix"
	}
	socket, err := net.Dial(network, addr)
	check(t, err)
	return newSession(t, socket)
}

func newSession(t *testing.T, socket net.Conn) *session {
	t.Cleanup(func() { socket.Close() })
	return &session{resp.NewConn(socket, patience), t, socket}
}

func startIn(t *testing.T, dir string, args ...string) (*Server, *session) {
	t.Helper()
	s, err := Start(Options{Dir: dir, Args: args, Modules: modulehost.New})
	check(t, err)
	t.Cleanup(s.Kill)
	return s, connect(t, s.Addr())
}

// withModules is Test for a server that can load modules.
func withModules(t *testing.T, args ...string) *Server {
	t.Helper()
	return TestWith(t, Options{Args: args, Modules: modulehost.New})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("never saw", what)
		}
	}
}

// do sends a line as redis-cli would read it.
func (s *session) do(line string) resp.Value {
	s.t.Helper()
	words, err := resp.Split(line)
	check(s.t, err)
	reply, err := s.Do(words...)
	check(s.t, err)
	return reply
}

// must is do for a line that must succeed.
func (s *session) must(line string) resp.Value {
	s.t.Helper()
	reply := s.do(line)
	check(s.t, reply.Err())
	return reply
}

// given runs lines that must succeed.
func (s *session) given(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		s.must(line)
	}
}

var endsInNumber = regexp.MustCompile(`(^|\n)[:*$]-?\d+$`)

// expect checks how the reply to a line starts on the wire. A number at the end must be whole.
func (s *session) expect(line, want string) {
	s.t.Helper()
	if endsInNumber.MatchString(want) {
		want += "\r\n"
	}
	if got := string(resp.AppendValue(nil, s.do(line))); !strings.HasPrefix(got, want) {
		s.t.Fatalf("%s: got %q, want %q", line, got, want)
	}
}

func (s *session) info(field string) string {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.do("INFO everything").Text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (s *session) awaitInfo(field, want string) {
	s.t.Helper()
	eventually(s.t, field+":"+want, func() bool { return s.info(field) == want })
}

func (s *session) write(raw string) {
	s.t.Helper()
	_, err := s.Write([]byte(raw))
	check(s.t, err)
}

// rest returns all that the server sends until it closes the connection.
func (s *session) rest() string {
	s.t.Helper()
	check(s.t, s.socket.SetReadDeadline(time.Now().Add(patience)))
	data, err := io.ReadAll(s.socket)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.t.Fatal("the connection stayed open")
	}
	return string(data)
}

func hostAndPort(addr string) string {
	return strings.Replace(addr, ":", " ", 1)
}

// freePort returns a loopback port on which nothing listened a moment ago.
func freePort(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}
