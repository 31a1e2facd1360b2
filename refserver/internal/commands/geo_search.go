package commands

import (
	"cmp"
	"iter"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/geo"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var geoSearchCommands = engine.Handlers{
	"georadius":            reading(georadius),
	"georadius_ro":         reading(georadius),
	"georadiusbymember":    reading(georadiusByMember),
	"georadiusbymember_ro": reading(georadiusByMember),
	"geosearch":            reading(geosearch),
	"geosearchstore":       geosearchstore,
}

// geoSearch is the request of any command that finds members in an area.
type geoSearch struct {
	// zset is nil for a missing key.
	zset *value.ZSet
	area geo.Area
	// unit is the metres in the unit of the request and the reply.
	unit float64

	fromMember, fromPoint, byRadius, byBox bool
	withDistance, withHash, withPoint      bool
	// order is 1 for the nearest first, -1 for the farthest, and 0 for neither.
	order int
	// count is zero for no limit. With anyMatch, the search ends once it has so many.
	count    int64
	anyMatch bool

	storing, storeDistance bool
	destination            []byte
}

// geoMatch is a member that was found, at a distance in the search's unit.
type geoMatch struct {
	value.Scored
	distance float64
	position int
}

func georadius(c *engine.Call, zset *value.ZSet) (err error) {
	s, options := geoSearch{zset: zset}, engine.Options(c.Args[1:])
	if s.area.Center, err = parsePoint(options.Next(), options.Next()); err != nil {
		return err
	}
	if err := s.setRadius(options.Next(), options.Next()); err != nil {
		return err
	}
	return s.finishRadiusForm(c, options)
}

func georadiusByMember(c *engine.Call, zset *value.ZSet) error {
	s := geoSearch{zset: zset}
	if zset != nil {
		if err := cmp.Or(s.centerOn(c.Args[1]), s.setRadius(c.Args[2], c.Args[3])); err != nil {
			return err
		}
	}
	return s.finishRadiusForm(c, c.Args[4:])
}

func (s *geoSearch) finishRadiusForm(c *engine.Call, options engine.Options) (err error) {
	for options.More() && err == nil {
		switch {
		case c.Command.Writes() && options.Valued("STORE", 1):
			s.storing, s.storeDistance, s.destination = true, false, options.Next()
		case c.Command.Writes() && options.Valued("STOREDIST", 1):
			s.storing, s.storeDistance, s.destination = true, true, options.Next()
		default:
			err = s.takeResultOption(&options)
		}
	}
	if err := cmp.Or(err, s.checkStoring("STORE option in GEORADIUS")); err != nil {
		return err
	}
	return s.run(c, "georadiusstore")
}

func geosearch(c *engine.Call, zset *value.ZSet) error {
	s := geoSearch{zset: zset}
	return s.finishSearchForm(c, c.Args[1:])
}

func geosearchstore(c *engine.Call) error {
	zset, err := keyspace.Get[*value.ZSet](c.DB, c.Args[1])
	if err != nil {
		return err
	}
	s := geoSearch{zset: zset, storing: true, destination: c.Args[0]}
	return s.finishSearchForm(c, c.Args[2:])
}

func (s *geoSearch) finishSearchForm(c *engine.Call, options engine.Options) (err error) {
	for options.More() && err == nil {
		switch {
		case s.storing && options.Flag("STOREDIST"):
			s.storeDistance = true
		case !s.fromPoint && options.Valued("FROMMEMBER", 1):
			s.fromMember = true
			err = s.centerOn(options.Next())
		case !s.fromMember && options.Valued("FROMLONLAT", 2):
			s.fromPoint = true
			s.area.Center, err = parsePoint(options.Next(), options.Next())
		case !s.byBox && options.Valued("BYRADIUS", 2):
			s.byRadius = true
			err = s.setRadius(options.Next(), options.Next())
		case !s.byRadius && options.Valued("BYBOX", 3):
			s.byBox = true
			err = s.setBox(options.Next(), options.Next(), options.Next())
		default:
			err = s.takeResultOption(&options)
		}
	}
	switch err = cmp.Or(err, s.checkStoring("GEOSEARCHSTORE")); {
	case err != nil:
		return err
	case !s.fromMember && !s.fromPoint:
		return engine.Errorf("exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", c.Request[0])
	case !s.byRadius && !s.byBox:
		return engine.Errorf("exactly one of BYRADIUS and BYBOX can be specified for %s", c.Request[0])
	}
	return s.run(c, "geosearchstore")
}

func (s *geoSearch) takeResultOption(options *engine.Options) (err error) {
	switch {
	case options.Flag("WITHDIST"):
		s.withDistance = true
	case options.Flag("WITHHASH"):
		s.withHash = true
	case options.Flag("WITHCOORD"):
		s.withPoint = true
	case options.Flag("ANY"):
		s.anyMatch = true
	case options.Flag("ASC"):
		s.order = 1
	case options.Flag("DESC"):
		s.order = -1
	case options.Valued("COUNT", 1):
		if s.count, err = engine.Int(options.Next()); err == nil && s.count <= 0 {
			err = engine.Errorf("COUNT must be > 0")
		}
	default:
		err = engine.ErrSyntax
	}
	return err
}

