package server

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("DEBUG", func() {
	Refuses("an unknown subcommand", Nothing, BeError("ERR unknown subcommand or wrong number of arguments for 'nonesuch'. Try DEBUG HELP.").
		On(Redis62, BeMisusedSubcommand("DEBUG", "nonesuch")), "DEBUG nonesuch")
	Refuses("OBJECT for a missing key", Nothing, BeError("ERR no such key"), "DEBUG OBJECT $key")

	It("takes its time with SLEEP", func(c *Client) {
		start := time.Now()
		Expect(c.Do("DEBUG", "SLEEP", "0.02")).To(BeOK())
		Expect(time.Since(start)).To(BeNumerically(">", 15*time.Millisecond))
	}, RESP2Only)

	It("is off unless it is enabled", func(c *Client) {
		plain := c.Launch("--enable-debug-command", "no").Connect()
		Expect(plain.Do("DEBUG", "SLEEP", "0")).To(BeErrorStarting("ERR DEBUG command not allowed."))
		Expect(plain.Line("CONFIG SET dbfilename other.rdb")).To(beRefusedValue("dbfilename", "other.rdb", "can't set protected config"))
	}, Only(Since72), RESP2Only, Launches, Label("protected"))

	It("creates the keys that are missing with POPULATE", func(c *Client, key, other string) {
		c.Given("SET", key+":1", "mine")
		Expect(c.Do("DEBUG", "POPULATE", "3", key)).To(BeOK())
		Expect(c.Line("MGET $key:0 $key:1 $key:2 $key:3")).To(BeArray(BeBulk("value:0"), BeBulk("mine"), BeBulk("value:2"), BeNull()))
		Expect(c.Do("DEBUG", "POPULATE", "1", other, "9")).To(BeOK())
		Expect(c.Do("GET", other+":0")).To(BeBulk("value:0\x00\x00"))
	})

	It("leaves expired keys until they are touched with SET-ACTIVE-EXPIRE 0", func(c *Client, key string) {
		c.Cleanup("DEBUG", "SET-ACTIVE-EXPIRE", "1")
		Expect(c.Do("DEBUG", "SET-ACTIVE-EXPIRE", "0")).To(BeOK())
		c.GivenLines("FLUSHDB", "SET $key v PX 20")
		c.Sleep(150 * time.Millisecond)
		Expect(c.Do("DBSIZE")).To(BeInt(1))
		Expect(c.Do("GET", key)).To(BeNull())
		Expect(c.Do("DBSIZE")).To(BeInt(0))
	}, RESP2Only)

	nothing := strings.Repeat("0", 40)
	It("sums up names, values and the presence of expiries with DIGEST", func(c *Client) {
		c.Cleanup("FLUSHALL")
		c.GivenLines("FLUSHALL", "SELECT 0")
		Expect(c.Do("DEBUG", "DIGEST")).To(BeStatus(nothing))
		c.GivenLines("SET a 1 EX 100", "RPUSH b x y")
		Expect(c.Do("DEBUG", "DIGEST")).To(BeStatus("b5c31af361de18030324558fa5a4364ff61ecfa6"))
	})
}, Label("internals"))
