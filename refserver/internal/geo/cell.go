// Package geo owns the geometry behind the GEO commands. A point is stored as
// the score of a sorted-set member: the bits of its longitude and latitude,
// interleaved, so that every cell of a grid is one range of scores.
package geo

// The part of the world that can be stored, which is that of Web Mercator.
const (
	maxLongitude = 180
	maxLatitude  = 85.05112878
)

// scoreLevel is the number of bits that a score has for each coordinate.
const scoreLevel = 26

// Point is a place on Earth, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether the point can be stored.
func (p Point) Valid() bool {
	return -maxLongitude <= p.Longitude && p.Longitude <= maxLongitude && -maxLatitude <= p.Latitude && p.Latitude <= maxLatitude
}

// Score returns the score that stores a valid point.
func (p Point) Score() float64 { return float64(cellOf(p, scoreLevel, maxLatitude).bits()) }

// FromScore returns the middle of the cell that a score stands for.
func FromScore(score float64) Point {
	bits := scoreBits(score)
	return Point{middle(gather(bits>>1), maxLongitude), middle(gather(bits), maxLatitude)}
}

// middle returns the degrees halfway across one of the finest columns or rows.
func middle(index uint32, limit float64) float64 {
	const share = 1.0 / (1 << scoreLevel)
	return min((edge(float64(index)*share, limit)+edge((float64(index)+1)*share, limit))/2, limit)
}

// edge returns the degrees at a share of the way from -limit to limit.
func edge(share, limit float64) float64 {
	// The conversion forbids a fused multiply-add, which would round otherwise.
	return float64(share*(2*limit)) - limit
}

// scoreBits converts any score that ZADD may have stored, as C does on x86-64.
func scoreBits(score float64) uint64 {
	switch {
	case score >= 1<<64:
		return 0
	case score < 0:
		return uint64(int64(max(score, -1<<63)))
	}
	return uint64(score)
}

// Geohash returns the point's standard geohash. As in Redis it has eleven
// characters, of which the last is always zero.
func (p Point) Geohash() string {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	bits := cellOf(p, scoreLevel, 90).bits()
	hash := make([]byte, 0, 11)
	for shift := 2*scoreLevel - 5; shift >= 0; shift -= 5 {
		hash = append(hash, alphabet[bits>>shift%32])
	}
	return string(append(hash, '0'))
}

// cell is a square of the grid that has 2^level columns and rows.
type cell struct {
	column, row uint32
	level       int
}

func cellOf(p Point, level int, latitudeLimit float64) cell {
	index := func(degrees, limit float64) uint32 {
		return uint32((degrees + limit) / (2 * limit) * float64(int(1)<<level))
	}
	return cell{index(p.Longitude, maxLongitude), index(p.Latitude, latitudeLimit), level}
}

func (c cell) corners() (southWest, northEast Point) {
	share := 1 / float64(int(1)<<c.level)
	column, row := float64(c.column)*share, float64(c.row)*share
	return Point{edge(column, maxLongitude), edge(row, maxLatitude)}, Point{edge(column+share, maxLongitude), edge(row+share, maxLatitude)}
}

// moved returns a neighbour. The grid wraps round at its edges.
func (c cell) moved(east, north int) cell {
	mask := uint32(1)<<c.level - 1
	if east != 0 {
		c.column = (c.column + uint32(east)) & mask
	}
	if north != 0 {
		c.row = (c.row + uint32(north)) & mask
	}
	return c
}

func (c cell) bits() uint64 { return spread(c.column)<<1 | spread(c.row) }

// These have runs of 1, 2, 4, 8 and 16 ones, with as many zeros between them.
const (
	runsOf1  = 0x5555555555555555
	runsOf2  = 0x3333333333333333
	runsOf4  = 0x0f0f0f0f0f0f0f0f
	runsOf8  = 0x00ff00ff00ff00ff
	runsOf16 = 0x0000ffff0000ffff
)

// spread moves bit i to bit 2i, by halving the runs.
func spread(n uint32) uint64 {
	bits := uint64(n)
	bits = (bits | bits<<16) & runsOf16
	bits = (bits | bits<<8) & runsOf8
	bits = (bits | bits<<4) & runsOf4
	bits = (bits | bits<<2) & runsOf2
	return (bits | bits<<1) & runsOf1
}

// gather moves bit 2i to bit i.
func gather(bits uint64) uint32 {
	bits &= runsOf1
	bits = (bits | bits>>1) & runsOf2
	bits = (bits | bits>>2) & runsOf4
	bits = (bits | bits>>4) & runsOf8
	bits = (bits | bits>>8) & runsOf16
	return uint32(bits | bits>>16)
}
