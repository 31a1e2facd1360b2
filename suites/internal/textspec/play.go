package textspec

import (
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// quietTime is how long a connection has to stay silent to have received nothing.
const quietTime = 50 * time.Millisecond

// player takes the steps of one case once.
type player struct {
	*textCase
	main *spec.Client
	// connections are in the order of their first use.
	connections []*connection
	// showsPlace has a verdict name the file and line, which is of use only for a user's own.
	showsPlace bool
}

type connection struct {
	*spec.Client
	name string
	// queue is not nil inside MULTI.
	queue [][]string
}

func newPlayer(c *textCase, main *spec.Client, showsPlace bool) *player {
	p := &player{c, main, []*connection{{Client: main, name: mainConnection}}, showsPlace}
	p.at(c.line)
	return p
}

func (p *player) at(line int) {
	if p.showsPlace {
		p.main.At(p.file.place(line))
	}
}

// begin returns a step's connection, which it opens if need be.
func (p *player) begin(s *step) *connection {
	p.at(s.line)
	i := slices.IndexFunc(p.connections, func(c *connection) bool { return c.name == s.connection })
	if i < 0 {
		i = len(p.connections)
		p.connections = append(p.connections, &connection{Client: p.main.Another(), name: s.connection})
	}
	return p.connections[i]
}

func (p *player) play() {
	if !slices.ContainsFunc(p.steps, func(s *step) bool { return len(s.answers) > 0 }) {
		p.main.Skip("states no reply; --record fills them in")
	}
	for i := range p.steps {
		p.take(i)
	}
}

func (p *player) take(i int) {
	s := p.steps[i]
	c := p.begin(s)
	stated := s.answerFor(c.Profile(), c.Protocol())
	switch {
	case s.pause > 0:
		c.Sleep(s.pause)
	case s.closes:
		c.Close()
		p.connections = slices.DeleteFunc(p.connections, func(other *connection) bool { return other == c })
	case len(s.answers) == 0:
		p.setUp(c, i)
	case stated == nil && s.receives():
		// Only other profiles, or the other protocol, receive something here.
	case stated == nil:
		c.Skip("states no reply for " + scope{bitOf(c.Profile()), c.Protocol()}.String() + "; --record fills it in")
	case stated.text == "":
		c.Skip("has an empty reply; --record fills it in")
	case stated.text == closed:
		p.post(c, s.request)
		c.ExpectClosed()
	default:
		reply := p.replyTo(c, s, stated)
		if !reply.Is(stated.shape) {
			p.checkKnown(s.request, reply)
		}
		gomega.Expect(reply).To(stated.shape)
	}
}

func (p *player) replyTo(c *connection, s *step, stated *answer) spec.Reply {
	switch {
	case stated.text == blocks:
		c.WaitOn(p.prepare(s.request)...)
		return p.shown(c.Listen(quietTime))
	case stated.text == nothing:
		p.post(c, s.request)
		return p.shown(c.Listen(quietTime))
	case s.receives():
		return p.shown(c.Receive())
	default:
		return p.ask(c, s.request)
	}
}

// setUp sends a request whose reply is not stated. Any will do but an error.
func (p *player) setUp(c *connection, i int) {
	request := p.steps[i].request
	if _, waits := waitOf(request); waits && c.queue == nil && p.receivesLater(c, i) {
		c.WaitOn(p.prepare(request)...)
		return
	}
	reply := p.ask(c, request)
	p.checkKnown(request, reply)
	gomega.Expect(reply).To(spec.BeAnything())
	if strings.HasSuffix(nameOf(request), "subscribe") && c.queue == nil {
		// Each further channel has a confirmation of its own.
		for range len(request) - 2 {
			c.Receive()
		}
	}
}

// receivesLater reports whether the connection's next step after the i-th is to receive.
func (p *player) receivesLater(c *connection, i int) bool {
	next := slices.IndexFunc(p.steps[i+1:], func(s *step) bool { return s.connection == c.name && s.pause == 0 })
	return next >= 0 && p.steps[i+1+next].receives()
}

// checkKnown ends a case whose command neither the catalog nor the server has.
func (p *player) checkKnown(request []string, reply spec.Reply) {
	if request != nil && nameOf(request) == "" && reply.SaysUnknownCommand() {
		p.main.Lack(strings.ToUpper(request[0]), reply)
	}
}

func (p *player) post(c *connection, request []string) {
	if request != nil {
		c.Post(p.prepare(request)...)
	}
}

func (p *player) ask(c *connection, request []string) spec.Reply {
	sent, name := p.prepare(request), nameOf(request)
	reply := c.Do(sent...)
	if db := databaseIn(request); db != "" && !reply.IsError() {
		p.main.LeavesKeysIn(db)
	}
	switch {
	case name == "exec" || name == "discard" || name == "reset":
		c.queue = nil
	case reply.IsError():
	case c.queue != nil:
		c.queue = append(c.queue, request)
	case name == "multi":
		c.queue = [][]string{}
	case name == "function|load":
		c.Cleanup("FUNCTION", "DELETE", reply.Text)
	case cursorAt[name] > 0:
		reply = c.finishScan(sent, cursorAt[name], reply)
	}
	return p.shown(reply)
}

// cursorAt has the position of each scan's cursor.
var cursorAt = map[string]int{"scan": 1, "hscan": 2, "sscan": 2, "zscan": 2}

// finishScan joins the pages of a scan from cursor 0, since Redis does not promise where one ends.
func (c *connection) finishScan(request []string, cursor int, reply spec.Reply) spec.Reply {
	if cursor >= len(request) || request[cursor] != "0" {
		return reply
	}
	var found []resp.Value
	for len(reply.Items) == 2 && reply.Items[0].Text != "0" {
		found = append(found, reply.Items[1].Items...)
		request = slices.Concat(request[:cursor], []string{reply.Items[0].Text}, request[cursor+1:])
		reply = c.Do(request...)
	}
	if len(reply.Items) == 2 {
		reply.Items[1].Items = append(found, reply.Items[1].Items...)
	}
	return reply
}

// databaseIn returns the other database that a request may put keys in, or "".
func databaseIn(request []string) string {
	switch name := nameOf(request); {
	case name == "select" && len(request) == 2, name == "move" && len(request) == 3:
		return request[len(request)-1]
	case name == "copy" && after(request, "DB") != nil:
		return request[after(request, "DB")[0]]
	default:
		return ""
	}
}

// prepare returns a request as it is sent, and has the settings that it changes restored after the case.
func (p *player) prepare(request []string) []string {
	if nameOf(request) == "config|set" {
		for at := 2; at < len(request); at += 2 {
			if current := p.main.Aside("CONFIG", "GET", request[at]); len(current.Items) == 2 {
				p.main.Cleanup("CONFIG", "SET", request[at], current.Items[1].Text)
			}
		}
	}
	return withPrefix(request, p.main.Key(""), func(unknown []string) []int {
		return keysFrom(p.main.Aside(spec.Spread(unknown, "COMMAND", "GETKEYS")...), unknown)
	})
}

func (p *player) shown(reply spec.Reply) spec.Reply {
	reply.Value = withoutPrefix(reply.Value, p.main.Key(""))
	return reply
}

// waitOf returns how long a request may block, where 0 is for ever, and whether it may at all.
func waitOf(request []string) (time.Duration, bool) {
	at, unit := len(request)-1, "s"
	switch nameOf(request) {
	case "blpop", "brpop", "blmove", "brpoplpush", "bzpopmin", "bzpopmax":
	case "blmpop", "bzmpop":
		at = min(1, at)
	case "wait", "waitaof":
		unit = "ms"
	case "xread", "xreadgroup":
		times := after(request, "BLOCK")
		if times == nil {
			return 0, false
		}
		at, unit = times[0], "ms"
	default:
		return 0, false
	}
	wait, err := time.ParseDuration(request[at] + unit)
	return wait, err == nil
}
