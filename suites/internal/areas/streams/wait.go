package streams

import (
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// waitsForFourth describes a command that waits for the entry 4-1.
func waitsForFourth(line string, untaken ...Step) Blocker {
	return Blocker{
		Line: line, Sample: with(AStream, "XGROUP CREATE $key g $"), InMilliseconds: true, TimedOut: BeNullArray(),
		Feed: "XADD $key 4-1 d 4", Served: beRead(beEntries(4)), Untaken: untaken,
	}
}

var _ = Describe("XREAD", func() { EndsEachWay(waitsForFourth("XREAD BLOCK ? STREAMS $key $")) }, Label("blocking"))

var _ = Describe("XREADGROUP", func() {
	EndsEachWay(waitsForFourth(asAlice+" BLOCK ? STREAMS $key >", pending(), Gets(asBob+" STREAMS $key >", beRead(beEntries(4)))))
}, Label("blocking"))
