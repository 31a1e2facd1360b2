package bench

import (
	"runtime"
	"sync"

	"github.com/respgauge/respgauge/reports"
)

var thisMachine = sync.OnceValue(func() reports.Machine {
	return reports.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: cpuModel(), Cores: runtime.NumCPU()}
})
