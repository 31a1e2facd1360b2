package geo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPointsAgreeWithRedis(t *testing.T) {
	palermo, catania := Point{13.361389, 38.115556}.Score(), Point{15.087269, 37.502669}.Score()
	if palermo != 3479099956230698 {
		t.Errorf("score = %f", palermo)
	}
	if hash := FromScore(palermo).Geohash(); hash != "sqc8b49rny0" {
		t.Errorf("geohash = %s", hash)
	}
	if metres := Distance(FromScore(palermo), FromScore(catania)); math.Abs(metres-166274.1516) > 1e-4 {
		t.Errorf("distance = %f", metres)
	}
}

func TestSieveRulesOutNoPointOfTheArea(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	anywhere := func() Point { return Point{360*random.Float64() - 180, 170*random.Float64() - 85} }
	for range 20_000 {
		center, p := anywhere(), anywhere()
		if random.IntN(2) == 0 {
			p = Point{math.Remainder(center.Longitude+p.Longitude/1000, 360), center.Latitude + p.Latitude/2000}
		}
		level, radius := Point{center.Longitude, p.Latitude}, Distance(center, p)
		for _, area := range []Area{{center, radius, radius, false}, {center, Distance(p, level), Distance(level, center), true}} {
			if _, inside := area.Sieve().Contains(p); !inside {
				t.Fatalf("%+v misses %+v on its edge", area, p)
			}
		}
	}
}

func TestCoverHoldsEveryPointOfTheArea(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	around := func(limit float64) float64 { return limit * (2*random.Float64() - 1) }
	for range 20_000 {
		radius := math.Pow(10, 6*random.Float64())
		area := Area{Center: Point{around(180), around(70)}, HalfWidth: radius, HalfHeight: radius, Box: random.IntN(2) == 0}
		degrees := radius / 100_000
		score := Point{math.Remainder(area.Center.Longitude+around(2*degrees), 360), area.Center.Latitude + around(degrees)}.Score()
		covered := slices.ContainsFunc(area.Cover(), func(r ScoreRange) bool { return r.Min <= score && score < r.End })
		if _, inside := area.Sieve().Contains(FromScore(score)); inside && !covered {
			t.Fatalf("%+v misses %+v", area, FromScore(score))
		}
	}
}
