package connection

import (
	"net"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// filter is an option of CLIENT KILL or, on Valkey, of CLIENT LIST, with a value
// that the marked connection has and one that it has not.
type filter struct {
	name, has, hasNot string
}

// marked opens a connection for filters to find, and returns its id and its filters.
func marked(c *Client) (target *Client, id string, filters map[string]filter) {
	target = c.Another()
	target.Given("CLIENT", "SETNAME", "marked")
	if c.Is(Valkey91) {
		target.GivenLines("CLIENT SETINFO LIB-NAME gauge", "CLIENT SETINFO LIB-VER 12", "CLIENT CAPA redirect")
	}
	id = idOf(target)
	addr := fieldOf(target, "addr")
	host, _, _ := net.SplitHostPort(addr)
	filters = map[string]filter{}
	for _, f := range []filter{
		{"ADDR", addr, "127.0.0.1:1"},
		{"LADDR", fieldOf(target, "laddr"), "127.0.0.1:1"},
		{"TYPE", "NORMAL", "PUBSUB"},
		{"NAME", "marked", "unmarked"},
		{"LIB-NAME", "gauge", "other"},
		{"LIB-VER", "12", "13"},
		{"DB", c.Server().DB(), c.Server().UnusedDB()},
		{"IP", host, "127.0.0.9"},
		{"FLAGS", "N", "b"},
	} {
		filters[f.name] = f
		filters["NOT-"+f.name] = filter{"NOT-" + f.name, f.hasNot, f.has}
	}
	return target, id, filters
}

var filterNames = []string{
	"ADDR", "LADDR", "TYPE", "NAME", "LIB-NAME", "LIB-VER", "DB", "IP", "FLAGS",
	"NOT-ADDR", "NOT-LADDR", "NOT-TYPE", "NOT-NAME", "NOT-LIB-NAME", "NOT-LIB-VER", "NOT-DB", "NOT-IP", "NOT-FLAGS",
}

// exclusions are filters that the marked connection does not meet.
var exclusions = []string{"TYPE MASTER", "TYPE REPLICA", "TYPE SLAVE", "MAXAGE 100000", "IDLE 100000", "NOT-USER default", "NOT-CAPA r"}

func beUnknownType() Shape { return BeError("ERR Unknown client type 'nonesuch'") }

var _ = Describe("CLIENT KILL", func() {
	Refuses("an address that no client has", Nothing, BeError("ERR No such client"), "CLIENT KILL 127.0.0.1:1")
	Refuses("an unknown type", Nothing, beUnknownType(), "CLIENT KILL TYPE nonesuch")
	Refuses("an unknown user", Nothing, BeError("ERR No such user 'nonesuch'"), "CLIENT KILL USER nonesuch")
	Refuses("an unknown or unfinished filter", Nothing, BeSyntaxError(),
		"CLIENT KILL ADDR 127.0.0.1:1 COLOR red", "CLIENT KILL ADDR 127.0.0.1:1 SKIPME maybe", "CLIENT KILL ADDR 127.0.0.1:1 TYPE")

	It("closes a connection by its address", func(c *Client) {
		target := c.Another()
		Expect(c.Do("CLIENT", "KILL", fieldOf(target, "addr"))).To(BeOK())
		target.ExpectClosed()
	})

	It("spares the caller unless SKIPME is NO", func(c *Client) {
		kill := "CLIENT KILL ID " + idOf(c)
		Expect(c.Line(kill)).To(BeInt(0))
		Expect(c.Line(kill + " SKIPME YES")).To(BeInt(0))
		Expect(c.Line(kill + " SKIPME NO")).To(BeInt(1))
		c.ExpectClosed()
	})

	It("takes a blocked client out of the queue", func(c *Client, key string) {
		target := c.Another()
		id, user := idOf(target), fieldOf(target, "user")
		target.Wait("BLPOP $key 0")
		Expect(c.Do("CLIENT", "KILL", "ID", id, "USER", user)).To(BeInt(1))
		target.ExpectClosed()
		c.Given("RPUSH", key, "a")
		Expect(c.Do("LLEN", key)).To(BeInt(1))
	}, Label("blocking"))

	It("filters by USER", func(c *Client) {
		c.Cleanup("ACL", "DELUSER", "respgauge")
		c.GivenLines("ACL SETUSER respgauge on nopass +@all")
		target := c.Another()
		kill := "CLIENT KILL ID " + idOf(target) + " USER respgauge"
		Expect(c.Line(kill)).To(BeInt(0))
		target.GivenLines("AUTH respgauge any")
		Expect(c.Line(kill)).To(BeInt(1))
		target.ExpectClosed()
	}, RESP2Only)

	for _, name := range filterNames {
		It("filters by "+name, func(c *Client) {
			target, id, filters := marked(c)
			Expect(c.Do("CLIENT", "KILL", "ID", id, name, filters[name].hasNot)).To(BeInt(0))
			Expect(c.Do("CLIENT", "KILL", "ID", id, name, filters[name].has)).To(BeInt(1))
			target.ExpectClosed()
		}, RESP2Only)
	}

	for _, exclusion := range append(exclusions, "TYPE PRIMARY") {
		It("spares an ordinary client for "+exclusion, func(c *Client) {
			_, id, _ := marked(c)
			Expect(c.Line("CLIENT KILL ID " + id + " " + exclusion)).To(BeInt(0))
		}, RESP2Only)
	}

	It("filters by CAPA and NOT-ID", func(c *Client) {
		_, id, _ := marked(c)
		Expect(c.Line("CLIENT KILL CAPA r NOT-ID " + id)).To(BeInt(0))
		Expect(c.Line("CLIENT KILL CAPA r")).To(BeInt(1))
	})
})

var _ = Describe("CLIENT LIST", func() {
	Refuses("an unknown type", Nothing, beUnknownType(), "CLIENT LIST TYPE nonesuch")
	Refuses("an id that is no integer", Nothing, BeError("ERR Invalid client ID").On(Valkey91, BeSyntaxError()), "CLIENT LIST ID me")
	Refuses("an unknown option", Nothing, BeSyntaxError(), "CLIENT LIST ALL")

	It("has a line for each open connection", func(c *Client) {
		other := c.Another()
		own, others := idOf(c), idOf(other)
		Expect(c.Do("CLIENT", "LIST")).To(And(BeText(`(?m)^id=`+own+` `), BeText(`(?m)^id=`+others+` `)))
		Expect(c.Do("CLIENT", "LIST", "ID", own, others)).To(BeText(`^id=` + own + ` .*\nid=` + others + ` .*\n$`))
		other.Close()
		c.Await(BeText(`^$`), "CLIENT", "LIST", "ID", others)
	})

	It("shows who is in MULTI, blocked or subscribed", func(c *Client, key string) {
		queuing, blocked, listening := c.Another(), c.Another(), c.Another()
		ids := []string{idOf(queuing), idOf(blocked), idOf(listening)}
		queuing.GivenLines("MULTI", "PING", "PING")
		blocked.Wait("BLPOP $key 0")
		listening.GivenLines("SUBSCRIBE $key", "PSUBSCRIBE $key*")
		Expect(c.Do("CLIENT", "LIST", "ID", ids[0])).To(beClientLine("flags=xU?", "multi=2"))
		Expect(c.Do("CLIENT", "LIST", "ID", ids[1])).To(beClientLine("flags=bU?", "cmd=blpop"))
		Expect(c.Do("CLIENT", "LIST", "ID", ids[2])).To(beClientLine("flags=PU?", "sub=1", "psub=1"))
	})

	It("tells the types of client apart", func(c *Client, channel string) {
		listening := c.Another()
		ordinary, subscriber := BeText(`(?m)^id=`+idOf(c)+` `), BeText(`(?m)^id=`+idOf(listening)+` `)
		listening.Given("SUBSCRIBE", channel)
		Expect(c.Line("CLIENT LIST TYPE NORMAL")).To(And(ordinary, Not(subscriber)))
		Expect(c.Line("CLIENT LIST TYPE PUBSUB")).To(And(subscriber, Not(ordinary)))
		Expect(c.Line("CLIENT LIST TYPE MASTER")).To(BeText(`^$`))
		Expect(c.Line("CLIENT LIST TYPE REPLICA")).To(And(BeText(``), Not(ordinary)))
	})
})

var _ = Describe("CLIENT LIST", func() {
	for _, name := range filterNames {
		It("filters by "+name, func(c *Client) {
			_, id, filters := marked(c)
			Expect(c.Do("CLIENT", "LIST", "ID", id, name, filters[name].hasNot)).To(BeText(`^$`))
			Expect(c.Do("CLIENT", "LIST", "ID", id, name, filters[name].has)).To(beClientLine("id=" + id))
		})
	}

	for _, exclusion := range exclusions {
		It("leaves out an ordinary client for "+exclusion, func(c *Client) {
			_, id, _ := marked(c)
			Expect(c.Line("CLIENT LIST ID " + id + " " + exclusion)).To(BeText(`^$`))
		})
	}

	It("filters by CAPA, USER, NOT-ID and SKIPME", func(c *Client) {
		_, id, _ := marked(c)
		own := idOf(c)
		Expect(c.Line("CLIENT LIST CAPA r USER " + fieldOf(c, "user"))).To(beClientLine("id=" + id))
		Expect(c.Line("CLIENT LIST CAPA r NOT-ID " + id)).To(BeText(`^$`))
		Expect(c.Line("CLIENT LIST SKIPME YES ID " + own)).To(BeText(`^$`))
		Expect(c.Line("CLIENT LIST SKIPME NO ID " + own)).To(beClientLine("id=" + own))
	})
}, Only(Valkey91), RESP2Only)

var _ = Describe("CLIENT UNBLOCK", func() {
	Refuses("an id that is no integer", Nothing, BeNotInteger(), "CLIENT UNBLOCK me")
	Refuses("an unknown reason", Nothing, BeError("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"), "CLIENT UNBLOCK 1 BORED")

	for _, way := range []struct {
		rule, option string
		reply        Shape
	}{
		{"ends a wait as a timeout does", "", BeNullArray()},
		{"takes TIMEOUT", "TIMEOUT", BeNullArray()},
		{"ends a wait with ERROR", "ERROR", BeError("UNBLOCKED client unblocked via CLIENT UNBLOCK")},
	} {
		It(way.rule, func(c *Client, key string) {
			waiter := c.Another()
			unblock := "CLIENT UNBLOCK " + idOf(waiter) + " " + way.option
			waiter.Wait("BLPOP $key 0")
			Expect(c.Line(unblock)).To(BeInt(1))
			Expect(waiter.Receive()).To(way.reply)
			Expect(c.Line(unblock)).To(BeInt(0))
		}, Label("blocking"))
	}
})

var _ = Describe("CLIENT PAUSE", func() {
	Refuses("a time that is no integer", Nothing, BeError("ERR timeout is not an integer or out of range"), "CLIENT PAUSE 0.5")
	Refuses("a negative time", Nothing, BeError("ERR timeout is negative"), "CLIENT PAUSE -1")
	Refuses("an unknown mode", Nothing, BeError("ERR CLIENT PAUSE mode must be WRITE or ALL"), "CLIENT PAUSE 0 READ")

	for _, mode := range []string{"", " ALL"} {
		It(strings.TrimSpace("holds even reads back for its time"+mode), func(c *Client, key string) {
			reader, start := c.Another(), time.Now()
			Expect(c.Line("CLIENT PAUSE 40" + mode)).To(BeOK())
			Expect(reader.Do("GET", key)).To(BeNull())
			Expect(time.Since(start)).To(BeNumerically(">", 30*time.Millisecond))
		}, RESP2Only, First(BreaksBefore("redis 6.2.6"))) // It would last as long as an earlier pause that was lifted.
	}

	It("holds only writes back with WRITE", func(c *Client, key string) {
		c.Given("CLIENT", "UNPAUSE")
		c.Cleanup("CLIENT", "UNPAUSE")
		Expect(c.Line("CLIENT PAUSE 60000 WRITE")).To(BeOK())
		writer := c.Another().Block("SET", key, "v")
		Expect(c.Do("GET", key)).To(BeNull())
		Expect(c.Do("CLIENT", "UNPAUSE")).To(BeOK())
		Expect(writer.Receive()).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("v"))
	})

	It("lets code that declares no-writes run with WRITE", func(c *Client) {
		const script = "#!lua flags=no-writes\nreturn 1"
		sha := c.Given("SCRIPT", "LOAD", script).Text
		c.Cleanup("FUNCTION", "DELETE", "paused")
		c.Given("FUNCTION", "LOAD", "#!lua name=paused\n"+
			"redis.register_function{function_name='reads', callback=function() return 1 end, flags={'no-writes'}}")
		c.Cleanup("CLIENT", "UNPAUSE")
		c.Given("CLIENT", "PAUSE", "60000", "WRITE")
		writer := c.Another().Block("EVAL", "#!lua\nreturn 2", "0")
		Expect(c.Do("EVAL", script, "0")).To(BeInt(1))
		Expect(c.Do("EVALSHA", sha, "0")).To(BeInt(1))
		c.GivenLines("MULTI", "FCALL reads 0")
		Expect(c.Do("EXEC")).To(BeInts(1))
		c.Given("CLIENT", "UNPAUSE")
		Expect(writer.Receive()).To(BeInt(2))
	}, Only(Since72), First(BreaksBefore("redis 7.0.1")))

	It("holds back with WRITE the EXEC of a write that was queued before", func(c *Client, key string) {
		writer := c.Another()
		writer.GivenLines("MULTI", "SET $key v")
		c.Cleanup("CLIENT", "UNPAUSE")
		c.Given("CLIENT", "PAUSE", "60000", "WRITE")
		writer.Send("EXEC")
		Expect(writer.Poll()).To(BeSilent())
		Expect(c.Do("GET", key)).To(BeNull())
		c.Given("CLIENT", "UNPAUSE")
		Expect(writer.Receive()).To(BeArray(BeOK()))
	})
})

var _ = Describe("CLIENT UNPAUSE", func() {
	Typical(Nothing, "CLIENT UNPAUSE", BeOK())
})
