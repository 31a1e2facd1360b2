package spec

import (
	"errors"
	"os"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// pollTime is how long Poll listens. A slow link can only make a spec that
// expects silence more lenient.
const pollTime = 15 * time.Millisecond

// Client is one connection of a spec. Its methods return no errors: a lost
// connection, a missing command or a refusal by the safety guard ends the spec
// with the fitting verdict.
type Client struct {
	trial   *trial
	server  *Server
	conn    *resp.Conn
	dialect dialect
	number  int
	// unanswered are the requests whose replies have not been read.
	unanswered [][]string
	latest     []string
	// underTest counts the requests that follow a pipeline's set-up. A server may hold back
	// all replies until the last, so the set-up is not blamed for one that does not come.
	underTest int
}

// Key returns the spec's own key or channel of this name. Longer names made
// from it, such as key+":1", are the spec's own too, and are removed with it.
func (c *Client) Key(name string) string {
	return c.trial.prefix + name
}

// Is reports whether the target is judged as one of these profiles.
func (c *Client) Is(profiles Profiles) bool {
	return profiles.has(c.dialect.profile)
}

// Protocol returns 2 or 3.
func (c *Client) Protocol() int {
	return c.dialect.protocol
}

// Another opens one more connection to the same server, in the spec's protocol.
func (c *Client) Another() *Client {
	return c.server.Connect()
}

// Do sends a command and returns its reply.
func (c *Client) Do(request ...string) Reply {
	c.Send(request...)
	return c.await()
}

// Given is Do for set-up, which must not get an error.
func (c *Client) Given(request ...string) Reply {
	reply := c.Do(request...)
	Expect(reply).To(BeAnything())
	return reply
}

// Line is Do for a command as typed into redis-cli, where $name is Key("name").
func (c *Client) Line(line string) Reply {
	return c.Do(c.Words(line)...)
}

// GivenLines is Given for each line, read as by Line.
func (c *Client) GivenLines(lines ...string) {
	for _, line := range lines {
		c.Given(c.Words(line)...)
	}
}

// Words returns the request that Line would send.
func (c *Client) Words(line string) []string {
	return expand(line, c.Key)
}

func expand(line string, key func(name string) string) []string {
	words, err := resp.Split(line)
	if err != nil {
		Expect(err).NotTo(HaveOccurred(), line)
	}
	for i, word := range words {
		words[i] = withKeyNames(word, key)
	}
	return words
}

// withKeyNames replaces each $name in a word. A name is lower-case letters.
func withKeyNames(word string, key func(name string) string) string {
	before, after, found := strings.Cut(word, "$")
	if !found {
		return word
	}
	rest := strings.TrimLeftFunc(after, func(r rune) bool { return 'a' <= r && r <= 'z' })
	replacement := "$"
	if name := after[:len(after)-len(rest)]; name != "" {
		replacement = key(name)
	}
	return before + replacement + withKeyNames(rest, key)
}

// Send writes a command without reading its reply.
func (c *Client) Send(request ...string) {
	request = c.trial.spelled(request)
	c.admit(request)
	c.write(resp.AppendCommand(nil, request...))
}

// Post writes a command that gets no reply, such as SHUTDOWN.
func (c *Client) Post(request ...string) {
	request = c.trial.spelled(request)
	c.trial.admit(c, request)
	c.write(resp.AppendCommand(nil, request...))
	c.trial.session.coverage.add(request)
}

// Pipeline sends commands in one write and returns their replies as one array.
func (c *Client) Pipeline(requests ...[]string) Reply {
	var raw []byte
	for _, request := range requests {
		request = c.trial.spelled(request)
		c.admit(request)
		raw = resp.AppendCommand(raw, request...)
	}
	c.trial.notePipeline(len(requests))
	c.write(raw)
	replies := resp.Value{Kind: resp.Array}
	for range requests {
		replies.Items = append(replies.Items, c.await().Value)
	}
	return c.reply(replies)
}

// Write sends raw bytes.
func (c *Client) Write(raw string) {
	c.trial.needServerAlone()
	if !c.server.target.Disposable && endsMidRequest(raw) {
		// The guard would hold the part back, and the spec would pass without the server seeing it.
		c.trial.skipAs(reports.Unsafe, "left out to protect the server: a part of a request cannot be judged")
	}
	c.trial.record(step{client: c, raw: raw})
	c.latest = nil
	c.write([]byte(raw))
}

func endsMidRequest(raw string) bool {
	var requests resp.Requests
	requests.Feed([]byte(raw))
	for {
		if words, err := requests.Next(); words == nil {
			return err == nil && requests.Buffered() > 0
		}
	}
}

// Block sends a command that blocks, and returns once the server has read it.
// Receive gets its reply. For a command that waits on keys, use Wait.
//
//	writer := c.Another().Block("SET", key, "v") // during CLIENT PAUSE
func (c *Client) Block(request ...string) *Client {
	// The two arrive together, so the PONG shows that both were read. The
	// round trip on another connection lets the server finish with them.
	ping := []string{"PING"}
	request = c.trial.spelled(request)
	c.unanswered = append(c.unanswered, ping)
	c.trial.record(step{client: c, request: ping})
	c.admit(request)
	c.trial.notePipeline(2)
	c.write(resp.AppendCommand(resp.AppendCommand(nil, ping...), request...))
	c.underTest = 1
	c.await()
	c.underTest = 0
	c.server.settle()
	return c
}

// Receive returns the next reply or push. The spec fails if none comes.
func (c *Client) Receive() Reply {
	value, err := c.awaitEvent()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.trial.fail(c.reply(resp.Value{}), pattern{text: "a reply"})
	}
	return c.received(value, err)
}

