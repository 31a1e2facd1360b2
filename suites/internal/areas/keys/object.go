package keys

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "OBJECT")

var _ = Describe("OBJECT ENCODING", func() {
	Typical(AString, "OBJECT ENCODING $key", BeBulk("int"))
	Answers("replies null for a missing key", Nothing, "OBJECT ENCODING $key", BeNull())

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
		Answers("names the encoding of "+value.what, Sample{Lines: value.lines}, "OBJECT ENCODING $key", value.encoding)
	}
}, Label("internals"))

var _ = Describe("OBJECT REFCOUNT", func() {
	Typical(AList, "OBJECT REFCOUNT $key", BeInt(1))
	Answers("replies null for a missing key", Nothing, "OBJECT REFCOUNT $key", BeNull())
}, Label("internals"))

var _ = Describe("OBJECT IDLETIME", func() {
	Answers("replies null for a missing key", Nothing, "OBJECT IDLETIME $key", BeNull())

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
	Answers("replies null for a missing key", Nothing, "OBJECT FREQ $key", BeNull())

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
