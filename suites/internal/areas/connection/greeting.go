package connection

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("PING", func() {
	Typical(Nothing, "PING", BeStatus("PONG"))
	Refuses("a second argument", Nothing, BeArityError("ping"), "PING a b")

	It("replies its argument as a bulk string", func(c *Client) {
		Expect(c.Do("PING", Binary)).To(BeBulk(Binary))
		Expect(c.Do("PING", "")).To(BeBulk(""))
	})
})

var _ = Describe("ECHO", func() {
	Typical(Nothing, "ECHO 10", BeBulk("10"))

	It("replies any bytes", func(c *Client) {
		Expect(c.Do("ECHO", Binary)).To(BeBulk(Binary))
		Expect(c.Do("ECHO", "")).To(BeBulk(""))
	})
})

var _ = Describe("QUIT", func() {
	It("replies, closes the connection and reads no further", func(c *Client, key string) {
		quitter := c.Another()
		quitter.Write(string(resp.AppendCommand(resp.AppendCommand(nil, "QUIT"), "SET", key, "v")))
		Expect(quitter.Receive()).To(BeOK())
		quitter.ExpectClosed()
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})

	It("takes its name in lower case", func(c *Client) {
		Expect(c.Do("quit")).To(BeOK())
		c.ExpectClosed()
	}, RESP2Only)

	It("ignores arguments", func(c *Client) {
		Expect(c.Do("QUIT", "now")).To(BeOK())
		c.ExpectClosed()
	})
})

var _ = Describe("SELECT", func() {
	Refuses("a database that is no integer", Nothing, BeNotInteger(), "SELECT one", "SELECT 1.0", `SELECT ""`)
	Refuses("a database out of range", AString, BeError("ERR DB index is out of range"), "SELECT -1", "SELECT 1000000")

	It("takes its name in lower case", func(c *Client) {
		Expect(c.Do("select", c.Server().DB())).To(BeOK())
	}, RESP2Only)

	It("switches this connection alone to keys of their own", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.Given("SET", key, "here")
		Expect(there.Do("GET", key)).To(BeNull())
		there.Given("SET", key, "there")
		Expect(c.Do("GET", key)).To(BeBulk("here"))
		Expect(c.Do("SELECT", db)).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("there"))
	})
})

func beGreeting(protocol int) Shape {
	return HaveFields(Fields{
		"server":  BeAnyBulk(),
		"version": BeBulkMatching(`^\d+\.\d+\.\d+`),
		"proto":   BeInt(protocol),
		"id":      BeIntAtLeast(1),
		"mode":    BeAnyOf(BeBulk("standalone"), BeBulk("cluster")),
		"role":    BeBulk("master"),
		"modules": BeKind(resp.Array),
	})
}

func beBadName() Shape {
	return BeError("ERR Client names cannot contain spaces, newlines or special characters.")
}

var _ = Describe("HELLO", func() {
	It("describes each module", func(c *Client) {
		module := HaveFields(Fields{"name": BeAnyBulk(), "ver": BeAnyInt(), "path": BeAnyBulk(), "args": BeKind(resp.Array)})
		Expect(c.Given("HELLO").Field("modules")).To(BeArrayOfAtLeast(0, module))
	}, Only(Since72))

	Refuses("an unknown version", Nothing, BeError("NOPROTO unsupported protocol version"), "HELLO 4", "HELLO 1", "HELLO -3")
	Refuses("a version that is no integer", Nothing, BeError("ERR Protocol version is not an integer or out of range"), "HELLO three")
	Refuses("an unknown or unfinished option", Nothing, BeErrorStarting("ERR Syntax error in HELLO option '"),
		"HELLO 2 NONESUCH", "HELLO 2 AUTH default", "HELLO 2 SETNAME")
	Refuses("a bad name", Nothing, beBadName(), `HELLO 2 SETNAME "a b"`)

	It("describes the connection and keeps its protocol without a version", func(c *Client, key string) {
		greeting := c.Do("HELLO")
		Expect(greeting).To(beGreeting(c.Protocol()))
		Expect(c.Do("GET", key)).To(BeNull())
		Expect(c.Do("CLIENT", "ID")).To(BeInt(greeting.Field("id").Int))
	})

	It("switches the protocol of this connection, both ways", func(c *Client, key string) {
		bystander := c.Another()
		c.Given("HSET", key, "a", "1")
		for _, protocol := range []int{2, 3, 2} {
			Expect(c.Do("HELLO", Itoa(protocol))).To(beGreeting(protocol))
			Expect(c.Do("HGETALL", key)).To(BeMap("a", "1"))
			Expect(bystander.Do("HGETALL", key)).To(BeMap("a", "1"))
		}
	})

	It("names the connection with SETNAME", func(c *Client) {
		Expect(c.Do("HELLO", "2", "SETNAME", "worker")).To(beGreeting(2))
		Expect(c.Do("CLIENT", "GETNAME")).To(BeBulk("worker"))
	})

	It("logs in with AUTH, and switches nothing before", func(c *Client, key string) {
		stranger := locked(c)
		Expect(stranger.Do("HELLO", "3")).To(BeErrorStarting("NOAUTH HELLO must be called with the client already authenticated"))
		Expect(stranger.Do("HELLO", "3", "AUTH", "default", "wrong")).To(BeWrongPassword())
		Expect(stranger.Do("AUTH", password)).To(BeOK())
		Expect(stranger.Do("GET", key)).To(BeNull())

		stranger = c.Server().ConnectBare()
		Expect(stranger.Do("HELLO", "3", "AUTH", "default", password)).To(beGreeting(3))
		Expect(stranger.Do("GET", key)).To(BeNull())
	}, RESP2Only)
})

