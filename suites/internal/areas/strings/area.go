// Package strings holds the specs of string values and counters.
package strings

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("string")
