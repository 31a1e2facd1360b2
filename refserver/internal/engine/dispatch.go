package engine

import (
	"errors"
	"runtime/debug"
	"strings"
)

const (
	errNoAuth   = Error("NOAUTH Authentication required.")
	errInternal = Error("ERR internal error; the server's log has the details")
)

// errPostponed is admit's answer for a command that must wait out a pause.
var errPostponed = errors.New("postponed")

// misrouted is a refusal that even EXEC passes on as it is, for the client to follow.
type misrouted struct{ reply Error }

func (m misrouted) Error() string { return string(m.reply) }
func (m misrouted) Unwrap() error { return m.reply }

// dispatch takes a request from a connection through the checks, and then
// queues it or runs it.
func (s *Server) dispatch(client *Client, request [][]byte) {
	mark := client.reply.Mark()
	skipped := client.Replies == RepliesSkip
	if skipped {
		client.Replies = RepliesOn
	}
	command, err := s.Resolve(request)
	client.LastCommand = command
	if command == nil && (Is(request[0], "POST") || Is(request[0], "Host:")) {
		// A web page can make a browser send HTTP here, with commands as its body.
		s.Log.Warn("closed a connection that spoke HTTP", "client", client.Addr)
		client.Kill()
		return
	}
	if err == nil {
		err = s.admit(client, command, request)
	}
	switch {
	case err == nil && client.transaction != nil && command.flags&neverQueued == 0:
		client.enqueue(command, request)
	case err == nil:
		s.run(client, command, request)
	case errors.Is(err, errPostponed):
		client.postponed = CloneArgs(request)
	default:
		s.reject(client, command, err)
	}
	// The commands that turn replies on are answered even when they were to be skipped.
	if client.Replies != RepliesOn || skipped && (command == nil || command.Name != "client|reply" && command.Name != "reset") {
		client.reply.Rewind(mark)
	}
	client.spendAsking()
	client.flushPushes()
	s.settle()
}

// admit makes the checks that may refuse a command, in Redis's order.
func (s *Server) admit(client *Client, command *Command, request [][]byte) error {
	flags := command.flags
	if flags&needsEnabling != 0 {
		if err := checkEnabled(client, command); err != nil {
			return err
		}
	}
	if flags&needsNoAuth == 0 && client.NeedsAuth() {
		return errNoAuth
	}
	if tx := client.transaction; tx != nil {
		if flags&notInMulti != 0 {
			return Error("ERR Command not allowed inside a transaction")
		}
		flags |= tx.inheritedFlags(command)
	}

	c := s.newCall(client, command, request)
	if err := s.passStage(c, AccessStage); err != nil {
		return err
	}
	if err := s.passStage(c, RoutingStage); err != nil {
		if command.Name == "exec" {
			client.Discard()
		}
		return misrouted{asReply(err)}
	}
	s.OutOfMemory = s.Config.MaxMemory > 0 && !s.makeRoom()
	if s.OutOfMemory && flags&growsMemory != 0 {
		return ErrOutOfMemory
	}
	if err := s.passStage(c, StateStage); err != nil {
		return err
	}

	switch {
	case flags&runsWhileSubscribed == 0 && client.Subscribed() && !client.reply.resp3:
		return Errorf("Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET"+
			" are allowed in this context", command.Name)
	case s.interruption != nil && flags&s.interruption.allowed == 0:
		return s.interruption.refusal
	case client.Is(Replica|Monitor) && (flags&(writes|mayReplicate) != 0 || command.Has("readonly")):
		return Error("ERR Replica can't interact with the keyspace")
	case s.pauseHolds(client, command, request) && !client.Is(Replica):
		return errPostponed
	}
	return nil
}

func checkEnabled(client *Client, command *Command) error {
	name, _, _ := strings.Cut(command.Name, "|")
	directive := "enable-" + name + "-command"
	who := client.server.Config.EnableModuleCommand
	if name == "debug" {
		who = client.server.Config.EnableDebugCommand
	}
	if client.Enabled(who) {
		return nil
	}
	return Errorf(`%s command not allowed. If the %s option is set to "local", you can run it from a local connection,`+
		" otherwise you need to set this option in the configuration file, and then restart the server.",
		strings.ToUpper(name), directive)
}

func (s *Server) passStage(c *Call, stage Stage) error {
	for _, gate := range s.Hooks.Gates[stage] {
		if err := gate(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) passStages(c *Call, first, last Stage) (err error) {
	for stage := first; stage <= last && err == nil; stage++ {
		err = s.passStage(c, stage)
	}
	return err
}

// reject answers a command that will not run, which dooms an open transaction.
func (s *Server) reject(client *Client, command *Command, err error) {
	if command != nil {
		command.Stats.Rejected++
	}
	if _, redirected := errors.AsType[misrouted](err); command != nil && command.Name == "exec" && !redirected {
		client.Discard()
		err = Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(string(asReply(err)), "ERR "))
	}
	if client.transaction != nil {
		client.transaction.doomed = true
	}
	s.replyError(client, err)
}

func (s *Server) replyError(client *Client, err error) {
	s.Stats.countError(asReply(err))
	client.reply.Error(err)
}

// nextCall returns the Call for the next level of nesting.
func (s *Server) nextCall() *Call {
	if s.depth == len(s.calls) {
		s.calls = append(s.calls, &Call{Server: s})
	}
	return s.calls[s.depth]
}

func (s *Server) newCall(client *Client, command *Command, request [][]byte) *Call {
	c := s.nextCall()
	c.Args, c.Request, c.Command = request[command.words:], request, command
	c.Client, c.DB, c.Reply = client, client.DB.For(s.Access(client)), &client.reply
	c.Retry, c.Err = client.wait != nil, nil
	c.changed, c.propagated = false, false
	return c
}

// run calls a handler, and does the bookkeeping that every command needs.
func (s *Server) run(client *Client, command *Command, request [][]byte) {
	c := s.newCall(client, command, request)
	if s.depth == 0 {
		s.effects.Author = client
		s.Keys.SettleIfDue()
	}
	s.Keys.NextUse()
	for _, hook := range s.Hooks.Before {
		hook(c)
	}
	mark, start := c.Reply.Mark(), s.clock.elapsed
	s.callHandler(c)
	c.Duration = s.readClock() - start

	if c.changed && !c.propagated {
		s.logEffect(c.DB.ID, client.Withheld, request[0], request[1:])
	}
	if c.Err != nil {
		c.Reply.Rewind(mark)
		s.replyError(client, c.Err)
		client.NoteFailure(request, c.Err)
	}
	if !s.loading {
		s.countCall(c)
	}
	for _, hook := range s.Hooks.After {
		hook(c)
	}
}

// callHandler keeps a bug in one handler from ending every client's service.
func (s *Server) callHandler(c *Call) {
	defer func() {
		s.depth--
		c.Client.running--
		if cause := recover(); cause != nil {
			s.logPanic(c.Command, cause)
			c.Err = errInternal
		}
	}()
	s.depth++
	c.Client.running++
	c.Err = c.Command.handler(c)
}

func (s *Server) logPanic(command *Command, cause any) {
	name := "unknown"
	if command != nil {
		name = command.Name
	}
	s.Log.Error("a command panicked", "command", name, "cause", cause, "stack", string(debug.Stack()))
}
