package protocol

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func frame(request ...string) string {
	return string(resp.AppendCommand(nil, request...))
}

var _ = Describe("a split request", func() {
	// The round trip on another connection lets the server read the first part alone.
	It("is read whole wherever it is cut", func(c *Client) {
		other := c.Another()
		request := frame("ECHO", "a\r\n$1\r\n*bcdefghij")
		for cut := 1; cut < len(request); cut++ {
			c.Write(request[:cut])
			other.Given("PING")
			c.Write(request[cut:])
			Expect(c.Receive()).To(BeBulk("a\r\n$1\r\n*bcdefghij"))
		}
	})

	for _, form := range []struct{ name, raw string }{{"array", frame("ECHO", "hello")}, {"inline", "ECHO hello\r\n"}} {
		It("is read one byte at a time in "+form.name+" form", func(c *Client) {
			other := c.Another()
			for i := range len(form.raw) {
				c.Write(form.raw[i : i+1])
				other.Given("PING")
			}
			Expect(c.Receive()).To(BeBulk("hello"))
		})
	}

	It("holds back no reply to the request before it", func(c *Client) {
		second := frame("ECHO", "second")
		c.Write(frame("ECHO", "first") + second[:12])
		Expect(c.Receive()).To(BeBulk("first"))
		c.Write(second[12:])
		Expect(c.Receive()).To(BeBulk("second"))
	})

	It("does nothing if its connection closes", func(c *Client, key string) {
		quitter := c.Another()
		quitter.Write(strings.TrimSuffix(frame("SET", key, "value"), "e\r\n"))
		quitter.Close()
		c.Sleep(5 * time.Millisecond)
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
}, RESP2Only)

var _ = Describe("a pipeline", func() {
	It("is answered in order, five thousand deep", func(c *Client, key string) {
		counts := make([]int, 5000)
		for i := range counts {
			counts[i] = i + 1
		}
		Expect(c.Pipeline(slices.Repeat([][]string{{"INCR", key}}, len(counts))...)).To(BeInts(counts...))
	}, Label("large"), RESP2Only)

	It("goes on after errors", func(c *Client, key string) {
		Expect(c.Pipeline([]string{"SET", key, "v"}, []string{"INCR", key}, []string{"GET", key, key}, []string{"GET", key})).
			To(BeArray(BeOK(), BeNotInteger(), BeArityError("get"), BeBulk("v")))
	})

	It("may be written whole before any reply is read", func(c *Client) {
		text := strings.Repeat("x", 100_000)
		echo := BeBulk(text)
		for _, reply := range c.Pipeline(slices.Repeat([][]string{{"ECHO", text}}, 100)...).Elements() {
			Expect(reply).To(echo)
		}
	}, Label("large"), RESP2Only)

	It("waits behind a blocked command", func(c *Client, key, other string) {
		waiter := c.Waiter("BLPOP $key 0")
		waiter.Send("INCR", other)
		Expect(c.Do("EXISTS", other)).To(BeInt(0))
		c.Given("RPUSH", key, "a")
		Expect(waiter.Receive()).To(BeBulks(key, "a"))
		Expect(waiter.Receive()).To(BeInt(1))
	}, Label("blocking"))

	It("may mix inline commands and arrays", func(c *Client) {
		c.Write("ECHO a\r\n" + frame("ECHO", "b") + "ECHO c\n")
		for _, text := range []string{"a", "b", "c"} {
			Expect(c.Receive()).To(BeBulk(text))
		}
	})
})

var _ = Describe("an inline command", func() {
	for _, form := range []struct{ what, line, text string }{
		{"a bare line feed", "ECHO a\n", "a"},
		{"spaces and tabs around words", "  ECHO \t a  \r\n", "a"},
		{"blank lines before it", "\r\n\n \r\nECHO a\r\n", "a"},
		{"double quotes", `ECHO "a 'b'"` + "\r\n", "a 'b'"},
		{"escapes in double quotes", `ECHO "\x00\xfF\r\n\t\"\\"` + "\r\n", "\x00\xff\r\n\t\"\\"},
		{"single quotes", `ECHO 'a \n "\''` + "\r\n", `a \n "'`},
		{"an empty argument", `ECHO ""` + "\r\n", ""},
		{"a backslash outside quotes", `ECHO a\n` + "\r\n", `a\n`},
		{"a word of 30 kB", "ECHO " + strings.Repeat("a", 30_000) + "\r\n", strings.Repeat("a", 30_000)},
	} {
		It("may have "+form.what, func(c *Client) {
			c.Write(form.line)
			Expect(c.Receive()).To(BeBulk(form.text))
		})
	}
}, RESP2Only)

var _ = Describe("a request", func() {
	for _, nothing := range []struct{ what, raw string }{{"an empty array", "*0\r\n"}, {"a null array", "*-1\r\n"}} {
		It("is ignored if it is "+nothing.what, func(c *Client) {
			c.Write(nothing.raw + frame("ECHO", "a"))
			Expect(c.Receive()).To(BeBulk("a"))
		})
	}

	It("may have twenty thousand arguments", func(c *Client, key string) {
		Expect(c.Do(Spread(Numbered("", 20_000), "RPUSH", key)...)).To(BeInt(20_000))
	}, Label("large"))
}, RESP2Only)

var _ = Describe("a malformed request", func() {
	for _, malformed := range []struct{ what, raw, complaint string }{
		{"a count that is no number", "*a\r\n", "invalid multibulk length"},
		{"a count past 32 bits", "*3000000000\r\n", "invalid multibulk length"},
		{"a length that is no number", "*1\r\n$a\r\n", "invalid bulk length"},
		{"a negative length", "*1\r\n$-1\r\n", "invalid bulk length"},
		{"a length past 512 MB", "*1\r\n$536870913\r\n", "invalid bulk length"},
		{"an integer as an argument", "*1\r\n:1\r\n", "expected '$', got ':'"},
		{"a nested array", "*1\r\n*1\r\n", "expected '$', got '*'"},
		{"an open quote", "ECHO \"a\r\n", "unbalanced quotes in request"},
		{"an endless line", strings.Repeat("a", 64<<10+1), "too big inline request"},
		{"an endless count", "*" + strings.Repeat("1", 64<<10), "too big mbulk count string"},
	} {
		It("ends the connection for "+malformed.what, func(c *Client) {
			c.Write(malformed.raw)
			Expect(c.Receive()).To(BeError("ERR Protocol error: " + malformed.complaint))
			c.ExpectClosed()
		})
	}

	It("leaves the requests before it answered, and those after it undone", func(c *Client, key string) {
		other := c.Another()
		other.Write(frame("INCR", key) + "*1\r\n$a\r\n" + frame("INCR", key))
		Expect(other.Receive()).To(BeInt(1))
		Expect(other.Receive()).To(BeError("ERR Protocol error: invalid bulk length"))
		other.ExpectClosed()
		Expect(c.Do("GET", key)).To(BeBulk("1"))
	})
}, RESP2Only)

func beUnknownCommand(name string, arguments ...string) Shape {
	text := "ERR unknown command '" + name + "', with args beginning with: "
	old := strings.ReplaceAll(text, "'", "`")
	for _, argument := range arguments {
		text += "'" + argument + "' "
		old += "`" + argument + "`, "
	}
	return BeError(text).On(Redis62, BeError(old))
}

var _ = Describe("an unknown command", func() {
	It("is named in the error, and the connection goes on", func(c *Client) {
		Expect(c.Do("NONESUCH", "a", "b")).To(beUnknownCommand("NONESUCH", "a", "b"))
		Expect(c.Do("PING")).To(BeStatus("PONG"))
	})

	It("cannot put a line break into the error", func(c *Client) {
		Expect(c.Do("NONESUCH", "a\r\n+OK")).To(beUnknownCommand("NONESUCH", "a  +OK"))
		Expect(c.Do("PING")).To(BeStatus("PONG"))
	})

	// Tutorials name these, but Redis never had them.
	for _, name := range strings.Fields("DECRBYFLOAT LPOPRPUSH BLPOPRPUSH ZRANGEBYRANK INCREMENT EXPIRY EXITS ZREVREANK") {
		It("is what "+name+" is", func(c *Client) {
			Expect(c.Do(name, "a", "1")).To(beUnknownCommand(name, "a", "1"))
		}, Label("myth"))
	}
}, RESP2Only)

var _ = Describe("a push", func() {
	It("comes between replies, never within one", func(c *Client, channel string) {
		const rounds = 50
		publisher := c.Another()
		c.Given("SUBSCRIBE", channel)
		for i := range rounds {
			publisher.Send("PUBLISH", channel, Itoa(i))
			c.Send("ECHO", Itoa(i))
		}
		var pushes, replies int
		for range 2 * rounds {
			if next := c.Receive(); next.Kind == resp.Push {
				Expect(next).To(BeMessage(channel, Itoa(pushes)))
				pushes++
			} else {
				Expect(next).To(BeBulk(Itoa(replies)))
				replies++
			}
		}
	})

	It("reaches a client that is blocked", func(c *Client, channel, key string) {
		waiter := c.Another()
		waiter.Given("SUBSCRIBE", channel)
		waiter.Wait("BLPOP $other 0")
		c.Given("PUBLISH", channel, "news")
		Expect(waiter.Receive()).To(BeMessage(channel, "news"))
		c.Given("RPUSH", key, "a")
		Expect(waiter.Receive()).To(BeBulks(key, "a"))
	}, Label("blocking"))
}, RESP3Only)

var _ = Describe("an HTTP request", func() {
	for _, word := range []string{"POST", "Host:"} {
		It("loses its connection at "+word, func(c *Client) {
			if c.Is(Redis62) {
				// Only there are the two words listed as commands.
				c.Post(word, "/")
			} else {
				c.Write(word + " /\r\n")
			}
			c.ExpectClosed()
		})
	}
}, RESP2Only)
