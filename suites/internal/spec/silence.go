package spec

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// expectSilence fails a spec if one of its connections has more to read than the spec
// asked for, such as a second reply. A PING must be the next thing to be answered.
func (t *trial) expectSilence(main *Server) {
	for _, c := range t.idleClients(main) {
		value, err := c.conn.Do("PING")
		for err == nil && t.isForeignNews(value) {
			value, err = c.conn.Receive()
		}
		// A spec may have had the server close the connection.
		if errors.Is(err, os.ErrDeadlineExceeded) || err == nil && !answersPing(value) {
			t.record(step{client: c, request: []string{"PING"}})
			if err != nil {
				t.lose(c.reply(resp.Value{}), err)
			}
			failure := t.judge(c.reply(value), pattern{text: "nothing before the reply to PING"})
			failure.reason = t.blame(c.reply(value)) + " is followed by a stray reply or message"
			t.conclude(failure)
		}
	}
}

// outOfStep are the commands after which a connection no longer gets one reply for each request.
var outOfStep = []string{"monitor", "sync", "psync", "client|reply", "script|debug"}

// idleClients returns the connections to a server that are known to have nothing to wait for.
func (t *trial) idleClients(server *Server) []*Client {
	var all, unknown []*Client
	for _, s := range t.steps {
		if s.client == nil || s.client.server != server {
			continue
		}
		if !slices.Contains(all, s.client) {
			all = append(all, s.client)
		}
		if s.raw != "" || s.closes || len(s.request) > 0 && slices.Contains(outOfStep, commandName(s.request)) {
			unknown = append(unknown, s.client)
		}
	}
	return slices.DeleteFunc(all, func(c *Client) bool { return len(c.unanswered) > 0 || slices.Contains(unknown, c) })
}

// refusalsOfPing are the codes of a server that takes no request just now, or none from this client.
var refusalsOfPing = []string{"NOAUTH", "NOPERM", "BUSY", "LOADING", "MASTERDOWN", "MISCONF", "OOM"}

// answersPing is lenient, because the form of that reply has specs of its own.
func answersPing(v resp.Value) bool {
	if v.IsError() {
		return slices.Contains(refusalsOfPing, resp.ServerError(v.Text).Code()) || strings.Contains(strings.ToLower(v.Text), "ping")
	}
	if len(v.Items) > 0 {
		v = v.Items[0]
	}
	return strings.EqualFold(v.Text, "PONG") || v.Text == "QUEUED"
}

// isForeignNews reports whether a message tells of other keys than the spec's, which anyone may change.
func (t *trial) isForeignNews(v resp.Value) bool {
	if len(v.Items) == 0 {
		return false
	}
	text := v.String()
	isOfKeys := strings.Contains(text, "invalidate") || strings.Contains(text, "__key")
	return isOfKeys && !strings.Contains(text, t.prefix)
}
