package engine

// NewLocalClient returns a client with no connection, through which a script, a
// module or a log runs commands. It is logged in, and never blocks.
func (s *Server) NewLocalClient() *Client {
	c := s.newClient(nil)
	c.Authenticated = true
	return c
}

// Principal returns the client's Caller, or else the client itself.
func (c *Client) Principal() *Client {
	if c.Caller != nil {
		return c.Caller
	}
	return c
}

// Run runs, for a local client, a command that Resolve returned. It makes no
// checks, but honours MULTI. The reply is in the client's protocol, and valid
// until its next command.
//
// Called from a handler, it is a part of that command: the clock stands still,
// and the effects are logged as one transaction.
func (c *Client) Run(command *Command, request [][]byte) (reply []byte) {
	c.reply.Rewind(0)
	c.perform(command, request)
	if c.reply.Overflowed() {
		c.reply.discard()
		c.reply.Error(Errorf("the reply of '%s' is larger than the %d bytes that a script can take", command.Name, scriptReplyLimit))
	}
	return c.reply.buf
}

func (c *Client) perform(command *Command, request [][]byte) {
	s := c.server
	c.LastCommand = command
	if c.transaction != nil && command.flags&neverQueued == 0 {
		c.enqueue(command, request)
	} else {
		s.run(s.newCall(c, command, request))
	}
	s.settle()
}
