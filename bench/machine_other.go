//go:build !darwin

package bench

import (
	"os"
	"strings"
)

func cpuModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // A report can do without it.
	for line := range strings.Lines(string(info)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
