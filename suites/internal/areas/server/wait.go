package server

import (
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// No server has the thousand replicas that these wait for.

var _ = Describe("WAIT", func() {
	EndsEachWay(Blocker{Line: "WAIT 1000 ?", InMilliseconds: true, TimedOut: BeIntAtLeast(0)})
})

var _ = Describe("WAITAOF", func() {
	EndsEachWay(Blocker{Line: "WAITAOF 0 1000 ?", InMilliseconds: true, TimedOut: BeArrayOf(2, BeIntAtLeast(0))})
})
