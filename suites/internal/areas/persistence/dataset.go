package persistence

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const library = "#!lua name=kept\nredis.register_function('answer', function() return 42 end)"

// fill writes every type, small and large, and all else that a restart must keep.
func fill(c *Client) {
	c.GivenLines(
		`SET string "a\r\n\x00\xff"`,
		`SET "" ""`,
		"SET expiring soon EX 1000",
		"RPUSH list a 1 b",
		"SADD set a b",
		"SADD integers 1 -70000",
		"HSET hash name Ada born 1815",
		"ZADD zset -inf low 0.1 middle inf high",
		"PFADD visitors a b c",
		"XADD stream 1-1 n 1",
		"XADD stream 2-1 n 2",
		"XADD stream 3-1 n 3",
		"XDEL stream 3-1",
		"XGROUP CREATE stream group 0",
		"XREADGROUP GROUP group reader COUNT 1 STREAMS stream >",
		"XGROUP CREATECONSUMER stream group idler",
		"XGROUP CREATE empty group 0 MKSTREAM",
	)
	elements := Numbered("element:", Many)
	c.Given(Spread(elements, "RPUSH", "large list")...)
	c.Given(Spread(elements, "SADD", "large set")...)
	c.Given(Spread(Numbered("", 2*Many), "HSET", "large hash")...)
	c.Given(Spread(Numbered("", 2*Many), "ZADD", "large zset")...)
	if c.Is(Since72) {
		c.Given("FUNCTION", "LOAD", library)
	}
	c.GivenLines("SELECT 5", "SET string five", "SELECT 0")
}

// expectFilled fails unless the server holds what fill wrote.
func expectFilled(c *Client) {
	Expect(c.Do("GET", "string")).To(BeBulk("a\r\n\x00\xff"))
	Expect(c.Do("TTL", "string")).To(BeInt(-1))
	Expect(c.Do("GET", "")).To(BeBulk(""))
	Expect(c.Line("TTL expiring")).To(BeIntBetween(800, 1000))
	Expect(c.Line("LRANGE list 0 -1")).To(BeBulks("a", "1", "b"))
	Expect(c.Line("SMEMBERS set")).To(BeSet("a", "b"))
	Expect(c.Line("SMEMBERS integers")).To(BeSet("1", "-70000"))
	Expect(c.Line("HGETALL hash")).To(BeMap("name", "Ada", "born", "1815"))
	Expect(c.Line("ZRANGEBYSCORE zset 0.1 0.1")).To(BeBulks("middle"))
	Expect(c.Line("ZMSCORE zset low high")).To(BeArray(BeDouble("-inf"), BeDouble("inf")))
	Expect(c.Line("PFCOUNT visitors")).To(BeInt(3))
	Expect(c.Line("XINFO STREAM stream")).To(HaveFields(Fields{"length": BeInt(2), "last-generated-id": BeBulk("3-1")}))
	Expect(c.Line("XINFO GROUPS stream")).To(BeArray(HaveFields(Fields{"consumers": BeInt(2), "last-delivered-id": BeBulk("1-1")})))
	Expect(c.Line("XPENDING stream group - + 10")).To(BeArray(BeArray(BeBulk("1-1"), BeBulk("reader"), BeAnyInt(), BeInt(1))))
	Expect(c.Line("XINFO STREAM empty")).To(HaveFields(Fields{"length": BeInt(0), "groups": BeInt(1)}))
	Expect(c.Do("LRANGE", "large list", "0", "-1")).To(BeBulks(Numbered("element:", Many)...))
	Expect(c.Do("SCARD", "large set")).To(BeInt(Many))
	Expect(c.Do("HLEN", "large hash")).To(BeInt(Many))
	Expect(c.Do("ZCARD", "large zset")).To(BeInt(Many))
	if c.Is(Since72) {
		Expect(c.Line("FCALL answer 0")).To(BeInt(42))
	}
	c.Given("SELECT", "5")
	Expect(c.Do("GET", "string")).To(BeBulk("five"))
	c.Given("SELECT", "0")
}
