//go:build !unix

package engine

import "time"

// processCPU is not measured on this system, and reports leave it out.
func processCPU() time.Duration {
	return 0
}
