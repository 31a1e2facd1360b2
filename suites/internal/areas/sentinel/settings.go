package sentinel

import (
	"os"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SENTINEL MONITOR", func() {
	It("starts to watch a primary, also after a crash", func(c *Client) {
		w, port := lone(c), c.Launch().Port()
		events := w.listen(w.Sentinels[0], "+monitor")
		Expect(w.Do("SENTINEL", "MONITOR", "second", host, port, "3")).To(BeOK())
		Expect(events.Receive()).To(BeMessage("+monitor", "master second "+host+" "+port+" quorum 3"))
		Expect(w.restart().Line("SENTINEL MASTER second")).
			To(haveTexts("port", port, "quorum", "3", "down-after-milliseconds", "30000", "failover-timeout", "180000"))
	}, SlowTopology)
	It("refuses a name in use, and a quorum of 0", func(c *Client) {
		w := shared(c)
		Expect(w.Do("SENTINEL", "MONITOR", group, host, w.primary.Port, "2")).
			To(BeError("ERR Duplicate master name."))
		Expect(w.Do("SENTINEL", "MONITOR", "second", host, w.primary.Port, "0")).To(BeError("ERR Quorum must be 1 or greater."))
	})
	refuses("a port that is no number", "SENTINEL MONITOR second 127.0.0.1 x 2", BeError("ERR Invalid port"))
}, RESP2Only)

var _ = Describe("SENTINEL REMOVE", func() {
	It("ceases to watch a primary, also after a crash", func(c *Client) {
		w := lone(c)
		Expect(w.Do("SENTINEL", "REMOVE", group)).To(BeOK())
		Expect(w.Do("SENTINEL", "MASTERS")).To(BeEmptyArray())
		Expect(w.restart().Do("SENTINEL", "MASTERS")).To(BeEmptyArray())
	}, SlowTopology)
	refusesUnknownName("SENTINEL REMOVE nonesuch")
}, RESP2Only)

var _ = Describe("SENTINEL SET", func() {
	It("changes a primary's options, also after a crash", func(c *Client) {
		w := lone(c)
		options := []string{"quorum", "4", "down-after-milliseconds", "70000", "failover-timeout", "80000", "parallel-syncs", "3"}
		Expect(w.Do(Spread(options, "SENTINEL", "SET", group)...)).To(BeOK())
		Expect(w.Do("SENTINEL", "MASTER", group)).To(haveTexts(options...))
		Expect(w.restart().Do("SENTINEL", "MASTER", group)).To(haveTexts(options...))
	}, SlowTopology)
	It("keeps a password out of its event", func(c *Client) {
		w := lone(c)
		events := w.listen(w.Sentinels[0], "+set")
		w.GivenLines("SENTINEL SET main auth-pass sesame")
		Expect(events.Receive()).To(BeMessage("+set", "master main "+host+" "+w.primary.Port+" auth-pass ******"))
	}, SlowTopology, Only(Since72))
	refuses("a quorum of 0", "SENTINEL SET main quorum 0", BeError("ERR Invalid argument '0' for SENTINEL SET 'quorum'"))
	refuses("an unknown option", "SENTINEL SET main nonesuch 1", BeError("ERR Unknown option or number of arguments for SENTINEL SET 'nonesuch'"))
	refuses("to name a program to run", "SENTINEL SET main notification-script /nonesuch", BeErrorStarting("ERR Reconfiguration of scripts path is denied"))
	refusesUnknownName("SENTINEL SET nonesuch quorum 1")
}, RESP2Only)

var _ = Describe("SENTINEL CONFIG", func() {
	It("gets the options that match a pattern", func(c *Client) {
		Expect(shared(c).Line("SENTINEL CONFIG GET *-hostnames")).To(BeMap("resolve-hostnames", "no", "announce-hostnames", "no"))
	})
	It("sets an option, also after a crash", func(c *Client) {
		w := lone(c)
		Expect(w.Line("SENTINEL CONFIG SET resolve-hostnames yes")).To(BeOK())
		Expect(w.restart().Line("SENTINEL CONFIG GET resolve-hostnames")).To(BeMap("resolve-hostnames", "yes"))
	}, SlowTopology)
	It("sets nothing if one value is wrong", func(c *Client) {
		w := shared(c)
		Expect(w.Line("SENTINEL CONFIG SET resolve-hostnames yes announce-port x")).
			To(BeError("ERR Invalid value 'x' to SENTINEL CONFIG SET 'announce-port'"))
		Expect(w.Line("SENTINEL CONFIG GET resolve-hostnames")).To(BeMap("resolve-hostnames", "no"))
	}, RESP2Only, Only(Since72))
	refuses("an unknown option", "SENTINEL CONFIG SET nonesuch 1", BeError("ERR Invalid argument 'nonesuch' to SENTINEL CONFIG SET"), Only(Since72))
})

