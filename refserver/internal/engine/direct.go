package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

// needConnection are the commands that show or change the state of their own connection.
var needConnection = strings.Fields(`auth hello quit reset select asking readonly readwrite
	multi exec discard watch unwatch monitor sync psync replconf
	subscribe psubscribe ssubscribe unsubscribe punsubscribe sunsubscribe
	client|caching client|getname client|getredir client|id client|info client|no-evict client|no-touch
	client|reply client|setinfo client|setname client|tracking client|trackinginfo`)

// RunDirect runs one command in a database, for the program that holds the server. It
// needs no login, waits for no pause and never blocks. It must be called without the lock.
func (s *Server) RunDirect(db int, request [][]byte) (reply []byte, err error) {
	s.Interject(func() {
		var command *Command
		if command, err = s.resolveDirect(db, request); err != nil {
			return
		}
		c := s.NewLocalClient()
		c.DB, c.Addr = s.Keys.DBs()[db], "direct"
		if _, err = c.Admit(command, request, Guarded); err == nil {
			reply = c.Run(command, request)
		}
	})
	return reply, err
}

func (s *Server) resolveDirect(db int, request [][]byte) (*Command, error) {
	switch databases := len(s.Keys.DBs()); {
	case s.ctx.Err() != nil:
		return nil, errors.New("the server has stopped")
	case len(request) == 0:
		return nil, errors.New("no command was given")
	case db < 0 || db >= databases:
		return nil, fmt.Errorf("there is no database %d: the server has %d", db, databases)
	}
	command, err := s.Commands.Resolve(request)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(needConnection, command.Name):
		return nil, fmt.Errorf("%s needs a connection", catalog.Spell(command.Name))
	case s.interruption != nil && command.flags&s.interruption.allowed == 0:
		return nil, s.interruption.refusal
	}
	return command, nil
}
