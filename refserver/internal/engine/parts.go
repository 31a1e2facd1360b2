package engine

import (
	"cmp"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Parts are the features of a server, by the role that each plays. Those in a list are
// asked in its order, and any may be left out. Unless a comment says otherwise, they are
// called under the execution lock.
type Parts struct {
	Handlers Handlers
	// Specs describe the commands among Handlers that the catalog lacks.
	Specs []*catalog.Command

	// Users, Router and Guards may refuse a command: see Check.
	Users  Users
	Router Gate
	Guards []Gate

	Persistence Persistence
	Replication Replication
	Scripts     Scripts
	Modules     Modules

	Services        []Service
	CallObservers   []CallObserver
	KeyObservers    []KeyObserver
	ClientObservers []ClientObserver
	MemoryHolders   []MemoryHolder

	// Sections are the titles in INFO, which Reporters fill.
	Sections  []string
	Reporters []Reporter
}

// Gate may refuse a command before it runs or is queued. It must not reply.
type Gate interface {
	Admit(*Call) error
}

// Persistence keeps the data on disk.
type Persistence interface {
	// Load fills the keyspace at the start.
	Load() error
	// Settled follows each atomic change, when the data is fit for a snapshot.
	Settled()
	// Commit runs WITHOUT the lock, after each hold of it and before the replies
	// made under it leave. It may wait for a disk. Where those replies may
	// acknowledge a write, an error takes their place and ends the connection.
	Commit() error
	// Flushed follows FLUSHALL.
	Flushed()
}

// Replication is what a shutdown asks about replicas.
type Replication interface {
	// Lagging reports whether a replica has yet to confirm a write.
	Lagging() bool
}

// Scripts vouches for a request whose command could write, so that it runs while writes are paused.
type Scripts interface {
	OnlyReads(command *Command, request [][]byte) bool
}

// Service has work of its own in the server's life. Embed Idle for the steps that it does not need.
type Service interface {
	// Open runs before any connection is accepted. An error stops the server.
	Open() error
	// Start runs once the data is loaded. An error stops the server.
	Start() error
	// Tick runs hz times a second.
	Tick()
	// Stop saves what must be saved. An error keeps the server running, unless the shutdown is forced.
	Stop(Shutdown) error
	// Close runs last, once every goroutine has ended, even if the start failed.
	Close()
}

// Idle is a Service that does nothing.
type Idle struct{}

func (Idle) Open() error         { return nil }
func (Idle) Start() error        { return nil }
func (Idle) Tick()               {}
func (Idle) Stop(Shutdown) error { return nil }
func (Idle) Close()              {}

// CallObserver sees each handler run, also within EXEC and scripts.
type CallObserver interface {
	BeforeCall(*Call)
	AfterCall(*Call)
	// Settled follows a command with all that it called, and Server.Do.
	Settled()
}

// KeyObserver hears of all that happens to keys, except while loading.
type KeyObserver interface {
	KeyEvent(*keyspace.Event)
}

// ClientObserver keeps something for each client.
type ClientObserver interface {
	// ResetClient undoes a client's modes, for RESET and at its end, when it is Closed.
	ResetClient(*Client)
}

// MemoryHolder has bytes outside the keyspace that count towards maxmemory. It is asked before most commands.
type MemoryHolder interface {
	Memory() int64
}

// Reporter has fields in INFO.
type Reporter interface {
	// Report is called for each section that is wanted.
	Report(*Info)
	// ResetStats is CONFIG RESETSTAT.
	ResetStats()
}

// absent stands in for a part that was left out.
type absent struct{}

func (absent) Load() error                       { return nil }
func (absent) Settled()                          {}
func (absent) Commit() error                     { return nil }
func (absent) Flushed()                          {}
func (absent) Lagging() bool                     { return false }
func (absent) OnlyReads(*Command, [][]byte) bool { return false }

// Assemble gives a new server its parts.
func (s *Server) Assemble(parts Parts) error {
	parts.Users = cmp.Or[Users](parts.Users, noLogins{})
	parts.Modules = cmp.Or[Modules](parts.Modules, NoModules{})
	parts.Persistence = cmp.Or[Persistence](parts.Persistence, absent{})
	parts.Replication = cmp.Or[Replication](parts.Replication, absent{})
	parts.Scripts = cmp.Or[Scripts](parts.Scripts, absent{})
	s.Parts = parts
	return s.Commands.build(parts.Specs, parts.Handlers, s.Config.RenameCommand)
}
