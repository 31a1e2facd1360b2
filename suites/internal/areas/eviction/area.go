// Package eviction holds the specs of maxmemory and its policies.
package eviction

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("eviction")
