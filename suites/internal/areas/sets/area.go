// Package sets holds the specs of sets.
package sets

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("set")

var members = Members{
	Sample: ASet,
	Add:    "SADD",
	Entry:  func(name, _ string) []string { return []string{name} },
	Remove: "SREM",
}

// numbers has the encoding that Redis keeps for sets of integers.
var numbers = Sample{Type: "set", Lines: []string{"SADD $key 1 2 3"}}

// beSet expects the words of a text, in any order.
func beSet(members string) Shape { return BeSet(strings.Fields(members)...) }

// holds expects a key to be the set of these words.
func holds(key, members string) Step { return Gets("SMEMBERS "+key, beSet(members)) }
