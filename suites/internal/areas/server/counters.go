package server

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// expectGrowth fails unless a field of INFO is greater by so much after act.
func expectGrowth(c *Client, section, field string, by int64, act func()) {
	before := c.Info(section, field)
	Expect(before).To(BeAnyInt())
	act()
	c.AwaitInfo(section, field, BeInt(before.Int+by))
}

var _ = Describe("INFO", func() {
	It("counts the keys whose deletion wakes a client", func(c *Client) {
		c.GivenLines("XGROUP CREATE $key group $ MKSTREAM")
		expectGrowth(c, "clients", "total_blocking_keys_on_nokey", 1, func() {
			c.Waiter("BLPOP $other 0")
			c.Waiter("XREADGROUP GROUP group a BLOCK 0 STREAMS $key >")
			c.Waiter("XREADGROUP GROUP group b BLOCK 0 STREAMS $key >")
		})
		expectGrowth(c, "clients", "total_blocking_keys_on_nokey", -1, func() { c.GivenLines("DEL $key") })
	}, Label("blocking"), Only(Since72))

	It("counts the clients that wait with a timeout", func(c *Client) {
		expectGrowth(c, "clients", "clients_in_timeout_table", 1, func() {
			c.Waiter("BLPOP $key 0")
			c.Waiter("BLPOP $key 100")
		})
	}, Label("blocking"))

	It("counts subscribers, watchers and watched keys", func(c *Client, key string) {
		expectGrowth(c, "clients", "pubsub_clients", 1, func() { c.Another().Given("SUBSCRIBE", key) })
		expectGrowth(c, "clients", "watching_clients", 1, func() { c.GivenLines("WATCH $key", "WATCH $other") })
		expectGrowth(c, "clients", "total_watched_keys", 1, func() { c.Another().GivenLines("WATCH $key $third") })
	}, Only(Since74|Valkey91))

	It("counts reads and writes of sockets, not commands", func(c *Client) {
		const rounds, depth = 10, 20
		c.Given("CONFIG", "RESETSTAT")
		for range rounds {
			c.Pipeline(slices.Repeat([][]string{{"PING"}}, depth)...)
		}
		Expect(c.Info("stats", "total_reads_processed")).To(BeIntBetween(rounds, rounds*depth/2))
		Expect(c.Info("stats", "total_writes_processed")).To(BeIntBetween(rounds, rounds*depth/2))
	})

	It("counts the large values that UNLINK lets go, and the keys of a flush", func(c *Client, key string) {
		c.Given("FLUSHALL")
		c.AwaitInfo("memory", "lazyfree_pending_objects", BeInt(0))
		expectGrowth(c, "memory", "lazyfreed_objects", 1, func() {
			c.Given(Spread(Numbered("member", 600), "SADD", key)...)
			c.GivenLines("SADD $other a", "UNLINK $other $key")
		})
		expectGrowth(c, "memory", "lazyfreed_objects", 2, func() { c.GivenLines("MSET $key a $other b", "FLUSHALL ASYNC") })
	})

	It("counts each error within a script once, caught or not", func(c *Client) {
		c.Given("CONFIG", "RESETSTAT")
		c.Given("EVAL", "redis.pcall('nonesuch'); redis.pcall('incr'); redis.pcall('save')", "0")
		Expect(c.Do("EVAL", "redis.call('nonesuch')", "0")).To(BeErrorStarting("ERR"))
		Expect(c.Do("EVAL", "return redis.pcall('incr')", "0")).To(BeErrorStarting("ERR"))
		Expect(c.Info("errorstats", "errorstat_ERR")).To(BeBulk("count=5"))
		Expect(c.Info("commandstats", "cmdstat_eval")).To(BeBulkMatching(`^calls=3,.*,failed_calls=2`))
	}, Only(Since72))

	It("gives up the error codes once scripts have made up too many", func(c *Client) {
		c.Given("CONFIG", "RESETSTAT")
		c.Cleanup("CONFIG", "RESETSTAT")
		c.Pipeline(Mapped(Numbered("CODE", 130), func(code string) []string {
			return []string{"EVAL", "return redis.error_reply(ARGV[1])", "0", code + " made up"}
		})...)
		Expect(c.Do("INFO", "errorstats")).To(BeText(`^# Errorstats\r\nerrorstat_ERRORSTATS_DISABLED:count=1\r\n$`))
		Expect(c.Info("stats", "total_error_replies")).To(BeInt(130))
	}, Only(Since74))

	It("counts the keys that expired unasked", func(c *Client) {
		c.GivenLines("FLUSHALL", "CONFIG RESETSTAT", "SET $key v PX 1")
		c.AwaitInfo("stats", "expired_keys_active", BeInt(1))
	}, Only(Redis88))

	It("counts the time spent over maxmemory", func(c *Client, key string) {
		c.Given("CONFIG", "RESETSTAT")
		c.ExhaustMemory()
		c.Do("SET", key, "v")
		c.Sleep(20 * time.Millisecond)
		Expect(c.Info("stats", "current_eviction_exceeded_time")).To(BeIntAtLeast(19))
		c.Given("CONFIG", "SET", "maxmemory", "1000gb")
		Expect(c.Info("stats", "current_eviction_exceeded_time")).To(BeInt(0))
		Expect(c.Info("stats", "total_eviction_exceeded_time")).To(BeIntAtLeast(19))
	}, Only(Since72))

	It("counts the calls that went to the slow log", func(c *Client) {
		logEverything(c)
		c.GivenLines("CONFIG RESETSTAT", "ECHO a", "ECHO b")
		Expect(c.Info("stats", "slowlog_commands_count")).To(BeInt(3))
		Expect(c.Info("commandstats", "cmdstat_echo")).To(BeBulkMatching(`,slowlog_count=2,slowlog_time_ms_sum=[\d.]+,slowlog_time_ms_max=[\d.]+$`))
	}, Only(Redis88))

	It("counts the keys of each type by their length", func(c *Client) {
		c.GivenLines("FLUSHALL", "SETRANGE $key 1500 x", "MSET $a 12 $b 123 $c 1234", "RPUSH $list a b c d", "SADD $set 1",
			"ZADD $zset 1 a 2 b", "HSET $hash a 1", "XADD $stream * a 1")
		c.Given("SET", c.Key("empty"), "")
		expectSizes := func(lines ...string) {
			prefix := "db" + c.Server().DB() + "_distrib_"
			Expect(c.Do("INFO", "keysizes")).To(BeText(`^# Keysizes\r\n` + prefix + strings.Join(lines, `\r\n`+prefix) + `\r\n$`))
		}
		expectSizes("strings_sizes:0=1,2=2,4=1,1K=1", "lists_items:4=1", "sets_items:1=1", "zsets_items:2=1", "hashes_items:1=1")
		c.GivenLines("DEL $key $empty", "APPEND $a 34", "LPOP $list", "SPOP $set", "RENAME $zset $b", "SET $hash 1")
		expectSizes("strings_sizes:1=1,4=2", "lists_items:2=1", "zsets_items:2=1")
	}, Only(Redis88))
}, RESP2Only)
