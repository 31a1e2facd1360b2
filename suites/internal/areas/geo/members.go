package geo

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("GEOADD", func() {
	TypicalOfType(compass, "GEOADD $key 10 20 x", BeInt(1))
	Refuses("a position off the map, and adds no other", compass, beBadPosition(),
		Each("GEOADD $key 1 1 x ? y", "180.001 0", "-180.001 0", "0 85.06", "0 -85.06", "inf 0")...)
	Refuses("a coordinate that is no number", compass, BeNotFloat(), Each("GEOADD $key ? x", "east 0", "0 nan", `"" 0`)...)
	Refuses("an incomplete member, and NX with XX", compass, BeSyntaxError(), "GEOADD $key 1 1 x 2", "GEOADD $key NX 1 1",
		"GEOADD $key NX XX 1 1 x")

	Runs("stores a sorted set with geohashes for scores", Nothing,
		Gets("GEOADD $key 0 1 north -3 0 west", BeInt(2)),
		Gets("ZRANGE $key 0 -1 WITHSCORES", BeScored("west", "1875947933018666", "north", "3377785620988224")))
	Runs("accepts the corners of the map", Nothing,
		Gets("GEOADD $key 180 85.05112878 a -180 -85.05112878 b", BeInt(2)),
		Gets("GEOPOS $key a b", BeArray(bePosition(180, 85.05112878), bePosition(-180, -85.05112878))))

	// The request moves north, leaves origin where it is and names a new x.
	moved, unmoved, added := bePosition(5, 6), bePosition(0, 1), bePosition(7, 8)
	for _, with := range []struct {
		rule, options string
		count         int
		north, x      Shape
	}{
		{"counts new members and moves old ones", "", 1, moved, added},
		{"counts moved members too with CH", "CH", 2, moved, added},
		{"only adds with NX", "NX", 1, unmoved, added},
		{"only moves with XX", "XX", 0, moved, BeNullArray()},
		{"counts with CH what XX moves", "xx ch", 1, moved, BeNullArray()},
	} {
		Runs(with.rule, compass,
			Gets("GEOADD $key "+with.options+" 5 6 north 0 0 origin 7 8 x", BeInt(with.count)),
			Gets("GEOPOS $key north x", BeArray(with.north, with.x)))
	}
	Runs("does not create a key with XX", Nothing, Gets("GEOADD $key XX 1 1 x", BeInt(0)), Lacks("$key"))
})

var _ = Describe("GEOPOS", func() {
	TypicalOfType(compass, "GEOPOS $key east", BeArray(bePosition(2, 0)))
	Runs("answers each member in the order asked", compass,
		Gets("GEOPOS $key south x west", BeArray(bePosition(0, -4), BeNullArray(), bePosition(-3, 0))))
	Runs("returns the middle of the cell that a score names", Nothing,
		Given("ZADD $key 3377848064680586 east"),
		Gets("GEOPOS $key east", BeArray(BeArray(BeDoubleNear(2.0000025629997, 1e-12), BeDoubleNear(0.0000012673606, 1e-12)))))
})

var _ = Describe("GEOHASH", func() {
	TypicalOfType(compass, "GEOHASH $key north", BeBulks("s00j8n012j0"))
	Runs("returns standard geohashes of 11 characters", compass,
		Given("GEOADD $key 10.40744 57.64911 jutland"),
		Gets("GEOHASH $key jutland x origin", BeArray(BeBulk("u4pruydqqv0"), BeNull(), BeBulk("s0000000000"))))
})

// degree is the distance from origin to north in each unit.
var degree = []struct{ unit, distance string }{{"m", "111226.0989"}, {"km", "111.2261"}, {"mi", "69.1129"}, {"ft", "364915.0226"}}

var _ = Describe("GEODIST", func() {
	TypicalOfType(compass, "GEODIST $key origin north", BeBulk("111226.0989"))
	Refuses("an unknown unit", compass, beBadUnit(), "GEODIST $key origin north yd")
	Refuses("a second unit", compass, BeSyntaxError(), "GEODIST $key origin north m m")

	Runs("replies null for a missing member or key", compass,
		Gets("GEODIST $key origin x", BeNull()),
		Gets("GEODIST $key x origin", BeNull()),
		Gets("GEODIST $missing a b", BeNull()))
	Runs("writes four decimals, also for no distance", compass, Gets("GEODIST $key east east", BeBulk("0.0000")))
	for _, in := range degree {
		Runs("measures in "+in.unit, compass, func(c *Client) {
			Expect(c.Line("GEODIST $key north origin " + unit(c, in.unit))).To(BeBulk(in.distance))
		})
	}
	Runs("measures along a great circle", Nothing,
		Given("GEOADD $key 179.5 0 a -179.5 0 b 0 60 c 180 60 d"),
		Gets("GEODIST $key a b km", BeBulkNear(111.226, 0.002)),
		Gets("GEODIST $key c d km", BeBulkNear(60*111.2263, 0.01)))
})
