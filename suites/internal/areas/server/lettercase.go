package server

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("INFO", func() {
	It("takes its name in lower case", func(c *Client) {
		Expect(c.Line("info clients")).To(BeText(`^# Clients\r\n`))
	})

	It("takes a section in upper case", func(c *Client) {
		Expect(c.Line("INFO CLIENTS")).To(BeText(`^# Clients\r\n`))
		Expect(c.Line("INFO ALL")).To(BeText(`# Commandstats\r\n`))
	})
}, RESP2Only, Label("lettercase"))

var _ = Describe("CONFIG GET", func() {
	It("takes a parameter in upper case", func(c *Client) {
		Expect(c.Line("CONFIG GET DATABASES")).To(BeMapOf(BeBulkMatching("(?i)^databases$"), BeBulkMatching(`^\d+$`)))
	}, RESP2Only, Label("lettercase"))
})

var _ = Describe("CONFIG SET", func() {
	It("takes its name in lower case", func(c *Client) {
		c.Configure("slowlog-max-len", "7")
		Expect(c.Line("config set slowlog-max-len 8")).To(BeOK())
		Expect(c.Line("CONFIG GET slowlog-max-len")).To(BeMap("slowlog-max-len", "8"))
	}, RESP2Only, Label("lettercase"))
})

var _ = Describe("ROLE", func() {
	It("takes its name in lower case", func(c *Client) {
		Expect(c.Line("role").Item(0)).To(BeAnyBulk())
	}, RESP2Only, Label("lettercase"))
})
