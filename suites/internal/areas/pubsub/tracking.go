package pubsub

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const invalidations = "__redis__:invalidate"

// cache is a connection with tracking on, and the one where it hears of changes:
// itself in RESP3, and in RESP2 a subscriber that it redirects to.
type cache struct {
	*Client
	listener *Client
}

func track(c *Client, options ...string) cache {
	reader := c.Another()
	if c.Protocol() == 3 {
		Expect(reader.Do(Spread(options, "CLIENT", "TRACKING", "ON")...)).To(BeOK())
		return cache{reader, reader}
	}
	listener := c.Another()
	id := Itoa(listener.Given("CLIENT", "ID").Int)
	listener.Given("SUBSCRIBE", invalidations)
	Expect(reader.Do(Spread(options, "CLIENT", "TRACKING", "ON", "REDIRECT", id)...)).To(BeOK())
	return cache{reader, listener}
}

func beInvalidation(keys Shape) Shape {
	return BePush(BeBulk("message"), BeBulk(invalidations), keys).InRESP3(BePush(BeBulk("invalidate"), keys))
}

// expect fails unless one invalidation for each key, and nothing else, has come.
func (c cache) expect(keys ...string) {
	for _, key := range keys {
		Expect(c.listener.Receive()).To(beInvalidation(BeBulks(key)))
	}
	Expect(c.listener.Do("PING")).To(bePong())
}

