package transactions

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// beForbiddenInMulti expects the error for a command that may not be queued.
func beForbiddenInMulti(command string, onRedis Shape) Shape {
	return onRedis.On(Valkey91, BeError("ERR Command '"+command+"' not allowed inside a transaction"))
}

var _ = Describe("MULTI", func() {
	It("holds commands back until EXEC", func(c *Client, key string) {
		other := c.Another()
		Expect(c.Do("MULTI")).To(BeOK())
		Expect(c.Do("SET", key, "v")).To(BeQueued())
		Expect(other.Do("GET", key)).To(BeNull())
		Expect(c.Do("EXEC")).To(BeArray(BeOK()))
		Expect(other.Do("GET", key)).To(BeBulk("v"))
	})

	It("cannot be nested", func(c *Client, key string) {
		c.GivenLines("MULTI", "INCR $key")
		Expect(c.Do("MULTI")).To(beForbiddenInMulti("multi", BeError("ERR MULTI calls can not be nested")))
		Expect(c.Do("EXEC")).To(BeInts(1).On(Valkey91, BeAborted()))
	})

	It("runs nothing for a connection that closes", func(c *Client, key string) {
		quitter := c.Another()
		quitter.GivenLines("MULTI", "SET $key v")
		Expect(quitter.Do("QUIT")).To(BeOK())
		quitter.ExpectClosed()
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	}, Only(Since72))

	It("queues PING, ECHO and UNWATCH like any command", func(c *Client) {
		c.Given("MULTI")
		for _, line := range []string{"PING", "ECHO hello", "UNWATCH"} {
			Expect(c.Line(line)).To(BeQueued())
		}
		Expect(c.Do("EXEC")).To(BeArray(BeStatus("PONG"), BeBulk("hello"), BeOK()))
	})
})

var _ = Describe("EXEC", func() {
	It("replies an empty array for no commands, and ends the transaction", func(c *Client) {
		c.Given("MULTI")
		Expect(c.Do("EXEC")).To(BeEmptyArray())
		Expect(c.Do("EXEC")).To(BeError("ERR EXEC without MULTI"))
	})

	It("runs the commands in order, each seeing the one before", func(c *Client) {
		c.GivenLines("MULTI", "GET $key", "SET $key 1", "INCR $key", "GET $key", "DEL $key", "HSET $key a 1", "HGETALL $key")
		Expect(c.Do("EXEC")).To(BeArray(BeNull(), BeOK(), BeInt(2), BeBulk("2"), BeInt(1), BeInt(1), BeMap("a", "1")))
	})

	It("sees what others wrote while it was queued", func(c *Client, key string) {
		c.GivenLines("MULTI", "INCR $key")
		c.Another().Given("SET", key, "41")
		Expect(c.Do("EXEC")).To(BeInts(42))
	})

	It("goes on after a failed command, and rolls nothing back", func(c *Client, key string) {
		c.GivenLines("MULTI", "SET $key a", "LPUSH $key x", "INCR $key", "SET $key b NX XX", "APPEND $key c")
		Expect(c.Do("EXEC")).To(BeArray(BeOK(), BeWrongType(), BeNotInteger(), BeSyntaxError(), BeInt(2)))
		Expect(c.Do("GET", key)).To(BeBulk("ac"))
	})

	for _, refused := range []struct {
		what, line string
		reply      Shape
		profiles   Profiles
	}{
		{"an unknown command", "NONESUCH $key", BeErrorStarting("ERR unknown command"), AllProfiles},
		{"a wrong number of arguments", "GET $key $other", BeArityError("get"), AllProfiles},
		{"an unknown subcommand", "OBJECT NONESUCH $key", BeErrorStarting("ERR unknown subcommand"), Since72},
		{"SAVE", "SAVE", beForbiddenInMulti("save", BeError("ERR Command not allowed inside a transaction")), Since72},
	} {
		It("runs nothing after "+refused.what, func(c *Client, key string) {
			c.GivenLines("MULTI", "INCR $key")
			Expect(c.Line(refused.line)).To(refused.reply)
			Expect(c.Do("INCR", key)).To(BeQueued())
			Expect(c.Do("EXEC")).To(BeAborted())
			c.GivenLines("MULTI", "INCR $key")
			Expect(c.Do("EXEC")).To(BeInts(1))
		}, Only(refused.profiles))
	}

	It("is not spoilt by an error before MULTI", func(c *Client, key string) {
		Expect(c.Do("GET", key, key)).To(BeArityError("get"))
		c.GivenLines("MULTI", "INCR $key")
		Expect(c.Do("EXEC")).To(BeInts(1))
	})

	It("discards the transaction if it has arguments", func(c *Client, key string) {
		c.GivenLines("MULTI", "INCR $key")
		Expect(c.Do("EXEC", "now")).To(BeError("EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command"))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})

	It("lets no command block", func(c *Client) {
		c.GivenLines("MULTI", "BLPOP $key 0", "BZPOPMIN $key 0", "WAIT 100 0")
		Expect(c.Do("EXEC")).To(BeArray(BeNullArray(), BeNullArray(), BeAnyInt()))
	}, Label("blocking"))

	It("serves blocked clients only afterwards", func(c *Client, key string) {
		waiter := c.Waiter("BLPOP $key 0")
		c.GivenLines("MULTI", "RPUSH $key gone", "DEL $key", "RPUSH $key a", "LPUSH $key b", "LLEN $key")
		Expect(c.Do("EXEC")).To(BeInts(1, 1, 1, 2, 2))
		Expect(waiter.Receive()).To(BeBulks(key, "b"))
	}, Label("blocking"))

	It("stays in a database that it selected", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.GivenLines("MULTI", "SET $key here", "SELECT "+db, "SET $key there")
		Expect(c.Do("EXEC")).To(BeArray(BeOK(), BeOK(), BeOK()))
		Expect(there.Do("GET", key)).To(BeBulk("there"))
		Expect(c.Do("GET", key)).To(BeBulk("there"))
	})

	It("lets no other client in between", func(c *Client, key string) {
		const steps, rivals = 1000, 20
		rival := c.Another()
		c.Given("MULTI")
		Expect(c.Pipeline(slices.Repeat([][]string{{"INCRBY", key, "1"}}, steps)...)).To(BeArrayOf(steps, BeQueued()))
		c.Send("EXEC")
		for range rivals {
			Expect(rival.Do("INCRBY", key, "0")).To(BeAnyOf(BeInt(0), BeInt(steps)))
		}
		Expect(c.Receive().Item(steps - 1)).To(BeInt(steps))
	}, Label("large"), RESP2Only)

	It("works within one pipeline", func(c *Client, key string) {
		Expect(c.Pipeline([]string{"multi"}, []string{"INCR", key}, []string{"exec"}, []string{"GET", key})).
			To(BeArray(BeOK(), BeQueued(), BeInts(1), BeBulk("1")))
	})
})

var _ = Describe("DISCARD", func() {
	It("drops the queued commands", func(c *Client, key string) {
		c.GivenLines("MULTI", "SET $key v")
		Expect(c.Do("DISCARD")).To(BeOK())
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
		c.Given("MULTI")
		Expect(c.Do("EXEC")).To(BeEmptyArray())
	})

	It("forgets an error in the queue", func(c *Client, key string) {
		c.Given("MULTI")
		Expect(c.Do("GET", key, key)).To(BeArityError("get"))
		Expect(c.Do("DISCARD")).To(BeOK())
		expectCommit(c)
	})
})
