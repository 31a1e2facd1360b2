package lua

import (
	"runtime"
	"runtime/metrics"
)

// A Go process cannot survive running out of stack or memory, so a script meets
// one of these first.
const (
	// maxTokens is about 5 MB of code. The parser takes hundreds of bytes for each.
	maxTokens = 1_000_000
	// maxSyntaxLevels bounds the nesting of one chunk.
	maxSyntaxLevels = 1000
	// maxCalls, maxLocals, maxResumes and MaxValues are Lua's own limits.
	maxCalls   = 20_000
	maxLocals  = 200
	maxResumes = 200
	// MaxValues is the most that a function may return.
	MaxValues = 8000
	// maxLevels bounds the syntax levels of all calls in progress together.
	maxLevels = 400_000
	// maxString is the longest string that Redis can store.
	maxString = 512 << 20
	// maxGrowth is Machine.growth.
	maxGrowth = 2 << 30

	fuelBetweenChecks = 20_000
	bytesPerStep      = 16
)

// budget is what one run has used.
type budget struct {
	fuel  int
	check func() error
	// ceiling is the memory at which the run ends, or 0 before the first check.
	ceiling  uint64
	aborting bool
}

// Spend accounts for steps of work, so that long work can be interrupted.
func (m *Machine) Spend(steps int) {
	if m.fuel -= steps; m.fuel < 0 {
		m.refuel()
	}
}

// Reserve must come before making a string whose length a script controls.
func (m *Machine) Reserve(length int) {
	if length < 0 || length > maxString {
		m.Raise(String("not enough memory"))
	}
	m.Spend(length / bytesPerStep)
}

func (m *Machine) refuel() {
	m.fuel = fuelBetweenChecks
	if err := m.check(); err != nil {
		m.abort(err)
	}
	inUse := memoryInUse()
	if m.ceiling == 0 {
		m.ceiling = inUse + m.growth
	}
	if m.threads.areWorthCollecting() || inUse > m.ceiling && len(m.threads.started) > 0 {
		m.closeDropped()
	}
	if inUse <= m.ceiling {
		return
	}
	// Near the ceiling, a script would do little but wait for collections.
	if runtime.GC(); memoryInUse() > m.ceiling-m.growth/4 {
		m.abort(m.NewError(String("not enough memory")))
	}
}

func memoryInUse() uint64 {
	return sumOfMetrics("/memory/classes/heap/objects:bytes", "/memory/classes/heap/stacks:bytes")
}

func sumOfMetrics(names ...string) (sum uint64) {
	samples := make([]metrics.Sample, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	for _, sample := range samples {
		sum += sample.Value.Uint64()
	}
	return sum
}
