package spec

import "github.com/respgauge/respgauge/reports"

// Skip ends the spec as skipped.
func (c *Client) Skip(reason string) {
	c.trial.skip(reason)
}

// Fail ends the spec over a fault that no single reply shows.
func (c *Client) Fail(reason, expected, actual string) {
	c.trial.conclude(outcome{verdict: reports.Fail, reason: reason, expected: expected, actual: actual})
}

// Report gives figures that the result shows whatever the verdict.
func (c *Client) Report(measured string) {
	c.trial.measured = measured
}