func (s *geoSearch) centerOn(member []byte) error {
	center, found := placeOf(s.zset, member)
	if !found && s.zset != nil {
		return engine.DataError("ERR could not decode requested zset member")
	}
	s.area.Center = center
	return nil
}

func (s *geoSearch) setRadius(length, unit []byte) (err error) {
	radius, valid := number.ParseFloat(length)
	switch {
	case !valid:
		return engine.Errorf("need numeric radius")
	case radius < 0:
		return engine.Errorf("radius cannot be negative")
	}
	s.unit, err = parseLengthUnit(unit)
	s.area.HalfWidth, s.area.HalfHeight = radius*s.unit, radius*s.unit
	return err
}

func (s *geoSearch) setBox(across, along, unit []byte) (err error) {
	width, validWidth := number.ParseFloat(across)
	height, validHeight := number.ParseFloat(along)
	switch {
	case !validWidth:
		return engine.Errorf("need numeric width")
	case !validHeight:
		return engine.Errorf("need numeric height")
	case width < 0 || height < 0:
		return engine.Errorf("height or width cannot be negative")
	}
	s.unit, err = parseLengthUnit(unit)
	s.area.Box, s.area.HalfWidth, s.area.HalfHeight = true, width*s.unit/2, height*s.unit/2
	return err
}

func (s *geoSearch) checkStoring(name string) error {
	if s.storing && s.details() > 0 {
		return engine.Errorf("%s is not compatible with WITHDIST, WITHHASH and WITHCOORD options", name)
	}
	return nil
}

// details counts what is to follow each member in the reply.
func (s *geoSearch) details() (count int) {
	for _, wanted := range []bool{s.withDistance, s.withHash, s.withPoint} {
		if wanted {
			count++
		}
	}
	return count
}

func (s *geoSearch) run(c *engine.Call, storeEvent string) error {
	if s.anyMatch && s.count == 0 {
		return engine.Errorf("the ANY argument requires COUNT argument")
	}
	matches := s.find()
	if !s.storing {
		replyEach(c.Reply, slices.Values(matches), s.replyMatch)
		return nil
	}
	members := make([]value.Scored, len(matches))
	for i, match := range matches {
		if members[i] = match.Scored; s.storeDistance {
			members[i].Score = geo.ExactDistance(s.area.Center, geo.FromScore(match.Score)) / s.unit
		}
	}
	c.DB.Put(s.destination, value.ZSetOf(c.Limits(), members), storeEvent)
	c.CountAs(max(len(members), 1))
	c.Reply.Count(len(members))
	return nil
}

// find returns the matches that the reply has, in its order.
func (s *geoSearch) find() []geoMatch {
	limit, order := int64(0), s.order
	if s.anyMatch {
		limit = s.count
	} else if s.count > 0 {
		order = cmp.Or(order, 1)
	}
	matches := slices.Collect(upTo(limit, s.scanCells))
	count := len(matches)
	if s.count > 0 {
		count = atMost(s.count, count)
	}
	if order == 0 {
		return matches[:count]
	}
	for i := range matches {
		matches[i].position = i
	}
	return firstInOrder(matches, count, func(a, b geoMatch) int {
		return cmp.Or(order*cmp.Compare(a.distance, b.distance), a.position-b.position)
	})
}

// scanCells yields the members in the area, from the cells that cover it.
func (s *geoSearch) scanCells(yield func(geoMatch) bool) {
	sieve := s.area.Sieve()
	for member := range membersOfCells(s.zset, s.area.Cover()) {
		distance, inside := sieve.Contains(geo.FromScore(member.Score))
		if inside && !yield(geoMatch{Scored: member, distance: distance / s.unit}) {
			return
		}
	}
}

// membersOfCells yields the members of each cell in turn. The set may be nil.
func membersOfCells(zset *value.ZSet, cells []geo.ScoreRange) iter.Seq[value.Scored] {
	length := zset.Len()
	if length > 0 && zset.Encoding() == "skiplist" {
		return func(yield func(value.Scored) bool) {
			for _, cell := range cells {
				for member := range zset.Range(zset.Search(value.ScoreEdge(cell.Min, false)), length, false) {
					if member.Score >= cell.End {
						break
					}
					if !yield(member) {
						return
					}
				}
			}
		}
	}
	// A listpack can be searched only from its start, so it is unpacked once.
	members := slices.AppendSeq(make([]value.Scored, 0, length), zset.Range(0, length, false))
	return func(yield func(value.Scored) bool) {
		for _, cell := range cells {
			for _, member := range members {
				if cell.Min <= member.Score && member.Score < cell.End && !yield(member) {
					return
				}
			}
		}
	}
}

func (s *geoSearch) replyMatch(r *engine.Reply, match geoMatch) {
	if details := s.details(); details > 0 {
		r.Array(1 + details)
	}
	r.Text(match.Member)
	if s.withDistance {
		replyDistance(r, match.distance)
	}
	if s.withHash {
		r.Int(int64(match.Score))
	}
	if s.withPoint {
		replyPoint(r, geo.FromScore(match.Score))
	}
}