var _ = Describe("CLIENT TRACKING", func() {
	Refuses("an unknown word", Nothing, BeSyntaxError(), "CLIENT TRACKING MAYBE", "CLIENT TRACKING ON ALL", "CLIENT TRACKING ON REDIRECT")
	Refuses("PREFIX without BCAST", Nothing, BeError("ERR PREFIX option requires BCAST mode to be enabled"), "CLIENT TRACKING ON PREFIX $key")
	Refuses("OPTIN with OPTOUT", Nothing, BeError("ERR You can't specify both OPTIN mode and OPTOUT mode"), "CLIENT TRACKING ON OPTIN OPTOUT")
	Refuses("BCAST with OPTIN or OPTOUT", Nothing, BeError("ERR OPTIN and OPTOUT are not compatible with BCAST"),
		"CLIENT TRACKING ON BCAST PREFIX $key OPTIN", "CLIENT TRACKING ON BCAST PREFIX $key OPTOUT")
	Refuses("prefixes that overlap", Nothing, BeErrorMatching("ERR", "overlaps with another provided prefix"),
		"CLIENT TRACKING ON BCAST PREFIX $key PREFIX $key:1")
	Refuses("to redirect to nobody", Nothing, BeError("ERR The client ID you want redirect to does not exist"),
		"CLIENT TRACKING ON REDIRECT "+MaxInt)

	It("refuses another mode until it was off", func(c *Client) {
		c.GivenLines("CLIENT TRACKING ON OPTIN")
		Expect(c.Line("CLIENT TRACKING ON OPTOUT")).To(BeErrorStarting("ERR You can't switch OPTIN/OPTOUT mode"))
		Expect(c.Line("CLIENT TRACKING ON BCAST PREFIX $key")).To(BeErrorStarting("ERR You can't switch BCAST mode"))
		c.GivenLines("CLIENT TRACKING OFF")
		Expect(c.Line("CLIENT TRACKING ON BCAST PREFIX $key")).To(BeOK())
	})

	It("invalidates a key once for each time that it was read", func(c *Client, key, other string) {
		reader := track(c)
		reader.Given("GET", key)
		c.GivenLines("SET $other v", "SET $key 1", "SET $key 2")
		reader.expect(key)
		reader.Given("MGET", key, other)
		c.GivenLines("DEL $other", "EXPIRE $key 100")
		reader.expect(other, key)
	})

	It("invalidates a key that is evicted for a command before that command's reply", func(c *Client, key string) {
		c.GivenLines("FLUSHALL", "SET $key v")
		c.Configure("maxmemory-policy", "allkeys-random")
		c.Configure("maxmemory", "0")
		reader := track(c)
		reader.Given("GET", key)
		reader.Write("CONFIG SET maxmemory 1\r\nECHO next\r\n")
		Expect(reader.Receive()).To(BeOK())
		Expect(reader.Receive()).To(beInvalidation(BeBulks(key)))
		Expect(reader.Receive()).To(BeBulk("next"))
	}, RESP3Only, Only(Since72))

	It("tells every reader", func(c *Client, key string) {
		first, second := track(c), track(c)
		first.Given("HGETALL", key)
		second.Given("EXISTS", key)
		c.Given("HSET", key, "f", "v")
		first.expect(key)
		second.expect(key)
	})

	It("tracks no write, and ignores one that changes nothing", func(c *Client, key, other string) {
		reader := track(c)
		reader.GivenLines("INCR $other", "GET $key")
		c.GivenLines("INCR $other", "DEL $key", "SET $key v XX")
		reader.expect()
	})

	It("invalidates a key that expires", func(c *Client, key string) {
		reader := track(c)
		reader.GivenLines("MULTI", "SET $key v PX 20", "GET $key", "EXEC")
		c.Await(BeInt(0), "EXISTS", key)
		reader.expect(key)
	})

	It("tracks what a script reads, not what it declares", func(c *Client, key, other string) {
		reader := track(c)
		reader.Given("EVAL", "return redis.call('GET', KEYS[1])", "2", key, other)
		c.GivenLines("SET $other v", "SET $key v")
		reader.expect(key)
	}, Only(Since72))

	It("sends one null for a flush", func(c *Client) {
		reader := track(c)
		c.Given("FLUSHALL")
		Expect(reader.listener.Receive()).To(beInvalidation(BeNull()))
		reader.expect()
	})

	It("tells a client of its own write after the reply", func(c *Client, key string) {
		reader := track(c)
		reader.GivenLines("GET $key", "MULTI", "SET $key v", "PING")
		Expect(reader.Do("EXEC")).To(BeArray(BeOK(), BeStatus("PONG")))
		reader.expect(key)
	}, Only(Since72))

	It("keeps a client's own writes from it with NOLOOP", func(c *Client, key, other string) {
		for _, options := range [][]string{{"NOLOOP"}, {"NOLOOP", "BCAST", "PREFIX", c.Key("")}} {
			reader := track(c, options...)
			reader.GivenLines("MGET $key $other", "SET $key v")
			c.Given("SET", other, "v")
			reader.expect(other)
		}
	})

	It("announces every key with a PREFIX, read or not, with BCAST", func(c *Client, key, other, third string) {
		reader := track(c, "BCAST", "PREFIX", key, "PREFIX", other)
		reader.Given("GET", third)
		c.GivenLines("SET $third v", "MSET $key:1 v $key:2 v")
		Expect(reader.listener.Receive()).To(beInvalidation(BeBulksInAnyOrder(key+":1", key+":2")))
		for range 2 {
			c.Given("SET", other, "v")
			reader.expect(other)
		}
	})

	It("announces any key with BCAST alone", func(c *Client, key string) {
		reader := track(c, "BCAST")
		c.Given("SET", key, "v")
		reader.expect(key)
	})

	It("falls silent with OFF", func(c *Client, key string) {
		reader := track(c)
		reader.Given("GET", key)
		Expect(reader.Do("CLIENT", "TRACKING", "OFF")).To(BeOK())
		c.Given("SET", key, "v")
		reader.expect()
	})

	It("sends nothing to a RESP2 client that does not redirect", func(c *Client, key string) {
		c.GivenLines("CLIENT TRACKING ON", "GET $key", "SET $key v")
		Expect(c.Do("PING")).To(BeStatus("PONG"))
	}, RESP2Only)

	It("pushes to the client of REDIRECT, and says when that has gone", func(c *Client, key string) {
		writer, listener := c.Another(), c.Another()
		id := listener.Given("CLIENT", "ID").Int
		c.GivenLines("CLIENT TRACKING ON REDIRECT "+Itoa(id), "GET $key")
		writer.Given("SET", key, "1")
		Expect(listener.Receive()).To(beInvalidation(BeBulks(key)))
		c.GivenLines("GET $key", "CLIENT KILL ID "+Itoa(id))
		writer.Given("SET", key, "2")
		Expect(c.Receive()).To(BePush(BeBulk("tracking-redir-broken"), BeInt(id)))
		Expect(c.Do("CLIENT", "TRACKINGINFO").Field("flags")).To(BeSet("on", "broken_redirect"))
	}, RESP3Only)

	It("invalidates what no longer fits its table", func(c *Client, key, other string) {
		c.Given("FLUSHALL")
		reader := track(c)
		reader.Given("MGET", key, other)
		c.Configure("tracking-table-max-keys", "1")
		c.Given("PING")
		Expect(reader.listener.Receive()).To(beInvalidation(BeAnyOf(BeBulks(key), BeBulks(other))))
	}, RESP2Only)
}, Label("tracking"))

