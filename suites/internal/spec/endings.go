package spec

import (
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

// Blocker is a command that waits.
type Blocker struct {
	// Line waits, with "?" for the timeout. Before it, $key holds the Sample.
	Line   string
	Sample Sample
	// InMilliseconds says that the timeout is not in seconds.
	InMilliseconds bool
	TimedOut       Shape
	// Feed is what would end the wait, if a client can do that, and Served is the reply then.
	Feed   string
	Served Shape
	// Untaken expects that nobody has taken what was fed.
	Untaken []Step
}

// briefWait is long enough to end a wait before its timeout, except on a slow link.
const briefWait = 25 * time.Millisecond

// EndsEachWay declares that each way to end a wait gives one reply, lets the requests
// behind it go on, and leaves nothing of the wait on the server.
func EndsEachWay(b Blocker) {
	for _, way := range []struct {
		mode  string
		reply Shape
	}{{"TIMEOUT", b.TimedOut}, {"ERROR", BeError("UNBLOCKED client unblocked via CLIENT UNBLOCK")}} {
		It("replies once to CLIENT UNBLOCK "+way.mode+", and then takes nothing", func(c *Client) {
			waiter, id := b.identifiedWaiter(c, 0)
			waiter.Send("ECHO", "next")
			c.Await(BeInt(1), "CLIENT", "UNBLOCK", id, way.mode)
			Expect(waiter.Receive()).To(way.reply)
			Expect(waiter.Receive()).To(BeBulk("next"))
			Expect(c.Do("CLIENT", "UNBLOCK", id, way.mode)).To(BeInt(0))
			b.feedNobody(c)
		}, Label("blocking"))
	}

	It("answers the requests behind it after its timeout", func(c *Client, key string) {
		c.Fill(b.Sample, key)
		waiter := c.Another().Block(c.Words(b.within(2 * time.Millisecond))...)
		waiter.Send("ECHO", "next")
		// An idle Redis looks at its timeouts only ten times a second.
		c.Sleep(4 * time.Millisecond)
		c.Given("PING")
		Expect(waiter.Receive()).To(b.TimedOut)
		Expect(waiter.Receive()).To(BeBulk("next"))
		b.feedNobody(c)
	}, Label("blocking"), RESP2Only)

	It("takes nothing for a client that has left", func(c *Client) {
		waiter, id := b.identifiedWaiter(c, 0)
		waiter.Close()
		c.Await(BeText("^$"), "CLIENT", "LIST", "ID", id)
		b.feedNobody(c)
	}, Label("blocking"), RESP2Only)

	It("forgets its timeout on CLIENT UNBLOCK", func(c *Client) {
		waiter, id := b.identifiedWaiter(c, briefWait)
		c.Given("CLIENT", "UNBLOCK", id)
		Expect(waiter.Receive()).To(b.TimedOut)
		c.Sleep(briefWait)
	}, Label("blocking"), RESP2Only)

	if b.Feed != "" {
		b.declareServing()
	}
}

func (b Blocker) declareServing() {
	It("holds back the requests that follow it", func(c *Client, key string) {
		c.Fill(b.Sample, key)
		waiter := c.Waiter(b.within(0))
		waiter.Send("ECHO", "next")
		c.GivenLines(b.Feed)
		Expect(waiter.Receive()).To(b.Served)
		Expect(waiter.Receive()).To(BeBulk("next"))
	}, RESP2Only)

	It("forgets its timeout once it is served", func(c *Client, key string) {
		c.Fill(b.Sample, key)
		waiter := c.Another().Block(c.Words(b.within(briefWait))...)
		c.GivenLines(b.Feed)
		Expect(waiter.Receive()).To(BeAnyOf(b.Served, b.TimedOut))
		c.Sleep(briefWait)
	}, RESP2Only)
}

// within returns the line with a timeout, of which 0 is none.
func (b Blocker) within(timeout time.Duration) string {
	text := strconv.FormatFloat(timeout.Seconds(), 'f', -1, 64)
	if b.InMilliseconds {
		text = Itoa(timeout.Milliseconds())
	}
	return strings.ReplaceAll(b.Line, "?", text)
}

func (b Blocker) identifiedWaiter(c *Client, timeout time.Duration) (waiter *Client, id string) {
	c.Fill(b.Sample, c.Key("key"))
	waiter = c.Another()
	id = Itoa(waiter.Given("CLIENT", "ID").Int)
	return waiter.Wait(b.within(timeout)), id
}

func (b Blocker) feedNobody(c *Client) {
	if b.Feed != "" {
		c.GivenLines(b.Feed)
		c.Take(b.Untaken...)
	}
}
