package engine

import (
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// observe is the write path: all that happens to a key passes through here.
func (s *Server) observe(e *keyspace.Event) {
	if s.loading {
		return
	}
	switch e.Kind {
	case keyspace.Announced:
	case keyspace.Updated:
		s.countChange(1)
	case keyspace.Changed:
		s.countChange(1)
		s.touchWatched(e)
		s.MarkReady(e.DB, e.Key)
	case keyspace.Dropped:
		s.logEffect(e.DB.ID, 0, []byte("DEL"), [][]byte{e.Key})
		if s.depth == 0 {
			s.CommitEffects()
		}
		s.touchWatched(e)
		s.MarkReady(e.DB, e.Key)
	case keyspace.Replacing:
		s.countChange(e.DB.Len())
		s.touchWatchedIn(e.DB)
		s.markAllReady(e.DB)
	}
	for _, hook := range s.Hooks.KeyEvent {
		hook(e)
	}
}

func (s *Server) countChange(keys int) {
	s.Changes += int64(keys)
	if s.depth > 0 {
		s.calls[s.depth-1].changed = true
	}
}

// PropagateAs logs a command in place of the call, which otherwise goes to the
// AOF and to replicas as it was sent if it changed a key. It is for commands
// that would do something else if run again. Several make a transaction.
func (c *Call) PropagateAs(name string, args ...[]byte) {
	c.propagated = true
	if c.Propagating() {
		c.Server.effects.add(c.DB.ID, c.Client.Withheld, []byte(name), args)
	}
}

// Propagating reports whether anyone follows effects, so that a handler can
// skip the work of spelling them.
func (c *Call) Propagating() bool {
	return len(c.Server.followers) > 0 && !c.Server.loading
}

// PropagateNothing keeps the call out of the log, whatever it changed.
func (c *Call) PropagateNothing() {
	c.propagated = true
}

// Changed counts and logs a write to something other than a key, such as a function.
func (c *Call) Changed() {
	if !c.Server.loading {
		c.Server.countChange(1)
	}
}

// PropagateToReplicas sends the call to replicas but not to the AOF, as for PUBLISH.
func (c *Call) PropagateToReplicas() {
	if c.Propagating() {
		c.Server.effects.add(c.DB.ID, c.Client.Withheld|AOF, c.Request[0], c.Request[1:])
	}
}

// Propagate logs a command that did not run, and counts it as a write.
func (s *Server) Propagate(db int, withheld Audience, request [][]byte) {
	if !s.loading {
		s.Changes++
		s.logEffect(db, withheld, request[0], request[1:])
	}
}

// FollowEffects calls follow with the effects of each command, transaction or
// script, in order, until stop is called. They are valid only during the call.
func (s *Server) FollowEffects(follow func(*Effects)) (stop func()) {
	s.followers = append(s.followers, &follow)
	return func() {
		// A follower may stop while the list is being gone through.
		s.followers = slices.DeleteFunc(slices.Clone(s.followers), func(f *func(*Effects)) bool { return f == &follow })
	}
}

// CommitEffects hands over the effects so far. A handler calls it before it
// takes a snapshot that a log will continue, lest a transaction's earlier
// writes be in both.
func (s *Server) CommitEffects() {
	const keptBytes = 1 << 20
	if len(s.effects.commands) == 0 || s.abandoned {
		return
	}
	s.wrote, s.committed = s.wrote || s.committed != s.Changes, s.Changes
	for _, follow := range s.followers {
		(*follow)(&s.effects)
	}
	s.effects.wire, s.effects.commands = s.effects.wire[:0], s.effects.commands[:0]
	if cap(s.effects.wire) > keptBytes {
		s.effects = Effects{}
	}
}

// MidChange reports whether the data holds a write that followers have yet to get.
func (s *Server) MidChange() bool {
	return len(s.effects.commands) > 0 || s.depth > 0 && s.calls[s.depth-1].changed
}

func (s *Server) logEffect(db int, withheld Audience, name []byte, args [][]byte) {
	if len(s.followers) > 0 && !s.loading {
		s.effects.add(db, withheld, name, args)
	}
}

// Effects are commands that, replayed together, repeat one atomic change.
type Effects struct {
	// Author is the client whose command made the change, or nil.
	Author *Client

	wire     []byte
	commands []effect
}

// Audience is those who follow effects.
type Audience uint8

// The audiences, with the values of redis.REPL_AOF and redis.REPL_REPLICA.
const (
	AOF Audience = 1 << iota
	Replicas
	Everyone = AOF | Replicas
)

type effect struct {
	db       int
	from, to int // its place in wire
	withheld Audience
}

func (e *Effects) add(db int, withheld Audience, name []byte, args [][]byte) {
	from := len(e.wire)
	e.wire = resp.AppendHeader(e.wire, resp.Array, int64(1+len(args)))
	e.wire = resp.AppendBulk(e.wire, name)
	for _, arg := range args {
		e.wire = resp.AppendBulk(e.wire, arg)
	}
	e.commands = append(e.commands, effect{db, from, len(e.wire), withheld})
}

// Stream spells Effects for one reader, and remembers the database that the
// reader has selected. The zero value starts an AOF.
type Stream struct {
	// ForReplica includes the commands that change no data, such as PUBLISH.
	ForReplica bool

	selected int // the database's number plus one
}

// DB returns the database that the reader has selected.
func (s *Stream) DB() int {
	return max(s.selected-1, 0)
}

// Append appends the effects, with SELECT, MULTI and EXEC where they are needed.
func (s *Stream) Append(dst []byte, e *Effects) []byte {
	reader, wanted := AOF, 0
	if s.ForReplica {
		reader = Replicas
	}
	for _, c := range e.commands {
		if c.withheld&reader == 0 {
			wanted++
		}
	}
	if wanted > 1 {
		dst = resp.AppendCommand(dst, "MULTI")
	}
	for _, c := range e.commands {
		if c.withheld&reader != 0 {
			continue
		}
		if s.selected != c.db+1 {
			s.selected = c.db + 1
			dst = resp.AppendCommand(dst, "SELECT", strconv.Itoa(c.db))
		}
		dst = append(dst, e.wire[c.from:c.to]...)
	}
	if wanted > 1 {
		dst = resp.AppendCommand(dst, "EXEC")
	}
	return dst
}
