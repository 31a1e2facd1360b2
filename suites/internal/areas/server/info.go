package server

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// sections are the fields that clients, exporters and Sentinel read.
var sections = []struct{ name, integers, texts string }{
	{"Server", "arch_bits process_id tcp_port uptime_in_seconds uptime_in_days hz", "redis_version os run_id"},
	{"Clients", "connected_clients blocked_clients tracking_clients maxclients", ""},
	{"Memory", "used_memory used_memory_rss used_memory_peak maxmemory", "used_memory_human maxmemory_policy mem_fragmentation_ratio"},
	{"Persistence", "loading rdb_changes_since_last_save rdb_bgsave_in_progress rdb_last_save_time aof_enabled aof_rewrite_in_progress",
		"rdb_last_bgsave_status aof_last_bgrewrite_status aof_last_write_status"},
	{"Stats", `total_connections_received total_commands_processed instantaneous_ops_per_sec total_net_input_bytes
		total_net_output_bytes rejected_connections expired_keys evicted_keys keyspace_hits keyspace_misses
		pubsub_channels pubsub_patterns total_error_replies`, ""},
	{"Replication", "connected_slaves master_repl_offset", "role master_replid"},
	{"CPU", "", "used_cpu_sys used_cpu_user"},
	{"Cluster", "cluster_enabled", ""},
}

// infoLines are the lines of one section, after its heading.
const infoLines = `(?:[^#\r\n:]+:[^\r\n]*\r\n)*`

var _ = Describe("INFO", func() {
	for _, section := range sections {
		It("has the section "+section.name, func(c *Client) {
			reply := c.Do("INFO", section.name)
			Expect(reply).To(BeText(`^# ` + section.name + `\r\n` + infoLines + `$`))
			for _, field := range strings.Fields(section.integers) {
				Expect(reply).To(BeText(`\n` + field + `:\d+\r`))
			}
			for _, field := range strings.Fields(section.texts) {
				Expect(reply).To(BeText(`\n` + field + `:\S`))
			}
		})
	}

	It("has command statistics only when asked", func(c *Client) {
		statistics := BeText(`# Commandstats\r\n`)
		Expect(c.Do("INFO", "default")).To(And(BeText(`# Keyspace\r\n`), Not(statistics)))
		Expect(c.Do("INFO", "all")).To(statistics)
		Expect(c.Do("INFO", "everything")).To(statistics)
	})

	It("counts the keys and expiries of databases in use", func(c *Client) {
		c.Given("FLUSHALL")
		Expect(c.Do("INFO", "keyspace")).To(BeText(`^# Keyspace\r\n$`))
		c.GivenLines("SET $key v EX 100", "SET $other v")
		Expect(c.Info("keyspace", "db"+c.Server().DB())).To(BeBulkMatching(`^keys=2,expires=1,avg_ttl=\d+`))
	})

	It("counts hits and misses of reads", func(c *Client) {
		c.GivenLines("CONFIG RESETSTAT", "SET $key 1", "INCR $key", "GET $key", "MGET $key $missing", "LLEN $missing", "GET $missing")
		Expect(c.Info("stats", "keyspace_hits")).To(BeInt(2))
		Expect(c.Info("stats", "keyspace_misses")).To(BeInt(3))
	})

	It("counts expired keys", func(c *Client, key string) {
		c.GivenLines("FLUSHALL", "CONFIG RESETSTAT", "SET $key v PX 20")
		c.Sleep(25 * time.Millisecond)
		c.Given("GET", key)
		Expect(c.Info("stats", "expired_keys")).To(BeInt(1))
	}, RESP2Only)

	It("counts calls, refusals and failures by command and by error code", func(c *Client, key string) {
		c.GivenLines("CONFIG RESETSTAT", "SET $key v", "STRLEN $key")
		Expect(c.Do("LLEN", key)).To(BeWrongType())
		Expect(c.Do("STRLEN", key, key)).To(BeArityError("strlen"))
		Expect(c.Info("commandstats", "cmdstat_strlen")).To(BeBulkMatching(`^calls=1,usec=\d+,usec_per_call=[\d.]+,rejected_calls=1,failed_calls=0`))
		Expect(c.Info("commandstats", "cmdstat_llen")).To(BeBulkMatching(`^calls=1,.*,rejected_calls=0,failed_calls=1`))
		Expect(c.Info("errorstats", "errorstat_WRONGTYPE")).To(BeBulk("count=1"))
		Expect(c.Info("stats", "total_error_replies")).To(BeInt(2))
	})

	It("gives percentiles of each command's latency", func(c *Client) {
		c.Configure("latency-tracking", "yes")
		c.Given("PING")
		Expect(c.Info("latencystats", "latency_percentiles_usec_ping")).To(BeBulkMatching(`^p50=[\d.]+,p99=[\d.]+,p99\.9=[\d.]+$`))
	})

	It("counts connected and blocked clients", func(c *Client, key string) {
		c.Waiter("BLPOP $key 0")
		Expect(c.Info("clients", "connected_clients")).To(BeIntAtLeast(2))
		Expect(c.Info("clients", "blocked_clients")).To(BeIntAtLeast(1))
	}, Label("blocking"))
})

