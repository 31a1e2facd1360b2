package persistence

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("WAITAOF", func() {
	It("returns once the write is synced", func(c *Client) {
		c = launch(c, always()...)
		c.Given("SET", "key", "value")
		Expect(c.Line("WAITAOF 1 0 0")).To(BeInts(1, 0))
		Expect(c.Line("WAITAOF 1 1 10")).To(BeInts(1, 0))
	})

	It("waits for a sync that appendfsync no never makes", func(c *Client) {
		c = launch(c, logging("--appendfsync", "no")...)
		c.Given("SET", "key", "value")
		Expect(c.Line("WAITAOF 1 0 10")).To(BeInts(0, 0))
		c.Block("WAITAOF", "1", "0", "0")
		c.Another().Given("CONFIG", "SET", "appendfsync", "always")
		Expect(c.Receive()).To(BeInts(1, 0))
	})

	It("fails if appendonly is turned off meanwhile", func(c *Client) {
		c = launch(c, logging("--appendfsync", "no")...)
		c.Given("SET", "key", "value")
		c.Block("WAITAOF", "1", "0", "0")
		c.Another().Given("CONFIG", "SET", "appendonly", "no")
		Expect(c.Receive()).To(BeError("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."))
	})
}, RESP2Only)
