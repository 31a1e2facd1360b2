package geo

import (
	"math"
	"slices"
)

// Lengths in metres, as Redis takes them.
const (
	earthRadius = 6372797.560856
	halfEquator = 20037726.37
)

const radiansPerDegree = math.Pi / 180

// Distance returns the metres between two points, by the haversine formula.
func Distance(a, b Point) float64 { return quick.distance(a, b) }

// ExactDistance is Distance with the last bits that Redis gets, which a stored
// distance shows. It takes about ten times as long.
func ExactDistance(a, b Point) float64 { return rounded.distance(a, b) }

// distance converts each product, which keeps it out of a fused multiply-add.
func (t trig) distance(a, b Point) float64 {
	latitudeA, latitudeB := radians(a.Latitude), radians(b.Latitude)
	across := t.sin((radians(b.Longitude) - radians(a.Longitude)) / 2)
	if across == 0 {
		return earthRadius * math.Abs(latitudeB-latitudeA)
	}
	along := t.sin((latitudeB - latitudeA) / 2)
	haversine := float64(along*along) + float64(t.cos(latitudeA)*t.cos(latitudeB)*across*across)
	return 2 * earthRadius * t.asin(math.Sqrt(min(haversine, 1)))
}

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

// Area is a circle or a box to search in.
type Area struct {
	Center Point
	// HalfWidth and HalfHeight are in metres. In a circle both are the radius.
	HalfWidth, HalfHeight float64
	Box                   bool
}

// Sieve tells which points are in an area. It rules most out by their coordinates alone.
type Sieve struct {
	area Area
	// No point of the area is more degrees than these from its center.
	across, along float64
}

// Sieve prepares the area for many points.
func (a Area) Sieve() *Sieve {
	const margin = 1 // A metre covers any rounding.
	s := &Sieve{area: a, across: maxLongitude, along: (a.HalfHeight + margin) / earthRadius / radiansPerDegree}
	// The haversine formula bounds the longitude most loosely at the edge nearer the pole.
	polarEdge := min(math.Abs(a.Center.Latitude)+s.along, 90)
	if sine := (a.HalfWidth + margin) / earthRadius / 2 / math.Cos(radians(polarEdge)); sine < 1 {
		s.across = 2 * math.Asin(sine) / radiansPerDegree
	}
	return s
}

// Contains reports whether p is in the area, and if so its distance from the center.
func (s *Sieve) Contains(p Point) (distance float64, inside bool) {
	a := &s.area
	across := math.Abs(p.Longitude - a.Center.Longitude)
	if math.Abs(p.Latitude-a.Center.Latitude) > s.along || across > s.across && 2*maxLongitude-across > s.across {
		return 0, false
	}
	if !a.Box {
		distance = Distance(a.Center, p)
		return distance, distance <= a.HalfWidth
	}
	if level := (Point{a.Center.Longitude, p.Latitude}); Distance(level, a.Center) > a.HalfHeight || Distance(p, level) > a.HalfWidth {
		return 0, false
	}
	return Distance(a.Center, p), true
}

// ScoreRange is the scores from Min up to but not including End.
type ScoreRange struct{ Min, End float64 }

// Cover returns the scores of at most nine cells that cover the area. They come
// in Redis's order, which unsorted results show.
func (a Area) Cover() []ScoreRange {
	southWest, northEast := a.bounds()
	middle := cellOf(a.Center, a.level(), maxLatitude)
	outerSouthWest, _ := middle.moved(-1, -1).corners()
	_, outerNorthEast := middle.moved(1, 1).corners()
	if middle.level > 1 && (outerSouthWest.anyAbove(southWest) || northEast.anyAbove(outerNorthEast)) {
		middle = cellOf(a.Center, middle.level-1, maxLatitude)
	}

	low, high := middle.corners()
	ranges := make([]ScoreRange, 0, 9)
	for _, step := range [][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
		east, north := step[0], step[1]
		outOfReach := east < 0 && low.Longitude < southWest.Longitude || east > 0 && high.Longitude > northEast.Longitude ||
			north < 0 && low.Latitude < southWest.Latitude || north > 0 && high.Latitude > northEast.Latitude
		if outOfReach && middle.level > 1 {
			continue
		}
		bits, shift := middle.moved(east, north).bits(), 2*(scoreLevel-middle.level)
		if r := (ScoreRange{float64(bits << shift), float64((bits + 1) << shift)}); !slices.Contains(ranges, r) {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

func (p Point) anyAbove(other Point) bool {
	return p.Longitude > other.Longitude || p.Latitude > other.Latitude
}

// bounds returns the corners of a box of coordinates around the area. Its width
// is that of the edge nearer the pole, where degrees are shortest.
func (a Area) bounds() (southWest, northEast Point) {
	height := a.HalfHeight / earthRadius / radiansPerDegree
	polarEdge := math.Abs(a.Center.Latitude) + height
	width := a.HalfWidth / earthRadius / math.Cos(polarEdge*radiansPerDegree) / radiansPerDegree
	return Point{a.Center.Longitude - width, a.Center.Latitude - height}, Point{a.Center.Longitude + width, a.Center.Latitude + height}
}

// level picks a grid whose cells are a little larger than the area's reach.
func (a Area) level() int {
	reach := a.HalfWidth
	if a.Box {
		reach = math.Hypot(a.HalfWidth, a.HalfHeight)
	}
	if reach == 0 {
		return scoreLevel
	}
	level := -1
	for ; reach < halfEquator; reach *= 2 {
		level++
	}
	// Cells narrow towards the poles.
	for _, latitude := range []float64{66, 80} {
		if math.Abs(a.Center.Latitude) > latitude {
			level--
		}
	}
	return min(max(level, 1), scoreLevel)
}