const password = "open sesame"

// locked gives the server a password for the rest of the spec, and returns a
// connection that has not logged in.
func locked(c *Client) *Client {
	c.NeedsNoPassword()
	c.Configure("requirepass", password)
	return c.Server().ConnectBare()
}

var _ = Describe("AUTH", func() {
	Refuses("a third argument", Nothing, BeSyntaxError(), "AUTH a b c")

	It("says so if the server has no password", func(c *Client) {
		c.NeedsNoPassword()
		Expect(c.Do("AUTH", "any")).To(BeError(
			"ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?"))
		Expect(c.Do("AUTH", "default", "any")).To(BeOK())
	})

	It("is needed before any other command", func(c *Client, key string) {
		stranger := locked(c)
		for _, line := range []string{"PING", "SET $key v", "GET $key", "INFO", "MULTI", "SELECT 0", "CLIENT ID"} {
			Expect(stranger.Line(line)).To(BeNoAuth())
		}
		Expect(stranger.Do("AUTH", password)).To(BeOK())
		Expect(stranger.Do("GET", key)).To(BeNull())
	})

	It("refuses a wrong password or user", func(c *Client) {
		stranger := locked(c)
		for _, wrong := range [][]string{{""}, {"open"}, {password + " "}, {strings.ToUpper(password)}, {"nobody", password}, {"default", "x"}} {
			Expect(stranger.Do(Spread(wrong, "AUTH")...)).To(BeWrongPassword())
		}
		Expect(stranger.Do("PING")).To(BeNoAuth())
	})

	It("keeps a login after a failed attempt", func(c *Client) {
		stranger := locked(c)
		Expect(stranger.Do("AUTH", "default", password)).To(BeOK())
		Expect(stranger.Do("AUTH", "wrong")).To(BeWrongPassword())
		Expect(stranger.Do("PING")).To(BeStatus("PONG"))
	})
}, RESP2Only)

// reset sends RESET, and logs in again.
func reset(c *Client) {
	Expect(c.Do("RESET")).To(BeStatus("RESET"))
	c.LogIn()
}

var _ = Describe("RESET", func() {
	It("returns to RESP2 and drops the name", func(c *Client) {
		c.Given("CLIENT", "SETNAME", "worker")
		reset(c)
		Expect(c.Do("CLIENT", "GETNAME")).To(BeNull())
	})

	It("discards a transaction and its WATCH", func(c *Client, key string) {
		c.GivenLines("WATCH $key", "INCR $key", "MULTI", "INCR $key")
		reset(c)
		c.GivenLines("MULTI", "INCR $key")
		Expect(c.Do("EXEC")).To(BeInts(2))
	})

	It("ends subscriptions", func(c *Client, channel string) {
		c.Given("SUBSCRIBE", channel)
		reset(c)
		Expect(c.Do("PUBLISH", channel, "news")).To(BeInt(0))
	})

	It("turns replies back on", func(c *Client) {
		c.Given("CLIENT", "REPLY", "ON")
		c.Post("CLIENT", "REPLY", "OFF")
		reset(c)
		Expect(c.Do("PING")).To(BeStatus("PONG"))
	})

	It("returns to database 0", func(c *Client, key string) {
		there, _ := c.OtherDB()
		there.Given("SET", key, "v")
		reset(there)
		Expect(there.Do("EXISTS", key)).To(BeInt(0))
	})

	It("logs out", func(c *Client) {
		stranger := locked(c)
		stranger.Given("AUTH", password)
		Expect(stranger.Do("RESET")).To(BeStatus("RESET"))
		Expect(stranger.Do("PING")).To(BeNoAuth())
	}, RESP2Only)
})
