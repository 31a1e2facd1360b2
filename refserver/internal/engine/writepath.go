package engine

import "github.com/respgauge/respgauge/refserver/internal/keyspace"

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
		s.watches.touch(e)
		s.Blocking.MarkReady(e.DB, e.Key)
	case keyspace.Dropped:
		s.logEffect(e.DB.ID, 0, []byte("DEL"), [][]byte{e.Key})
		if s.depth == 0 {
			s.Writes.Commit()
		}
		s.watches.touch(e)
		s.Blocking.MarkReady(e.DB, e.Key)
	case keyspace.FieldsDropped:
		s.logEffect(e.DB.ID, 0, []byte("HDEL"), append([][]byte{e.Key}, e.Fields.Words...))
		if s.depth == 0 {
			s.Writes.Commit()
		}
		s.watches.touch(e)
	case keyspace.Replacing:
		s.countChange(e.DB.Len())
		s.watches.touchAll(e.DB)
		s.Blocking.markAllReady(e.DB)
	}
	for _, observer := range s.KeyObservers {
		observer.KeyEvent(e)
	}
}

func (s *Server) countChange(keys int) {
	s.Writes.Count += int64(keys)
	if s.depth > 0 {
		c := s.calls[s.depth-1]
		c.changes, c.changed = c.changes+int64(keys), true
	}
}

// CountAs says how many changes the call's writes so far are, for the save points
// and INFO. Without it each signal is one, whereas Redis mostly counts elements.
func (c *Call) CountAs(changes int) {
	if c.changed {
		c.Server.Writes.Count += int64(changes) - c.changes
		c.changes = int64(changes)
	}
}

// PropagateApart logs the keys that the call has found expired without MULTI, which
// a replica in a cluster would refuse for keys of several slots. It has no effect
// within a transaction or a script.
func (c *Call) PropagateApart() {
	if pending := &c.Server.Writes.pending; c.Server.depth == 1 && len(pending.commands) > 0 {
		pending.apart = true
	}
}

// PropagateAs logs a command in place of the call, which otherwise goes to the
// AOF and to replicas as it was sent if it changed a key. It is for commands
// that would do something else if run again. Several make a transaction.
func (c *Call) PropagateAs(name string, args ...[]byte) {
	c.propagated = true
	if c.Propagating() {
		c.Server.Writes.pending.add(c.DB.ID, c.Client.Withheld, []byte(name), args)
	}
}

// Propagating reports whether anyone follows effects, so that a handler can
// skip the work of spelling them.
func (c *Call) Propagating() bool {
	return len(c.Server.Writes.followers) > 0 && !c.Server.loading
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
		c.Server.Writes.pending.add(c.DB.ID, c.Client.Withheld|AOF, c.Request[0], c.Request[1:])
	}
}

// Propagate logs a command that did not run, and counts it as a write.
func (s *Server) Propagate(db int, withheld Audience, request [][]byte) {
	if !s.loading {
		s.Writes.Count++
		s.logEffect(db, withheld, request[0], request[1:])
	}
}

// MidChange reports whether the data holds a write that followers have yet to get.
func (s *Server) MidChange() bool {
	return len(s.Writes.pending.commands) > 0 || s.depth > 0 && s.calls[s.depth-1].changed
}

func (s *Server) logEffect(db int, withheld Audience, name []byte, args [][]byte) {
	if len(s.Writes.followers) > 0 && !s.loading {
		s.Writes.pending.add(db, withheld, name, args)
	}
}
