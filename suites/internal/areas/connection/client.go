package connection

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "CLIENT")

// beClientLine expects one line of CLIENT INFO or LIST that has these fields,
// each a regular expression such as `db=\d+`, in this order.
func beClientLine(fields ...string) Shape {
	return BeText(`^(?:\S+ )*` + strings.Join(fields, ` (?:\S+ )*`) + `(?: \S+)*\n$`)
}

func idOf(c *Client) string {
	id := c.Do("CLIENT", "ID")
	Expect(id).To(BeIntAtLeast(1))
	return Itoa(id.Int)
}

// fieldOf returns a field of a connection's CLIENT INFO.
func fieldOf(c *Client, name string) string {
	info := c.Do("CLIENT", "INFO")
	Expect(info).To(beClientLine(name + `=\S+`))
	_, rest, _ := strings.Cut(info.Text, " "+name+"=")
	return strings.Fields(rest)[0]
}

var _ = Describe("CLIENT ID", func() {
	It("is constant, and greater for a later connection", func(c *Client) {
		id := c.Do("CLIENT", "ID")
		Expect(id).To(BeIntAtLeast(1))
		Expect(c.Another().Do("CLIENT", "ID")).To(BeIntAtLeast(id.Int + 1))
		Expect(c.Do("client", "id")).To(BeInt(id.Int))
	})
})

var _ = Describe("CLIENT GETNAME", func() {
	Typical(Nothing, "CLIENT GETNAME", BeNull())
})

var _ = Describe("CLIENT SETNAME", func() {
	Typical(Nothing, "CLIENT SETNAME worker", BeOK())

	It("names this connection, until an empty name clears it", func(c *Client) {
		Expect(c.Do("CLIENT", "SETNAME", "worker:1")).To(BeOK())
		Expect(c.Do("CLIENT", "GETNAME")).To(BeBulk("worker:1"))
		Expect(c.Another().Do("CLIENT", "GETNAME")).To(BeNull())
		Expect(c.Do("CLIENT", "SETNAME", "")).To(BeOK())
		Expect(c.Do("CLIENT", "GETNAME")).To(BeNull())
	})

	It("refuses spaces and unprintable bytes", func(c *Client) {
		c.Given("CLIENT", "SETNAME", "worker")
		for _, name := range []string{"a b", "a\n", "a\x01", "é"} {
			Expect(c.Do("CLIENT", "SETNAME", name)).To(beBadName())
		}
		Expect(c.Do("CLIENT", "GETNAME")).To(BeBulk("worker"))
	})
})

var _ = Describe("CLIENT SETINFO", func() {
	Refuses("an unknown attribute", Nothing, BeError("ERR Unrecognized option 'color'"), "CLIENT SETINFO color red")
	Refuses("spaces", Nothing, BeError("ERR LIB-NAME cannot contain spaces, newlines or special characters."), `CLIENT SETINFO LIB-NAME "a b"`)

	It("records the library's name and version", func(c *Client) {
		Expect(c.Line("CLIENT SETINFO LIB-NAME gauge")).To(BeOK())
		Expect(c.Line("CLIENT SETINFO LIB-VER 12")).To(BeOK())
		Expect(c.Do("CLIENT", "INFO")).To(beClientLine("lib-name=gauge", "lib-ver=12"))
	})
})

var _ = Describe("CLIENT INFO", func() {
	It("describes the connection on one line", func(c *Client) {
		c.Given("CLIENT", "SETNAME", "worker")
		id := idOf(c)
		Expect(c.Do("CLIENT", "INFO")).To(beClientLine("id="+id, `addr=\S+`, `laddr=\S+`, "name=worker", `age=\d+`, `idle=\d+`,
			"flags=[NU]", "db="+c.Server().DB(), "sub=0", "psub=0", "multi=-1", `cmd=client\S*`, `user=\S+`, "redir=-1"))
	})

	It("shows the bytes of the command and of the buffers", func(c *Client) {
		Expect(c.Do("CLIENT", "INFO")).To(beClientLine(`qbuf=\d+`, `qbuf-free=[1-9]\d*`, "argv-mem=10", `tot-mem=[1-9]\d*`))
	}, Only(AllProfiles&^Valkey91)) // Valkey's clients share a buffer.

	It("counts the watched keys", func(c *Client) {
		c.GivenLines("WATCH $key $other")
		Expect(c.Do("CLIENT", "INFO")).To(beClientLine("multi=-1", "watch=2").On(Valkey91, beClientLine("multi=0", "watch=2")))
	}, Only(Since74|Valkey91))

	It("counts the bytes and the commands of the connection", func(c *Client) {
		other := c.Another()
		id := idOf(other)
		total := func(name string) int64 {
			_, rest, _ := strings.Cut(c.Given("CLIENT", "LIST", "ID", id).Text, " "+name+"=")
			n, _ := resp.ParseInt(strings.Fields(rest + " none")[0])
			return n
		}
		in, out, commands := total("tot-net-in"), total("tot-net-out"), total("tot-cmds")
		other.Given("PING")
		Expect(c.Do("CLIENT", "LIST", "ID", id)).To(beClientLine("tot-net-in="+Itoa(in+int64(len("*1\r\n$4\r\nPING\r\n"))),
			"tot-net-out="+Itoa(out+int64(len("+PONG\r\n"))), "tot-cmds="+Itoa(commands+1)))
	}, Only(Redis88|Valkey91))

	It("names the subcommand and the protocol", func(c *Client) {
		Expect(c.Do("CLIENT", "INFO")).To(beClientLine(`cmd=client\|info`, "resp="+Itoa(c.Protocol())))
	}, Only(Since72))
})

