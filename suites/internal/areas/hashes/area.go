// Package hashes holds the specs of hashes and of their fields' expiry.
package hashes

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("hash")

var fields = Members{
	Sample: AHash,
	Add:    "HSET",
	Entry:  func(name, value string) []string { return []string{name, value} },
	Remove: "HDEL",
}

// holds expects $key to be the hash of these alternating fields and values.
func holds(pairs string) Step { return Gets("HGETALL $key", BeMap(strings.Fields(pairs)...)) }
