// Package protocol holds the specs of how requests and replies are framed.
package protocol

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("protocol")
