package refserver

import (
	"bytes"
	"fmt"

	"github.com/respgauge/respgauge/internal/resp"
)

// Do runs a command in database 0, inside the process, to seed or inspect the server. An
// error reply is returned as the error, with Redis's text.
//
// It needs no password and no enable-debug-command, never blocks, is not recorded and meets
// no fault. It refuses what needs a connection, such as SELECT, MULTI and SUBSCRIBE.
func (s *Server) Do(args ...string) (Reply, error) {
	return s.DB(0).Do(args...)
}

// Must is Do for a command that has to succeed. An error fails the test, or
// panics if the server came from Start.
func (s *Server) Must(args ...string) Reply {
	s.owner().Helper()
	return s.DB(0).Must(args...)
}

// DB is one of a server's numbered databases.
type DB struct {
	server *Server
	number int
}

// DB returns a database to run commands in.
func (s *Server) DB(number int) DB {
	return DB{s, number}
}

// Do is [Server.Do] in this database.
func (db DB) Do(args ...string) (Reply, error) {
	request := make([][]byte, len(args))
	for i, arg := range args {
		request[i] = []byte(arg)
	}
	reply := Reply{test: db.server.owner()}
	wire, err := db.server.engine().RunDirect(db.number, request)
	if err != nil || len(wire) == 0 { // SHUTDOWN has no reply.
		return reply, err
	}
	reader := resp.NewReader(bytes.NewReader(wire))
	reader.Limits = resp.Unlimited
	if reply.value, err = reader.Read(); err != nil {
		return reply, err
	}
	return reply, reply.value.Err()
}

// Must is [Server.Must] in this database.
func (db DB) Must(args ...string) Reply {
	t := db.server.owner()
	t.Helper()
	reply, err := db.Do(args...)
	if err != nil {
		t.Fatal(fmt.Errorf("refserver: %s: %w", resp.Join(args...), err))
	}
	return reply
}
