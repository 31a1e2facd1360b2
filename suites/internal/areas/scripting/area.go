// Package scripting holds the specs of Lua scripts and functions.
package scripting

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("scripting")
