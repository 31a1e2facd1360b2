package expiry

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("an expired key", func() {
	for _, seen := range []struct {
		sample Sample
		line   string
		reply  Shape
	}{
		{AString, "GET $key", BeNull()},
		{AString, "MGET $key", BeArray(BeNull())},
		{AString, "STRLEN $key", BeInt(0)},
		{AString, "EXISTS $key", BeInt(0)},
		{AString, "TYPE $key", BeStatus("none")},
		{AString, "TTL $key", BeInt(-2)},
		{AString, "KEYS $key*", BeEmptyArray()},
		{AString, "DEL $key", BeInt(0)},
		{AString, "DUMP $key", BeNull()},
		{AString, "PERSIST $key", BeInt(0)},
		{AString, "EXPIRE $key 100", BeInt(0)},
		{AString, "SET $key v XX", BeNull()},
		{AString, "RENAME $key $new", BeError("ERR no such key")},
		{AString, "COPY $key $new", BeInt(0)},
		{AList, "LRANGE $key 0 -1", BeEmptyArray()},
		{AList, "LPUSHX $key x", BeInt(0)},
		{AHash, "HGET $key a", BeNull()},
		{ASet, "SUNION $key", BeSet()},
		{AZSet, "ZCARD $key", BeInt(0)},
		{AStream, "XLEN $key", BeInt(0)},
	} {
		It("is missing for "+strings.Fields(seen.line)[0], func(c *Client, key string) {
			c.Fill(seen.sample, key)
			c.Expire(key)
			Expect(c.Line(seen.line)).To(seen.reply)
		})
	}

	for _, line := range []string{"INCR $key", "APPEND $key x", "SETNX $key v", "RPUSH $key a", "HSET $key a 1", "SADD $key a", "ZADD $key 1 a"} {
		It("starts afresh with "+strings.Fields(line)[0], func(c *Client, key string) {
			c.Fill(AString, key)
			c.Expire(key)
			Expect(c.Line(line)).To(BeInt(1))
			Expect(c.Do("TTL", key)).To(BeInt(-1))
		})
	}

	It("is removed without being touched", func(c *Client, key string) {
		c.GivenLines("FLUSHDB", "SET $other v", "SET $key v PX 1")
		c.Await(BeInt(1), "DBSIZE")
	})
}, RESP2Only)

var _ = Describe("a cancelled expiry", func() {
	// One transaction, so that a slow link cannot let the expiry come first.
	for _, line := range []string{"PERSIST $key", "SET $key v", "EXPIRE $key 100", "GETEX $key PERSIST", "RENAME $other $key"} {
		It("does not fire after "+strings.Fields(line)[0], func(c *Client, key string) {
			c.GivenLines("SET $other v", "MULTI", "SET $key v PX 20", line, "EXEC")
			c.Sleep(25 * time.Millisecond)
			Expect(c.Do("GET", key)).To(BeBulk("v"))
		})
	}
}, RESP2Only, Only(Since72))
