package engine

import (
	"errors"
	"slices"
	"strings"
)

// Check is one reason to refuse a command. A connection, a script and a module each
// list those that apply to them, in the order that Redis has for that caller.
type Check uint8

// The checks. The zero value refuses nothing.
const (
	// Permitted asks Parts.Users.
	Permitted Check = iota + 1
	// Routed asks Parts.Router whether the keys belong here.
	Routed
	// Guarded asks Parts.Guards about the server's state, such as a failing disk or a read-only replica.
	Guarded
	// Scriptable refuses the commands that no script may call.
	Scriptable
	// Fresh refuses to serve old data from a stale replica.
	Fresh
	// HasCaller refuses a local client that acts for nobody.
	HasCaller
	// NoWrite refuses a write command, and NoEffect also any other that may reach a replica.
	NoWrite
	NoEffect
	// NoGrowth refuses a command that takes memory, for a caller that knows that there is none.
	NoGrowth

	// These are for connections only.
	loggedIn
	hasRoom
	timely
)

// connectionChecks are made before a connection's command runs or is queued.
var connectionChecks = []Check{loggedIn, Permitted, Routed, hasRoom, Guarded, timely}

// errPostponed is the answer for a command that must wait out a pause.
var errPostponed = errors.New("postponed")

// If returns the check if it applies, and otherwise one that refuses nothing.
func (check Check) If(applies bool) Check {
	if !applies {
		return 0
	}
	return check
}

// Admit makes the checks on a command that Resolve returned, and tells which was the first to refuse it.
func (c *Client) Admit(command *Command, request [][]byte, checks ...Check) (failed Check, err error) {
	return c.server.newCall(c, command, request).admit(checks)
}

func (c *Call) admit(checks []Check) (failed Check, err error) {
	s, client, command, request := c.Server, c.Client, c.Command, c.Request
	for _, check := range checks {
		switch check {
		case loggedIn:
			err = client.checkLogin(command)
		case Permitted:
			err = s.Users.Admit(c)
		case Routed:
			if s.Router != nil {
				err = s.Router.Admit(c)
			}
		case hasRoom:
			if s.OutOfMemory = false; s.Config.MaxMemory > 0 {
				err = client.checkMemory(command)
				s.newCall(client, command, request) // A module may have run a command in its place, as its key was evicted.
			}
		case Guarded:
			for i := 0; i < len(s.Guards) && err == nil; i++ {
				err = s.Guards[i].Admit(c)
			}
		case timely:
			err = client.checkTiming(command, request)
		default:
			err = client.checkLocal(check, command)
		}
		if err != nil {
			return check, err
		}
	}
	return 0, nil
}

// AdmitAsWrite asks whether routing and the server's state would allow the call if it were
// a write command, as a script that declares writes is.
func (c *Call) AdmitAsWrite() error {
	command := *c.Command
	command.flags |= writes
	_, err := c.Client.Admit(&command, c.Request, Routed, Guarded)
	return err
}

// flagsOf returns a command's flags. EXEC takes on those of all that was queued.
func (c *Client) flagsOf(command *Command) commandFlags {
	if c.transaction == nil || command.Name != "exec" {
		return command.flags
	}
	return command.flags | c.transaction.flags&(writes|mayReplicate|growsMemory)
}

// checkLogin refuses what the connection may not send, whoever its user is.
func (c *Client) checkLogin(command *Command) error {
	if command.flags&needsEnabling != 0 {
		if err := checkEnabled(c, command); err != nil {
			return err
		}
	}
	switch {
	case command.flags&needsNoAuth == 0 && c.NeedsAuth():
		return Error("NOAUTH Authentication required.")
	case command.flags&notInMulti != 0 && c.transaction != nil:
		return Error("ERR Command not allowed inside a transaction")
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

// checkMemory evicts keys if need be, and refuses a command that takes memory if that is not enough.
func (c *Client) checkMemory(command *Command) error {
	c.server.OutOfMemory = !c.server.makeRoom()
	if c.server.OutOfMemory && c.flagsOf(command)&growsMemory != 0 {
		return ErrOutOfMemory
	}
	return nil
}

// checkTiming refuses what does not suit the connection's mode, or what the server is in the middle of.
func (c *Client) checkTiming(command *Command, request [][]byte) error {
	switch s, flags := c.server, c.flagsOf(command); {
	case flags&runsWhileSubscribed == 0 && c.Subscribed() && !c.reply.resp3:
		return Errorf("Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET"+
			" are allowed in this context", command.Name)
	case s.interruption != nil && flags&s.interruption.allowed == 0:
		return s.interruption.refusal
	case c.Is(Replica|Monitor) && (flags&(writes|mayReplicate) != 0 || command.Has("readonly")):
		return Error("ERR Replica can't interact with the keyspace")
	case s.pauseHolds(c, command, request) && !c.Is(Replica):
		return errPostponed
	}
	return nil
}

// pauseHolds reports whether a request must wait for the pause to end.
func (s *Server) pauseHolds(client *Client, command *Command, request [][]byte) bool {
	if s.Pause.all || !s.Pause.StopsWrites() {
		return s.Pause.all
	}
	if tx := client.transaction; tx != nil && command.Name == "exec" {
		return slices.ContainsFunc(tx.queue, s.mayPropagate)
	}
	return s.mayPropagate(queued{command, request})
}

func (s *Server) mayPropagate(q queued) bool {
	return q.command.Propagates() && !s.Scripts.OnlyReads(q.command, q.request)
}

// checkLocal makes the checks that only scripts and modules ask for.
func (c *Client) checkLocal(check Check, command *Command) error {
	switch {
	case check == Scriptable && command.Has("noscript"):
		return Error("ERR This Redis command is not allowed from script")
	case check == Fresh && c.server.Stale && !command.Has("stale"):
		return Error("ERR Can not execute the command on a stale replica")
	case check == HasCaller && c.Caller == nil:
		return Error("ERR ACL verification failed, context is not attached to a client.")
	case check == NoWrite && command.Writes():
		return Errorf("Write command '%s' was called while write is not allowed.", command.Name)
	case check == NoEffect && command.Propagates():
		return Error("ERR Write commands are not allowed from read-only scripts.")
	case check == NoGrowth && command.GrowsMemory():
		return ErrOutOfMemory
	}
	return nil
}
