package guard

import (
	"net"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// guardedConn judges the bytes that are about to be sent, so that no client
// library and no raw write can get around the guard.
type guardedConn struct {
	net.Conn
	guard    *Guard
	db       int
	requests resp.Requests
	held     []byte // the start of a request that cannot be judged yet
	// inFlight is what the meter has charged for requests that have no reply yet.
	inFlight atomic.Int64
	closed   atomic.Bool
}

func (c *guardedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.guard.meter.release(c.inFlight.Swap(0), 0)
	}
	return n, err
}

func (c *guardedConn) Close() error {
	if !c.closed.Swap(true) {
		c.guard.meter.release(c.inFlight.Swap(0), 1)
	}
	// A server that is being launched holds a copy of the socket for a moment, which would delay the hang-up.
	if socket, isTCP := c.Conn.(*net.TCPConn); isTCP {
		_ = socket.CloseWrite() // it may be closed already
	}
	return c.Conn.Close()
}

func (c *guardedConn) Write(p []byte) (int, error) {
	if config := &c.guard.config; config.Disposable && config.Note == nil {
		return c.Conn.Write(p)
	}
	c.requests.Feed(p)
	batch, err := c.inspect()
	if err != nil {
		c.requests, c.held = resp.Requests{}, nil
	}
	if c.guard.config.Disposable {
		return c.Conn.Write(p)
	}
	if err != nil {
		return 0, err
	}
	c.held = append(c.held, p...)
	judged := len(c.held) - c.requests.Buffered()
	if err = c.guard.caution.checkFraming(c.held[:judged]); err == nil {
		err = c.guard.meter.admit(batch, &c.inFlight)
	}
	if err != nil {
		c.requests, c.held = resp.Requests{}, nil
		return 0, err
	}
	if _, err := c.Conn.Write(c.held[:judged]); err != nil {
		return 0, err
	}
	c.held = c.held[judged:]
	return len(p), nil
}

// inspect judges and returns the requests that have become whole.
func (c *guardedConn) inspect() (batch []parsed, err error) {
	for {
		words, err := c.requests.Next()
		if err != nil {
			return nil, &RefusedError{Command: "a malformed request", Reason: "cannot be judged"}
		}
		if words == nil {
			return batch, nil
		}
		request := resp.Strings(words)
		command := c.guard.find(request)
		if err := c.guard.check(command, request); err != nil {
			return nil, err
		}
		if err := c.guard.caution.admit(command, request); err != nil {
			return nil, err
		}
		if command != nil {
			c.note(command, request)
			batch = append(batch, parsed{command, request})
		}
	}
}

// note records the run's keys in every database where the request may leave them.
func (c *guardedConn) note(command *catalog.Command, request []string) {
	other, err := strconv.Atoi(otherDB(command, request))
	if err != nil {
		other = c.db
	}
	switch command.Name {
	case "select":
		c.db = other
	case "reset":
		c.db = 0
	}
	if command.Has("readonly") {
		return
	}
	for _, key := range catalog.Keys(command, request) {
		if name := request[key.Position]; strings.HasPrefix(name, c.guard.config.Prefix) && !key.Spec.Has("not_key") {
			c.guard.config.Note(name, c.guard.config.DB, c.db, other)
		}
	}
}
