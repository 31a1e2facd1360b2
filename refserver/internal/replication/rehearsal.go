package replication

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/commands"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// rehearsal tries the commands of a primary's transaction on a scratch server
// while they are queued. Only a handler knows its options, and one that refused
// an option during EXEC would leave the transaction half applied.
type rehearsal struct {
	scratch *engine.Server // nil until it is needed
	client  *engine.Client
	// names are those of the commands before any rename-command, and nil for one that is not rehearsed.
	names   map[*engine.Command][]byte
	request [][]byte
}

// suitsRehearsal chooses the commands that have options, and touch nothing but
// their keys. MIGRATE reaches another server, and RESTORE may need a module.
func suitsRehearsal(command *engine.Command) bool {
	switch command.Name {
	case "select":
		return true
	case "migrate", "restore", "restore-asking":
		return false
	}
	return command.Module == "" && command.Writes() && len(command.KeySpecs) > 0 && len(command.Tokens()) > 0
}

// try returns an *engine.ReplayError if server could not carry out the request.
func (r *rehearsal) try(server *engine.Server, request [][]byte) error {
	const keptBytes = 64 << 10
	command, err := server.Commands.Resolve(request)
	if err != nil {
		return nil //nolint:nilerr // Queueing it gives the same error.
	}
	if r.scratch == nil {
		if err := r.setUp(server); err != nil {
			return err
		}
	}
	name, known := r.names[command]
	if !known {
		if suitsRehearsal(command) {
			name, _, _ = bytes.Cut([]byte(command.Name), []byte("|"))
		}
		r.names[command] = name
	}
	if name == nil {
		return nil
	}
	r.request = append(append(r.request[:0], name), request[1:]...)
	err = r.client.Replay(r.request)
	clear(r.request)
	if r.scratch.Keys.Size() > keptBytes {
		r.scratch.Keys.Flush()
	}
	if unreplayable, stops := errors.AsType[*engine.ReplayError](err); stops {
		return unreplayable
	}
	return nil
}

// setUp gives the scratch server the same databases. It is never started.
func (r *rehearsal) setUp(server *engine.Server) error {
	cfg := config.New()
	if err := cfg.Set("databases", strconv.FormatInt(server.Config.Databases, 10)); err != nil {
		return err
	}
	scratch := engine.New(engine.Environment{Config: cfg})
	if err := scratch.Assemble(engine.Parts{Handlers: commands.Handlers()}); err != nil {
		return err
	}
	r.scratch, r.client, r.names = scratch, scratch.NewLocalClient(), map[*engine.Command][]byte{}
	return nil
}
