// Package vectors holds the specs of the vector sets of Redis 8.
package vectors

import (
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("vectorset")

// compass has four directions in the plane. Two have attributes.
var compass = Sample{Type: "vectorset", Lines: []string{
	"VADD $key VALUES 2 1 0 east NOQUANT",
	`VADD $key VALUES 2 3 4 northeast NOQUANT SETATTR '{"n":2,"tags":["cold"]}'`,
	`VADD $key VALUES 2 0 2 north NOQUANT SETATTR '{"n":1,"name":"up"}'`,
	"VADD $key VALUES 2 -1 0 west NOQUANT",
}}

// beSingle expects a number that has been through single precision.
func beSingle(n float64) Shape { return BeDoubleNear(n, 1e-5) }

func beVector(x, y float64) Shape { return BeArray(beSingle(x), beSingle(y)) }

// infoHas expects VINFO to have at least these fields.
func infoHas(fields Fields) Step { return Gets("VINFO $key", HaveFields(fields)) }

func beBadVector() Shape { return BeError("ERR invalid vector specification") }

func beMismatch() Shape { return BeError("ERR Vector dimension mismatch - got 3 but set has 2") }

// threeFour is the vector (3, 4) as little-endian floats, quoted for a line.
const threeFour = `"\x00\x00\x40\x40\x00\x00\x80\x40"`
