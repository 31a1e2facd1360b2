package engine

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

// echoed sends strings from a few bytes to several TLS records long, and expects them back.
type echoed struct{ sent uint64 }

func (s *echoed) Next(r *Request) bool {
	s.sent++
	r.Key = s.sent
	return true
}

func (*echoed) Append(dst []byte, r *Request) []byte {
	return resp.AppendBulk(dst, strings.Repeat(string(rune('a'+r.Key%26)), 1<<(r.Key%18)))
}

func (s *echoed) Judge(r *Request, reply []byte) Verdict {
	if string(reply) != string(s.Append(nil, r)) {
		return Wrong
	}
	return Correct
}

func (*echoed) Slot(*Request) int       { return -1 }
func (*echoed) Missed(*Request) Verdict { return Miss }
func (*echoed) Abandon(*Request)        {}

// serveEchoes sends back what it receives, and closes each connection after so many bytes.
func serveEchoes(t *testing.T, secure bool, limit int64) *endpoint.Endpoint {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	server := &endpoint.Endpoint{Network: "tcp", Addr: listener.Addr().String(), Timeout: time.Minute}
	accepting := listener
	if secure {
		certificate, err := tls.LoadX509KeyPair(realservers.Certificate(t))
		if err != nil {
			t.Fatal(err)
		}
		accepting = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
		server.TLS = &tls.Config{InsecureSkipVerify: true}
	}
	go func() {
		for conn, err := accepting.Accept(); err == nil; conn, err = accepting.Accept() {
			go func() {
				_, _ = io.CopyN(conn, conn, limit)
				_ = conn.Close()
			}()
		}
	}()
	return server
}

func TestEachPollerCarriesRepliesWholeAndSeesAConnectionEnd(t *testing.T) {
	const requests = 360
	for _, c := range []struct{ portable, secure bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		run := func(limit int64) *Result {
			server := serveEchoes(t, c.secure, limit)
			dial := func(ctx context.Context, _ string) (net.Conn, error) { return server.Dial(ctx, endpoint.Link{}) }
			e, err := Open(t.Context(), Config{Dial: dial, Clients: 3, Threads: 1, Timeout: time.Minute, Portable: c.portable})
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			result, err := e.Run(t.Context(), Plan{Sources: []Source{new(echoed)}, Requests: requests, Pipeline: 8})
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		if whole := run(1 << 30); whole.Ops != requests || whole.Failures() > 0 {
			t.Errorf("%+v: %+v, %v", c, whole.Tally, whole.Problems)
		}
		if cut := run(500_000); cut.Disconnects == 0 || cut.Wrong > 0 || cut.Ops+cut.Unanswered != requests {
			t.Errorf("%+v, with connections that end: %+v, %v", c, cut.Tally, cut.Problems)
		}
	}
}
