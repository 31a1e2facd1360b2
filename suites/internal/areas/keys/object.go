package keys

import (
	"math"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "OBJECT")

var _ = Describe("OBJECT ENCODING", func() {
	Typical(AString, "OBJECT ENCODING $key", BeBulk("int"))

	packed := BeBulk("listpack").On(Redis62, BeBulk("ziplist"))
	long := strings.Repeat("x", 65)
	for _, value := range []struct {
		what     string
		lines    []string
		encoding Shape
	}{
		{"a short string", []string{"SET $key hello"}, BeBulk("embstr")},
		{"a padded number", []string{"SET $key 01"}, BeBulk("embstr")},
		{"a long string", []string{"SET $key " + strings.Repeat("x", 200)}, BeBulk("raw")},
		{"a string that was appended to", []string{"SET $key 1", "APPEND $key 2"}, BeBulk("raw")},
		{"a counter", []string{"INCR $key"}, BeBulk("int")},
		{"a short list", AList.Lines, BeBulk("listpack").On(Redis62, BeBulk("quicklist"))},
		{"a long list", []string{"RPUSH $key" + strings.Repeat(" "+long, 200)}, BeBulk("quicklist")},
		{"a small hash", AHash.Lines, packed},
		{"a hash with a long value", []string{"HSET $key a " + long}, BeBulk("hashtable")},
		{"a set of integers", []string{"SADD $key 1 2"}, BeBulk("intset")},
		{"a small set", ASet.Lines, BeBulk("listpack").On(Redis62, BeBulk("hashtable"))},
		{"a large set", []string{"SADD $key " + strings.Join(Numbered("", 513), " ")}, BeBulk("hashtable")},
		{"a small zset", AZSet.Lines, packed},
		{"a zset with a long member", []string{"ZADD $key 1 " + long}, BeBulk("skiplist")},
		{"a stream", AStream.Lines, BeBulk("stream")},
	} {
		It("names the encoding of "+value.what, func(c *Client, key string) {
			for _, limit := range encodingLimits[value.what] {
				limit.require(c)
			}
			c.GivenLines(value.lines...)
			Expect(c.Do("OBJECT", "ENCODING", key)).To(value.encoding)
		})
	}
}, Label("internals"))

// limit is the range of a parameter in which a value has its usual encoding.
type limit struct {
	parameter   string
	least, most int
}

// encodingLimits spells parameters as Redis 6.2 does, which later servers accept too.
var encodingLimits = map[string][]limit{
	"a short list":              {{"list-max-ziplist-size", math.MinInt, -1}},
	"a long list":               {{"list-max-ziplist-size", -2, math.MaxInt}},
	"a small hash":              {{"hash-max-ziplist-entries", 8, math.MaxInt}, {"hash-max-ziplist-value", 8, math.MaxInt}},
	"a hash with a long value":  {{"hash-max-ziplist-value", 0, 64}},
	"a set of integers":         {{"set-max-intset-entries", 2, math.MaxInt}},
	"a small set":               {{"set-max-listpack-entries", 8, math.MaxInt}, {"set-max-listpack-value", 8, math.MaxInt}},
	"a large set":               {{"set-max-intset-entries", 0, 512}, {"set-max-listpack-entries", 0, 512}},
	"a small zset":              {{"zset-max-ziplist-entries", 8, math.MaxInt}, {"zset-max-ziplist-value", 8, math.MaxInt}},
	"a zset with a long member": {{"zset-max-ziplist-value", 0, 64}},
}

// require skips the spec on a server that is set otherwise. One without the parameter is held to the default.
func (l limit) require(c *Client) {
	setting := c.Do("CONFIG", "GET", l.parameter).Value.Field(l.parameter).Text
	if n, err := strconv.Atoi(setting); err == nil && (n < l.least || n > l.most) {
		c.Skip("needs the default " + l.parameter)
	}
}

var _ = Describe("OBJECT REFCOUNT", func() {
	Typical(AList, "OBJECT REFCOUNT $key", BeInt(1))
	Runs("is 1 for a small integer too", AString, OnlyOn(Redis88|Valkey91), Gets("OBJECT REFCOUNT $key", BeInt(1)))
}, Label("internals"))

var _ = Describe("OBJECT IDLETIME", func() {
	It("is refused under an LFU policy", func(c *Client, key string) {
		c.Configure("maxmemory-policy", "allkeys-lfu")
		c.Fill(AList, key)
		Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeErrorStarting("ERR An LFU maxmemory policy is selected, idle time not tracked."))
	})

	for _, line := range []string{"TYPE $key", "EXISTS $key", "TTL $key", "OBJECT ENCODING $key"} {
		It("is not reset by "+strings.TrimSuffix(line, " $key"), func(c *Client, key string) {
			restoreIdle(c, key)
			c.GivenLines(line)
			Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeIntBetween(999, 1020))
		}, Only(Since72))
	}
})

// restoreIdle creates a list that has not been used for a thousand seconds.
func restoreIdle(c *Client, key string) {
	c.Configure("maxmemory-policy", "allkeys-lru")
	c.Given("RESTORE", key, "0", dumped(c, AList), "IDLETIME", "1000")
}

var _ = Describe("TOUCH", func() {
	It("resets the idle time, as a read does", func(c *Client, key, other string) {
		restoreIdle(c, key)
		restoreIdle(c, other)
		c.GivenLines("TOUCH $key", "LLEN $other")
		Expect(c.Do("OBJECT", "IDLETIME", key)).To(BeIntBetween(0, 20))
		Expect(c.Do("OBJECT", "IDLETIME", other)).To(BeIntBetween(0, 20))
	})
})

var _ = Describe("OBJECT FREQ", func() {
	It("is refused without an LFU policy", func(c *Client, key string) {
		c.Configure("maxmemory-policy", "noeviction")
		c.Fill(AList, key)
		Expect(c.Do("OBJECT", "FREQ", key)).To(BeErrorStarting("ERR An LFU maxmemory policy is not selected, access frequency not tracked."))
	})

	It("starts at five and grows with each use", func(c *Client, key string) {
		c.Configure("maxmemory-policy", "allkeys-lfu")
		c.Configure("lfu-log-factor", "0")
		c.Configure("lfu-decay-time", "0")
		c.Fill(AList, key)
		Expect(c.Do("OBJECT", "FREQ", key)).To(BeInt(5))
		c.GivenLines("LLEN $key", "LLEN $key")
		Expect(c.Do("OBJECT", "FREQ", key)).To(BeInt(7))
	})
})
