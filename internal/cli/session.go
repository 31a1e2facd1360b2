// Package cli owns the command-line client: a session that sends what the user
// types, the layouts of replies, the prompt, and the bulk modes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// maxRedirects ends a chase between nodes that disagree about a slot.
const maxRedirects = 16

// Options shape a session.
type Options struct {
	// Protocol is 2 or 3, and DB, unless zero, the database to select.
	Protocol, DB int
	// Follow sends a command again to the node that MOVED or ASK names.
	Follow bool
	// Layout prints replies, and Document those that are lines of text for people.
	Layout, Document Layout
	// Errors, if set, gets error replies in place of the output, and the first
	// one ends the session with ErrReplied.
	Errors io.Writer
}

// ErrReplied says that the server replied with an error, which has been shown.
var ErrReplied = errors.New("the server replied with an error")

// Session is one user's connection. It is dialled when first needed, and again
// after a loss or a redirect. No command is ever sent twice to one node.
type Session struct {
	target  *target.Target
	options Options
	out     io.Writer

	conn *resp.Conn
	node string // empty for the target itself
	// state is what a new connection needs to take the old one's place.
	state    [][]string
	db       int
	queueing bool
	failed   bool
}

// NewSession returns a session that prints replies to out.
func NewSession(t *target.Target, options Options, out io.Writer) *Session {
	s := &Session{target: t, options: options, out: out, db: cmp.Or(options.DB, t.DB())}
	if options.DB != 0 {
		s.state = [][]string{{"SELECT", strconv.Itoa(options.DB)}}
	}
	return s
}

// Failed reports whether any reply was an error.
func (s *Session) Failed() bool { return s.failed }

// Close drops the connection.
func (s *Session) Close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	s.conn, s.queueing = nil, false
}

func (s *Session) connect(ctx context.Context) error {
	if s.conn != nil {
		return nil
	}
	socket, err := s.target.DialAsTyped(ctx, target.Link{Protocol: s.options.Protocol, Node: s.node})
	if err != nil {
		return err
	}
	// A reply has no deadline: BLPOP may wait for ever.
	s.conn = resp.NewConn(socket, 0)
	defer s.endWith(ctx)()
	for _, command := range s.state {
		if _, err := s.conn.Must(command...); err != nil {
			return err
		}
	}
	return nil
}

// endWith makes the end of ctx break off any wait on the connection.
func (s *Session) endWith(ctx context.Context) (release func() bool) {
	conn := s.conn
	return context.AfterFunc(ctx, func() { _ = conn.Close() })
}

// use runs work on a live connection, and drops one that it leaves in doubt.
func (s *Session) use(ctx context.Context, work func() error) error {
	err := s.connect(ctx)
	if err == nil {
		release := s.endWith(ctx)
		err = work()
		release()
	}
	if err == nil && ctx.Err() == nil || errors.Is(err, ErrReplied) || errors.As(err, new(*os.PathError)) {
		return err
	}
	s.Close()
	return cmp.Or(ctx.Err(), s.target.Explain(err))
}

// Run sends one command and prints its reply. After a subscription or MONITOR
// it prints what follows until ctx ends.
func (s *Session) Run(ctx context.Context, command []string) error {
	name := strings.ToUpper(command[0])
	if name == "SYNC" || name == "PSYNC" {
		return errors.New(name + " is answered with a snapshot: use --rdb FILE")
	}
	reply, err := s.route(ctx, command)
	if name == "SHUTDOWN" && errors.Is(err, io.EOF) {
		return nil
	}
	if err != nil {
		return err
	}
	layout := s.options.Layout
	if isDocument(command) && (reply.Kind == resp.Bulk || reply.Kind == resp.Verbatim || reply.IsError()) {
		layout = s.options.Document
	}
	if err := s.printAs(layout, reply); err != nil || reply.IsError() || reply.Text == "QUEUED" && s.queueing {
		s.queueing = s.queueing && name != "EXEC"
		return err
	}
	s.note(name, command)
	return s.printRest(ctx, name, len(command)-1)
}

// printRest prints what a command causes beyond its first reply.
func (s *Session) printRest(ctx context.Context, name string, arguments int) error {
	endless := name == "MONITOR"
	switch name {
	case "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE":
		endless = true
	case "UNSUBSCRIBE", "PUNSUBSCRIBE", "SUNSUBSCRIBE":
	default:
		arguments = 0
	}
	for printed := 1; endless || printed < arguments; printed++ {
		err := s.use(ctx, func() error {
			reply, err := s.conn.Receive()
			if err != nil {
				return err
			}
			return s.print(reply)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// route returns a command's reply from the node that owns its keys. Inside a
// transaction a redirect is the reply, since the queue cannot move with it.
func (s *Session) route(ctx context.Context, command []string) (reply resp.Value, err error) {
	asking := false
	for range maxRedirects {
		err = s.use(ctx, func() (err error) {
			if asking {
				if _, err := s.conn.Must("ASKING"); err != nil {
					return err
				}
			}
			reply, err = s.exchange(command)
			return err
		})
		to, redirected := resp.ParseRedirect(reply.Text, s.addr())
		if err != nil || !reply.IsError() || !redirected || !s.options.Follow || s.queueing {
			break
		}
		s.Close()
		s.node, asking = to.Node, to.Ask
	}
	return reply, err
}

func (s *Session) addr() string {
	_, addr := s.target.Addr()
	return cmp.Or(s.node, addr)
}

// exchange prints the pushes that come before a command's reply.
func (s *Session) exchange(command []string) (resp.Value, error) {
	reply, err := s.conn.Do(command...)
	for err == nil && reply.Kind == resp.Push && (len(reply.Items) == 0 || !strings.EqualFold(reply.Items[0].Text, command[0])) {
		if err = s.print(reply); err == nil {
			reply, err = s.conn.Receive()
		}
	}
	return reply, err
}

func (s *Session) print(reply resp.Value) error {
	return s.printAs(s.options.Layout, reply)
}

func (s *Session) printAs(layout Layout, reply resp.Value) error {
	s.failed = s.failed || reply.IsError()
	if reply.IsError() && s.options.Errors != nil {
		_, _ = io.WriteString(s.options.Errors, strings.TrimPrefix(Typed(reply), "(error) "))
		return ErrReplied
	}
	_, err := io.WriteString(s.out, layout(reply))
	return err
}

// note follows what a successful command did to the connection.
func (s *Session) note(name string, command []string) {
	switch name {
	case "SELECT":
		s.db, _ = strconv.Atoi(command[len(command)-1])
		s.state = append(s.state, command)
	case "AUTH", "HELLO", "READONLY", "READWRITE":
		s.state = append(s.state, command)
	case "RESET":
		s.state, s.db, s.queueing = [][]string{command}, 0, false
	case "MULTI", "EXEC", "DISCARD":
		s.queueing = name == "MULTI"
	}
}

// documents are the commands whose bulk reply is lines of text for people.
var documents = []string{
	"INFO", "LOLWUT", "CLIENT LIST", "CLIENT INFO", "CLUSTER NODES", "CLUSTER INFO",
	"LATENCY GRAPH", "LATENCY DOCTOR", "MEMORY DOCTOR", "MEMORY MALLOC-STATS",
	"DEBUG HTSTATS", "DEBUG HTSTATS-KEY", "DEBUG CLIENT-EVICTION",
}

func isDocument(command []string) bool {
	name := strings.ToUpper(command[0])
	return slices.Contains(documents, name) || len(command) > 1 && slices.Contains(documents, name+" "+strings.ToUpper(command[1]))
}
