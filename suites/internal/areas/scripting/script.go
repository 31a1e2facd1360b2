package scripting

import (
	"crypto/sha1"
	"fmt"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SCRIPT LOAD", func() {
	Typical(Nothing, `SCRIPT LOAD "return 1"`, BeBulk("e0e1f9fabfc9d4800c877a703b823ac0578ff8db"))
	Refuses("a script that does not compile", Nothing, BeErrorStarting("ERR Error compiling script"), `SCRIPT LOAD "return +"`)

	It("does not run the script", func(c *Client, key string) {
		sha := c.Given("SCRIPT", "LOAD", "return redis.call('INCR', '"+key+"')").Text
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
		Expect(c.Do("EVALSHA", sha, "1", key)).To(BeInt(1))
	})

	It("keeps a script for good, whereas EVAL keeps the 500 that ran last", func(c *Client) {
		c.Given("SCRIPT", "FLUSH")
		loaded := c.Given("SCRIPT", "LOAD", "return 'loaded'").Text
		run := func(script string) (sha string) {
			c.Given("EVAL", script, "0")
			return fmt.Sprintf("%x", sha1.Sum([]byte(script)))
		}
		used, idle := run("return 'used'"), run("return 'idle'")
		c.Pipeline(Mapped(Numbered("return ", 498), func(script string) []string { return []string{"EVAL", script, "0"} })...)
		c.Given("EVALSHA", used, "0")
		Expect(c.Do("SCRIPT", "EXISTS", loaded, used, idle)).To(BeInts(1, 1, 1))
		last := run("return 'last'")
		Expect(c.Do("SCRIPT", "EXISTS", loaded, used, idle, last)).To(BeInts(1, 1, 0, 1))
	}, Only(Since74|Valkey91), RESP2Only)
})

var _ = Describe("SCRIPT EXISTS", func() {
	It("answers for each digest", func(c *Client) {
		sha := c.Given("SCRIPT", "LOAD", "return 2").Text
		Expect(c.Do("SCRIPT", "EXISTS", sha, unknownSHA, "short", sha)).To(BeInts(1, 0, 0, 1))
	})
})

var _ = Describe("SCRIPT FLUSH", func() {
	Refuses("another mode", Nothing, BeError("ERR SCRIPT FLUSH only support SYNC|ASYNC option"), "SCRIPT FLUSH LATER")

	for _, line := range []string{"SCRIPT FLUSH", "SCRIPT FLUSH SYNC", "SCRIPT FLUSH ASYNC"} {
		It("empties the cache as "+line, func(c *Client) {
			sha := c.Given("SCRIPT", "LOAD", "return 2").Text
			Expect(c.Line(line)).To(BeOK())
			Expect(c.Do("SCRIPT", "EXISTS", sha)).To(BeInts(0))
			Expect(c.Do("EVALSHA", sha, "0")).To(beNoScript())
		})
	}
})

var _ = Describe("SCRIPT SHOW", func() {
	Refuses("a digest of no script", Nothing, beNoScript(), "SCRIPT SHOW "+unknownSHA)

	It("gives a cached script's source", func(c *Client) {
		Expect(c.Do("SCRIPT", "SHOW", c.Given("SCRIPT", "LOAD", getScript).Text)).To(BeBulk(getScript))
	})
})

var _ = Describe("SCRIPT DEBUG", func() {
	Runs("takes NO", Nothing, Gets("SCRIPT DEBUG NO", BeOK()), Gets(`EVAL "return 1" 0`, BeInt(1)))
	Refuses("another mode", Nothing, BeErrorStarting("ERR Use SCRIPT DEBUG"), "SCRIPT DEBUG MAYBE")

	for _, mode := range []struct {
		name, rule string
		written    int
	}{{"YES", "undoes a debugged script's writes with YES", 0}, {"SYNC", "keeps a debugged script's writes with SYNC", 1}} {
		It(mode.rule, func(c *Client, key string) {
			debugger := c.Another()
			if debugger.Do("SCRIPT", "DEBUG", mode.name).IsError() {
				c.Skip("needs the Lua debugger")
			}
			Expect(debugger.Do("EVAL", setScript, "1", key, "v").Item(0)).To(BeStatusMatching("Stopped at 1"))
			debugger.Given("continue")
			Expect(debugger.Receive()).To(BeOK())
			debugger.ExpectClosed()
			Expect(c.Do("EXISTS", key)).To(BeInt(mode.written))
		}, RESP2Only)
	}
})

var _ = Container(Describe, "SCRIPT")
