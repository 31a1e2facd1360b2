package commands

import (
	"math"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/geo"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var geoCommands = engine.Handlers{
	"geoadd":  geoadd,
	"geopos":  reading(geopos),
	"geohash": reading(geohash),
	"geodist": geodist,
}

func parsePoint(longitude, latitude []byte) (geo.Point, error) {
	x, validX := number.ParseFloat(longitude)
	y, validY := number.ParseFloat(latitude)
	point := geo.Point{Longitude: x, Latitude: y}
	switch {
	case !validX || !validY:
		return point, engine.ErrNotFloat
	case !point.Valid():
		return point, engine.Errorf("invalid longitude,latitude pair %s,%s", number.Fixed(x, 6), number.Fixed(y, 6))
	}
	return point, nil
}

// parseLengthUnit returns the metres in a unit.
func parseLengthUnit(arg []byte) (float64, error) {
	switch {
	case engine.Is(arg, "M"):
		return 1, nil
	case engine.Is(arg, "KM"):
		return 1000, nil
	case engine.Is(arg, "FT"):
		return 0.3048, nil
	case engine.Is(arg, "MI"):
		return 1609.34, nil
	}
	return 0, engine.Errorf("unsupported unit provided. please use M, KM, FT, MI")
}

// geoadd is logged as the ZADD that it amounts to.
func geoadd(c *engine.Call) error {
	var mode zaddMode
	places := engine.Options(c.Args[1:])
	for mode.takeCommonOption(&places) {
	}
	if len(places) == 0 || len(places)%3 != 0 || mode.onlyNew && mode.onlyExisting {
		return engine.ErrSyntax
	}
	members := make([]scoredArg, 0, len(places)/3)
	for place := range slices.Chunk(places, 3) {
		point, err := parsePoint(place[0], place[1])
		if err != nil {
			return err
		}
		members = append(members, scoredArg{place[2], point.Score()})
	}
	writes := c.Server.Writes.Count
	err := mode.add(c, members)
	if c.Server.Writes.Count > writes && c.Propagating() {
		args := slices.Clone(c.Args[:len(c.Args)-len(places)])
		for _, m := range members {
			args = append(args, engine.IntArg(int64(m.score)), m.member)
		}
		c.PropagateAs("ZADD", args...)
	}
	return err
}

// placeOf returns where a member is. The set may be nil.
func placeOf(zset *value.ZSet, member []byte) (geo.Point, bool) {
	score, found := zset.Score(member)
	return geo.FromScore(score), found
}

func geopos(c *engine.Call, zset *value.ZSet) error {
	replyEach(c.Reply, slices.Values(c.Args[1:]), func(r *engine.Reply, member []byte) {
		if point, found := placeOf(zset, member); found {
			replyPoint(r, point)
		} else {
			r.NullArray()
		}
	})
	return nil
}

func geohash(c *engine.Call, zset *value.ZSet) error {
	replyEach(c.Reply, slices.Values(c.Args[1:]), func(r *engine.Reply, member []byte) {
		if point, found := placeOf(zset, member); found {
			r.Text(point.Geohash())
		} else {
			r.Null()
		}
	})
	return nil
}

func geodist(c *engine.Call) (err error) {
	unit := 1.0
	if len(c.Args) > 4 {
		return engine.ErrSyntax
	}
	if len(c.Args) == 4 {
		if unit, err = parseLengthUnit(c.Args[3]); err != nil {
			return err
		}
	}
	zset, err := keyspace.Get[*value.ZSet](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	from, hasFrom := placeOf(zset, c.Args[1])
	to, hasTo := placeOf(zset, c.Args[2])
	if !hasFrom || !hasTo {
		c.Reply.Null()
	} else {
		replyDistance(c.Reply, geo.Distance(from, to)/unit)
	}
	return nil
}

// replyDistance writes four decimals. Like Redis, it rounds the scaled number.
func replyDistance(r *engine.Reply, distance float64) {
	const scale = 10_000
	scaled := int64(math.RoundToEven(distance * scale))
	text := strconv.AppendInt(make([]byte, 0, 24), scaled/scale, 10)
	point := len(text)
	text = strconv.AppendInt(text, scale+scaled%scale, 10)
	text[point] = '.' // It replaces the 1 that kept the leading zeros.
	r.Bulk(text)
}

func replyPoint(r *engine.Reply, point geo.Point) {
	r.Array(2)
	r.Double(point.Longitude)
	r.Double(point.Latitude)
}
