package replication

import (
	"strconv"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func init() {
	for _, command := range []string{"REPLICAOF", "SLAVEOF"} {
		Describe(command, func() {
			It("takes NO ONE on a primary", func(c *Client) {
				launch(c).Take(Gets(command+" NO ONE", BeOK()))
			})

			// A server that keeps 32 bits of this port connects only to itself.
			It("refuses a port that is valid in its lowest 32 bits", func(c *Client) {
				c = launch(c)
				port, err := strconv.ParseInt(c.Server().Port(), 10, 64)
				Expect(err).NotTo(HaveOccurred())
				Expect(c.Do(command, "127.0.0.1", Itoa(1<<32+port))).To(BeError("ERR Invalid master port"))
			}, Only(Since72), Label("limits"))
		})
	}
}

var _ = Describe("FAILOVER", func() {
	It("refuses a TIMEOUT at the limits", func(c *Client) {
		c = launch(c)
		lagBehind(c)
		c.Take(
			Gets("FAILOVER TIMEOUT -4294967295", BeError("ERR FAILOVER timeout must be greater than 0")),
			Gets("FAILOVER TIMEOUT 9223372036854775808", BeNotInteger()))
	}, Label("limits"))
})
