package engine

import (
	"errors"
	"runtime/debug"
	"strings"
)

const errInternal = Error("ERR internal error; the server's log has the details")

// dispatch takes a request from a connection through the checks, and then
// queues it or runs it.
func (s *Server) dispatch(client *Client, request [][]byte) {
	if client.Replies == RepliesSkipNext {
		client.Replies = RepliesSkipped
	}
	command, err := s.Commands.Resolve(request)
	client.LastCommand = command
	if command == nil && (Is(request[0], "POST") || Is(request[0], "Host:")) {
		// A web page can make a browser send HTTP here, with commands as its body.
		s.Log.Warn("closed a connection that spoke HTTP", "client", client.Addr)
		client.Kill()
		return
	}
	var failed Check
	var call *Call
	if fault := client.fault; fault != nil && fault.Err != nil {
		failed, err = Routed, fault.Err // Like a redirection, it is passed on as it is.
	}
	if err == nil {
		call = s.newCall(client, command, request)
		failed, err = call.admit(connectionChecks)
	}
	client.flushPushes() // News of the keys that were evicted to make room comes before the reply.
	mark := client.reply.Mark()
	switch {
	case err == nil && client.transaction != nil && command.flags&neverQueued == 0:
		client.enqueue(command, request)
	case err == nil:
		s.run(call)
	case errors.Is(err, errPostponed):
		client.postponed = CloneArgs(request)
	default:
		client.reject(command, failed, err)
	}
	if client.Replies != RepliesOn {
		client.withholdReply(mark)
	}
	client.spendAsking()
	client.flushPushes()
	s.settle()
}

// withholdReply drops a reply for CLIENT REPLY. A skip lasts until its command is over.
func (c *Client) withholdReply(mark int) {
	c.reply.Rewind(mark)
	if c.Replies == RepliesSkipped && c.wait == nil && c.postponed == nil {
		c.Replies = RepliesOn
	}
}

// reject answers a command that will not run, which dooms an open transaction.
func (c *Client) reject(command *Command, failed Check, err error) {
	if command != nil {
		command.Stats.Rejected++
	}
	if command != nil && command.Name == "exec" {
		c.Discard()
		if failed != Routed { // A redirection is passed on as it is, for the client to follow.
			err = Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(string(asReply(err)), "ERR "))
		}
	}
	if c.transaction != nil {
		c.transaction.doomed = true
	}
	c.replyError(err)
}

func (c *Client) replyError(err error) {
	c.server.Stats.CountError(err)
	c.reply.Error(err)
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
	c.changes, c.changed, c.propagated = 0, false, false
	return c
}

// run calls a handler, and does the bookkeeping that every command needs.
func (s *Server) run(c *Call) {
	client, request := c.Client, c.Request
	if s.depth == 0 {
		s.Writes.pending.Author = client
		s.Keys.SettleIfDue()
	}
	s.Keys.NextUse()
	for _, observer := range s.CallObservers {
		observer.BeforeCall(c)
	}
	mark, start := c.Reply.Mark(), s.Time.elapsed
	s.callHandler(c)
	c.Duration, c.replyMark = s.readClock()-start, mark

	if c.changed && !c.propagated {
		s.logEffect(c.DB.ID, client.Withheld, request[0], request[1:])
	}
	if c.Err != nil {
		c.Reply.Rewind(mark)
		client.replyError(c.Err)
		client.NoteFailure(request, c.Err)
	}
	if !s.loading {
		s.countCall(c)
	}
	for _, observer := range s.CallObservers {
		observer.AfterCall(c)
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
