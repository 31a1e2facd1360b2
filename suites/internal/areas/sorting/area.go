// Package sorting holds the specs of SORT and SORT_RO.
package sorting

import (
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("sort")

var (
	numbers = Sample{Type: "list", Lines: []string{"RPUSH $key 10 9 2 30"}}
	words   = Sample{Type: "list", Lines: []string{"RPUSH $key c a d b"}}
)
