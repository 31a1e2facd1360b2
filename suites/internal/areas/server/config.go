package server

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "CONFIG")

var _ = Describe("CONFIG GET", func() {
	number := BeBulkMatching(`^\d+$`)
	Typical(Nothing, "CONFIG GET maxmemory", BeMapOf(BeBulk("maxmemory"), number))
})

// beRefusedValue expects the error for a value that a parameter cannot take.
func beRefusedValue(parameter, value, why string) Shape {
	return BeErrorStarting("ERR CONFIG SET failed (possibly related to argument '"+parameter+"') - "+why).
		On(Redis62, BeErrorStarting("ERR Invalid argument '"+value+"' for CONFIG SET '"+parameter+"' - "))
}

var _ = Describe("CONFIG SET", func() {
	Refuses("an unknown parameter", Nothing, BeError("ERR Unknown option or number of arguments for CONFIG SET - 'nonesuch'").
		On(Redis62, BeError("ERR Unsupported CONFIG parameter: nonesuch")), "CONFIG SET nonesuch 1")
	Refuses("a parameter that is fixed at the start", Nothing, beRefusedValue("databases", "1", "can't set immutable config").
		On(Redis62, BeError("ERR Unsupported CONFIG parameter: databases")), "CONFIG SET databases 1")

	for _, setting := range []struct{ what, parameter, start, value, shown string }{
		{"a number", "slowlog-max-len", "1", "200", "200"},
		{"gb as a power of two", "maxmemory", "0", "64gb", "68719476736"},
		{"g as a power of ten", "maxmemory", "0", "64G", "64000000000"},
		{"a choice in any letter case", "maxmemory-policy", "noeviction", "Volatile-TTL", "volatile-ttl"},
		{"yes in any letter case", "lazyfree-lazy-expire", "no", "YES", "yes"},
		{"save points", "save", "", "90000 1 80000 10", "90000 1 80000 10"},
	} {
		It("reads "+setting.what, func(c *Client) {
			c.Configure(setting.parameter, setting.start)
			Expect(c.Do("CONFIG", "SET", strings.ToUpper(setting.parameter), setting.value)).To(BeOK())
			Expect(c.Another().Do("CONFIG", "GET", setting.parameter)).To(BeMap(setting.parameter, setting.shown))
		})
	}

	for _, setting := range []struct{ parameter, start, value, why string }{
		{"maxmemory", "0", "much", "argument must be a memory value"},
		{"maxmemory-policy", "noeviction", "oldest", "argument(s) must be one of the following: "},
		{"lazyfree-lazy-expire", "no", "true", "argument must be 'yes' or 'no'"},
		{"timeout", "0", "-1", "argument must be between 0 and 2147483647 inclusive"},
		{"slowlog-max-len", "128", "1.5", "argument couldn't be parsed into an integer"},
	} {
		It("refuses a bad value for "+setting.parameter, func(c *Client) {
			c.Configure(setting.parameter, setting.start)
			Expect(c.Do("CONFIG", "SET", setting.parameter, setting.value)).To(beRefusedValue(setting.parameter, setting.value, setting.why))
			Expect(c.Do("CONFIG", "GET", setting.parameter)).To(BeMap(setting.parameter, setting.start))
		})
	}

	It("refuses a port that is in use, and goes on listening", func(c *Client) {
		taken, server := c.Launch().Port(), c.Launch()
		Expect(server.Connect().Do("CONFIG", "SET", "port", taken)).To(beRefusedValue("port", taken, "Unable to listen on this port. Check server logs."))
		Expect(server.Connect().Do("CONFIG", "GET", "port")).To(BeMap("port", server.Port()))
	}, Launches, RESP2Only, Only(Since72))

	It("sets several parameters, all or none", func(c *Client) {
		c.Configure("slowlog-max-len", "1")
		c.Configure("timeout", "0")
		Expect(c.Line("CONFIG SET slowlog-max-len 2 timeout 1000")).To(BeOK())
		Expect(c.Line("CONFIG SET slowlog-max-len 3 timeout -1")).To(beRefusedValue("timeout", "-1", ""))
		Expect(c.Line("CONFIG SET timeout 2000 timeout 3000")).To(beRefusedValue("timeout", "3000", "duplicate parameter"))
		Expect(c.Line("CONFIG SET timeout 2000 slowlog-max-len")).To(BeSyntaxError())
		Expect(c.Line("CONFIG GET slowlog-max-len timeout")).To(BeMap("slowlog-max-len", "2", "timeout", "1000"))
	}, Only(Since72))

	It("knows a parameter by its old name too", func(c *Client, key string) {
		c.Configure("hash-max-ziplist-entries", "2")
		Expect(c.Line("CONFIG GET hash-max-listpack-entries")).To(BeMap("hash-max-listpack-entries", "2"))
		c.Fill(AHash, key)
		Expect(c.Do("OBJECT", "ENCODING", key)).To(BeBulk("hashtable"))
	}, Only(Since72), Label("internals"))

	It("limits connections with maxclients", func(c *Client) {
		c.Configure("maxclients", "1")
		latecomer := c.Server().ConnectBare()
		Expect(latecomer.Receive()).To(BeErrorStarting("ERR max number of clients"))
		latecomer.ExpectClosed()
	}, RESP2Only)

	It("limits values with proto-max-bulk-len", func(c *Client, key string) {
		c.Configure("proto-max-bulk-len", "1mb")
		Expect(c.Do("SETRANGE", key, "1048575", "x")).To(BeInt(1 << 20))
		Expect(c.Do("APPEND", key, "x")).To(BeError("ERR string exceeds maximum allowed size (proto-max-bulk-len)"))
	}, RESP2Only)
})

var _ = Describe("CONFIG RESETSTAT", func() {
	It("sets the counters to zero", func(c *Client, key string) {
		c.Given("GET", key)
		Expect(c.Do("CONFIG", "RESETSTAT")).To(BeOK())
		Expect(c.Info("stats", "keyspace_misses")).To(BeInt(0))
		Expect(c.Info("commandstats", "cmdstat_get")).To(BeSilent())
	})
})

var _ = Describe("CONFIG REWRITE", func() {
	It("needs a configuration file", func(c *Client) {
		if !c.Info("server", "config_file").Is(BeBulk("")) {
			c.Skip("needs a server without a configuration file")
		}
		Expect(c.Do("CONFIG", "REWRITE")).To(BeError("ERR The server is running without a config file"))
	})
})
