// Package transactions holds the specs of MULTI, EXEC and WATCH.
package transactions

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("transaction")
