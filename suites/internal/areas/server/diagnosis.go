package server

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var (
	_ = Container(Describe, "LATENCY")
	_ = Container(Describe, "MEMORY")
	_ = Container(Describe, "HOTKEYS")
)

// spike leaves one sample of the event "command" in the latency monitor.
func spike(c *Client) {
	c.Configure("latency-monitor-threshold", "2")
	c.GivenLines("LATENCY RESET", "DEBUG SLEEP 0.005")
	c.Configure("latency-monitor-threshold", "0")
}

func latestSpike(c *Client) Reply {
	events := c.Given("LATENCY", "LATEST")
	return events.Item(slices.IndexFunc(events.Elements(), func(event Reply) bool { return event.Item(0).Text == "command" }))
}

var _ = Describe("LATENCY LATEST", func() {
	It("gives each event's time, latest and worst delay", func(c *Client) {
		spike(c)
		common := []Shape{BeBulk("command"), BeIntAtLeast(c.Now().Unix() - 30), BeIntAtLeast(4), BeIntAtLeast(4)}
		Expect(latestSpike(c)).To(BeArray(common...).On(Valkey91, BeArray(append(common, BeIntAtLeast(4), BeIntAtLeast(1))...)))
	})
})

var _ = Describe("LATENCY HISTORY", func() {
	It("gives the time and delay of each spike", func(c *Client) {
		spike(c)
		Expect(c.Given("LATENCY", "HISTORY", "command").Item(0)).To(BeArray(BeIntAtLeast(c.Now().Unix()-30), BeIntAtLeast(2)))
	})

	It("ends with the spike that LATEST gives", func(c *Client) {
		spike(c)
		history := c.Given("LATENCY", "HISTORY", "command")
		latest := latestSpike(c)
		Expect(history.Item(len(history.Items) - 1)).To(BeArray(BeInt(latest.Item(1).Int), BeInt(latest.Item(2).Int)))
	})
})

var _ = Describe("LATENCY RESET", func() {
	It("counts the events that it forgets", func(c *Client) {
		spike(c)
		Expect(c.Line("LATENCY RESET nonesuch")).To(BeInt(0))
		Expect(c.Line("LATENCY RESET command nonesuch")).To(BeInt(1))
		Expect(c.Line("LATENCY HISTORY command")).To(BeEmptyArray())
		spike(c)
		Expect(c.Line("LATENCY RESET")).To(BeIntAtLeast(1))
		Expect(c.Line("LATENCY LATEST")).To(BeEmptyArray())
	})
})

var _ = Describe("LATENCY GRAPH", func() {
	Refuses("an event without samples", Nothing, BeError("ERR No samples available for event 'nonesuch'"), "LATENCY GRAPH nonesuch")

	It("draws an event", func(c *Client) {
		spike(c)
		Expect(c.Line("LATENCY GRAPH command")).To(BeText(`^command - high \d+ ms, low \d+ ms`))
	})
})

var _ = Describe("LATENCY HISTOGRAM", func() {
	It("counts a command's calls by their duration", func(c *Client) {
		c.Configure("latency-tracking", "yes")
		c.GivenLines("CONFIG RESETSTAT", "ECHO a")
		Expect(c.Line("LATENCY HISTOGRAM echo lpop nonesuch")).To(BeMapOf(BeBulk("echo"),
			HaveFields(Fields{"calls": BeInt(1), "histogram_usec": BeMapOf(BeIntAtLeast(1), BeInt(1))})))
	})
})

var _ = Describe("MEMORY USAGE", func() {
	Refuses("an unknown or unfinished option", AString, BeSyntaxError(),
		"MEMORY USAGE $key ALL", "MEMORY USAGE $key SAMPLES", "MEMORY USAGE $key SAMPLES -1")
	Refuses("a number of samples that is no integer", AString, BeNotInteger(), "MEMORY USAGE $key SAMPLES all")

	It("grows with the value", func(c *Client, key, other string) {
		c.Given("SET", key, strings.Repeat("x", 10_000))
		Expect(c.Do("MEMORY", "USAGE", key)).To(BeIntBetween(10_000, 30_000))
		c.Given(Spread(Numbered(strings.Repeat("x", 100), 200), "SADD", other)...)
		Expect(c.Do("MEMORY", "USAGE", other, "SAMPLES", "0")).To(BeIntBetween(20_000, 100_000))
	})

	It("misses no element with SAMPLES 0", func(c *Client, key string) {
		c.Given(Spread(Numbered("member", 1000), "SADD", key, strings.Repeat("x", 500_000))...)
		Expect(c.Do("MEMORY", "USAGE", key, "SAMPLES", "0")).To(BeIntBetween(500_000, 2_000_000))
	}, RESP2Only)
})

var _ = Describe("MEMORY STATS", func() {
	It("counts bytes and keys", func(c *Client) {
		c.GivenLines("FLUSHALL", "MSET $key a $other b")
		Expect(c.Do("MEMORY", "STATS")).To(HaveFields(Fields{
			"peak.allocated":      BeIntAtLeast(1),
			"total.allocated":     BeIntAtLeast(1),
			"keys.count":          BeInt(2),
			"dataset.bytes":       BeAnyInt(),
			"dataset.percentage":  BeAnyBulk().InRESP3(BeKind(resp.Double)),
			"fragmentation.bytes": BeAnyInt(),
		}))
	})
})

