// Package arrays holds the specs of the sparse arrays of Redis 8.8.
package arrays

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("array")

var (
	// gapped is a b _ d _ f, where _ is an empty slot.
	gapped = Sample{Type: "array", Lines: []string{"ARMSET $key 0 a 1 b 3 d 5 f"}}
	// inserted is a b c, with the cursor after c.
	inserted = Sample{Type: "array", Lines: []string{"ARINSERT $key a b c"}}
)

const lastIndex = "18446744073709551614"

// beSlots expects the words of a text in order, with a null for each "_".
func beSlots(values string) Shape {
	var slots []Shape
	for value := range strings.FieldsSeq(values) {
		slot := BeBulk(value)
		if value == "_" {
			slot = BeNull()
		}
		slots = append(slots, slot)
	}
	return BeArray(slots...)
}

// holds expects $key to be just these slots.
func holds(values string) Step {
	length := len(strings.Fields(values))
	return func(c *Client) {
		c.Take(Gets("ARGETRANGE $key 0 "+Itoa(length-1), beSlots(values)), Gets("ARLEN $key", BeInt(length)))
	}
}

// refusesBadIndexes takes lines with "?" for an index.
func refusesBadIndexes(lines ...string) {
	var requests []string
	for _, line := range lines {
		requests = append(requests, Each(line, "-1", "x", "1.5", `""`, "18446744073709551616")...)
	}
	Refuses("an index that is negative or no integer", gapped, BeError("ERR invalid array index"), requests...)
}