var _ = Describe("TIME", func() {
	Typical(Nothing, "TIME", BeArray(BeBulkMatching(`^\d{10}$`), BeBulkMatching(`^(0|[1-9]\d{0,5})$`)))

	It("is the clock that expiry goes by", func(c *Client, key string) {
		now, _ := resp.ParseInt(c.Given("TIME").Item(0).Text)
		c.Given("SET", key, "v", "EXAT", Itoa(now+100))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
	})
})

var _ = Describe("LOLWUT", func() {
	Refuses("a version that is no integer", Nothing, BeNotInteger(), "LOLWUT VERSION new")
})

var _ = Describe("ROLE", func() {
	It("describes a primary", func(c *Client) {
		Expect(c.Do("ROLE")).To(BeArray(BeBulk("master"), BeIntAtLeast(0), BeKind(resp.Array)))
	})

	It("gives the offset that INFO gives", func(c *Client) {
		before := c.Info("replication", "master_repl_offset").Int
		Expect(c.Given("ROLE").Item(1)).To(BeIntBetween(before, c.Info("replication", "master_repl_offset").Int))
	}, RESP2Only)
})

func withoutReplicas(c *Client) {
	if c.Info("replication", "connected_slaves").Int != 0 {
		c.Skip("needs a server without replicas")
	}
}

var _ = Describe("WAIT", func() {
	Refuses("a number of replicas that is no integer", Nothing, BeNotInteger(), "WAIT all 1")
	Refuses("a time that is no integer", Nothing, BeError("ERR timeout is not an integer or out of range"), "WAIT 0 0.5")
	Refuses("a negative time", Nothing, BeError("ERR timeout is negative"), "WAIT 0 -1")

	It("counts no replicas, at once or after its time", func(c *Client, key string) {
		withoutReplicas(c)
		c.Fill(AString, key)
		Expect(c.Do("WAIT", "0", "0")).To(BeInt(0))
		start := time.Now()
		Expect(c.Do("WAIT", "1", "30")).To(BeInt(0))
		Expect(time.Since(start)).To(BeNumerically(">", 20*time.Millisecond))
	}, RESP2Only)
})

var _ = Describe("WAITAOF", func() {
	Refuses("more than one local copy", Nothing, BeError("ERR value is out of range, value must between 0 and 1"), "WAITAOF 2 0 1")
	Refuses("a negative number of replicas", Nothing, BeError("ERR value is out of range, must be positive"), "WAITAOF 0 -1 1")
	Refuses("a negative time", Nothing, BeError("ERR timeout is negative"), "WAITAOF 0 0 -1")

	It("cannot wait for an AOF that is off", func(c *Client) {
		withoutReplicas(c)
		if c.Info("persistence", "aof_enabled").Int != 0 {
			c.Skip("needs a server without an AOF")
		}
		Expect(c.Line("WAITAOF 0 0 0")).To(BeInts(0, 0))
		Expect(c.Line("WAITAOF 1 0 1")).To(BeError("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."))
	})
})
