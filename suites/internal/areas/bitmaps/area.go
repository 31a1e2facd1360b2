// Package bitmaps holds the specs of strings used as bits and as bit fields.
package bitmaps

import . "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = Area("bitmap")

// bytesOf is a sample of these bytes, given as in redis-cli's double quotes.
func bytesOf(escaped string) Sample {
	return Sample{Type: "string", Lines: []string{`SET $key "` + escaped + `"`}}
}

// holds expects $key to be these bytes.
func holds(bytes string) Step { return Gets("GET $key", BeBulk(bytes)) }

func beBadOffset() Shape { return BeError("ERR bit offset is not an integer or out of range") }
