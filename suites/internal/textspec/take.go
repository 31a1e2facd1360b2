package textspec

import (
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// longestWait is how long a recording waits for a blocked request's timeout, or for a stated message.
const longestWait = 3 * time.Second

// slot is the place of a reply in a case.
type slot struct {
	step int
	// A reply that has no line yet follows the step, as the nth such on a connection. The step's own has n = 0.
	connection string
	n          int
}

// sample is what one take saw in a slot.
type sample struct {
	slot
	reply spec.Reply
	// protocol is the connection's before the request, which is what an answer's scope names.
	protocol int
	// silence is blocks or nothing, if no reply came.
	silence string
	rule    rule
}

// take is one run of a case that notes the replies in place of judging them.
type take struct {
	*player
	profile  catalog.Profile
	protocol int
	samples  []sample

	// listens has the connections that may receive something unasked, and waiting their blocked requests.
	listens map[*connection]bool
	waiting map[*connection][]string
	chance  chance
}

func newTake(c *textCase, client *spec.Client) *take {
	t := &take{
		player: newPlayer(c, client, true), profile: client.Profile(), protocol: client.Protocol(),
		listens: map[*connection]bool{}, waiting: map[*connection][]string{}, chance: chance{},
	}
	for i := range c.steps {
		t.note(i)
		for _, listener := range t.connections {
			t.drain(listener, i)
		}
	}
	return t
}

func (t *take) note(i int) {
	s := t.steps[i]
	c := t.begin(s)
	stated := answer{}
	if found := s.answerFor(t.profile, c.Protocol()); found != nil {
		stated = *found
	}
	switch {
	case s.pause > 0 || s.closes:
		t.take(i)
	case stated.text == closed || stated.text == nothing && s.request != nil:
		// Only the author can know that no reply is due.
		t.take(i)
		t.listens[c] = t.listens[c] && stated.text != closed
	case s.request != nil:
		t.send(c, i, stated)
	case stated.line == 0:
		// The other protocol receives something here, and this one need not.
		t.receive(c, slot{step: i}, quietTime)
	default:
		wait := longestWait
		if stated.text == nothing {
			wait = quietTime
		}
		if !t.receive(c, slot{step: i}, wait) {
			t.samples = append(t.samples, sample{slot: slot{step: i}, protocol: c.Protocol(), silence: nothing})
		}
	}
}

func (t *take) send(c *connection, i int, stated answer) {
	request := t.steps[i].request
	if t.waiting[c] != nil && stated.text != blocks {
		c.Skip("the connection is still blocked; send this on another, as in @other " + request[0] + " ...")
	}
	seen := sample{slot: slot{step: i}, protocol: c.Protocol(), rule: t.chance.ruleFor(request, c.queue)}
	_, waits := waitOf(request)
	if stated.text == blocks || waits && c.queue == nil && !t.timesOut(c, request, i) {
		c.Send(t.prepare(request)...)
		if seen.reply = t.shown(c.Listen(quietTime)); seen.reply.Kind == 0 {
			seen.silence, t.waiting[c] = blocks, request
		}
	} else {
		seen.reply = t.ask(c, request)
	}
	if stated.text == "" || !seen.reply.Is(stated.shape) {
		t.checkKnown(request, seen.reply)
	}
	t.samples = append(t.samples, seen)
	switch name := nameOf(request); {
	case name == "quit":
		t.listens[c] = false
	case !seen.reply.IsError() && (strings.HasSuffix(name, "subscribe") || name == "monitor" || name == "client|tracking"):
		t.listens[c] = true
	}
}

// timesOut reports whether a blocking request will soon end by itself, and no other connection acts first.
func (t *take) timesOut(c *connection, request []string, i int) bool {
	wait, _ := waitOf(request)
	isAlone := i == len(t.steps)-1 || t.steps[i+1].connection == c.name && t.steps[i+1].request != nil
	return isAlone && wait > 0 && wait < longestWait
}

// receive notes what comes on a connection within a time, and reports whether anything did.
func (t *take) receive(c *connection, at slot, wait time.Duration) bool {
	protocol := c.Protocol()
	reply := t.shown(c.Listen(wait))
	if reply.Kind == 0 {
		return false
	}
	request := t.waiting[c]
	if s := t.steps[at.step]; request == nil {
		// It may be one more confirmation of the connection's last request.
		request = t.lastRequest(c, s)
	}
	delete(t.waiting, c)
	t.samples = append(t.samples, sample{slot: at, reply: reply, protocol: protocol, rule: t.chance.ruleFor(request, nil)})
	return true
}

// lastRequest returns a connection's last request up to a step, if it ends subscriptions.
func (t *take) lastRequest(c *connection, upTo *step) []string {
	for _, s := range slices.Backward(t.steps[:slices.Index(t.steps, upTo)+1]) {
		if s.connection != c.name || s.request == nil {
			continue
		}
		if strings.HasSuffix(nameOf(s.request), "unsubscribe") {
			return s.request
		}
		break
	}
	return nil
}

// drain notes what a connection has received by the end of the i-th step, unless later lines will read it.
func (t *take) drain(c *connection, i int) {
	if !t.listens[c] && t.waiting[c] == nil || t.receivesLater(c, i) {
		return
	}
	wait := quietTime
	if t.waiting[c] != nil && t.timesOut(c, t.waiting[c], i) {
		wait = longestWait
	}
	at := slot{step: i, connection: c.name, n: 1}
	for ; t.receive(c, at, wait); wait = quietTime {
		at.n++
	}
	// A message too many would go unseen without a last line that expects none.
	if i == len(t.steps)-1 && t.listens[c] && (at.n > 1 || !t.endsInSilence(c)) {
		t.samples = append(t.samples, sample{slot: slot{i, c.name, lastOfCase}, protocol: c.Protocol(), silence: nothing})
	}
}

// lastOfCase is the n of the slot that follows all others.
const lastOfCase = -1

func (t *take) endsInSilence(c *connection) bool {
	for _, seen := range slices.Backward(t.samples) {
		if s := t.steps[seen.step]; seen.connection == c.name || seen.n == 0 && s.connection == c.name {
			return seen.silence != ""
		}
	}
	return false
}
