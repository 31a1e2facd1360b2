package engine

import (
	"bytes"
	"crypto/tls"
	"net"

	"github.com/respgauge/respgauge/internal/resp"
)

// AdoptPrimary makes a client of the connection that a replica opened to its
// primary. The caller reads it, passes each request to Obey, and kills the
// client at the end.
func (s *Server) AdoptPrimary(conn net.Conn) *Client {
	socket := conn
	if secure, isTLS := conn.(*tls.Conn); isTLS {
		socket = secure.NetConn()
	}
	c := s.NewLocalClient()
	c.ID, c.Flags, c.link = s.lastClientID.Add(1), Primary, &link{conn: conn}
	c.Addr, c.LocalAddr = conn.RemoteAddr().String(), conn.LocalAddr().String()
	c.link.out.open(conn, socket, &s.Stats.BytesOut, func() {})
	s.clients[c.ID] = c
	for _, hook := range s.Hooks.Connected {
		hook(c)
	}
	return c
}

// Obey is Run for a primary, whose commands no reply answers. It returns the
// error that the command, or one in its transaction, met.
func (c *Client) Obey(command *Command, request [][]byte) (err error) {
	s := c.server
	c.LastActive = s.Now()
	mark, failures := c.reply.Mark(), s.Stats.Errors
	c.perform(command, request)
	if s.Stats.Errors > failures {
		err = firstError(c.reply.buf[mark:])
	}
	c.reply.Rewind(mark)
	c.flushPushes()
	return err
}

func firstError(wire []byte) error {
	reply, _ := resp.NewReader(bytes.NewReader(wire)).Read() // Without a reply there is no error.
	for _, element := range reply.Items {
		if element.IsError() {
			return element.Err()
		}
	}
	return reply.Err()
}

// Replayed reports whether the call comes from a log or a primary.
func (c *Call) Replayed() bool {
	return c.Server.loading || c.Client.Is(Primary)
}
