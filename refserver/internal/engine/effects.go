package engine

import (
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// WriteFeed hands the effects of writes to the AOF and to replicas.
type WriteFeed struct {
	// Count is the number of writes since the start.
	Count int64

	pending   Effects
	followers []*func(*Effects)
	committed int64 // Count, when effects were last handed over
	unsent    bool  // a write was handed over during this hold of the lock
	abandoned bool  // the server stopped in the middle of a script
}

// Follow calls follow with the effects of each command, transaction or
// script, in order, until stop is called. They are valid only during the call.
func (w *WriteFeed) Follow(follow func(*Effects)) (stop func()) {
	w.followers = append(w.followers, &follow)
	return func() {
		// A follower may stop while the list is being gone through.
		w.followers = slices.DeleteFunc(slices.Clone(w.followers), func(f *func(*Effects)) bool { return f == &follow })
	}
}

// Commit hands over the effects so far. A handler calls it before it
// takes a snapshot that a log will continue, lest a transaction's earlier
// writes be in both.
func (w *WriteFeed) Commit() {
	const keptBytes = 1 << 20
	if len(w.pending.commands) == 0 || w.abandoned {
		return
	}
	w.unsent, w.committed = w.unsent || w.committed != w.Count, w.Count
	for _, follow := range w.followers {
		(*follow)(&w.pending)
	}
	w.pending.wire, w.pending.commands = w.pending.wire[:0], w.pending.commands[:0]
	w.pending.apart = false
	if cap(w.pending.wire) > keptBytes {
		w.pending = Effects{}
	}
}

// Effects are commands that, replayed together, repeat one atomic change.
type Effects struct {
	// Author is the client whose command made the change, or nil.
	Author *Client

	wire     []byte
	commands []effect
	apart    bool // the commands do not depend on each other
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
	atomic := wanted > 1 && !e.apart
	if atomic {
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
	if atomic {
		dst = resp.AppendCommand(dst, "EXEC")
	}
	return dst
}
