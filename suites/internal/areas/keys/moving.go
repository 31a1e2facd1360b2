package keys

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// specimen is a value of one type, and a way to see that a key holds it whole.
type specimen struct {
	Sample
	name string
	// read and change are lines in which %s stands for the key.
	read, change string
	whole        Shape
}

var specimens = []specimen{
	{AString, "string", "GET %s", "APPEND %s x", BeBulk("10")},
	{AList, "list", "LRANGE %s 0 -1", "LSET %s 0 x", BeBulks("a", "b", "c")},
	{AHash, "hash", "HGETALL %s", "HSET %s a x", BeMap("a", "1", "b", "2", "c", "3")},
	{ASet, "set", "SMEMBERS %s", "SREM %s a", BeSet("a", "b", "c")},
	{AZSet, "zset", "ZRANGE %s 0 -1 WITHSCORES", "ZINCRBY %s 9 a", BeScored("a", "1", "b", "2", "c", "3")},
	{AStream, "stream", "XRANGE %s 3 +", "XDEL %s 3-1", BeArray(BeArray(BeBulk("3-1"), BeBulks("c", "3")))},
	{
		Sample{Lines: slices.Concat(AStream.Lines, []string{"XGROUP CREATE $key g 0", "XREADGROUP GROUP g c COUNT 1 STREAMS $key >"})},
		"consumer group", "XPENDING %s g", "XACK %s g 1-1",
		BeArray(BeInt(1), BeBulk("1-1"), BeBulk("1-1"), BeArray(BeBulks("c", "1"))),
	},
	{
		Sample{Lines: []string{"SET $key " + strings.Repeat("abc", 2000)}},
		"long string", "GET %s", "SETRANGE %s 0 x", BeBulk(strings.Repeat("abc", 2000)),
	},
	{
		Sample{Lines: []string{"RPUSH $key " + strings.Join(Numbered("element-of-a-list-", 600), " ")}},
		"long list", "LRANGE %s 0 -1", "LSET %s 300 x", BeBulks(Numbered("element-of-a-list-", 600)...),
	},
	{
		Sample{Lines: []string{"SADD $key " + strings.Join(Numbered("m", 200), " ")}},
		"large set", "SMEMBERS %s", "SREM %s m7", BeSet(Numbered("m", 200)...),
	},
	{
		Sample{Lines: []string{"HSET $key " + strings.Repeat("f", 100) + " v"}},
		"hash with a long field", "HGETALL %s", "HSET %s a x", BeMap(strings.Repeat("f", 100), "v"),
	},
	{
		Sample{Lines: []string{"ZADD $key -inf " + strings.Repeat("m", 100) + " 1.5 a"}},
		"zset with a long member", "ZRANGE %s 0 -1 WITHSCORES", "ZREM %s a", BeScored(strings.Repeat("m", 100), "-inf", "a", "1.5"),
	},
}

// expectAt checks a key that is named as in Client.Line.
func (s specimen) expectAt(c *Client, key string) {
	Expect(c.Line(fmt.Sprintf(s.read, key))).To(s.whole)
}

func beSameObject() Shape { return BeError("ERR source and destination objects are the same") }
func beNoSuchDB() Shape   { return BeError("ERR DB index is out of range") }

var (
	_ = describeRename("RENAME", BeOK())
	_ = describeRename("RENAMENX", BeInt(1))
)

func describeRename(command string, done Shape) bool {
	return Describe(command, func() {
		Typical(AString, command+" $key $new", done)
		Refuses("a missing key", Nothing, BeError("ERR no such key"), command+" $key $new", command+" $key $key")

		for _, value := range specimens {
			It("moves a "+value.name+" with its expiry", func(c *Client, key, other string) {
				c.Fill(value.Sample, key)
				c.Given("EXPIRE", key, "100")
				Expect(c.Do(command, key, other)).To(done)
				value.expectAt(c, "$other")
				Expect(c.Do("TTL", other)).To(BeTTL(100))
				Expect(c.Do("EXISTS", key)).To(BeInt(0))
			})
		}

		It("serves a client that is blocked on the new name", func(c *Client, key, other string) {
			c.Fill(AList, key)
			waiter := c.Waiter("BLPOP $other 0")
			Expect(c.Do(command, key, other)).To(done)
			Expect(waiter.Receive()).To(BeBulks(other, "a"))
		}, Label("blocking"))
	})
}

