// Package guard owns what may be sent to a server that is not disposable: the
// allowlist, the test for ordinary arguments, and the meter of what a run stores.
// It judges the bytes on each socket, so that nothing gets around it.
package guard

import (
	"net"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/resp"
)

// RefusedError says that the guard kept a command from a server that is not
// disposable. Nothing of the write that held it was sent.
type RefusedError struct {
	// Command is the name alone, because arguments can be passwords.
	Command string
	Reason  string
	// LacksRoom says that the command is allowed, but does not fit in the run's Room.
	LacksRoom bool
}

func (e *RefusedError) Error() string {
	if e.LacksRoom {
		return "does not fit on the server, because " + e.Reason
	}
	return "is not sent to a server that may hold data: " + e.Command + " " + e.Reason
}

// Config describes a run and its server.
type Config struct {
	identity.Identity
	Disposable bool
	Prefix     string
	DB         int
	// Note is told of each key under Prefix that a request may leave in these databases.
	// It may be nil for a disposable server whose keys end with it.
	Note func(key string, dbs ...int)
}

// Guard judges the requests of one run.
type Guard struct {
	config  Config
	caution *caution
	meter   meter
}

// New returns a guard that meters nothing until it is given an allowance.
func New(config Config) *Guard {
	g := &Guard{config: config}
	if !config.Disposable && !config.Census.IsEmpty {
		g.caution = &caution{profiles: config.Profiles}
	}
	return g
}

// Connect calls dial if there is room, and guards its socket, which starts on database db.
func (g *Guard) Connect(db int, dial func() (net.Conn, error)) (net.Conn, error) {
	if err := g.meter.connect(); err != nil {
		return nil, err
	}
	socket, err := dial()
	if err != nil {
		g.meter.release(0, 1)
		return nil, err
	}
	return resp.Limit(&guardedConn{Conn: socket, guard: g, db: db}), nil
}

func (g *Guard) find(request []string) *catalog.Command {
	return catalog.Find(g.config.Profile(), request)
}

// Check returns the *RefusedError that sending a command would give, or nil.
func (g *Guard) Check(request ...string) error {
	return g.check(g.find(request), request)
}

// IsConfined reports whether a request keeps to the run's own keys and connection, even if the server is disposable.
func (g *Guard) IsConfined(request ...string) bool {
	command := g.find(request)
	return command != nil && g.config.objection(command, request) == ""
}

func (g *Guard) check(command *catalog.Command, request []string) error {
	switch {
	case g.config.Disposable:
		return nil
	case command == nil:
		return &RefusedError{Command: "an unknown command", Reason: "could do anything"}
	}
	if reason := g.config.objection(command, request); reason != "" {
		return &RefusedError{Command: catalog.Spell(command.Name), Reason: reason}
	}
	return nil
}

// otherDB returns the database that a request names, if any.
func otherDB(command *catalog.Command, request []string) string {
	var named []string
	switch command.Name {
	case "select", "move":
		named = request[1:]
	case "copy":
		named = after(request[min(3, len(request)):], "DB", 1)
	}
	if len(named) == 0 || !command.Accepts(len(request)) {
		return ""
	}
	return named[len(named)-1]
}
