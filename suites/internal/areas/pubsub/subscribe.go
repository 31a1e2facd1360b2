package pubsub

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// flavour is one of the three kinds of subscription, by its commands.
type flavour struct {
	subscribe, unsubscribe, publish string
	// prefix starts the names in its pushes.
	prefix string
}

var (
	plain     = flavour{"SUBSCRIBE", "UNSUBSCRIBE", "PUBLISH", ""}
	patterned = flavour{"PSUBSCRIBE", "PUNSUBSCRIBE", "PUBLISH", "p"}
	sharded   = flavour{"SSUBSCRIBE", "SUNSUBSCRIBE", "SPUBLISH", "s"}
)

func (f flavour) beSubscribed(name string, count int) Shape {
	return BePush(BeBulk(f.prefix+"subscribe"), BeBulk(name), BeInt(count))
}

func (f flavour) beUnsubscribed(name Shape, count int) Shape {
	return BePush(BeBulk(f.prefix+"unsubscribe"), name, BeInt(count))
}

// beMessage is for a subscription to the channel's own name.
func (f flavour) beMessage(channel, message string) Shape {
	if f == patterned {
		return beMatch(channel, channel, message)
	}
	return BePush(BeBulk(f.prefix+"message").Before("redis 7.0.4", BeBulk("message")), BeBulk(channel), BeBulk(message))
}

func beMatch(pattern, channel, message string) Shape {
	return BePush(BeBulk("pmessage"), BeBulk(pattern), BeBulk(channel), BeBulk(message))
}

// listen returns a new connection with subscriptions.
func (f flavour) listen(c *Client, names ...string) *Client {
	listener := c.Another()
	for _, name := range names {
		listener.Given(f.subscribe, name)
	}
	return listener
}

// bePong is the reply to PING while subscribed. As the next reply, it also shows that no message came.
func bePong() Shape { return BeBulks("pong", "").InRESP3(BeStatus("PONG")) }

func init() {
	for _, f := range []flavour{plain, patterned, sharded} {
		Describe(f.subscribe, f.describeSubscribe)
		Describe(f.unsubscribe, f.describeUnsubscribe)
		Describe(f.unsubscribe, f.describeLastMessages)
	}
}

func (f flavour) describeSubscribe() {
	It("confirms each name with the count so far", func(c *Client, key, other string) {
		Expect(c.Do(f.subscribe, key, other, key)).To(f.beSubscribed(key, 1))
		Expect(c.Receive()).To(f.beSubscribed(other, 2))
		Expect(c.Receive()).To(f.beSubscribed(key, 2))
	})

	It("gets each message once and in order, however often it subscribed", func(c *Client, key string) {
		listener := f.listen(c, key, key)
		for _, message := range []string{"first", "", Binary} {
			Expect(c.Do(f.publish, key, message)).To(BeInt(1))
		}
		for _, message := range []string{"first", "", Binary} {
			Expect(listener.Receive()).To(f.beMessage(key, message))
		}
		Expect(listener.Do("PING")).To(bePong())
	})

	It("gets no message from before, or from another channel", func(c *Client, key string) {
		c.Given(f.publish, key+"a", "early")
		listener := f.listen(c, key+"a")
		Expect(c.Do(f.publish, key+"A", "m")).To(BeInt(0))
		Expect(c.Do(f.publish, key+"ab", "m")).To(BeInt(0))
		Expect(listener.Do("PING")).To(bePong())
	})

	It("allows other commands only in RESP3", func(c *Client, key string) {
		c.Given(f.subscribe, key)
		Expect(c.Do("GET", key)).To(BeErrorStarting("ERR Can't execute 'get': only (P").InRESP3(BeNull()))
		Expect(c.Do("PING", "hello")).To(BeBulks("pong", "hello").InRESP3(BeBulk("hello")))
	})

	It("ends with RESET", func(c *Client, key string) {
		Expect(f.listen(c, key).Do("RESET")).To(BeStatus("RESET"))
		Expect(c.Do(f.publish, key, "m")).To(BeInt(0))
	})

	It("ends with the connection", func(c *Client, key string) {
		f.listen(c, key).Close()
		c.Await(BeInt(0), f.publish, key, "m")
	})
}

