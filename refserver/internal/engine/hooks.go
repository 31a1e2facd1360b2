package engine

import "github.com/respgauge/respgauge/refserver/internal/keyspace"

// Part is a feature with state of its own in each server. Declare one at
// package level, and every server sets it up before it starts.
type Part[T any] struct {
	index int
	setup func(*Server) *T
}

var partSetups []func(*Server)

// NewPart declares a part. Its setup adds hooks and follows directives, and
// leaves files and sockets to Hooks.Started.
func NewPart[T any](setup func(*Server) *T) *Part[T] {
	p := &Part[T]{index: len(partSetups), setup: setup}
	partSetups = append(partSetups, func(s *Server) { p.Of(s) })
	return p
}

// Of returns the part's state in a server. One part's setup may ask for another
// part, which is then set up first.
func (p *Part[T]) Of(s *Server) *T {
	state, ready := s.parts[p.index].(*T)
	if !ready {
		state = p.setup(s)
		s.parts[p.index] = state
	}
	return state
}

// Stage is a place among the dispatcher's checks, which have Redis's order.
type Stage int

// The stages, from the first.
const (
	// AccessStage follows authentication: permissions.
	AccessStage Stage = iota
	// RoutingStage precedes eviction: cluster redirection.
	RoutingStage
	// StateStage follows the memory limit: a failing disk, a read-only replica.
	StateStage
	stages
)

// Gate may refuse a command before it runs or is queued. It must not reply.
type Gate func(*Call) error

// Hooks are where parts attach. Append to them only while being set up.
type Hooks struct {
	Gates [stages][]Gate
	// OnlyReads vouches for a request whose command could write, so that it
	// runs while writes are paused.
	OnlyReads []func(command *Command, request [][]byte) bool
	// Before and After surround each handler, also within EXEC and scripts.
	Before, After []func(*Call)
	// Settled follows a command with all that it called, and Server.Do.
	Settled []func()
	// KeyEvent hears of all that happens to keys, except while loading.
	KeyEvent []func(*keyspace.Event)
	// BeforeSend runs WITHOUT the lock, after each hold of it and before the
	// replies made under it leave. It may wait, as for a disk. Where those
	// replies may acknowledge a write, an error takes their place and ends the
	// connection.
	BeforeSend []func() error

	// Connected greets a new client. Reset undoes a client's modes, for RESET
	// and at its end, after which comes Disconnected.
	Connected, Reset, Disconnected []func(*Client)

	// Tick runs hz times a second.
	Tick []func()
	// ResetStats is CONFIG RESETSTAT.
	ResetStats []func()
	// Memory returns bytes held outside the keyspace that count as used.
	Memory []func() int64

	// Starting runs before any connection is accepted. An error stops the server.
	Starting []func() error
	// Started runs once the data is loaded. An error stops the server.
	Started []func() error
	// Stopping saves what must be saved. An error keeps the server running,
	// unless the shutdown is forced.
	Stopping []func(Shutdown) error
	// Stopped runs last, once every goroutine has ended, even if the start failed.
	Stopped []func()
}