var _ = Describe("CLIENT CACHING", func() {
	Refuses("to run without tracking", Nothing, BeErrorStarting("ERR CLIENT CACHING can be called only when"), "CLIENT CACHING YES")

	It("has only the next command tracked with OPTIN and YES", func(c *Client, key string) {
		reader := track(c, "OPTIN")
		Expect(reader.Do("CLIENT", "CACHING", "NO")).To(BeErrorStarting("ERR CLIENT CACHING NO is only valid"))
		Expect(reader.Do("CLIENT", "CACHING", "YES")).To(BeOK())
		reader.GivenLines("GET $key", "GET $other")
		c.GivenLines("SET $other v", "SET $key v")
		reader.expect(key)
	})

	It("has only the next command ignored with OPTOUT and NO", func(c *Client, key string) {
		reader := track(c, "OPTOUT")
		Expect(reader.Do("CLIENT", "CACHING", "YES")).To(BeErrorStarting("ERR CLIENT CACHING YES is only valid"))
		Expect(reader.Do("CLIENT", "CACHING", "NO")).To(BeOK())
		reader.GivenLines("GET $other", "GET $key")
		c.GivenLines("SET $other v", "SET $key v")
		reader.expect(key)
	})

	It("holds for a whole transaction", func(c *Client, key, other string) {
		reader := track(c, "OPTIN")
		reader.GivenLines("CLIENT CACHING YES", "MULTI", "GET $key", "GET $other", "EXEC", "GET $third")
		c.GivenLines("SET $third v", "SET $key v", "SET $other v")
		reader.expect(key, other)
	})
}, Label("tracking"))

var _ = Describe("CLIENT GETREDIR", func() {
	It("gives -1 without tracking, 0 without a redirection, and else the ID", func(c *Client) {
		Expect(c.Do("CLIENT", "GETREDIR")).To(BeInt(-1))
		c.GivenLines("CLIENT TRACKING ON")
		Expect(c.Do("CLIENT", "GETREDIR")).To(BeInt(0))
		id := c.Another().Given("CLIENT", "ID").Int
		c.GivenLines("CLIENT TRACKING ON REDIRECT " + Itoa(id))
		Expect(c.Do("CLIENT", "GETREDIR")).To(BeInt(id))
	})

	It("gives -1 after RESET", func(c *Client) {
		c.GivenLines("CLIENT TRACKING ON", "RESET")
		c.LogIn()
		Expect(c.Do("CLIENT", "GETREDIR")).To(BeInt(-1))
	})
}, Label("tracking"))

var _ = Describe("CLIENT TRACKINGINFO", func() {
	beInfo := func(flags Shape, redirect int, prefixes ...string) Shape {
		return BeMapOf(BeBulk("flags"), flags, BeBulk("redirect"), BeInt(redirect), BeBulk("prefixes"), BeBulksInAnyOrder(prefixes...))
	}

	It("shows the mode and the pending CLIENT CACHING", func(c *Client) {
		c.GivenLines("CLIENT TRACKING ON OPTIN NOLOOP", "CLIENT CACHING YES")
		Expect(c.Do("CLIENT", "TRACKINGINFO")).To(beInfo(BeSet("on", "optin", "caching-yes", "noloop"), 0))
		c.GivenLines("CLIENT TRACKING OFF", "CLIENT TRACKING ON OPTOUT", "CLIENT CACHING NO")
		Expect(c.Do("CLIENT", "TRACKINGINFO")).To(beInfo(BeSet("on", "optout", "caching-no"), 0))
	})

	It("shows the prefixes, which add up", func(c *Client, key, other string) {
		c.GivenLines("CLIENT TRACKING ON BCAST PREFIX $key", "CLIENT TRACKING ON BCAST PREFIX $other")
		Expect(c.Do("CLIENT", "TRACKINGINFO")).To(beInfo(BeSet("on", "bcast"), 0, key, other))
	})
}, Label("tracking"))
