package lists

import (
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const feed = "RPUSH $key ?"

var _ = Describe("BLPOP", func() {
	popsOrWaits("BLPOP", "a", "b c")

	It("times out on an idle server, and not early", func(c *Client) {
		start := time.Now()
		Expect(c.Line("BLPOP $key 0.05")).To(BeNullArray())
		Expect(time.Since(start)).To(BeNumerically(">=", 40*time.Millisecond))
	}, RESP2Only)

	It("shares one push among its waiters", func(c *Client) {
		first, second := c.Waiter("BLPOP $key 0"), c.Waiter("BRPOP $key 0")
		Expect(c.Line("RPUSH $key a b c")).To(BeInt(3))
		Expect(first.Receive()).To(beFrom("key", "a"))
		Expect(second.Receive()).To(beFrom("key", "c"))
		c.Take(holds("$key", "b"))
	})

	It("queues anew behind the others after it is served", func(c *Client, key string) {
		first, second := c.Waiter("BLPOP $key 0"), c.Waiter("BLPOP $key 0")
		c.Given("RPUSH", key, "a")
		Expect(first.Receive()).To(beFrom("key", "a"))
		first.Wait("BLPOP $key 0")
		c.Given("RPUSH", key, "b", "c")
		Expect(second.Receive()).To(beFrom("key", "b"))
		Expect(first.Receive()).To(beFrom("key", "c"))
	})

	It("is woken by the result of SORT", func(c *Client) {
		waiter := c.Waiter("BLPOP $key 0")
		c.GivenLines("RPUSH $source 2 1", "SORT $source STORE $key")
		Expect(waiter.Receive()).To(beFrom("key", "1"))
	})
}, Label("blocking"))

var _ = Describe("BRPOP", func() { popsOrWaits("BRPOP", "c", "a b") }, Label("blocking"))

func beFrom(key, element string) Shape { return BeArray(BeKey(key), BeBulk(element)) }

// popsOrWaits takes what the command pops from AList, and what is left.
func popsOrWaits(command, popped, left string) {
	line := command + " $key 0"
	TypicalOfType(AList, line, beFrom("key", popped))
	Blocks(Popper{
		Line:    command + " $key ?",
		Feed:    feed,
		Reply:   func(element string) Shape { return beFrom("key", element) },
		InMulti: BeNullArray(),
	})

	Runs("pops at once from the first key that exists", AList,
		Given("RPUSH $other x"),
		Gets(command+" $missing $key $other 0", beFrom("key", popped)),
		holds("$key", left),
		holds("$other", "x"))

	It("sees the whole of the push that wakes it", func(c *Client) {
		waiter := c.Waiter(line)
		Expect(c.Line("LPUSH $key c b a")).To(BeInt(3))
		Expect(waiter.Receive()).To(beFrom("key", popped))
		c.Take(holds("$key", left))
	})

	It("is woken by any of its keys, and only once", func(c *Client) {
		waiter := c.Waiter(command + " $key $other $other 0")
		c.GivenLines("RPUSH $other x x", "RPUSH $key y")
		Expect(waiter.Receive()).To(beFrom("other", "x"))
		c.Take(holds("$other", "x"), holds("$key", "y"))
	})
}

var _ = Describe("BLMPOP", func() {
	popsFromMany("BLMPOP 0")
	Blocks(Popper{
		Line:    "BLMPOP ? 1 $key LEFT",
		Feed:    feed,
		Reply:   func(element string) Shape { return bePopped("key", element) },
		InMulti: BeNullArray(),
	})

	It("keeps its end and COUNT while it waits", func(c *Client) {
		first, second := c.Waiter("BLMPOP 0 2 $other $key RIGHT COUNT 2"), c.Waiter("BLMPOP 0 1 $key LEFT COUNT 10")
		c.GivenLines("RPUSH $key a b c d e")
		Expect(first.Receive()).To(bePopped("key", "e d"))
		Expect(second.Receive()).To(bePopped("key", "a b c"))
	})
}, Label("blocking"))

var _ = Describe("BLMOVE", func() {
	movesBetweenEnds("BLMOVE", " 0")
	movesOrWaits("BLMOVE", " RIGHT LEFT")

	It("keeps its ends while it waits", func(c *Client) {
		waiter := c.Waiter("BLMOVE $key $dest LEFT RIGHT 0")
		c.GivenLines("RPUSH $dest x", "RPUSH $key a b")
		Expect(waiter.Receive()).To(BeBulk("a"))
		c.Take(holds("$key", "b"), holds("$dest", "x a"))
	})
}, Label("blocking"))

var _ = Describe("BRPOPLPUSH", func() {
	moves("BRPOPLPUSH", " 0")
	movesOrWaits("BRPOPLPUSH", "")
}, Label("blocking"))

func movesOrWaits(command, ends string) {
	move := func(keys string) string { return command + " " + keys + ends + " 0" }
	Blocks(Popper{Line: command + " $key $dest" + ends + " ?", Feed: feed, Reply: BeBulk, InMulti: BeNull()})

	It("wakes a client that waits on its destination", func(c *Client) {
		last, first := c.Waiter(move("$middle $dest")), c.Waiter(move("$key $middle"))
		c.GivenLines("RPUSH $key a")
		Expect(first.Receive()).To(BeBulk("a"))
		Expect(last.Receive()).To(BeBulk("a"))
		c.Take(Lacks("$key $middle"), holds("$dest", "a"))
	})

	It("leaves the element to the next client if its destination is no list", func(c *Client) {
		refused, next := c.Waiter(move("$key $text")), c.Waiter(move("$key $dest"))
		c.GivenLines("SET $text v", "RPUSH $key a")
		Expect(refused.Receive()).To(BeWrongType())
		Expect(next.Receive()).To(BeBulk("a"))
	})

	It("trips a WATCH on its destination when it is woken", func(c *Client) {
		waiter := c.Waiter(move("$key $dest"))
		c.GivenLines("WATCH $dest", "RPUSH $key a")
		Expect(waiter.Receive()).To(BeBulk("a"))
		c.Take(Given("MULTI"), Gets("EXEC", BeNullArray()))
	}, RESP2Only)
}
