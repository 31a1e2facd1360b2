// Package acl holds the specs of users and their permissions.
package acl

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("acl")
