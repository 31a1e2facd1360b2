package bench

import (
	"fmt"
	"os"

	"github.com/respgauge/respgauge/reports"
)

// machineTime is the seconds that all cores together have spent, since some moment.
type machineTime struct{ busy, idle float64 }

// readMachineTime returns zeros on a system other than Linux.
func readMachineTime() machineTime {
	const ticksPerSecond = 100
	stat, _ := os.ReadFile("/proc/stat")
	var user, nice, system, idle, waiting, interrupts, softInterrupts, stolen float64
	if _, err := fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &interrupts, &softInterrupts, &stolen); err != nil {
		return machineTime{}
	}
	// Interrupts are mostly the benchmark's own packets.
	return machineTime{busy: (user + nice + system + stolen) / ticksPerSecond, idle: (idle + waiting) / ticksPerSecond}
}

// crowdingSince returns the share of the processors' work that other programs may
// have taken from a measurement: what they used, less what was left idle.
func (m machineTime) crowdingSince(before machineTime, b *reports.Benchmark) float64 {
	// The benchmark ran, so some of the work was its own.
	const most = 0.99
	busy, idle := m.busy-before.busy, m.idle-before.idle
	if busy <= 0 {
		return 0
	}
	server := b.Server.CPUSeconds
	if server == 0 {
		// A server that does not tell is taken to use one core.
		server = b.Seconds
	}
	others := busy - b.Generator.CPUSeconds - server
	return min(max(0, others-idle)/busy, most)
}

// slowedBy returns how many times slower other programs can have made each of two
// runs. A little work that went on beside both, such as a proxy's, slowed both alike.
func slowedBy(this, that *reports.Benchmark) (thisFactor, thatFactor float64) {
	const little = 0.2
	shared := min(this.Generator.Crowding, that.Generator.Crowding, little)
	return (1 - shared) / (1 - this.Generator.Crowding), (1 - shared) / (1 - that.Generator.Crowding)
}
