package brokenserver

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
)

// Proxy stands before a server as twemproxy does: it closes the connection on a
// command that it lacks, and on one with too few or too many words.
type Proxy struct {
	Upstream string
	// Arities has the commands that it passes on. A negative arity is a minimum.
	Arities map[string]int
	// Refusal, if set, is the error that it gives in place of closing the connection.
	Refusal string
}

func (p Proxy) Launch(port int, _ string, _ []string) (launch.Process, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	s := newServer(listener)
	go accept(listener, func(conn net.Conn) { p.relay(s.life, conn) })
	return s, nil
}

func (p Proxy) relay(life context.Context, client net.Conn) {
	client = resp.Bind(life, client)
	defer client.Close()
	upstream, err := resp.Dial(p.Upstream, time.Minute)
	if err != nil {
		return
	}
	defer upstream.Close()
	for requests := resp.NewReader(client); ; {
		request, err := requests.Read()
		if err != nil {
			return
		}
		reply := resp.Value{Kind: resp.Error, Text: p.Refusal}
		if p.passes(request.Texts()) {
			reply, err = upstream.Do(request.Texts()...)
		} else if p.Refusal == "" {
			return
		}
		if err != nil {
			return
		}
		_, _ = client.Write(resp.AppendValue(nil, reply))
	}
}

func (p Proxy) passes(request []string) bool {
	if len(request) == 0 {
		return false
	}
	arity := p.Arities[strings.ToUpper(request[0])]
	return len(request) == arity || arity < 0 && len(request) >= -arity
}
