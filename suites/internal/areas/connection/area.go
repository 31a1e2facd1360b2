// Package connection holds the specs of a connection's own state, and of CLIENT.
package connection

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("connection")