// Poll is Receive with a short wait, after which the reply is BeSilent.
func (c *Client) Poll() Reply {
	return c.pollFor(pollTime)
}

func (c *Client) pollFor(wait time.Duration) Reply {
	value, err := c.receiveWithin(wait)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.trial.noteSilence(wait)
		return c.reply(resp.Value{})
	}
	return c.received(value, err)
}

// ExpectClosed fails unless the server closes the connection without another reply.
func (c *Client) ExpectClosed() {
	value, err := c.awaitEvent()
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		c.trial.fail(c.reply(value), pattern{text: "a closed connection"})
	}
}

// Close ends the connection. Those left open are closed after the spec.
func (c *Client) Close() {
	c.trial.record(step{client: c, closes: true})
	_ = c.conn.Close() // closing twice does no harm
}

func (c *Client) admit(request []string) {
	c.trial.admit(c, request)
	c.unanswered = append(c.unanswered, request)
}

func (c *Client) write(raw []byte) {
	if _, err := c.conn.Write(raw); err != nil {
		c.lose(err)
	}
}

// await reads a reply that is due at once. If it does not come, that is a hang.
func (c *Client) await() Reply {
	return c.received(c.receiveWithin(c.trial.patienceWith(c.trial.blame(c.reply(resp.Value{})))))
}

// awaitEvent reads what waits on an event. If it does not come, it is just missing.
func (c *Client) awaitEvent() (resp.Value, error) {
	patience, subject := c.trial.session.patience, c.trial.spec.Subject
	value, err := c.receiveWithin(patience.forEvent(subject))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		patience.noteMiss(subject)
	}
	return value, err
}

func (c *Client) receiveWithin(limit time.Duration) (resp.Value, error) {
	c.trial.noteRead(c)
	defer func(usual time.Duration) { c.conn.Timeout = usual }(c.conn.Timeout)
	c.conn.Timeout = limit
	return c.conn.Receive()
}

func (c *Client) received(value resp.Value, err error) Reply {
	if err != nil {
		c.lose(err)
	}
	if len(c.unanswered) > 0 && answers(value, c.unanswered[0]) {
		c.latest, c.unanswered = c.unanswered[0], c.unanswered[1:]
	}
	reply := c.reply(value)
	c.trial.observe(c, reply)
	// The reply to HELLO is already in the protocol that it asks for.
	c.followProtocol(reply)
	return c.reply(value)
}

// answers tells a request's reply from a push that came before it.
func answers(value resp.Value, request []string) bool {
	return value.Kind != resp.Push || strings.HasSuffix(strings.ToUpper(request[0]), "SUBSCRIBE")
}

// followProtocol keeps Shapes in step with HELLO and RESET.
func (c *Client) followProtocol(reply Reply) {
	switch request := reply.request; {
	case len(request) == 0 || reply.IsError() || reply.Text == "QUEUED":
	case strings.EqualFold(request[0], "RESET"):
		c.dialect.protocol = 2
	case strings.EqualFold(request[0], "HELLO") && len(request) > 1:
		version, _ := resp.ParseInt(request[1])
		c.dialect.protocol = int(version)
	}
}

func (c *Client) reply(value resp.Value) Reply {
	reply := Reply{Value: value, request: c.latest, dialect: c.dialect, trial: c.trial}
	if len(c.unanswered) > 0 && value.Kind == 0 {
		reply.request = c.unanswered[0]
		if c.underTest > 0 && c.underTest < len(c.unanswered) {
			reply.request = c.unanswered[len(c.unanswered)-c.underTest]
		}
	}
	return reply
}
