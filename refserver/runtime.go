package refserver

import (
	"os"
	"runtime"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// tuneRuntime suits Go's runtime to a process that is only a server, except where
// the environment has a say.
func tuneRuntime(core *engine.Server) {
	unmapStartupPages()
	if os.Getenv("GOGC") == "" {
		paceCollector(core)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		// With fewer, clients take turns of 10 to 20 ms with the collector and a
		// snapshot. The kernel shares even one core among threads more finely.
		const leastProcessors = 4
		if runtime.GOMAXPROCS(0) < leastProcessors {
			runtime.GOMAXPROCS(leastProcessors)
		}
		core.Network.SpareProcessor = true
	}
}
