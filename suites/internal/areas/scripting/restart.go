package scripting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("restart", func() {
	logged := []string{"--appendonly", "yes", "--appendfsync", "always"}

	It("repeats a script's effects, not the script", func(c *Client, key, other string) {
		server := c.Launch(logged...)
		c = server.Connect()
		c.Given(Spread(Numbered("m", 100), "SADD", other)...)
		written := c.Given("EVAL", `redis.call('SET', KEYS[1], redis.call('TIME')[2] .. redis.call('SPOP', KEYS[2])) `+getScript, "2", key, other)
		c = server.Restart(logged...)
		Expect(c.Do("GET", key)).To(BeBulk(written.Text))
		Expect(c.Do("SCARD", other)).To(BeInt(99))
	})

	It("loses what set_repl kept from the log", func(c *Client, key string) {
		server := c.Launch(logged...)
		server.Connect().Given("EVAL", `for _, audience in ipairs{'ALL', 'NONE', 'AOF', 'REPLICA'} do
			redis.set_repl(redis['REPL_' .. audience])
			redis.call('RPUSH', KEYS[1], audience)
		end`, "1", key)
		server.Connect().Given("EVAL", "redis.call('RPUSH', KEYS[1], 'next')", "1", key)
		Expect(server.Restart(logged...).Do("LRANGE", key, "0", "-1")).To(BeBulks("ALL", "AOF", "next"))
	})

	It("finds functions in the snapshot, but no scripts", func(c *Client) {
		server := c.Launch()
		c = server.Connect()
		sha := c.Given("SCRIPT", "LOAD", "return 1").Text
		c.Given("FUNCTION", "LOAD", library("lib", "f", "return 1"))
		c.Given("SAVE")
		c = server.Restart()
		Expect(c.Do("FCALL", "f", "0")).To(BeInt(1))
		Expect(c.Do("SCRIPT", "EXISTS", sha)).To(BeInts(0))
	}, Only(Since72))

	It("finds in the log the functions that were loaded and not deleted", func(c *Client) {
		server := c.Launch(logged...)
		c = server.Connect()
		c.Given("FUNCTION", "LOAD", library("lib", "f", "return 1"))
		c.Given("FUNCTION", "LOAD", library("other", "g", "return 2"))
		c.Given("FUNCTION", "DELETE", "other")
		c = server.Restart(logged...)
		Expect(c.Do("FCALL", "f", "0")).To(BeInt(1))
		Expect(c.Do("FCALL", "g", "0")).To(beNoFunction())
	}, Only(Since72))
}, RESP2Only, Launches)
