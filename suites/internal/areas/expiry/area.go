// Package expiry holds the specs of times to live.
package expiry

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("expiry")
