package spec

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// Server is the target, or a server of its kind that one spec has launched.
// Only the latter may be stopped and started.
type Server struct {
	trial    *trial
	target   *target.Target
	keeper   *keeper
	cleanups [][]string
	// otherDBs are further databases in which the spec may leave keys.
	otherDBs []string
	// tuning are the directives of every start.
	tuning []string
}

// Server returns the server that the connection leads to.
func (c *Client) Server() *Server {
	return c.server
}

// Connect opens a connection in the spec's protocol.
func (s *Server) Connect() *Client {
	c := s.dial(target.Link{Protocol: s.trial.spec.Protocol})
	if c.dialect.protocol == 3 {
		s.trial.record(step{client: c, request: []string{"HELLO", "3"}, readers: []*Client{c}})
	}
	return c
}

// ConnectBare opens a RESP2 connection that has sent nothing, not even the password.
func (s *Server) ConnectBare() *Client {
	return s.dial(target.Link{Protocol: 2, Bare: true})
}

// Unrecorded opens a RESP2 connection that is neither recorded nor judged, for
// a load that other goroutines make.
func (s *Server) Unrecorded() *resp.Conn {
	return s.dial(target.Link{Protocol: 2}).conn
}

func (s *Server) dial(link target.Link) *Client {
	t := s.trial
	t.clients++
	c := &Client{trial: t, server: s, dialect: dialect{t.profile, link.Protocol, t.prefix, t}, number: t.clients}
	// The keeper connects first, while the server is still as it was found.
	err := t.session.keeper.open()
	if link.Protocol == 3 && t.isSparedHello() {
		t.skip("needs RESP3, and HELLO 3 gets no reply")
	}
	if err == nil {
		c.conn, err = s.target.Dial(t.ctx, link)
	}
	if err != nil && strings.HasPrefix(err.Error(), "HELLO 3") {
		c.failHello(err)
	}
	if err != nil {
		t.lose(c.reply(resp.Value{}), err)
	}
	if link.Protocol == 3 {
		t.session.helloAnswered.Store(true)
	}
	hangUp := func() { _ = c.conn.Close() }
	unbind := context.AfterFunc(t.ctx, hangUp)
	t.closers = append(t.closers, func() {
		unbind()
		hangUp()
	})
	return c
}

// failHello ends a spec that could not have RESP3. A server that has never
// answered HELLO 3 fails one spec for that, and not every one.
func (c *Client) failHello(err error) {
	t := c.trial
	if errors.As(err, new(resp.ServerError)) || resp.HungUp(err) && t.hangsUpOn("hello") {
		t.session.helloAnswered.Store(true)
		t.skipLacking("HELLO", "needs RESP3, which the server refuses")
	}
	t.session.helloFailedIn.CompareAndSwap(nil, &t.spec.ID)
	c.latest = []string{"HELLO", "3"}
	t.record(step{client: c, request: c.latest})
	t.lose(c.reply(resp.Value{}), err)
}

// isSparedHello reports whether another spec has found that HELLO 3 never gets a reply.
func (t *trial) isSparedHello() bool {
	failedIn := t.session.helloFailedIn.Load()
	return !t.session.helloAnswered.Load() && failedIn != nil && *failedIn != t.spec.ID
}

// settle gives the server a round trip in which to finish what it has read.
func (s *Server) settle() {
	_, _ = s.keeper.do("PING") // a server in trouble shows at the spec's next step
}

// LogIn repeats what the connection did on opening, for use after RESET.
func (c *Client) LogIn() {
	var requests [][]string
	if auth := c.server.target.Auth(); auth != nil {
		requests = append(requests, auth)
	}
	if db := c.server.DB(); db != "0" {
		requests = append(requests, []string{"SELECT", db})
	}
	for _, request := range requests {
		if _, err := c.conn.Must(request...); err != nil {
			c.trial.lose(c.reply(resp.Value{}), err)
		}
	}
}

// DB returns the number of the database that connections start on.
func (s *Server) DB() string { return strconv.Itoa(s.target.DB()) }

// UnusedDB returns the number of a database that connections do not start on.
func (s *Server) UnusedDB() string {
	if s.target.DB() == 1 {
		return "2"
	}
	return "1"
}

// Port returns a launched server's port on 127.0.0.1.
func (s *Server) Port() string { return strconv.Itoa(s.launched().Port) }

// Dir returns a launched server's directory.
func (s *Server) Dir() string { return s.launched().Dir }

// Stop ends the server as SIGTERM does, and waits for it.
func (s *Server) Stop() {
	s.trial.record(step{remark: "stop the server with SIGTERM"})
	s.owned().Stop()
}

// Kill ends the server without a chance to save.
func (s *Server) Kill() {
	s.trial.record(step{remark: "stop the server with SIGKILL"})
	s.owned().Kill()
}

// ExpectExit fails unless the server ends by itself.
func (s *Server) ExpectExit() {
	if !s.owned().EndsWithin(s.trial.session.timeout) {
		s.trial.fail(s.trial.latest, pattern{text: "a server that has ended"})
	}
}

// TryRestart kills the server if it still runs, and starts it on its files
// with these directives alone.
func (s *Server) TryRestart(directives ...string) error {
	s.owned()
	s.trial.record(step{remark: strings.TrimSpace("start the server again " + resp.Join(directives...))})
	return s.target.Restart(s.trial.ctx, slices.Concat(s.tuning, directives)...)
}

// Restart is TryRestart for a start that must succeed. It returns a new connection.
func (s *Server) Restart(directives ...string) *Client {
	if err := s.TryRestart(directives...); err != nil {
		failure := s.trial.judge(Reply{}, pattern{text: "a server that starts again"})
		failure.reason = "the server does not start on its own files"
		failure.actual = err.Error()
		s.trial.conclude(failure)
	}
	return s.Connect()
}

// ExpectNoRestart is TryRestart for files that the server must refuse. A refusal of
// the directives would pass too, so it should have been launched with the same.
func (s *Server) ExpectNoRestart(directives ...string) {
	if s.TryRestart(directives...) == nil {
		s.ExpectExit() // It may listen for a moment before it reads them.
	}
}

func (s *Server) launched() *launch.Server {
	if s.target.Launched == nil {
		s.trial.skipUnlaunched()
	}
	return s.target.Launched
}

func (s *Server) owned() *launch.Server {
	if s.target == s.trial.session.target {
		panic("a spec may stop only a server that it has launched")
	}
	return s.target.Launched
}