var _ = Describe("SENTINEL DEBUG", func() {
	It("changes and lists the timers", func(c *Client) {
		w := lone(c)
		Expect(w.Line("SENTINEL DEBUG ping-period 700")).To(BeOK())
		Expect(w.Line("SENTINEL DEBUG")).To(haveTexts("PING-PERIOD", "700", "ELECTION-TIMEOUT", "10000", "TILT-PERIOD", "30000"))
	}, SlowTopology)
}, RESP2Only, Only(Since72))

var _ = Describe("SENTINEL MYID", func() {
	It("stays the same across a crash", func(c *Client) {
		w := lone(c)
		id := w.Do("SENTINEL", "MYID")
		Expect(id).To(BeBulkMatching("^[0-9a-f]{40}$"))
		Expect(w.restart().Do("SENTINEL", "MYID")).To(BeBulk(id.Text))
	}, SlowTopology)
}, RESP2Only)

var _ = Describe("SENTINEL FLUSHCONFIG", func() {
	It("writes the file again after it was lost", func(c *Client) {
		w := lone(c)
		file := w.Sentinels[0].Directives[0]
		Expect(os.Remove(file)).To(Succeed())
		Expect(w.Do("SENTINEL", "FLUSHCONFIG")).To(BeOK())
		Expect(w.restart().Do("SENTINEL", "GET-MASTER-ADDR-BY-NAME", group)).To(beAt(w.primary))
	}, SlowTopology)
}, RESP2Only)

var _ = Describe("SENTINEL RESET", func() {
	It("forgets a sentinel that is gone", func(c *Client) {
		w := lone(c)
		w.Given("PUBLISH", helloChannel, host+","+c.Launch().Port()+","+oneID+",0,main,"+host+","+w.primary.Port+",0")
		Expect(w.Line("SENTINEL RESET other*")).To(BeInt(0))
		Expect(w.Do("SENTINEL", "MASTER", group)).To(haveTexts("num-other-sentinels", "1"))
		Expect(w.Line("SENTINEL RESET m*")).To(BeInt(1))
		Expect(w.Do("SENTINEL", "MASTER", group)).To(haveTexts("num-other-sentinels", "0"))
	}, SlowTopology)
}, RESP2Only)

var _ = Describe("SENTINEL IS-MASTER-DOWN-BY-ADDR", func() {
	ask := func(sentinel *Client, w watched, epoch, candidate string) Reply {
		return sentinel.Do("SENTINEL", "IS-MASTER-DOWN-BY-ADDR", host, w.primary.Port, epoch, candidate)
	}
	beVote := func(leader string, epoch int) Shape { return BeArray(BeInt(0), BeBulk(leader), BeInt(epoch)) }
	It("gives an opinion without a vote", func(c *Client) {
		w := shared(c)
		Expect(ask(w.Client, w, "0", "*")).To(beVote("*", 0))
	})
	It("votes for the first who asks in each epoch, and in no earlier one", func(c *Client) {
		w := lone(c)
		Expect(ask(w.Client, w, "5", oneID)).To(beVote(oneID, 5))
		Expect(ask(w.Client, w, "5", otherID)).To(beVote(oneID, 5))
		Expect(ask(w.Client, w, "4", otherID)).To(beVote(oneID, 5))
		Expect(ask(w.Client, w, "6", otherID)).To(beVote(otherID, 6))
	}, SlowTopology)
	It("does not vote again in an epoch after a crash", func(c *Client) {
		w := lone(c)
		Expect(ask(w.Client, w, "5", oneID)).To(beVote(oneID, 5))
		Expect(ask(w.restart(), w, "5", otherID)).To(BeAnyOf(beVote("*", 5), beVote(oneID, 5)))
	}, SlowTopology)
})
