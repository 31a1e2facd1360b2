package spec

import (
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Unrecorded opens a RESP2 connection that is neither recorded nor judged, for
// a load that other goroutines make.
func (s *Server) Unrecorded() *resp.Conn {
	return s.dial(target.Link{Protocol: 2}).conn
}

// Fail ends the spec over a fault that no single reply shows.
func (c *Client) Fail(reason, expected, actual string) {
	c.trial.conclude(outcome{verdict: reports.Fail, reason: reason, expected: expected, actual: actual})
}

// Report gives figures that the result shows whatever the verdict.
func (c *Client) Report(measured string) {
	c.trial.measured = measured
}