var _ = Describe("RENAME", func() {
	It("replaces another type and its expiry", func(c *Client, key, other string) {
		c.GivenLines("SET $key v", "RPUSH $other a", "EXPIRE $other 100")
		Expect(c.Do("RENAME", key, other)).To(BeOK())
		Expect(c.Do("GET", other)).To(BeBulk("v"))
		Expect(c.Do("TTL", other)).To(BeInt(-1))
	})

	It("keeps a key that is renamed to itself", func(c *Client, key string) {
		c.Given("SET", key, "v", "EX", "100")
		Expect(c.Do("RENAME", key, key)).To(BeOK())
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})
})

var _ = Describe("RENAMENX", func() {
	It("leaves both keys alone if the name is taken", func(c *Client, key, other string) {
		c.Given("MSET", key, "a", other, "b")
		Expect(c.Do("RENAMENX", key, other)).To(BeInt(0))
		Expect(c.Do("MGET", key, other)).To(BeBulks("a", "b"))
	})
})

var _ = Describe("COPY", func() {
	Typical(AString, "COPY $key $new", BeInt(1))
	Refuses("the same key", AString, beSameObject(), "COPY $key $key", "COPY $key $key REPLACE")
	Refuses("an unknown option", AString, BeSyntaxError(), "COPY $key $new NX", "COPY $key $new DB")
	Refuses("a database that is no integer", AString, BeNotInteger(), "COPY $key $new DB one")
	Refuses("a database out of range", AString, beNoSuchDB(), "COPY $key $new DB -1", "COPY $key $new DB 1000000")

	for _, value := range specimens {
		It("makes an independent copy of a "+value.name, func(c *Client, key, other string) {
			c.Fill(value.Sample, key)
			c.Given("EXPIRE", key, "100")
			Expect(c.Do("COPY", key, other)).To(BeInt(1))
			value.expectAt(c, "$key")
			c.GivenLines(fmt.Sprintf(value.change, "$key"))
			value.expectAt(c, "$other")
			Expect(c.Do("TTL", other)).To(BeTTL(100))
		})
	}

	It("leaves the destination alone for a missing source", func(c *Client, key, other string) {
		c.Given("SET", other, "v")
		Expect(c.Do("COPY", key, other, "REPLACE")).To(BeInt(0))
		Expect(c.Do("GET", other)).To(BeBulk("v"))
	})

	It("overwrites a key and its expiry only with REPLACE", func(c *Client, key, other string) {
		c.GivenLines("SET $key v", "RPUSH $other a", "EXPIRE $other 100")
		Expect(c.Do("COPY", key, other)).To(BeInt(0))
		Expect(c.Do("TYPE", other)).To(BeStatus("list"))
		Expect(c.Do("COPY", key, other, "REPLACE")).To(BeInt(1))
		Expect(c.Do("GET", other)).To(BeBulk("v"))
		Expect(c.Do("TTL", other)).To(BeInt(-1))
	})

	It("copies to another database with DB", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.Given("SET", key, "v")
		Expect(c.Do("COPY", key, key, "DB", db)).To(BeInt(1))
		Expect(there.Do("GET", key)).To(BeBulk("v"))
		Expect(c.Do("GET", key)).To(BeBulk("v"))
	})
})

var _ = Describe("MOVE", func() {
	Refuses("a database that is no integer", AString, BeNotInteger(), "MOVE $key one")
	Refuses("a database out of range", AString, beNoSuchDB(), "MOVE $key -1", "MOVE $key 1000000")

	It("refuses the current database", func(c *Client, key string) {
		c.Fill(AString, key)
		Expect(c.Do("MOVE", key, c.Server().DB())).To(beSameObject())
		Expect(c.Do("EXISTS", key)).To(BeInt(1))
	})

	for _, value := range specimens[:len(Samples)] {
		It("moves a "+value.name+" with its expiry", func(c *Client, key string) {
			there, db := c.OtherDB()
			c.Fill(value.Sample, key)
			c.Given("EXPIRE", key, "100")
			Expect(c.Do("MOVE", key, db)).To(BeInt(1))
			value.expectAt(there, "$key")
			Expect(there.Do("TTL", key)).To(BeTTL(100))
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
		})
	}

	It("moves nothing from a missing key or onto an existing one", func(c *Client, key string) {
		there, db := c.OtherDB()
		Expect(c.Do("MOVE", key, db)).To(BeInt(0))
		c.Given("SET", key, "here")
		there.Given("SET", key, "there")
		Expect(c.Do("MOVE", key, db)).To(BeInt(0))
		Expect(c.Do("GET", key)).To(BeBulk("here"))
		Expect(there.Do("GET", key)).To(BeBulk("there"))
	})

	It("serves a client that is blocked in the other database", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.Fill(AList, key)
		there.Wait("BLPOP $key 0")
		Expect(c.Do("MOVE", key, db)).To(BeInt(1))
		Expect(there.Receive()).To(BeBulks(key, "a"))
	}, Label("blocking"))
})
