package commands

import (
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/vectors"
	"github.com/respgauge/respgauge/refserver/internal/vectors/filter"
)

var vectorSearchCommands = engine.Handlers{
	"vsim":   reading(vsim),
	"vlinks": vlinks,
	"vrange": vrange,
}

// parseQuery takes a vector or "ELE name", and returns components that fit the set.
func parseQuery(options *engine.Options, set *vectors.Set) ([]float32, error) {
	if options.Flag("ELE") {
		e := set.Find(packed.View(options.Next()))
		if e == nil {
			return nil, engine.Errorf("element not found in set")
		}
		return set.Components(e.Vector), nil
	}
	switch components, err := parseVector(options); {
	case err != nil || len(components) == set.Dimension:
		return components, err
	case set.Projection != nil:
		return project(components, set)
	default:
		return nil, dimensionError(components, set)
	}
}

// similaritySearch is the options of VSIM.
type similaritySearch struct {
	count                      int
	epsilon                    float64
	filter                     *filter.Filter
	withScores, withAttributes bool
}

func parseSimilaritySearch(options engine.Options) (s similaritySearch, err error) {
	s.count, s.epsilon = 10, 2
	for options.More() && err == nil {
		switch {
		case options.Flag("TRUTH"), options.Flag("NOTHREAD"):
		case options.Flag("WITHSCORES"):
			s.withScores = true
		case options.Flag("WITHATTRIBS"):
			s.withAttributes = true
		case options.Valued("COUNT", 1):
			s.count, err = intWithin(options.Next(), 1, math.MaxInt, "ERR invalid COUNT")
		case options.Valued("EF", 1):
			err = parseEffort(options.Next())
		case options.Valued("FILTER-EF", 1):
			_, err = engine.IntAtLeast(options.Next(), 1, "ERR invalid FILTER-EF")
		case options.Valued("EPSILON", 1):
			var isValid bool
			if s.epsilon, isValid = number.ParseFloat(options.Next()); !isValid || s.epsilon <= 0 {
				err = engine.Errorf("invalid EPSILON")
			}
		case options.Valued("FILTER", 1):
			if s.filter, err = filter.Compile(string(options.Next())); err != nil {
				err = engine.Errorf("%v", err)
			}
		default:
			err = engine.Errorf("syntax error in VSIM command")
		}
	}
	return s, err
}

func (s similaritySearch) admits(m vectors.Match) bool {
	return !(m.Distance/2 > float32(s.epsilon)) && (s.filter == nil || m.HasAttributes && s.filter.Admits(m.Attributes))
}

func (s similaritySearch) reply(r *engine.Reply, matches []vectors.Match) {
	both := s.withScores && s.withAttributes
	switch {
	case both && !r.RESP3():
		r.Array(3 * len(matches))
	case s.withScores || s.withAttributes:
		r.Map(len(matches))
	default:
		r.Array(len(matches))
	}
	for _, m := range matches {
		if r.Text(m.Name); both && r.RESP3() {
			r.Array(2)
		}
		if s.withScores {
			r.Double(m.Similarity())
		}
		if s.withAttributes {
			replyAttributes(r, m.Element)
		}
	}
}

func vsim(c *engine.Call, set *vectors.Set) error {
	if set == nil {
		c.Reply.EmptyArray()
		return nil
	}
	options := engine.Options(c.Args[1:])
	query, err := parseQuery(&options, set)
	if err != nil {
		return err
	}
	s, err := parseSimilaritySearch(options)
	if err != nil {
		return err
	}
	s.reply(c.Reply, set.Nearest(set.Quantize(query), min(s.count, set.Len()), s.admits))
	return nil
}

func vlinks(c *engine.Call) error {
	options := engine.Options(c.Args[2:])
	s := similaritySearch{withScores: options.Flag("WITHSCORES")}
	if options.More() {
		return c.ArityError()
	}
	set, err := keyspace.Get[*vectors.Set](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	e := namedElement(c, set)
	if e == nil {
		c.Reply.Null()
		return nil
	}
	layers := set.Neighbours(e, s.withScores)
	c.Reply.Array(len(layers))
	for _, neighbours := range slices.Backward(layers) {
		s.reply(c.Reply, neighbours)
	}
	return nil
}

// nameBound is an end of VRANGE. Its mark is one of "[(-+".
type nameBound struct {
	mark byte
	name string
}

func parseNameBound(arg []byte) (b nameBound, isValid bool) {
	if len(arg) == 0 {
		return b, false
	}
	b = nameBound{arg[0], string(arg[1:])}
	if b.name == "" {
		return b, b.mark == '-' || b.mark == '+'
	}
	return b, b.mark == '[' || b.mark == '('
}

func (b nameBound) excludes(name string) bool {
	return b.mark == '(' && name == b.name
}

func vrange(c *engine.Call) error {
	count, isCount := int64(-1), true
	if len(c.Args) == 4 {
		count, isCount = resp.ParseInt(c.Args[3])
	}
	start, isStart := parseNameBound(c.Args[1])
	end, isEnd := parseNameBound(c.Args[2])
	switch {
	case len(c.Args) > 4:
		return c.ArityError()
	case !isCount:
		return engine.Errorf("invalid COUNT value")
	case !isStart:
		return engine.Errorf("invalid start range format")
	case !isEnd:
		return engine.Errorf("invalid end range format")
	case start.mark == '+' || end.mark == '-':
		return engine.Errorf("'-' can only be used as first argument, '+' only as second")
	}
	set, err := keyspace.Get[*vectors.Set](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	var names []string
	for name := range set.NamesFrom(start.name) {
		if int64(len(names)) == count || end.excludes(name) || end.mark != '+' && name > end.name {
			break
		}
		if !start.excludes(name) {
			names = append(names, name)
		}
	}
	c.Reply.Texts(names...)
	return nil
}
