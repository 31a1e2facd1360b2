package keys

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("MIGRATE", func() {
	// The key is missing, so nothing is sent, and the port is the server's own in any case.
	It("refuses a database or a timeout beyond 64 bits", func(c *Client) {
		for _, numbers := range []string{"9223372036854775808 1000", "0 9223372036854775808"} {
			Expect(c.Line("MIGRATE 127.0.0.1 " + c.Server().Port() + " $key " + numbers)).To(BeNotInteger())
		}
	}, RESP2Only, Label("limits"))
})