// trackHotKeys starts HOTKEYS until the spec ends.
func trackHotKeys(c *Client, options string) {
	c.Cleanup("HOTKEYS", "RESET")
	c.Cleanup("HOTKEYS", "STOP")
	Expect(c.Line("HOTKEYS START " + options)).To(BeOK())
}

var _ = Describe("HOTKEYS START", func() {
	Refuses("to start without metrics", Nothing, BeError("ERR METRICS parameter is required"), "HOTKEYS START")
	Refuses("a count out of range", Nothing, BeError("ERR COUNT must be between 1 and 64"), "HOTKEYS START METRICS 1 CPU COUNT 0")
	It("refuses slots outside a cluster", func(c *Client) {
		c.NeedsStandalone()
		Expect(c.Line("HOTKEYS START METRICS 1 CPU SLOTS 1 0")).To(BeError("ERR SLOTS parameter cannot be used in non-cluster mode"))
	})

	Refuses("a metric twice", Nothing, BeError("ERR METRICS NET defined more than once!"), "HOTKEYS START METRICS 2 NET net")
	Refuses("fewer metrics than it counts", Nothing, BeError("ERR METRICS count does not match number of metric types provided"),
		"HOTKEYS START METRICS 2 NET")
	Refuses("only unknown metrics", Nothing, BeError("ERR METRICS no valid metrics passed. Supported: CPU|NET"), "HOTKEYS START METRICS 1 DISK")
	Refuses("a duration out of range", Nothing, BeError("ERR DURATION must be between 1 and 1000000"), "HOTKEYS START METRICS 1 CPU DURATION 0")
	Refuses("a ratio below one", Nothing, BeError("ERR SAMPLE ratio must be positive"), "HOTKEYS START METRICS 1 CPU SAMPLE 0")

	It("runs one session at a time", func(c *Client) {
		trackHotKeys(c, "METRICS 1 CPU DURATION 100 SAMPLE 2")
		Expect(c.Line("HOTKEYS START METRICS 1 NET")).To(BeError("ERR hotkey tracking session already in progress"))
		Expect(c.Do("HOTKEYS", "GET")).To(BeArray(HaveFields(Fields{"tracking-active": BeInt(1), "sample-ratio": BeInt(2)})))
	})

	It("stops by itself after DURATION", func(c *Client) {
		trackHotKeys(c, "METRICS 1 CPU DURATION 1")
		c.Sleep(time.Second)
		c.Await(BeArray(HaveFields(Fields{"tracking-active": BeInt(0)})), "HOTKEYS", "GET")
	}, Label("slow"), RESP2Only)
})

var _ = Describe("HOTKEYS GET", func() {
	It("shares the bytes of a request and its reply among its keys", func(c *Client, key, other string) {
		trackHotKeys(c, "METRICS 1 NET")
		c.GivenLines("EXISTS $key $other", "EXISTS $key")
		bytesOf := func(request ...string) int { return len(resp.AppendCommand(nil, request...)) + len(":0\r\n") }
		share, alone := bytesOf("EXISTS", key, other)/2, bytesOf("EXISTS", key)
		Expect(c.Do("HOTKEYS", "GET")).To(BeArray(HaveFields(Fields{
			"by-net-bytes": BeArray(BeBulk(key), BeInt(share+alone), BeBulk(other), BeInt(share)),
		})))
	})

	It("lists the keys with the most traffic", func(c *Client, key, other string) {
		trackHotKeys(c, "METRICS 1 NET COUNT 1")
		c.Given("SET", other, "v")
		c.Given("SET", key, strings.Repeat("x", 1000))
		Expect(c.Do("HOTKEYS", "GET")).To(BeArray(HaveFields(Fields{"by-net-bytes": BeArray(BeBulk(key), BeIntAtLeast(1000))})))
	})
})

var _ = Describe("HOTKEYS STOP", func() {
	It("ends the session and keeps its results", func(c *Client) {
		Expect(c.Do("HOTKEYS", "STOP")).To(BeNull())
		trackHotKeys(c, "METRICS 1 CPU")
		Expect(c.Do("HOTKEYS", "STOP")).To(BeOK())
		Expect(c.Do("HOTKEYS", "GET")).To(BeArray(HaveFields(Fields{"tracking-active": BeInt(0)})))
	})
})

var _ = Describe("HOTKEYS RESET", func() {
	It("forgets a session once it has stopped", func(c *Client) {
		trackHotKeys(c, "METRICS 1 CPU")
		Expect(c.Do("HOTKEYS", "RESET")).To(BeError("ERR hotkey tracking session in progress, stop tracking first"))
		c.Given("HOTKEYS", "STOP")
		Expect(c.Do("HOTKEYS", "RESET")).To(BeOK())
		Expect(c.Do("HOTKEYS", "GET")).To(BeNull())
	})
})
