// Package keys holds the specs of commands on keys of any type.
package keys

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("key")
