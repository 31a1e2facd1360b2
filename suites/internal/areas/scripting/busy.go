package scripting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const endless = "while true do end"

func beBusy(kind string) Shape {
	return BeErrorMatching("BUSY", "is busy running a script. You can only call "+kind+" KILL or SHUTDOWN NOSAVE")
}

// occupy sends a request that never ends, on a connection that it returns, and
// waits until c is told so.
func occupy(c *Client, kind string, request ...string) *Client {
	c.Configure("lua-time-limit", "1")
	c.Cleanup(kind, "KILL")
	runner := c.Another()
	runner.Send(request...)
	c.Await(beBusy(kind), "PING")
	return runner
}

var _ = Describe("SCRIPT KILL", func() {
	for _, loop := range []struct{ what, script string }{
		{"a script that has only read", "redis.call('GET', KEYS[1]) " + endless},
		{"a script that catches errors", "while true do pcall(function() " + endless + " end) end"},
	} {
		It("stops "+loop.what, func(c *Client, key string) {
			runner := occupy(c, "SCRIPT", "EVAL", loop.script, "1", key)
			Expect(c.Do("SET", key, "v")).To(beBusy("SCRIPT"))
			Expect(c.Do("SCRIPT", "KILL")).To(BeOK())
			Expect(runner.Receive()).To(beLuaError("Script killed by user"))
			Expect(runner.Do("EVAL", getScript, "1", key)).To(BeNull())
		})
	}

	It("leaves a script that has written to SHUTDOWN NOSAVE", func(c *Client, key string) {
		server := c.Launch("--lua-time-limit", "1")
		admin := server.Connect()
		server.Connect().Send("EVAL", "redis.call('SET', KEYS[1], 'v') "+endless, "1", key)
		admin.Await(beBusy("SCRIPT"), "PING")
		Expect(admin.Do("SCRIPT", "KILL")).To(BeErrorStarting("UNKILLABLE Sorry the script already executed write commands"))
		admin.Send("SHUTDOWN", "NOSAVE")
		server.ExpectExit()
	}, RESP2Only, Launches)

	It("does not stop a function", func(c *Client) {
		load(c, library("lib", "f", endless))
		runner := occupy(c, "FUNCTION", "FCALL", "f", "0")
		Expect(c.Do("SCRIPT", "KILL")).To(beBusy("FUNCTION"))
		c.Given("FUNCTION", "KILL")
		Expect(runner.Receive()).To(beLuaError("Script killed by user"))
	})
})

var _ = Describe("FUNCTION KILL", func() {
	It("stops the function that FUNCTION STATS shows", func(c *Client, key string) {
		load(c, library("lib", "f", endless))
		runner := occupy(c, "FUNCTION", "FCALL", "f", "1", key, "arg")
		Expect(c.Do("FUNCTION", "STATS").Field("running_script")).To(HaveFields(Fields{
			"name": BeBulk("f"), "command": BeBulks("FCALL", "f", "1", key, "arg"), "duration_ms": BeIntAtLeast(0),
		}))
		Expect(c.Do("FUNCTION", "KILL")).To(BeOK())
		Expect(runner.Receive()).To(beLuaError("Script killed by user"))
		Expect(c.Do("PING")).To(BeStatus("PONG"))
	})

	It("does not stop a script", func(c *Client) {
		runner := occupy(c, "SCRIPT", "EVAL", endless, "0")
		Expect(c.Do("FUNCTION", "KILL")).To(beBusy("SCRIPT"))
		c.Given("SCRIPT", "KILL")
		Expect(runner.Receive()).To(beLuaError("Script killed by user"))
	})
})
