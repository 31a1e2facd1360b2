// Package geo holds the specs of the geospatial commands.
package geo

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("geo")

// compass has a member at longitude and latitude 0, and one in each direction,
// 1, 2, 3 and 4 degrees away. A degree is 111.2 km.
var compass = Sample{Type: "zset", Lines: []string{"GEOADD $key 0 0 origin 0 1 north 2 0 east -3 0 west 0 -4 south"}}

// bePosition expects coordinates as exact as a 52-bit geohash keeps them.
func bePosition(longitude, latitude float64) Shape {
	const cell = 0.00001
	return BeArray(BeDoubleNear(longitude, cell), BeDoubleNear(latitude, cell))
}

func beBadPosition() Shape { return BeErrorStarting("ERR invalid longitude,latitude pair ") }

func beBadUnit() Shape {
	return BeError("ERR unsupported unit provided. please use M, KM, FT, MI").
		On(Redis62, BeError("ERR unsupported unit provided. please use m, km, ft, mi"))
}

// unit spells a unit in upper case, as the catalog does, where the profile reads that.
func unit(c *Client, name string) string {
	if c.Is(Redis62) {
		return name
	}
	return strings.ToUpper(name)
}
