package proxy

import (
	"bufio"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// relay is one connection. It pairs each reply with its request.
type relay struct {
	client, server net.Conn
	meddle         Meddler
	// muted and skipping follow CLIENT REPLY.
	muted, skipping bool

	mu      sync.Mutex
	pending []awaited
	// listens says that the connection has asked for messages.
	listens bool
}

// awaited is a request whose reply has not come.
type awaited struct {
	Change

	name string
}

// appendReply appends what the client gets for the server's reply.
func (a awaited) appendReply(out []byte, reply resp.Value) []byte {
	if a.Reply != nil {
		reply = a.Reply(reply)
	}
	out = resp.AppendValue(out, reply)
	if a.Stray != nil {
		if stray := a.Stray(reply); stray.Kind != 0 {
			out = resp.AppendValue(out, stray)
		}
	}
	return out
}

// passRequests keeps the bytes of a request that is not changed, and writes
// together what arrived together.
func (r *relay) passRequests() {
	defer r.server.Close()
	var (
		requests  resp.Requests
		held, out []byte
	)
	for input := make([]byte, 4<<10); ; {
		n, err := r.client.Read(input)
		if err != nil {
			return
		}
		requests.Feed(input[:n])
		held = append(held, input[:n]...)
		for {
			words, err := requests.Next()
			if err != nil {
				// What is not RESP is for the server to refuse.
				r.flush(append(out, held...))
				_, _ = io.Copy(r.server, r.client)
				return
			}
			if words == nil {
				break
			}
			size := len(held) - requests.Buffered()
			out = r.pass(out, words, held[:size])
			held = held[size:]
		}
		out = r.flush(out)
	}
}

// pass appends what is to be sent for a request.
func (r *relay) pass(out []byte, words [][]byte, raw []byte) []byte {
	request := resp.Strings(words)
	change := r.meddle(request)
	if change.Delay > 0 {
		out = r.flush(out)
		time.Sleep(change.Delay)
	}
	if change.Request != nil {
		request, raw = change.Request, resp.AppendCommand(nil, change.Request...)
	}
	if r.getsReply(request) {
		name := strings.ToLower(request[0])
		r.mu.Lock()
		r.pending = append(r.pending, awaited{change, name})
		r.listens = r.listens || strings.HasSuffix(name, "subscribe") || name == "monitor"
		r.mu.Unlock()
	}
	return append(out, raw...)
}

func (r *relay) flush(out []byte) []byte {
	if len(out) > 0 {
		_, _ = r.server.Write(out) // passReplies sees a server that has gone
	}
	return out[:0]
}

func (r *relay) getsReply(request []string) bool {
	skipped := r.skipping
	r.skipping = false
	if len(request) == 1 || len(request) == 3 {
		switch strings.ToUpper(strings.Join(request, " ")) {
		case "CLIENT REPLY ON", "RESET":
			r.muted, skipped = false, false
		case "CLIENT REPLY OFF":
			r.muted = true
		case "CLIENT REPLY SKIP":
			r.skipping = true
		}
	}
	return !r.muted && !r.skipping && !skipped
}

func (r *relay) passReplies() {
	defer r.client.Close()
	input := bufio.NewReader(r.server)
	var out []byte
	for replies := resp.NewReader(input); ; {
		reply, err := replies.Read()
		if err == nil {
			out = r.requestOf(reply).appendReply(out, reply)
			if input.Buffered() > 0 {
				continue
			}
		}
		if _, failed := r.client.Write(out); failed != nil || err != nil {
			return
		}
		out = out[:0]
	}
}

var (
	subscriberNews = regexp.MustCompile(`^[ps]?(message|subscribe|unsubscribe)$`)
	monitorLine    = regexp.MustCompile(`^\d+\.\d+ \[`)
)

// requestOf takes the request that a reply answers. A message answers none, and
// of several confirmations of one SUBSCRIBE only the first does.
func (r *relay) requestOf(reply resp.Value) (request awaited) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) == 0 || r.listens && monitorLine.MatchString(reply.Text) {
		return request
	}
	if len(reply.Items) > 0 {
		topic := reply.Items[0].Text
		isNews := reply.Kind == resp.Push || r.listens && subscriberNews.MatchString(topic)
		if isNews && topic != r.pending[0].name {
			return request
		}
	}
	request, r.pending = r.pending[0], r.pending[1:]
	return request
}