func (f flavour) describeUnsubscribe() {
	It("ends only the named subscription", func(c *Client, key, other string) {
		listener := f.listen(c, key, other)
		Expect(listener.Do(f.unsubscribe, key)).To(f.beUnsubscribed(BeBulk(key), 1))
		Expect(c.Do(f.publish, key, "m")).To(BeInt(0))
		Expect(c.Do(f.publish, other, "m")).To(BeInt(1))
		Expect(listener.Receive()).To(f.beMessage(other, "m"))
	})

	It("ends all without a name, and so allows every command again", func(c *Client, key, other string) {
		listener := f.listen(c, key, other)
		first, second := listener.Do(f.unsubscribe), listener.Receive()
		Expect(first).To(f.beUnsubscribed(BeAnyOf(BeBulk(key), BeBulk(other)), 1))
		remaining := map[string]string{key: other, other: key}[first.Item(1).Text]
		Expect(second).To(f.beUnsubscribed(BeBulk(remaining), 0))
		Expect(listener.Do("GET", key)).To(BeNull())
	})

	It("confirms even what was not subscribed", func(c *Client, key, other string) {
		Expect(c.Do(f.unsubscribe)).To(f.beUnsubscribed(BeNull(), 0))
		Expect(c.Do(f.unsubscribe, key, other)).To(f.beUnsubscribed(BeBulk(key), 0))
		Expect(c.Receive()).To(f.beUnsubscribed(BeBulk(other), 0))
	})
}

var _ = Describe("SUBSCRIBE", func() {
	It("runs inside MULTI", func(c *Client, key string) {
		c.Given("MULTI")
		Expect(c.Do("SUBSCRIBE", key)).To(BeQueued())
		Expect(c.Do("EXEC")).To(BeArray(plain.beSubscribed(key, 1)))
	}, RESP2Only)

	It("gets confirmations and messages with replies off", func(c *Client, key string) {
		c.Given("PUBLISH", key, "unheard") // With replies off, a login that may not use the channel would not be told.
		c.Send("CLIENT", "REPLY", "OFF")
		Expect(c.Do("SUBSCRIBE", key)).To(plain.beSubscribed(key, 1))
		c.Another().Given("PUBLISH", key, "m")
		Expect(c.Receive()).To(plain.beMessage(key, "m"))
	}, Only(Since72), First(BreaksBefore("redis 7.0.10")))

	It("gets a message while it is blocked", func(c *Client, key string) {
		listener := plain.listen(c, key).Wait("BLPOP $key 0")
		c.Given("PUBLISH", key, "m")
		Expect(listener.Receive()).To(plain.beMessage(key, "m"))
	}, RESP3Only)
})

var _ = Describe("PSUBSCRIBE", func() {
	It("takes a glob, not a regular expression", func(c *Client, key string) {
		for _, example := range []struct{ pattern, hit, miss string }{
			{"a*", "a.b", "ba"}, {"a?c", "abc", "ac"}, {"[a-c]", "b", "d"}, {"[^a]", "b", "a"},
			{`\*`, "*", "a"}, {"a.*", "a.b", "ab"}, {"a+", "a+", "aa"},
		} {
			listener := patterned.listen(c, key+example.pattern)
			Expect(c.Do("PUBLISH", key+example.miss, "m")).To(BeInt(0))
			Expect(c.Do("PUBLISH", key+example.hit, "m")).To(BeInt(1))
			Expect(listener.Receive()).To(beMatch(key+example.pattern, key+example.hit, "m"))
			listener.Given("PUNSUBSCRIBE")
		}
	}, Label("myth"))

	It("is counted with channels, and ended apart from them", func(c *Client, key string) {
		c.Given("SUBSCRIBE", key)
		Expect(c.Do("PSUBSCRIBE", key)).To(patterned.beSubscribed(key, 2))
		Expect(c.Do("UNSUBSCRIBE")).To(plain.beUnsubscribed(BeBulk(key), 1))
		Expect(c.Do("UNSUBSCRIBE")).To(plain.beUnsubscribed(BeNull(), 1))
	})
})

var _ = Describe("SSUBSCRIBE", func() {
	It("is counted apart from channels", func(c *Client, key string) {
		c.Given("SUBSCRIBE", key)
		Expect(c.Do("SSUBSCRIBE", key)).To(sharded.beSubscribed(key, 1))
		Expect(c.Do("UNSUBSCRIBE")).To(plain.beUnsubscribed(BeBulk(key), 0))
	})

	It("fails inside MULTI", func(c *Client) {
		c.GivenLines("MULTI", "SSUBSCRIBE $key")
		Expect(c.Do("EXEC")).To(BeArray(BeError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")))
	})
})
