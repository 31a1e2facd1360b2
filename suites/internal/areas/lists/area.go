// Package lists holds the specs of lists, their blocking commands included.
package lists

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("list")

var (
	five     = Sample{Type: "list", Lines: []string{"RPUSH $key a b c d e"}}
	repeated = Sample{Type: "list", Lines: []string{"RPUSH $key x a x b x c x"}}
)

// holds expects a key to be the list of these words.
func holds(key, elements string) Step { return Gets("LRANGE "+key+" 0 -1", BeWords(elements)) }

// fillLong stores a list of several chunks, with numbers among its texts and
// one element that is larger than a chunk.
func fillLong(c *Client, key string) []string {
	elements := Numbered("an element that fills its chunk, number ", Many)
	for i := 0; i < len(elements); i += 7 {
		elements[i] = Itoa(i * i * i)
	}
	elements[Many/2] = strings.Repeat("wide", 2500)
	c.Given(Spread(elements, "RPUSH", key)...)
	return elements
}
