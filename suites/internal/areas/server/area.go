// Package server holds the specs of commands that inspect and run the server.
package server

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("server")