var (
	_ = describeSwitch("NO-EVICT", "e")
	_ = describeSwitch("NO-TOUCH", "T")
)

// describeSwitch describes a subcommand that turns one of a connection's flags on and off.
func describeSwitch(name, flag string) bool {
	return Describe("CLIENT "+name, func() {
		Refuses("anything but ON and OFF", Nothing, BeSyntaxError(), "CLIENT "+name+" maybe")

		It("sets and clears its flag", func(c *Client) {
			Expect(c.Do("CLIENT", name, "ON")).To(BeOK())
			Expect(fieldOf(c, "flags")).To(ContainSubstring(flag))
			Expect(c.Do("CLIENT", name, "OFF")).To(BeOK())
			Expect(fieldOf(c, "flags")).NotTo(ContainSubstring(flag))
		})
	})
}

var _ = Describe("CLIENT NO-TOUCH", func() {
	It("keeps reads from counting as use, but for TOUCH", func(c *Client, key string) {
		c.Configure("maxmemory-policy", "allkeys-lru")
		c.Fill(AList, key)
		c.Given("RESTORE", key, "0", c.Given("DUMP", key).Text, "REPLACE", "IDLETIME", "1000")
		c.GivenLines("CLIENT NO-TOUCH ON", "LLEN $key")
		Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeIntAtLeast(999))
		c.Given("TOUCH", key)
		Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeIntBetween(0, 20))
	})
})

var _ = Describe("CLIENT CAPA", func() {
	It("records the capabilities that it knows, and ignores others", func(c *Client) {
		Expect(c.Line("CLIENT CAPA nonesuch redirect")).To(BeOK())
		Expect(fieldOf(c, "capa")).To(Equal("r"))
	})
})

var _ = Describe("CLIENT IMPORT-SOURCE", func() {
	Refuses("a server that is not in import mode", Nothing, BeError("ERR Server is not in import mode"), "CLIENT IMPORT-SOURCE ON")

	It("lets the connection see expired keys", func(c *Client, key string) {
		c.Configure("import-mode", "yes")
		c.Fill(AString, key)
		c.Expire(key)
		Expect(c.Line("CLIENT IMPORT-SOURCE ON")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("10"))
		Expect(c.Line("CLIENT IMPORT-SOURCE OFF")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeNull())
	})
})

var _ = Describe("CLIENT REPLY", func() {
	Refuses("an unknown mode", Nothing, BeSyntaxError(), "CLIENT REPLY maybe")

	It("silences replies and errors from OFF to ON", func(c *Client, key string) {
		Expect(c.Line("CLIENT REPLY ON")).To(BeOK())
		c.Post("CLIENT", "REPLY", "OFF")
		c.Post("INCR", key)
		c.Post("LPOP", key)
		c.Post("INCR", key)
		Expect(c.Line("CLIENT REPLY ON")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("2"))
	})

	It("still confirms a subscription after SKIP", func(c *Client, key string) {
		// SKIP would hide that the server lacks the command, or denies it to the login.
		c.GivenLines("SUBSCRIBE $key", "UNSUBSCRIBE $key")
		Expect(c.Line("CLIENT REPLY ON")).To(BeOK())
		c.Post("CLIENT", "REPLY", "SKIP")
		Expect(c.Do("SUBSCRIBE", key)).To(BePush(BeBulk("subscribe"), BeBulk(key), BeInt(1)))
	}, Only(Since72), First(BreaksBefore("redis 7.0.10")))

	It("silences a command that blocks with SKIP", func(c *Client, key string) {
		Expect(c.Line("CLIENT REPLY ON")).To(BeOK())
		c.Post("CLIENT", "REPLY", "SKIP")
		c.Post("BLPOP", key, "0.01")
		Expect(c.Do("ECHO", "next")).To(BeBulk("next"))
	}, Label("blocking"), Only(Since72))

	It("silences one command with SKIP", func(c *Client, key string) {
		Expect(c.Line("CLIENT REPLY ON")).To(BeOK())
		c.Post("CLIENT", "REPLY", "SKIP")
		c.Post("INCR", key)
		Expect(c.Do("INCR", key)).To(BeInt(2))
	})
})
