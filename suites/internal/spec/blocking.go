package spec

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/wait"
)

// Popper is a command that waits for an element and takes it.
type Popper struct {
	// Line waits on $key, with "?" for the timeout in seconds.
	Line string
	// Feed adds the element "?" to $key.
	Feed string
	// Reply is what the command replies on taking an element.
	Reply func(element string) Shape
	// InMulti is what it replies where it may not wait.
	InMulti Shape
}

// Waiter opens another connection and blocks it on a line.
func (c *Client) Waiter(line string) *Client {
	return c.Another().Wait(line)
}

// Wait is Block for a line that waits on keys. A proxy or a server may answer
// Block's PING before it has looked at the command, so Wait also gives the
// count of blocked clients a moment to rise.
func (c *Client) Wait(line string) *Client {
	return c.WaitOn(c.Words(line)...)
}

// WaitOn is Wait for the words of a request.
func (c *Client) WaitOn(request ...string) *Client {
	const patience = 30 * time.Millisecond
	before := c.server.blockedClients()
	c.Block(request...)
	wait.Until(c.Context(), patience, shortestPause, func() bool { return c.server.blockedClients() > before })
	return c
}

// blockedClients is 0 for a server that does not tell.
func (s *Server) blockedClients() int64 {
	info, _ := s.keeper.do("INFO", "clients") // a server in trouble shows at the spec's next step
	return resp.ParseInfo(info).Int("blocked_clients")
}

// TimesOut is the Step that blocks on a line whose timeout is 10 ms, and
// expects the null array.
func TimesOut(line string) Step {
	return func(c *Client) {
		waiter := c.Waiter(line)
		// An idle Redis looks at its timeouts only ten times a second.
		c.Sleep(12 * time.Millisecond)
		c.Given("PING")
		Expect(waiter.Receive()).To(BeNullArray())
	}
}

func (p Popper) within(timeout string) string { return strings.ReplaceAll(p.Line, "?", timeout) }
func (p Popper) feed(element string) string   { return strings.ReplaceAll(p.Feed, "?", element) }

// Blocks declares what is regular about a blocking pop.
func Blocks(p Popper) {
	p.declareWaking()
	p.declareOrder()
	p.declareTimeouts()
	EndsEachWay(Blocker{
		Line: p.Line, TimedOut: BeNullArray(),
		Feed: p.feed("a"), Served: p.Reply("a"), Untaken: []Step{Gets("EXISTS $key", BeInt(1))},
	})
}

func (p Popper) declareWaking() {
	It("waits for an element and takes it", func(c *Client) {
		waiter := c.Waiter(p.within("0"))
		Expect(c.Line(p.feed("a"))).To(BeInt(1))
		Expect(waiter.Receive()).To(p.Reply("a"))
		c.Take(Lacks("$key"))
	})

	It("is woken by a value that is renamed to its key", func(c *Client) {
		waiter := c.Waiter(p.within("100"))
		c.GivenLines(strings.ReplaceAll(p.feed("a"), "$key", "$staged"), "RENAME $staged $key")
		Expect(waiter.Receive()).To(p.Reply("a"))
	}, RESP2Only)

	It("keeps waiting while its key holds another type", func(c *Client) {
		waiter := c.Waiter(p.within("0"))
		c.GivenLines("SET $key text", "DEL $key", p.feed("a"))
		Expect(waiter.Receive()).To(p.Reply("a"))
	}, RESP2Only)

	It("is not woken by an element that a transaction adds and removes", func(c *Client) {
		waiter := c.Waiter(p.within("0"))
		c.GivenLines("MULTI", p.feed("a"), "DEL $key", "EXEC", p.feed("b"))
		Expect(waiter.Receive()).To(p.Reply("b"))
	}, RESP2Only)
}

func (p Popper) declareOrder() {
	It("serves clients in the order in which they blocked", func(c *Client) {
		elements := []string{"a", "b", "c"}
		var waiters []*Client
		for range elements {
			waiters = append(waiters, c.Waiter(p.within("0")))
		}
		for i, element := range elements {
			c.GivenLines(p.feed(element))
			Expect(waiters[i].Receive()).To(p.Reply(element))
		}
	}, RESP2Only)

	It("is served in order once a transaction has ended", func(c *Client) {
		first, second := c.Waiter(p.within("0")), c.Waiter(p.within("0"))
		c.GivenLines("MULTI", p.feed("a"), "EXISTS $key")
		Expect(c.Do("EXEC")).To(BeInts(1, 1))
		Expect(first.Receive()).To(p.Reply("a"))
		c.GivenLines(p.feed("b"))
		Expect(second.Receive()).To(p.Reply("b"))
	}, RESP2Only)

	It("is served before the next request of the client that fed it", func(c *Client) {
		waiter := c.Waiter(p.within("0"))
		Expect(c.Pipeline(c.Words(p.feed("a")), c.Words("EXISTS $key"))).To(BeInts(1, 0))
		Expect(waiter.Receive()).To(p.Reply("a"))
	}, RESP2Only)
}

func (p Popper) declareTimeouts() {
	Runs("replies null at its timeout, and then takes nothing", Nothing,
		TimesOut(p.within("0.01")),
		Given(p.feed("a")),
		Gets("EXISTS $key", BeInt(1)))
	Runs("does not wait inside MULTI", Nothing,
		Given("MULTI", p.within("0")),
		Gets("EXEC", BeArray(p.InMulti)))
	Refuses("a negative timeout", Nothing, BeError("ERR timeout is negative"), Each(p.Line, "-1", "-0.5")...)
	Refuses("a timeout that is no number", Nothing, BeError("ERR timeout is not a float or out of range"),
		Each(p.Line, "soon", `""`, "nan")...)
}
