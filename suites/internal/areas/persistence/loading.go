package persistence

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	manifestPath  = logDir + "/appendonly.aof.manifest"
	basePath      = logDir + "/appendonly.aof.1.base.aof"
	incrementPath = logDir + "/appendonly.aof.1.incr.aof"
	twoParts      = "file appendonly.aof.1.base.aof seq 1 type b\nfile appendonly.aof.1.incr.aof seq 1 type i\n"
)

var _ = Describe("aof loading", func() {
	whole := commands("SELECT 0", "INCR counter", "INCR counter")

	// A second restart shows that the file was left fit for more.
	loadsTwo := func(rule, log string) {
		It(rule, func(c *Client) {
			c = stoppedWith(c, always(), map[string]string{singleFile: log}).Restart(always()...)
			Expect(c.Do("INCR", "counter")).To(BeInt(3))
			Expect(c.Server().Restart(always()...).Do("GET", "counter")).To(BeBulk("3"))
		})
	}
	loadsTwo("takes a single file", whole)
	loadsTwo("cuts off a torn command", whole+"*2\r\n$4\r\nINCR\r\n$7\r\ncou")
	loadsTwo("cuts off a transaction without its EXEC", whole+commands("MULTI", "INCR counter"))
	loadsTwo("passes over a command that fails", commands("INCR counter", "LPUSH counter a", "INCR counter"))

	refuses := func(rule string, files map[string]string, traits ...Trait) {
		It(rule, func(c *Client) { stoppedWith(c, always(), files).ExpectNoRestart(always()...) }, traits...)
	}
	refuses("stops at damage in the middle", map[string]string{singleFile: whole + "damage\r\n" + whole})
	refuses("stops at an unknown command", map[string]string{singleFile: commands("NOSUCHCOMMAND") + whole})
	refuses("stops at a missing part", map[string]string{manifestPath: twoParts, incrementPath: whole}, Only(Since72))
	refuses("stops at an empty manifest", map[string]string{manifestPath: "", incrementPath: whole}, Only(Since72))
	refuses("stops at a torn part that is not the last",
		map[string]string{manifestPath: twoParts, basePath: whole + "*2\r\n", incrementPath: whole}, Only(Since72))

	It("stops at a torn command if aof-load-truncated is no", func(c *Client) {
		strict := logging("--aof-load-truncated", "no")
		stoppedWith(c, strict, map[string]string{singleFile: whole + "*2\r\n$4"}).ExpectNoRestart(strict...)
	})

	It("cuts off damage of up to aof-load-corrupt-tail-max-size bytes", func(c *Client) {
		files := map[string]string{manifestPath: twoParts, basePath: "", incrementPath: whole + "damage\r\n" + whole}
		tooFew, enough := always("--aof-load-corrupt-tail-max-size", "20"), always("--aof-load-corrupt-tail-max-size", "200")
		stoppedWith(c, tooFew, files).ExpectNoRestart(tooFew...)
		c = stoppedWith(c, enough, files).Restart(enough...)
		Expect(c.Do("INCR", "counter")).To(BeInt(3))
		Expect(c.Server().Restart(always()...).Do("GET", "counter")).To(BeBulk("3"))
	}, Only(Redis88))

	It("reads the parts in order, each from database 0, and no history", func(c *Client) {
		c = stoppedWith(c, always(), map[string]string{
			manifestPath:        "file old.aof seq 1 type h\n" + twoParts,
			logDir + "/old.aof": commands("RPUSH list history"),
			basePath:            commands("RPUSH list base", "SELECT 1"),
			incrementPath:       commands("RPUSH list increment"),
		}).Restart(always()...)
		Expect(c.Line("LRANGE list 0 -1")).To(BeBulks("base", "increment"))
	}, Only(Since72))
}, RESP2Only)
